import numpy as np

from qbench.arrays import Floats
from qbench.stages.preprocess.base import Preprocessor


class CountsPerMillion(Preprocessor):
    """Scale each row to a total of one million, which removes the depth of sequencing.

    The total is that of the model's features, by absolute value and without blanks. A row of zeros
    stays as it is. Follow it with `log`.
    """

    def apply(self, X: Floats) -> Floats:
        totals = np.nansum(np.abs(X), axis=1, keepdims=True)
        return X / np.where(totals > 0, totals, 1) * 1e6
