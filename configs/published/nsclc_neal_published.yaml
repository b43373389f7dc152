# The settings that won in Jain et al. 2018. Simulated annealing stands for their D-Wave 2000Q.
description: The best machine of Jain et al. 2018, on a simulated annealer (stand-in data)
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
  hidden: 3
  learning_rate: 0.75
  reads: 1024
  grid: {}
backend: neal
evaluation: {holdout: 14, restarts: 3}
models:                     # the paper chooses genes before it splits the patients
  Fisher+QBM: {reducer: {name: fisher, n_features: 10, fit_on: all}}
  XGBoost+QBM: {reducer: {name: xgboost, n_features: 3, fit_on: all}}
published:                  # 13, 14 and 13 right of 14, which the paper credits to both gene sets
  Fisher+QBM: {acc: 0.9524}
  XGBoost+QBM: {acc: 0.9524}
