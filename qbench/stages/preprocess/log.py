import numpy as np

from qbench.arrays import Floats
from qbench.stages.preprocess.base import Preprocessor


class Log(Preprocessor):
    """log2(1 + x). Zero stays zero and a negative x gives −log2(1 − x), so it is always finite."""

    def apply(self, X: Floats) -> Floats:
        logs = np.abs(X)
        logs += 1
        return np.copysign(np.log2(logs, out=logs), X, out=logs)
