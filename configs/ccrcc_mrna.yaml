# The kernel models of Astuti et al. 2025 on their 48 mRNAs, with every stage fitted in the fold.
description: Kidney cancer, metastatic (M1) against not (M0), from principal components of 48 mRNAs
dataset: ccrcc_mrna
preprocess: standard # the file is already on a log scale
reducer: pca
balancer: smote
evaluation: {folds: 5, inner_folds: 5, select_by: mcc}
models:
  SVC: {classifier: svc}
  QSVC: {classifier: qsvc}
  NQE+SVC: {embedding: nqe, classifier: svc}
  NQE+QSVC: {embedding: nqe, classifier: qsvc}
  # The same network trained without a circuit: what NQE gains over this, the circuit has added.
  Twin+SVC: {embedding: {name: nqe, kernel: rbf}, classifier: svc}
sweep:
  reducer.n_components: [4, 5, 6, 9, 10, 11, 12]
