summary: "Kidney cancer, M0 (0) or M1 (1): 502 samples, 48 mRNAs (Astuti et al. 2025)"
caveat: This file's features were chosen beforehand, apparently on all its samples.
files:
  ccrcc/mRNA dataset Metastasis Vs Primary.csv:
    url: https://raw.githubusercontent.com/anindaastuti/NQE-QSVC-QNN/f891b957221acc84449a71f14f3d521d7beee605/mRNA%20dataset%20Metastasis%20Vs%20Primary.csv
    sha256: 4e76cbde2b079507a3fdd5d03c135819c769aecce0ff0414f4cf363467c2f0f5
dataset:
  path: ccrcc/mRNA dataset Metastasis Vs Primary.csv
  label: Class Labels
  positive: "1"
