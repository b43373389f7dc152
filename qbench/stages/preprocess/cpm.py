import numpy as np

from qbench.arrays import Floats
from qbench.stages.preprocess.base import Preprocessor


class CountsPerMillion(Preprocessor):
    """Scale each row to a total of one million, which removes the depth of sequencing.

    The total is that of the model's features, by absolute value and without blanks. A row of zeros
    stays as it is. Follow it with `log`.
    """

    def apply(self, X: Floats) -> Floats:
        sizes = np.abs(X)
        totals = np.fmax(sizes, 0, out=sizes).sum(axis=1, keepdims=True)  # a blank counts as 0
        shares = np.divide(X, np.where(totals > 0, totals, 1), out=sizes)
        return np.multiply(shares, 1e6, out=shares)
