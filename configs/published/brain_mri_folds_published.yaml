# The cross-validated accuracy of Hitesh and Pushpa 2025, which they give as 0.88 ± 0.24 for the
# settings that they tuned. Ours are tuned within five folds.
description: Hitesh and Pushpa 2025 replayed on 24 MRI slices, cross-validated (stand-in data)
dataset: {name: brain_mri, sample: 24, test: null}
preprocess: standard
reducer: {name: pca, n_components: 8, fit_on: all}  # the paper scales, and then splits
evaluation: {folds: 5, select_by: acc}
models:
  QSVC:                     # the paper names no scaling between the features and the circuit
    classifier: &qsvc
      name: qsvc
      scale: none
      shots: 1024
      grid: {reps: [1, 2, 3], C: [0.1, 1, 10, 100]}
  QSVC scaled:              # with our default bandwidth, in case it had some
    classifier: {<<: *qsvc, scale: minmax}
published:
  QSVC: {acc: 0.88}
  QSVC scaled: {acc: 0.88}
