# Hitesh and Pushpa 2025: C and the repetitions are tuned on the test images, and the "randomness" is
# varied too, which we take to be the split. PCA, the shots, the grid and the test share are ours.
description: Hitesh and Pushpa 2025 replayed on 24 MRI slices, tuned on the test set (stand-in data)
dataset: {name: brain_mri, sample: 24, test: null}
preprocess: standard
reducer: {name: pca, n_components: 8, fit_on: all}  # the paper scales, and then splits
evaluation: {holdout: 0.2, select_by: acc, select_on: test}
models:
  QSVC:                     # the paper names no scaling between the features and the circuit
    classifier: &qsvc
      name: qsvc
      scale: none
      shots: 1024
      grid: {reps: [1, 2, 3], C: [0.1, 1, 10, 100]}
  QSVC scaled:              # with our default bandwidth, in case it had some
    classifier: {<<: *qsvc, scale: minmax}
sweep:
  seed: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
published:
  QSVC: {acc: 1.0}
  QSVC scaled: {acc: 1.0}
