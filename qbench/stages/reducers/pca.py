from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from qbench.arrays import Floats
from qbench.errors import UserError
from qbench.forecast import Cost, Shape
from qbench.parameters import Count
from qbench.stages.base import Stage
from qbench.stages.distances import centred
from qbench.stages.sharing import shared

_NEGLIGIBLE_VARIANCE = 1e-13  # as a share of the first component's


@shared
def _smaller_gram(X: Floats) -> Floats:
    return X @ X.T if len(X) < X.shape[1] else X.T @ X


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Stage):
    """Principal components, exact, with scikit-learn's signs.

    Works on the smaller of the two Gram matrices, which on a microarray is far faster than an SVD.
    A component beyond the rank of the training rows is zero.

    Parameters
    ----------
    n_components : how many to keep, which is the number of qubits for most feature maps
    """

    def __init__(self, n_components: Count = 4) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._fit(X)
        return self

    def _fit(self, X: ArrayLike) -> Floats:
        """Returns the centred rows."""
        features = self.training_features(X)
        self._require_room(*features.shape)
        self.mean_, rows = centred(features)
        wide, gram = len(rows) < rows.shape[1], _smaller_gram(rows)
        top = len(gram) - self.n_components, len(gram) - 1
        variances, vectors = (part[..., ::-1] for part in eigh(gram, subset_by_index=top))
        real = variances > _NEGLIGIBLE_VARIANCE * variances[0]
        axes = vectors.T.copy()
        if wide:
            axes = axes @ rows / np.sqrt(np.where(real, variances, 1))[:, None]
        signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
        self.components_ = axes * (signs * real)[:, None]
        return rows

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        return self._fit(X) @ self.components_.T

    def transform(self, X: ArrayLike) -> Floats:
        return (self.new_features(X) - self.mean_) @ self.components_.T

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        self._require_room(shape.rows, shape.features)
        small, large = sorted((shape.rows, shape.features))
        seconds = 5e-4 + 3e-11 * small * small * (large + 5 * small)
        cost = Cost(seconds=seconds, memory_bytes=16 * small * (large + small))
        return replace(shape, features=self.n_components), cost

    def _require_room(self, rows: int, features: int) -> None:
        if self.n_components > min(rows, features):
            raise UserError(
                f"n_components is {self.n_components}, but a fit has only {rows} samples of"
                f" {features} feature(s). Use at most {min(rows, features)}.",
                key=("n_components",),
            )

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)
