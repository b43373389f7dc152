"""What preprocessing steps have in common."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags

from qbench.arrays import Floats
from qbench.forecast import Cost, Shape
from qbench.stages.base import Stage


class Preprocessor(OneToOneFeatureMixin, TransformerMixin, Stage):
    """Keeps every column, and lets blanks through, so that `impute` may come before or after."""

    def learn(self, X: Floats) -> None:
        """Set the fitted state from the training rows."""

    def apply(self, X: Floats) -> Floats:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self.learn(self.training_features(X, ensure_all_finite="allow-nan"))
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        features = self.training_features(X, ensure_all_finite="allow-nan")
        self.learn(features)
        return self.apply(features)

    def transform(self, X: ArrayLike) -> Floats:
        return self.apply(self.new_features(X, ensure_all_finite="allow-nan"))

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        cells = (shape.rows + shape.test_rows) * shape.features
        return shape, Cost(seconds=3e-4 + 4e-9 * cells, memory_bytes=24 * cells)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def column_ranges(X: Floats) -> tuple[Floats, Floats]:
    """Each column's least value and its range, ignoring blanks. A constant column has range 0."""
    low, high = np.nan_to_num(np.fmin.reduce(X)), np.nan_to_num(np.fmax.reduce(X))
    # Rounding noise in a constant column must not be stretched into a feature.
    varies = high - low > 1e-13 * np.maximum(abs(low), abs(high))
    return low, np.where(varies, high - low, 0.0)
