"""The half of a support vector classifier that comes after the Gram matrix."""

import warnings
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from qbench.arrays import Floats, Ints
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Positive
from qbench.resources import require_memory
from qbench.stages.base import MarginClassifier
from qbench.stages.classifiers.logits import ClassWeight
from qbench.stages.classifiers.smo import solve

MAX_ITER = 1_000_000
_LARGEST_ENTRY = 1e6


class GramSVM(MarginClassifier):
    """A support vector machine on a precomputed kernel, solved as libsvm solves it.

    More than two classes are fitted one against one, and scored as scikit-learn scores them: a
    class's votes, with its summed margins to break ties.
    """

    def __init__(
        self, C: Positive = 1.0, class_weight: ClassWeight = None, max_iter: Count = MAX_ITER
    ) -> None:
        self.C = C
        self.class_weight = class_weight
        self.max_iter = max_iter

    def fit(self, gram: Floats, y: Ints) -> Self:
        gram, y = self.training_rows(gram, y)
        counts = np.bincount(y)
        # The solver reads the kernel in single precision. K/s with C·s is the same problem.
        shrink = max(1.0, gram.diagonal().max() / _LARGEST_ENTRY)
        gram = np.ascontiguousarray(gram / shrink if shrink > 1 else gram)
        penalties = self.C * shrink * (counts.mean() / counts if self.class_weight else counts**0)
        members = [np.flatnonzero(y == code) for code in range(len(counts))]
        pairs = list(combinations(range(len(counts)), 2))
        weights, self.intercept_ = np.zeros((len(y), len(pairs))), np.empty(len(pairs))
        self.n_iter_ = np.empty(len(pairs), int)
        for pair, (a, b) in enumerate(pairs):
            rows = np.concatenate([members[a], members[b]])
            bounds = np.where(y[rows] == a, penalties[a], -penalties[b])
            found = solve(gram, rows, bounds, self.max_iter)
            weights[rows, pair], self.intercept_[pair], self.n_iter_[pair] = found
        if len(pairs) == 1:  # the margin is that of the second class
            weights, self.intercept_ = -weights, -self.intercept_
        self.support_ = np.flatnonzero(weights.any(axis=1))
        self.weights_ = weights[self.support_] / shrink
        if not np.isfinite(self.intercept_).all():
            raise FloatingPointError("its kernel holds NaN or infinity.")
        stopped = self.max_iter in self.n_iter_
        self.notes_ = [f"not converged in {self.max_iter:,} iterations"] * stopped
        return self

    def decision_function(self, gram: Floats) -> Floats:
        weights = np.zeros((gram.shape[1], len(self.intercept_)))
        weights[self.support_] = self.weights_
        margins = gram @ weights + self.intercept_
        if len(self.classes_) == 2:
            return margins[:, 0]
        pairs = np.array(list(combinations(range(len(self.classes_)), 2)))
        first, second = np.eye(len(self.classes_))[pairs.T]
        votes = (margins >= 0) @ first + (margins < 0) @ second
        summed = margins @ (first - second)
        return votes + summed / (3 * (np.abs(summed) + 1))

    def forecast(self, shape: Shape) -> tuple[None, Cost]:
        memory = 16 * shape.rows * (shape.rows + shape.test_rows)
        require_memory(
            memory, f"the kernel matrix of {shape.rows:,} rows", "Use fewer rows: `dataset.sample`."
        )
        return None, Cost(seconds=1e-4 + 5e-9 * shape.rows**2, memory_bytes=memory)


class KernelClassifier(MarginClassifier):
    """A kernel stage followed by a GramSVM. Split so, one Gram matrix serves every C."""

    C: float
    class_weight: ClassWeight
    max_iter: int

    def kernel_stage(self, **parameters: Any) -> Any:
        """A transformer from rows to their kernel with the training rows."""
        raise NotImplementedError

    def split(self) -> list[Any]:
        parameters = self.get_params(deep=False)
        machine = GramSVM(**{key: parameters.pop(key) for key in ("C", "class_weight", "max_iter")})
        return [self.kernel_stage(**parameters), machine]

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, codes = self.training_rows(X, y)
        self.kernel_, self.machine_ = self.split()
        self.notes_ = self.machine_.fit(self.kernel_.fit_transform(features), codes).notes_
        self.n_iter_ = self.machine_.n_iter_
        for note in self.notes_:
            warnings.warn(note, ConvergenceWarning, stacklevel=2)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        features = self.new_features(X)
        return self.machine_.decision_function(self.kernel_.transform(features))


def inverse_variance(X: Floats) -> float:
    """scikit-learn's `gamma="scale"`: 1 / (features × variance)."""
    variance = X.var()
    return float(1 / (X.shape[1] * variance)) if variance > 0 else 1.0
