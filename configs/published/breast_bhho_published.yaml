# Houssein et al. on as many breast samples as they had, but not the same ones. They state no split,
# scaling, C or settings of BHHO: we take five 80/20 splits and the defaults. SMOTE comes before the
# split, since their scores need 20 normal test rows, and their data has 10.
description: Houssein et al. replayed on breast tissue, tumour against normal (stand-in data)
dataset: {name: breast_tcga, sample: 139, group: none}
seed: 10598                 # the paper's, for its simulator
preprocess: standard
reducer: [{name: bhho, fit_on: all}, &pca {name: pca, n_components: 20, fit_on: all}]
balancer: {name: smote, count: 64, fit_on: all}  # normal rows, as in the paper's Table 1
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
  SVC: {acc: 0.925, ppv: 0.869, tpr: 1.0, f1: 0.93}
  QSVC z: {acc: 0.95, ppv: 0.9, tpr: 1.0, f1: 0.952}
  QSVC zz: {acc: 0.95, ppv: 0.909, tpr: 1.0, f1: 0.952}
  QSVC Z+YY: {acc: 0.85, ppv: 0.769, tpr: 1.0, f1: 0.869}
  QSVC zz (no BHHO): {acc: 0.9, ppv: 0.833, tpr: 1.0, f1: 0.9}
