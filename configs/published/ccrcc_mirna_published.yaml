# Astuti et al. 2025 on their four miRNAs, after their notebook. It fits the scaler again on the test
# rows; the sweep's second point changes that alone.
description: Astuti et al. 2025 replayed on four miRNAs, tumour against normal kidney tissue
dataset: {name: ccrcc_mirna, group: none}
preprocess: minmax
evaluation: {holdout: 81, stratify: false, split_seed: 42, select_by: f1}
models:
  SVC:                      # with the settings that the notebook's search chose
    classifier: {name: svc, C: 160, gamma: 1.3106145, grid: {}}
  QSVC:                     # likewise
    classifier:
      name: qsvc
      entanglement: full
      data_map: gaussian
      scale: none
      C: 2
      gamma: 15.242458
      grid: {}
  NQE+SVC:
    embedding: &nqe {name: nqe, optimizer: sgd, sampling: uniform, scale: none, fit_on: train}
    classifier:
      name: svc
      grid:                 # 40 of the notebook's 437 candidates
        gamma: {times: [0.01, 0.1, 1], plus: [10, 20, 30, 40, 50]}
        C: [1, 20, 60, 140, 260]
  NQE+QSVC:
    embedding: *nqe
    classifier:
      name: qsvc
      entanglement: full
      data_map: gaussian
      scale: none
      grid:
        gamma: {times: [1], plus: [10, 20, 30]}
        C: [0.1, 1, 2, 3, 4]
sweep:
  preprocess.minmax.fit_on: [each_side, fold]
published:
  SVC: {preprocess.minmax.fit_on: each_side, acc: 0.74, f1: 0.80, mcc: 0.45}
  QSVC: {preprocess.minmax.fit_on: each_side, acc: 0.86, f1: 0.91, mcc: 0.65}
  NQE+SVC: {preprocess.minmax.fit_on: each_side, acc: 0.85, f1: 0.90, mcc: 0.62}
  NQE+QSVC: {preprocess.minmax.fit_on: each_side, acc: 0.87, f1: 0.92, mcc: 0.68}
