summary: "Kidney cancer, primary (1) or M1 (2): 174 samples, 14 miRNAs (Astuti et al. 2025)"
caveat: This file's features were chosen beforehand, apparently on all its samples.
files:
  ccrcc/miRNA Dataset Metastasis Vs Primary.csv:
    url: https://raw.githubusercontent.com/anindaastuti/NQE-QSVC-QNN/f891b957221acc84449a71f14f3d521d7beee605/miRNA%20Dataset%20Metastasis%20Vs%20Primary.csv
    sha256: ad6399b56b27394afd300d3924321e9a5014de889a4dda791fc5666f88f46f4f
dataset:
  path: ccrcc/miRNA Dataset Metastasis Vs Primary.csv
  label: ML_tags
  positive: "2"
