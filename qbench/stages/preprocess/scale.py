import numpy as np

from qbench.arrays import Floats
from qbench.stages.preprocess.base import Preprocessor, column_ranges
from qbench.stages.sharing import shared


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
        blank = np.isnan(X)
        counts, values = len(X), X
        if has_blanks := blank.any():
            counts, values = np.maximum(counts - blank.sum(axis=0), 1), np.where(blank, 0, X)
        self.offset_ = values.sum(axis=0) / counts
        values = values - self.offset_
        if has_blanks:
            values[blank] = 0
        deviation = np.sqrt(np.einsum("ij,ij->j", values, values) / counts)
        self.scale_ = deviation * (deviation > 1e-12 * np.abs(self.offset_))


@shared
def standardized(X: Floats) -> tuple[Standard, Floats]:
    """For a stage that scales its own input: the fitted scaler, and the scaled rows."""
    scaler = Standard()
    scaler.learn(X)
    return scaler, scaler.apply(X)


class MinMax(_Scaler):
    """Scale each feature to [0, 1] on the training rows. Other rows may fall outside."""

    def learn(self, X: Floats) -> None:
        self.offset_, self.scale_ = column_ranges(X)
