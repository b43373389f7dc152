# Classical against quantum on scikit-learn's bundled breast cancer data. Needs no download.
description: A quantum kernel against an RBF kernel on four principal components
dataset: breast_cancer
reducer: {name: pca, n_components: 4}
models:
  SVC: {classifier: svc}
  QSVC: {classifier: qsvc}
  NQE+QSVC: {embedding: nqe, classifier: qsvc}
