# NQE before each classifier of Astuti et al. 2025, with every stage fitted in the fold.
description: Kidney cancer, metastatic (M1) against primary, from principal components of 14 miRNAs
dataset: ccrcc_mirna_metastasis
preprocess: [log, standard]
reducer: pca
balancer: smote
embedding: nqe
evaluation: {folds: 5, inner_folds: 5, repeats: 2, select_by: mcc}
models:
  NQE+SVC: {classifier: svc}
  NQE+QSVC: {classifier: qsvc}
  NQE+NN: {classifier: nn}
  NQE+QNN: {classifier: qnn}
  # Every model above runs a circuit, so these two are the classical side.
  SVC: {embedding: none, classifier: svc}
  Logistic: {embedding: none, classifier: logistic}
sweep:
  reducer.n_components: [4, 5, 6]
