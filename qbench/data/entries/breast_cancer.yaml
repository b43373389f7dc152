summary: "Breast masses, benign or malignant: 569 samples, 30 features (Wolberg et al. 1995)"
dataset:
  label: diagnosis
  positive: malignant
