"""A qbench plugin: one feature map and one classifier."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from qbench.circuits.circuit import Circuit, Layer, each_qubit
from qbench.circuits.feature_map import FeatureMap
from qbench.circuits.layouts import blocks


def ry_ladder(n_features: int, /, *, reps: int = 2) -> FeatureMap:
    """RY(2x) on every qubit, then a ladder of CX gates."""
    rotations = Layer("Y", each_qubit(n_features), columns=tuple(range(n_features)))
    ladder = Layer("cx", blocks("linear", n_features, 2))
    return FeatureMap(Circuit(n_features, (rotations, ladder) * reps), angles=lambda X: 2 * X)


class NearestMean(ClassifierMixin, BaseEstimator):
    """The class whose mean is nearest.

    Parameters
    ----------
    power : the order of the distance: 1 is Manhattan and 2 is Euclidean
    """

    def __init__(self, power: float = 2.0):
        self.power = power

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict(self, X):
        return self.classes_[self._distances(X).argmin(axis=1)]

    def decision_function(self, X):
        distances = self._distances(X)
        return distances[:, 0] - distances[:, 1] if len(self.classes_) == 2 else -distances

    def _distances(self, X):
        return np.linalg.norm(X[:, None] - self.means_, ord=self.power, axis=2)
