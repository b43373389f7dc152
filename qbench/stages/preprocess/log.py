import numpy as np

from qbench.arrays import Floats
from qbench.stages.preprocess.base import Preprocessor


class Log(Preprocessor):
    """log2(1 + x). Zero stays zero and a negative x gives −log2(1 − x), so it is always finite."""

    def apply(self, X: Floats) -> Floats:
        return np.copysign(np.log2(1 + np.abs(X)), X)
