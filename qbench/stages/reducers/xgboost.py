from dataclasses import dataclass
from typing import Literal

import numpy as np
from xgboost import XGBClassifier

from qbench.arrays import Floats, Ints
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Positive
from qbench.stages.classifiers.xgboost import threads_for
from qbench.stages.preprocess.scale import standardized
from qbench.stages.reducers.ranking import RankingSelector
from qbench.stages.sharing import shared

_MOST_EXACT_ROWS = 1000  # with fewer, sorting every feature is quicker than making histograms


@shared
def _importances(X: Floats, y: Ints, rounds: int, depth: int, rate: float, kind: str) -> Floats:
    trees = XGBClassifier(
        n_estimators=rounds,
        max_depth=depth,
        learning_rate=rate,
        importance_type=kind,
        tree_method="exact" if len(X) <= _MOST_EXACT_ROWS else "hist",
        n_jobs=threads_for(X),
    )
    # XGBoost works in single precision, and takes values within 1e-6 for equal.
    return trees.fit(standardized(X)[1], y).feature_importances_.astype(np.float64)


@dataclass(eq=False, repr=False)
class XGBoostSelector(RankingSelector):
    """Keep the features on which boosted trees gain the most (Chen and Guestrin 2016).

    Parameters
    ----------
    n_features : how many to keep
    n_estimators : rounds of boosting
    max_depth : the depth of each tree
    learning_rate : the factor by which each tree is shrunk
    importance : `total_gain` sums a feature's splits, `gain` averages them, `weight` counts them
    """

    n_estimators: Count = 50
    max_depth: Count = 3
    learning_rate: Positive = 0.3
    importance: Literal["total_gain", "gain", "weight"] = "total_gain"

    def rate(self, X: Floats, y: Ints) -> Floats:
        trees = self.n_estimators, self.max_depth, self.learning_rate
        return _importances(X, y, *trees, self.importance)

    def rating_cost(self, shape: Shape) -> Cost:
        cells, classes = shape.rows * shape.features, len(shape.class_counts)
        levels = self.n_estimators * self.max_depth * (classes if classes > 2 else 1)
        return Cost(seconds=0.01 + 4e-9 * cells * levels, memory_bytes=64 * cells)
