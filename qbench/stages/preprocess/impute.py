from typing import Literal

import numpy as np

from qbench.arrays import Floats
from qbench.stages.preprocess.base import Preprocessor


class Impute(Preprocessor):
    """Fill blanks. A column that is blank in every training row is kept, and filled with zero.

    Parameters
    ----------
    strategy : `median` of the training rows, or `zero` where a blank means "not detected"
    """

    def __init__(self, strategy: Literal["median", "zero"] = "median") -> None:
        self.strategy = strategy

    def learn(self, X: Floats) -> None:
        self.fill_ = np.zeros(X.shape[1])
        if self.strategy == "median":
            # Blanks sort last. One sort is many times faster than np.nanmedian on wide data.
            ordered = X.T.copy()
            ordered.sort(axis=1)
            present, columns = len(X) - np.isnan(ordered).sum(axis=1), np.arange(len(ordered))
            middle = ordered[columns, (present - 1) // 2] + ordered[columns, present // 2]
            self.fill_ = np.nan_to_num(middle / 2)

    def apply(self, X: Floats) -> Floats:
        blank = np.isnan(X)
        return np.where(blank, self.fill_, X) if blank.any() else X
