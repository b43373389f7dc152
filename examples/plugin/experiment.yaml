dataset: breast_cancer
reducer: {name: pca, n_components: 4}
models:
  Ladder: {classifier: {name: qsvc, feature_map: ry_ladder}}
  Nearest mean: {classifier: {name: nearest_mean, grid: {power: [1, 2]}}}
