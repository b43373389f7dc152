# A qubit for each of the 2,000 genes, simulated exactly by the chain engine. No gene is selected.
description: Colon, tumour against normal tissue, from all 2,000 genes on 2,000 qubits
dataset: colon
preprocess: [log, standard] # the file holds raw intensities
evaluation: {folds: 5, inner_folds: 5, repeats: 3, select_by: mcc}
models:
  SVC: {classifier: svc}
  QSVC zz:
    classifier: {name: qsvc, feature_map: zz, reps: 3, entanglement: linear}
  QSVC unentangled:
    classifier: {name: qsvc, feature_map: zz, reps: 3, entanglement: none}
