# Table 3 of Astuti et al. 2025, after their notebook. The table has the models with NQE; the other
# two take the same grids. No code was published for the classical network.
description: Astuti et al. 2025 replayed on 48 mRNAs, metastatic against not, by networks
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
evaluation: {holdout: 168, stratify: false, split_seed: 42, select_by: log_loss}
models:
  NQE+NN:
    classifier: &nn
      name: nn
      grid:                 # the article names these three axes, but not their values
        hidden: [[16], [16, 16]]
        learning_rate: [0.001, 0.01]
        epochs: [50, 100, 200]
      alpha: 0.0001         # scikit-learn's default
  NQE+QNN:
    classifier: &qnn
      name: qnn
      bandwidth: 1
      trained_readout: false
      optimizer: cobyla
      grid: {steps: [50, 100, 200], reps: [2, 3], ansatz_reps: [2, 3]}
  NN: {embedding: none, classifier: *nn}
  QNN: {embedding: none, classifier: *qnn}
sweep:
  reducer.n_components: [4, 5, 6]
