# Does the quantum kernel survive noise? Every gate depolarises its qubits at the swept rate, and
# every kernel entry is estimated from the swept number of shots. SVC is the same at every point.
description: A quantum kernel on four miRNAs, against gate error and shots
dataset: ccrcc_mirna
preprocess: [log, standard]
backend: aer
evaluation: {folds: 5, inner_folds: 3, repeats: 3, select_by: mcc}
# Noise flattens the kernel, and a larger C makes up for that, so the grid reaches further.
models:
  SVC:
    classifier: {name: svc, class_weight: balanced, grid: &grid {C: [0.1, 1, 10, 100, 1000]}}
  QSVC:
    classifier: {name: qsvc, entanglement: linear, class_weight: balanced, grid: *grid}
sweep:
  backend.depolarizing: [0, 0.001, 0.01, 0.05]
  classifier.shots: [100, 1000, 10000]
