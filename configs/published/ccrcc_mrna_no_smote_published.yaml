# The comparison without SMOTE that Astuti et al. 2025 draw beside their Table 2.
description: Astuti et al. 2025 replayed on 48 mRNAs, without SMOTE
dataset: {name: ccrcc_mrna, group: none}
preprocess: none
reducer: {name: pca, fit_on: all}
embedding:
  name: nqe
  optimizer: sgd
  sampling: uniform
  scale: none
  max_gradient: 100         # our addition: it seldom binds, and prevents an overflow
  fit_on: train
evaluation: {holdout: 168, stratify: false, split_seed: 42, select_by: f1}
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
sweep:
  reducer.n_components: [4, 5, 6]
