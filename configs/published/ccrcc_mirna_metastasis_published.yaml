# The third dataset of Astuti et al. 2025 (their S4 and S5 Files), which they treat as the mRNAs.
# We assume that NQE's inputs were scaled to [0, 1]: on raw components its training overflows.
description: Astuti et al. 2025 replayed on 14 miRNAs, metastatic against primary
dataset: {name: ccrcc_mirna_metastasis, group: none}
preprocess: none
reducer: {name: pca, fit_on: all}
balancer: {name: smote, random_state: 82, fit_on: train}
embedding: {name: nqe, optimizer: sgd, sampling: uniform, fit_on: train}
evaluation: {holdout: 58, stratify: false, split_seed: 42, select_by: f1}
models:
  NQE+SVC:
    classifier:
      name: svc
      grid:                 # 40 of the notebook's 437 candidates
        gamma: {times: [0.01, 0.1, 1], plus: [10, 20, 30, 40, 50]}
        C: [1, 20, 60, 140, 260]
  NQE+QSVC:
    classifier:
      name: qsvc
      entanglement: linear
      data_map: gaussian
      scale: none
      grid:
        gamma: {times: [0.1, 0.01, 1], plus: [50]}
        C: [0.1, 1, 10]
  NQE+NN:
    select_by: log_loss
    classifier:
      name: nn
      grid:                 # the article names these three axes, but not their values
        hidden: [[16], [16, 16]]
        learning_rate: [0.001, 0.01]
        epochs: [50, 100, 200]
      alpha: 0.0001         # scikit-learn's default
  NQE+QNN:
    select_by: log_loss
    classifier:
      name: qnn
      bandwidth: 1
      trained_readout: false
      optimizer: cobyla
      grid: {steps: [50, 100, 200], reps: [2, 3], ansatz_reps: [2, 3]}
sweep:
  reducer.n_components: [4, 5, 6]
