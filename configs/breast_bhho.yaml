# The pipeline of Houssein et al. on a stand-in: TCGA-BRCA, with other patients and genes than the
# study's. Every stage is fitted in the fold. For the study's shots, add `--set classifier.shots=100`.
description: Breast tumour against normal tissue (a stand-in cohort), with binary Harris hawks
dataset: breast_tcga # on a log scale already; samples of one patient are grouped
reducer: [bhho, &pca {name: pca, n_components: 20}]
balancer: smote
evaluation: {folds: 5, inner_folds: 5, select_by: mcc}
models:
  SVC: {classifier: svc}
  QSVC z:
    classifier: {name: qsvc, feature_map: z, reps: 3}
  QSVC zz:
    classifier: &zz {name: qsvc, feature_map: zz, reps: 3, entanglement: linear}
  QSVC Z+YY:
    classifier: {name: qsvc, feature_map: pauli, paulis: [Z, YY], reps: 3, entanglement: linear}
  # The study's ablation, and a classical model that goes without BHHO too.
  QSVC zz (no BHHO): {reducer: *pca, classifier: *zz}
  SVC (no BHHO): {reducer: *pca, classifier: svc}
