# The best mRNA case of Astuti et al. 2025, five times. Their notebook leaves NQE unseeded, so any of
# these is a fair replay. The test rows and SMOTE's rows stay the same.
description: Astuti et al. 2025 replayed on ten components of 48 mRNAs, with five seeds of NQE
dataset: {name: ccrcc_mrna, group: none}
preprocess: none
reducer: {name: pca, n_components: 10, fit_on: all}
balancer: {name: smote, random_state: 82, fit_on: train}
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
    classifier: &qsvc
      name: qsvc
      entanglement: linear
      data_map: gaussian
      scale: none
      grid:
        gamma: {times: [0.1, 0.01, 1], plus: [50]}
        C: [0.1, 1, 10]
  NQE+QSVC full:            # as in their earlier notebook for ten components
    classifier:
      <<: *qsvc
      entanglement: full
      grid:
        gamma: {times: [0.1, 0.01, 1], plus: [10, 20, 30, 40]}
        C: [0.1, 1, 2, 3, 4, 5]
sweep:
  seed: [0, 1, 2, 3, 4]
published:
  NQE+QSVC: {f1: 0.447, mcc: 0.304}
  NQE+QSVC full: {f1: 0.447, mcc: 0.304}
