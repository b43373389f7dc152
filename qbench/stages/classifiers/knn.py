from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from qbench.arrays import Floats, Ints
from qbench.forecast import Cost, Shape
from qbench.parameters import Count
from qbench.stages.classifiers.logits import ClassWeight, row_weights
from qbench.stages.classifiers.votes import VotingClassifier

_ROUNDING = 1e-6  # more than the quick search can be off, as a share of a row's length


@dataclass(eq=False, repr=False)
class KNN(VotingClassifier):
    """A vote among the nearest training rows, which scikit-learn finds.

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
        self.rows_ = features.copy()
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
        search = NearestNeighbors(n_neighbors=min(k + 1, len(rows)), metric=self.metric)
        distances, nearest = search.fit(rows).kneighbors(X)
        lengths = 1 if self.metric == "cosine" else np.linalg.norm(X, axis=1) + distances[:, -1]
        gaps = distances[:, -1] - distances[:, k - 1]
        if self.weights == "distance":  # a copy of a training row must be at exactly 0
            gaps = np.minimum(gaps, distances[:, 0])
        for row in np.flatnonzero(gaps <= _ROUNDING * lengths):
            metric = self.metric.replace("manhattan", "cityblock")
            exact = np.nan_to_num(cdist(X[[row]], rows, metric)[0], nan=1)  # a zero row's cosine
            nearest[row, :k] = exact.argsort(kind="stable")[:k]
            distances[row, :k] = exact[nearest[row, :k]]
        return distances[:, :k], nearest[:, :k]

    def default_grid(self) -> dict[str, Any]:
        return {"n_neighbors": [21, 15, 9, 5, 3, 1], "weights": ["uniform", "distance"]}

    def forecast(self, shape: Shape) -> tuple[None, Cost]:
        cells = shape.rows * shape.features
        seconds = 1e-3 + 3e-9 * cells + (5e-9 * shape.rows + 5e-11 * cells) * shape.test_rows
        return None, Cost(seconds=seconds, memory_bytes=16 * cells)
