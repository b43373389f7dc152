import numpy as np

from qbench.arrays import Floats
from qbench.stages.preprocess.base import Preprocessor, column_ranges


class _Scaler(Preprocessor):
    """(x − offset) / scale. A column that is constant in the training rows becomes zero in all."""

    offset_: Floats
    scale_: Floats

    def apply(self, X: Floats) -> Floats:
        centred = X - self.offset_
        centred /= np.where(self.scale_ > 0, self.scale_, np.inf)
        return centred


class Standard(_Scaler):
    """Give each feature mean 0 and standard deviation 1 on the training rows."""

    def learn(self, X: Floats) -> None:
        present = ~np.isnan(X)
        counts = np.maximum(present.sum(axis=0), 1)
        values = np.where(present, X, 0)
        self.offset_ = values.sum(axis=0) / counts
        values -= self.offset_
        values *= present
        deviation = np.sqrt(np.einsum("ij,ij->j", values, values) / counts)
        self.scale_ = deviation * (deviation > 1e-12 * np.abs(self.offset_))


class MinMax(_Scaler):
    """Scale each feature to [0, 1] on the training rows. Other rows may fall outside."""

    def learn(self, X: Floats) -> None:
        self.offset_, self.scale_ = column_ranges(X)
