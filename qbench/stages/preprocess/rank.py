import numpy as np

from qbench.arrays import Floats
from qbench.forecast import Cost, Shape
from qbench.stages.preprocess.base import Preprocessor
from qbench.stages.ranks import by_rank


def ranks(X: Floats) -> Floats:
    blank = np.isnan(X)
    present = np.maximum(X.shape[1] - blank.sum(axis=1, keepdims=True), 1)
    found = by_rank(np.where(blank, np.inf, X), np.arange(2 * X.shape[1]) / 2)
    found[blank] = np.nan
    return np.divide(found, present, out=found)


class Rank(Preprocessor):
    """Replace each value by its rank within its own row, from 0 to 1.

    Any rising change of a sample's scale, such as a logarithm or another scanner's gain, leaves the
    ranks as they were. So it suits cohorts from different platforms, if features share one unit.
    Ties get their mean rank. Blanks stay blank, and are not counted.
    """

    def apply(self, X: Floats) -> Floats:
        return ranks(X)

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        cells = (shape.rows + shape.test_rows) * shape.features
        return shape, Cost(seconds=5e-4 + 2e-8 * cells, memory_bytes=32 * cells)
