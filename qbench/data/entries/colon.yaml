summary: "Colon, normal (1) or tumour (2): 62 samples, 2,000 genes (Alon et al. 1999)"
files:
  colon/Colon.rda:
    url: https://raw.githubusercontent.com/cran/plsgenomics/8c770daf139b94f6dd073529a53863d6db902a98/data/Colon.rda
    sha256: c0138c39df533b6a122133ec4fe9f63cbced94e7462990262da33f2836cc2e06
dataset:
  path: colon/Colon.rda
  label: "Y"
  positive: "2"
