# The networks of Astuti et al. 2025 on their 48 mRNAs, with every stage fitted in the fold.
description: Kidney cancer, metastatic (M1) against not (M0), by classical and quantum networks
dataset: ccrcc_mrna
preprocess: standard # the file is already on a log scale
reducer: pca
balancer: smote
evaluation: {folds: 5, inner_folds: 5, select_by: mcc}
models:
  NN: {classifier: nn}
  QNN: {classifier: qnn}
  QCNN: {classifier: qcnn}
  NQE+NN: {embedding: nqe, classifier: nn}
  NQE+QNN: {embedding: nqe, classifier: qnn}
  NQE+QCNN: {embedding: nqe, classifier: qcnn}
sweep:
  reducer.n_components: [4, 5, 6]
