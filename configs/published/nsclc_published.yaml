# Jain et al. 2018 as published: 80 patients train, 10 choose among 180 candidates by the squared
# error of the clamp, and 14 test, three times. Exact samples stand for their D-Wave 2000Q.
# Unlike there, the winner is refitted on all 90 before the test.
description: Jain et al. 2018 replayed with its full grid, sampled classically (stand-in data)
dataset: {name: lung, sample: 104}  # as many patients as the study had, but not the same ones
preprocess: minmax
classifier:
  name: qbm
  bits: 1000
  batch_size: 1
  class_weight: none
  schedule: constant
  epochs: 10                # the paper gives none
  rule: clamp
  normalise: false
  scale: none
  grid:
    hidden: [1, 2, 3]
    learning_rate: [0.25, 0.5, 0.75, 1, 1.25]
    reads: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048]
backend: native
evaluation: {holdout: 14, validation: 10, restarts: 3, select_by: brier}
models:                     # the paper chooses genes before it splits the patients
  Fisher+QBM: {reducer: {name: fisher, n_features: 10, fit_on: all}}
  XGBoost+QBM: {reducer: {name: xgboost, n_features: 3, fit_on: all}}
published:                  # 13, 14 and 13 right of 14, which the paper credits to both gene sets
  Fisher+QBM: {acc: 0.9524}
  XGBoost+QBM: {acc: 0.9524}
