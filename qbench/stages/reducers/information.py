"""Mutual information between features that are cut into bins."""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from scipy.special import entr
from scipy.stats import rankdata

from qbench.arrays import Floats, Ints

Bins = Annotated[int, Ge(2), Le(100)]


def binned(X: Floats, bins: int) -> Ints:
    """Each value's bin, of bins that hold equally many rows. Equal values share one."""
    return ((rankdata(X, axis=0) - 0.5) * bins / len(X)).astype(np.intp)


def information(columns: Ints, other: Ints) -> Floats:
    """The mutual information in nats between each column of codes and one more."""
    shape = columns.shape[1], columns.max() + 1, other.max() + 1
    cells = (np.arange(shape[0]) * shape[1] + columns) * shape[2] + other[:, None]
    joint = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape) / len(other)
    apart = entr(joint.sum(axis=2)).sum(axis=1) + entr(joint.sum(axis=1)).sum(axis=1)
    # Rounded, so that equal tables tie whatever the order of their cells.
    return (apart - entr(joint).sum(axis=(1, 2))).round(12).clip(0)
