# Tables 1 and 2 of Astuti et al. 2025, after their notebook. The tables have the models with NQE;
# the other two take the same grids.
description: Astuti et al. 2025 replayed on 48 mRNAs, metastatic against not, by kernel models
dataset: {name: ccrcc_mrna, group: none}
preprocess: none
reducer: {name: pca, fit_on: all}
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
    classifier: &svc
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
  SVC: {embedding: none, classifier: *svc}
  QSVC: {embedding: none, classifier: *qsvc}
sweep:
  reducer.n_components: [4, 5, 6, 9, 10, 11, 12]
published:
  NQE+QSVC: {reducer.n_components: 10, f1: 0.447, mcc: 0.304}
