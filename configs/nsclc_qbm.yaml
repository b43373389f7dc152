# The question of Jain et al. 2018, with genes chosen within each fold. The patients are a stand-in.
description: Lung cancer, squamous against adenocarcinoma, by a Boltzmann machine (stand-in data)
dataset: lung
preprocess: [log, standard]
evaluation: {folds: 5, inner_folds: 5, select_by: mcc}
models:
  Fisher+SVC:
    reducer: &fisher {name: fisher, n_features: 10}
    classifier: &svc {name: svc, class_weight: balanced}
  Fisher+RBM:               # the control: the same machine, sampled exactly
    reducer: *fisher
    classifier: &machine {name: qbm, grid: {hidden: [4, 8], learning_rate: [1, 2]}}
    backend: native
  Fisher+QBM: {reducer: *fisher, classifier: *machine, backend: neal}
  XGBoost+SVC:
    reducer: &xgboost {name: xgboost, n_features: 3}
    classifier: *svc
  XGBoost+RBM: {reducer: *xgboost, classifier: *machine, backend: native}
  XGBoost+QBM: {reducer: *xgboost, classifier: *machine, backend: neal}
