# Made the folder beside it, which every later release must open. See docs/architecture.md.
description: Stored results in format 1
dataset: {name: breast_cancer, sample: 40}
reducer: {name: fisher, n_features: 2}
evaluation: {folds: 2, inner_folds: 2, permutations: 1}
models:
  SVC: {classifier: {name: svc, grid: {C: [1, 10]}}}
  NQE+QSVC:
    embedding: {name: nqe, steps: 20}
    classifier: {name: qsvc, grid: {C: [1, 10]}}
