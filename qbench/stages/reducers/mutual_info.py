from dataclasses import dataclass

from qbench.arrays import Floats, Ints
from qbench.forecast import Cost, Shape
from qbench.stages.reducers.information import Bins, binned, information
from qbench.stages.reducers.ranking import RankingSelector


@dataclass(eq=False, repr=False)
class MutualInfo(RankingSelector):
    """Keep the features that share the most information with the label.

    Unlike `fisher` it goes by ranks, and sees a feature that is both high and low in one class.

    Parameters
    ----------
    n_features : how many to keep
    bins : each feature is cut into this many bins, of equally many training rows
    """

    bins: Bins = 10

    def rate(self, X: Floats, y: Ints) -> Floats:
        return information(binned(X, self.bins), y)

    def rating_cost(self, shape: Shape) -> Cost:
        cells = shape.rows * shape.features
        return Cost(seconds=1e-3 + 1e-8 * cells, memory_bytes=16 * cells)
