summary: "Kidney cancer, normal (0) or tumour (1): 242 samples, 4 miRNAs (Astuti et al. 2025)"
caveat: This file's features were chosen beforehand, apparently on all its samples.
files:
  ccrcc/miRNA Dataset Normal Vs Primary.csv:
    url: https://raw.githubusercontent.com/anindaastuti/NQE-QSVC-QNN/f891b957221acc84449a71f14f3d521d7beee605/miRNA%20Dataset%20Normal%20Vs%20Primary.csv
    sha256: 559e5f0c5cb0791c5d6f2b90d58a933e42031ff1efc6c37dd604b36d27f2c835
dataset:
  path: ccrcc/miRNA Dataset Normal Vs Primary.csv
  label: Class Labels
  positive: "1"
