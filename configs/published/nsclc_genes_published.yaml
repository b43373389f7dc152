# The three Fisher gene sets of Jain et al. 2018, with the settings that won there.
description: Jain et al. 2018 with 10, 20 and 50 genes, sampled classically (stand-in data)
dataset: {name: lung, sample: 104}  # as many patients as the study had, but not the same ones
preprocess: minmax
reducer: {name: fisher, fit_on: all}  # chosen before the split, as in the paper
models: {Fisher+QBM: {}}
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
backend: native
evaluation: {holdout: 14, restarts: 3}
sweep: {reducer.n_features: [10, 20, 50]}
published:                  # the paper gives scores for the smallest set alone
  Fisher+QBM: {reducer.n_features: 10, acc: 0.9524}
