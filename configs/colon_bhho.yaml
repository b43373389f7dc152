# The pipeline of Houssein et al. on their colon data, with every stage fitted in the fold and both
# kinds of kernel tuned. The kernels are exact; for the study's, add `--set classifier.shots=100`.
description: Colon, tumour against normal tissue, from genes chosen by binary Harris hawks
dataset: colon
preprocess: [log, standard] # the file holds raw intensities
reducer: [bhho, &pca {name: pca, n_components: 20}]
balancer: smote
evaluation: {folds: 5, inner_folds: 5, repeats: 3, select_by: mcc}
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
