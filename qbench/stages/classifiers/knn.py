from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.preprocessing import normalize

from qbench.arrays import Floats, Ints
from qbench.forecast import Cost, Shape
from qbench.jit import compiled
from qbench.parameters import Count
from qbench.stages.classifiers.logits import ClassWeight, row_weights
from qbench.stages.classifiers.votes import VotingClassifier
from qbench.stages.distances import insert, squared_lengths
from qbench.stages.sharing import is_shared, shared

_ROUNDING = 1e-6  # more than the quick search can be off, as a share of a row's length
_ROWS_AT_ONCE = 256
_SHARED_NEIGHBOURS = 25  # a grid finds so many at once, for every `n_neighbors` below


@shared
def _search(X: Floats, rows: Floats, metric: str, count: int) -> tuple[Floats, Ints, Floats]:
    """Each row's `count` least distances, whose they are, and the most that they can be off."""
    least, nearest = np.full((len(X), count), np.inf), np.zeros((len(X), count), np.int64)
    offsets = squared_lengths(rows) / 2 if metric == "euclidean" else np.zeros(len(rows))
    if metric == "cosine":
        X, rows = normalize(X), normalize(rows)
    for first in range(0, len(X), _ROWS_AT_ONCE):
        block = X[first : first + _ROWS_AT_ONCE]
        products = -cdist(block, rows, "cityblock") if metric == "manhattan" else block @ rows.T
        _keep_least(offsets, products, least[first:], nearest[first:])
    squares = squared_lengths(X)
    if metric == "euclidean":
        least = np.sqrt(np.maximum(2 * least + squares[:, None], 0))
    distances = least + (metric == "cosine")
    return distances, nearest, _ROUNDING * np.sqrt(squares)


@compiled
def _keep_least(offsets: Floats, products: Floats, least: Floats, nearest: Ints) -> None:
    for row, own in enumerate(products):
        limit = np.inf
        for other in range(len(own)):
            if offsets[other] - own[other] < limit:
                limit = insert(least, nearest, row, offsets[other] - own[other], other)


@dataclass(eq=False, repr=False)
class KNN(VotingClassifier):
    """A vote among the nearest training rows.

    Parameters
    ----------
    n_neighbors : rows that vote; fewer are used where there are not so many
    weights : votes are `uniform`, or inverse to the `distance`
    metric : the distance
    class_weight : `balanced` weighs each class inversely to its rows, after any balancer
    """

    n_neighbors: Count = 5
    weights: Literal["uniform", "distance"] = "uniform"
    metric: Literal["euclidean", "manhattan", "cosine"] = "euclidean"
    class_weight: ClassWeight = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, codes = self.training_rows(X, y)
        self.rows_ = features if is_shared(features) else features.copy()
        classes = np.eye(len(self.classes_))[codes]
        self.votes_ = classes * row_weights(self.class_weight, codes)[:, None]
        self.n_neighbors_ = min(self.n_neighbors, len(codes))
        fewer = self.n_neighbors_ < self.n_neighbors
        self.notes_ = [f"used all rows in place of {self.n_neighbors} neighbours"] * fewer
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        distances, nearest = self._neighbours(self.new_features(X))
        votes = self.votes_[nearest]
        if self.weights == "distance":
            votes /= np.maximum(distances, 1e-150)[..., None]
        totals = votes.sum(axis=1)
        return totals / totals.sum(axis=1, keepdims=True)

    def _neighbours(self, X: Floats) -> tuple[Floats, Ints]:
        """Of equally near rows, the first. The quick search breaks ties by how rows are batched."""
        k, rows = self.n_neighbors_, self.rows_
        count = max(k + 1, _SHARED_NEIGHBOURS * is_shared(X, rows))
        found, places, rounding = _search(X, rows, self.metric, min(count, len(rows)))
        distances, nearest = found[:, : k + 1].copy(), places[:, :k].copy()
        gaps = distances[:, -1] - distances[:, k - 1]
        if self.weights == "distance":  # a copy of a training row must be at exactly 0
            gaps = np.minimum(gaps, distances[:, 0])
        for row in np.flatnonzero(~(gaps > rounding + _ROUNDING * distances[:, -1])):
            metric = self.metric.replace("manhattan", "cityblock")
            exact = np.nan_to_num(cdist(X[[row]], rows, metric)[0], nan=1)  # a zero row's cosine
            nearest[row] = exact.argsort(kind="stable")[:k]
            distances[row, :k] = exact[nearest[row]]
        return distances[:, :k], nearest

    def default_grid(self) -> dict[str, Any]:
        return {"n_neighbors": [21, 15, 9, 5, 3, 1], "weights": ["uniform", "distance"]}

    def forecast(self, shape: Shape) -> tuple[None, Cost]:
        cells = shape.rows * shape.features
        seconds = 2e-4 + 1e-9 * cells + (1e-9 * shape.rows + 2e-11 * cells) * shape.test_rows
        return None, Cost(seconds=seconds, memory_bytes=16 * cells)
