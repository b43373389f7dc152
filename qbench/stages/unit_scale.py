"""How quantum stages bring their inputs into [0, 1]."""

from typing import Literal

import numpy as np

from qbench.arrays import Floats
from qbench.stages.preprocess.base import Preprocessor, column_ranges

Scale = Literal["minmax", "common", "none"]


class UnitScale(Preprocessor):
    """Scale to [0, 1] and clip: as an angle, a value far outside would wrap round to a false one.

    `minmax` stretches every feature to the whole interval. `common` divides all by the widest
    range, which keeps their proportions. `none` changes nothing.
    """

    def __init__(self, scale: Scale = "minmax") -> None:
        self.scale = scale

    def learn(self, X: Floats) -> None:
        self.low_, ranges = column_ranges(X)
        widths = np.where(ranges > 0, ranges.max(), 0) if self.scale == "common" else ranges
        self.width_ = np.where(widths > 0, widths, np.inf)

    def apply(self, X: Floats) -> Floats:
        scaled = X if self.scale == "none" else np.clip((X - self.low_) / self.width_, 0, 1)
        return np.ascontiguousarray(scaled)
