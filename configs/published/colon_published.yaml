# The settings that Houssein et al. state: 20 qubits, three repetitions, 100 shots, their seed.
# They give no split, scaling, C or BHHO settings, so these are 80/20, qbench's bandwidth, 1 and the
# defaults. They also appear to have scored synthetic rows, which this does not.
description: Houssein et al. on their colon data, with the settings that they state
seed: 10598
dataset: colon
preprocess: [log, standard]
reducer: [bhho, &pca {name: pca, n_components: 20}]
balancer: smote
evaluation: {holdout: 0.2}
models:
  SVC:
    classifier: {name: svc, grid: {}}
  QSVC zz:
    classifier: &zz {name: qsvc, reps: 3, entanglement: linear, shots: 100, grid: {}}
  QSVC z:
    classifier: {<<: *zz, feature_map: z}
  QSVC Z+YY:
    classifier: {<<: *zz, feature_map: pauli, paulis: [Z, YY]}
  QSVC zz (no BHHO): {reducer: *pca, classifier: *zz}
published:
  SVC: {acc: 0.937}
  QSVC zz: {acc: 0.875}
  QSVC z: {acc: 0.812}
  QSVC Z+YY: {acc: 0.75}
  QSVC zz (no BHHO): {acc: 0.833}
