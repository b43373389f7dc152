from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import xgboost
from annotated_types import Gt, Le
from numpy.typing import ArrayLike

from qbench.arrays import Floats, Ints
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, NonNegative, Seed
from qbench.stages.classifiers.logits import ClassWeight, LogitClassifier, row_weights
from qbench.stages.sharing import shared

Share = Annotated[float, Gt(0), Le(1)]


def _is_small(X: Floats) -> bool:
    return X.size < 100_000


def threads_for(X: Floats) -> int:
    """0 leaves it to OpenMP, which a run holds to one thread, as it does BLAS."""
    return 1 if _is_small(X) else 0


@shared
def _binned(X: Floats, codes: Ints, class_weight: ClassWeight) -> xgboost.DMatrix:
    """It keeps the bins that its first training finds."""
    weights = row_weights(class_weight, codes)
    return xgboost.DMatrix(X, codes, weight=weights, nthread=threads_for(X))


@dataclass(eq=False, repr=False)
class XGBoost(LogitClassifier):
    """Gradient-boosted trees (Chen and Guestrin 2016), kept in XGBoost's own JSON format.

    Parameters
    ----------
    n_estimators : rounds of boosting
    learning_rate : the factor on each new tree
    max_depth : the most splits from root to leaf
    min_child_weight : the least summed curvature in a leaf, to which a row adds at most ¼
    subsample : the share of the rows that a tree sees
    colsample_bytree : the share of the features that a tree sees
    reg_lambda : the penalty on squared leaf values
    class_weight : `balanced` weighs each class inversely to its rows, after any balancer
    """

    n_estimators: Count = 150
    learning_rate: Share = 0.1
    max_depth: Count = 3
    min_child_weight: NonNegative = 0.5
    subsample: Share = 0.8
    colsample_bytree: Share = 0.8
    reg_lambda: NonNegative = 1.0
    class_weight: ClassWeight = None
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, codes = self.training_rows(X, y)
        settings: dict[str, Any] = self.get_params() | {"nthread": threads_for(features)}
        rounds = settings.pop("n_estimators")
        rows = _binned(features, codes, settings.pop("class_weight"))
        settings["seed"] = settings.pop("random_state") or 0
        if len(self.classes_) == 2:
            settings |= {"objective": "binary:logistic"}
        else:
            settings |= {"objective": "multi:softprob", "num_class": len(self.classes_)}
        self._booster = xgboost.Booster(settings, [rows])
        for iteration in range(rounds):
            self._booster.update(rows, iteration)
        if not _is_small(features):  # freeing its caches takes as long as a small fit
            self._booster.reset()
        self.trees_ = self._booster.save_raw("json").decode()
        return self

    def logits(self, X: Floats) -> Floats:
        booster = getattr(self, "_booster", None)  # a saved model has only the JSON
        if booster is None:
            booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(self.trees_.encode()))
        margins = booster.inplace_predict(X, predict_type="margin", strict_shape=True)
        return margins.astype(np.float64)

    def default_grid(self) -> dict[str, Any]:
        return {"max_depth": [1, 3, 6], "learning_rate": [0.03, 0.15]}

    def forecast(self, shape: Shape) -> tuple[None, Cost]:
        n_classes, cells = len(shape.class_counts), shape.rows * shape.features
        levels = self.n_estimators * (n_classes if n_classes > 2 else 1) * min(self.max_depth, 8)
        return None, Cost(seconds=2e-3 + levels * (3e-5 + 5e-9 * cells), memory_bytes=32 * cells)
