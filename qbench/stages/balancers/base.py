"""What balancers have in common: how many rows each class should end with."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar

import numpy as np
from annotated_types import Gt, Le
from imblearn.base import BaseSampler
from sklearn import config_context

from qbench.arrays import Floats, Ints
from qbench.errors import UserError
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Seed
from qbench.resources import require_memory
from qbench.stages.base import Stage, are_plain_labels

Ratio = Annotated[float, Gt(0), Le(1)]


@dataclass(eq=False, repr=False)
class Balancer(Stage, BaseSampler):
    """An imbalanced-learn sampler whose goal holds for any labels, and so for every fold.

    A class that already meets the goal is left as it is.
    """

    # imbalanced-learn's own settings, which `ratio` and `count` replace.
    sampling_strategy = "auto"
    _sampling_type = "bypass"
    _parameter_constraints: ClassVar[dict[str, Any]] = {}

    ratio: Ratio = 1.0
    count: Count | None = None
    random_state: Seed = None

    def resample(self, X: Floats, codes: Ints, wanted: Ints) -> tuple[Floats, Ints]:
        """Rows and their classes, with `wanted[c]` rows of class c."""
        raise NotImplementedError

    def goal(self, counts: Ints) -> Ints:
        """The rows of each class afterwards. By default, rows are added."""
        return np.maximum(counts, self.count or round(self.ratio * counts.max()))

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        wanted = self._checked_goal(np.array(shape.class_counts), shape.features)
        after = replace(shape, class_counts=tuple(wanted.tolist()))
        seconds = 3e-3 + 2e-10 * shape.rows * min(shape.class_counts) * shape.features
        return after, Cost(seconds=seconds, memory_bytes=24 * after.rows * shape.features)

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        self.check_parameters()
        if self._is_ready(X) and are_plain_labels(y, len(X)):
            self.n_features_in_, self.sampling_strategy_ = X.shape[1], self.sampling_strategy
            return self._fit_resample(X, y)
        if hasattr(X, "select_dtypes"):  # a table's columns get their types back, which truncates
            X = X.astype(dict.fromkeys(X.select_dtypes(["integer", "bool"]), float))
        return super().fit_resample(X, y)

    def _fit_resample(self, X: Floats, y: np.ndarray) -> tuple[Floats, np.ndarray]:
        classes, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(classes) < 2:
            raise UserError(f"{type(self).__name__} needs two classes or more, and got one class.")
        self.notes_: list[str] = []
        wanted = self._checked_goal(counts, X.shape[1])
        with config_context(assume_finite=True, skip_parameter_validation=True):
            X, picked = self.resample(X if X.dtype.kind == "f" else X.astype(float), codes, wanted)
        return X, classes[picked]

    def _checked_goal(self, counts: Ints, n_features: int) -> Ints:
        if self.count and self.ratio != 1:
            raise UserError("give a ratio or a count, not both.", key=("count",))
        rows = len(counts) * (self.count or int(counts.max()))
        require_memory(24 * rows * n_features, f"holding {rows:,} rows", "Lower `count`.")
        return self.goal(counts)
