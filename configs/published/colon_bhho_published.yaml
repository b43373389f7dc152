# Houssein et al. on their colon data. They state no split, scaling, C or settings of BHHO: we take
# five 80/20 splits and the defaults. SMOTE comes before the split, as their breast scores imply.
description: Houssein et al. replayed on colon tissue, tumour against normal
dataset: {name: colon, group: none}
seed: 10598                 # the paper's, for its simulator
preprocess: standard
reducer: [{name: bhho, fit_on: all}, &pca {name: pca, n_components: 20, fit_on: all}]
balancer: {name: smote, count: 31, fit_on: all}  # normal rows, as in the paper's Table 1
evaluation: {holdout: 0.2, repeats: 5, select_by: acc}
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
sweep:                      # inputs in [0, 1], or narrowed until the median kernel entry is 0.6
  classifier.bandwidth: [1, auto]
published:                  # Tables 3 and 4. Their "Re." is defined as spc, but its values fit tpr
  SVC: {acc: 0.937, ppv: 1.0, tpr: 0.916, f1: 0.956}
  QSVC z: {acc: 0.812, ppv: 1.0, tpr: 0.75, f1: 0.857}
  QSVC zz: {acc: 0.875, ppv: 1.0, tpr: 0.875, f1: 0.88}
  QSVC Z+YY: {acc: 0.75, ppv: 0.833, tpr: 0.833, f1: 0.833}
  QSVC zz (no BHHO): {acc: 0.833, ppv: 1.0, tpr: 0.714, f1: 0.833}
