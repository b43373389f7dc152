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

_ROUNDING = 1e-12  # more than a product can be off, as a share of the squared lengths
_ROWS_AT_ONCE = 256
_SHARED_NEIGHBOURS = 25  # a grid finds so many at once, for every `n_neighbors` below


@shared
def _search(X: Floats, rows: Floats, metric: str, count: int) -> tuple[Floats, Ints]:
    """Each row's `count` least distances, and whose they are. Of equally near rows, the first.

    Products are quick, but their rounding breaks ties by how rows are batched. Where it could
    decide an order, or hide that a row is a copy, the rows in question are measured directly.
    """
    least, nearest = np.full((len(X), count), np.inf), np.zeros((len(X), count), np.int64)
    left, right = (normalize(X), normalize(rows)) if metric == "cosine" else (X, rows)
    offsets = squared_lengths(rows) / 2 if metric == "euclidean" else np.zeros(len(rows))
    squares, distances = squared_lengths(left), np.empty_like(least)
    for first in range(0, len(X), _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        block, found, own = left[part], least[part], squares[part, None]
        products = -cdist(block, rows, metric) if metric == "cityblock" else block @ right.T
        _keep_least(offsets, products, found, nearest[part])
        whole = found + (own / 2 if metric == "euclidean" else metric == "cosine")
        distances[part] = np.sqrt(2 * whole.clip(0)) if metric == "euclidean" else whole
        rounding = _ROUNDING * (own + np.abs(found[:, -1:]))
        for row in np.flatnonzero(~(np.diff(whole, prepend=0) > rounding).all(axis=1)):
            near = np.flatnonzero(~(offsets - products[row] > found[row, -1] + rounding[row]))
            exact = cdist(X[first + row, None], rows[near], metric)[0]
            exact[np.isnan(exact)] = 1  # a zero row's cosine
            order = exact.argsort(kind="stable")[:count]
            distances[first + row], nearest[first + row] = exact[order], near[order]
    return distances, nearest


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
        k, rows, metric = self.n_neighbors_, self.rows_, self.metric
        # One more than will vote, to see a tie for the last place.
        count = min(max(k + 1, _SHARED_NEIGHBOURS * is_shared(X, rows)), len(rows))
        distances, nearest = _search(X, rows, metric.replace("manhattan", "cityblock"), count)
        return distances[:, :k], nearest[:, :k]

    def default_grid(self) -> dict[str, Any]:
        return {"n_neighbors": [21, 15, 9, 5, 3, 1], "weights": ["uniform", "distance"]}

    def forecast(self, shape: Shape) -> tuple[None, Cost]:
        cells = shape.rows * shape.features
        seconds = 2e-4 + 1e-9 * cells + (1e-9 * shape.rows + 2e-11 * cells) * shape.test_rows
        return None, Cost(seconds=seconds, memory_bytes=16 * cells)
