# The four models of Astuti et al. 2025 on their four miRNAs, with every stage fitted in the fold.
description: Kidney cancer, tumour against normal tissue, from four miRNAs
dataset: ccrcc_mirna        # samples of one TCGA patient are grouped
preprocess: [log, standard] # the file holds read counts per million, which are heavy-tailed
evaluation: {folds: 5, inner_folds: 5, repeats: 3, select_by: mcc}
models:
  SVC:
    classifier: &svc {name: svc, class_weight: balanced}
  QSVC:
    classifier: &qsvc {name: qsvc, feature_map: zz, reps: 2, class_weight: balanced}
  NQE+SVC: {embedding: nqe, classifier: *svc}
  NQE+QSVC: {embedding: nqe, classifier: *qsvc}
