# Test scores by learning rate, which Jain et al. 2018 show as a histogram over their grid. Here each
# rate is given its best hidden units and reads, chosen on the validation patients.
description: Jain et al. 2018 by learning rate, sampled classically (stand-in data)
dataset: {name: lung, sample: 104}  # as many patients as the study had, but not the same ones
preprocess: minmax
reducer: {name: fisher, n_features: 10, fit_on: all}  # chosen before the split, as in the paper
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
  grid:
    hidden: [1, 2, 3]
    reads: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048]
backend: native
evaluation: {holdout: 14, validation: 10, restarts: 3, select_by: brier}
sweep: {classifier.learning_rate: [0.25, 0.5, 0.75, 1, 1.25]}
published:                  # the text gives scores for the best rate alone
  Fisher+QBM: {classifier.learning_rate: 0.75, acc: 0.9524}
