from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.neighbors import NearestNeighbors

from qbench.arrays import Floats
from qbench.forecast import Cost, Shape
from qbench.parameters import Count
from qbench.stages.classifiers.logits import ClassWeight, row_weights
from qbench.stages.classifiers.votes import VotingClassifier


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
        features = self.new_features(X)
        # Always the tree, where it applies: brute force breaks ties by how the rows are batched.
        algorithm = "brute" if self.metric == "cosine" else "ball_tree"
        search = NearestNeighbors(
            n_neighbors=self.n_neighbors_, metric=self.metric, algorithm=algorithm
        )
        distances, nearest = search.fit(self.rows_).kneighbors(features)
        votes = self.votes_[nearest]
        if self.weights == "distance":
            votes /= np.maximum(distances, 1e-150)[..., None]
        totals = votes.sum(axis=1)
        return totals / totals.sum(axis=1, keepdims=True)

    def default_grid(self) -> dict[str, Any]:
        return {"n_neighbors": [21, 15, 9, 5, 3, 1], "weights": ["uniform", "distance"]}

    def forecast(self, shape: Shape) -> tuple[None, Cost]:
        cells = shape.rows * shape.features
        return None, Cost(seconds=1e-3 + 2e-9 * cells * shape.test_rows, memory_bytes=16 * cells)
