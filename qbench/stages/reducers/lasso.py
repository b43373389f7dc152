import numpy as np
from sklearn.linear_model import lars_path

from qbench.arrays import Floats, Ints
from qbench.forecast import Cost, Shape
from qbench.stages.preprocess.scale import standardized
from qbench.stages.reducers.ranking import RankingSelector

_STEPS_PER_FEATURE = 3  # on the path, a feature can leave again


class Lasso(RankingSelector):
    """Keep the features that a LASSO uses when its penalty admits just that many.

    The path of a least-squares fit to the label is followed exactly (Efron et al. 2004), on
    standardised features. More than two classes give a path for each against the rest, and a
    feature scores its largest coefficient.

    Parameters
    ----------
    n_features : how many to keep
    """

    def rate(self, X: Floats, y: Ints) -> Floats:
        standard = standardized(X)[1]
        labels = range(len(self.classes_)) if len(self.classes_) > 2 else [1]
        return np.max([self._coefficients(standard, y == label) for label in labels], axis=0)

    def _coefficients(self, X: Floats, target: Floats) -> Floats:
        # The shorter path is the start of the longer one, and is nearly always enough.
        for steps in self.n_features * 5 // 4, _STEPS_PER_FEATURE * self.n_features:
            *_, path = lars_path(X, target - target.mean(), method="lasso", max_iter=steps)
            used = np.count_nonzero(path, axis=0).clip(max=self.n_features)
            if used.max() == self.n_features:
                break
        return np.abs(path[:, used.argmax()])

    def rating_cost(self, shape: Shape) -> Cost:
        cells, steps = shape.rows * shape.features, _STEPS_PER_FEATURE * self.n_features
        steps = min(steps, _STEPS_PER_FEATURE * shape.rows)
        seconds = steps * (2e-4 + 1e-9 * cells) * (len(shape.class_counts) - 1)
        return Cost(seconds=seconds, memory_bytes=32 * cells + 16 * steps * shape.features)
