"""Mutual information between features that are cut into bins."""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from scipy.special import entr

from qbench.arrays import Floats, Ints
from qbench.jit import compiled

Bins = Annotated[int, Ge(2), Le(100)]


def binned(X: Floats, bins: int) -> Ints:
    """Each value's bin, of bins that hold equally many rows. Equal values share one."""
    by_feature = X.T.copy()
    return _by_mean_rank(by_feature, by_feature.argsort(axis=1), bins).T


@compiled
def _by_mean_rank(values: Floats, order: Ints, bins: int) -> Ints:
    """Overwrites `order`, each of whose rows sorts that row of `values`."""
    count = values.shape[1]
    for feature in range(len(values)):
        own, rising, start = values[feature], order[feature].copy(), 0
        for stop in range(1, count + 1):
            if stop == count or own[rising[stop]] != own[rising[start]]:
                for row in rising[start:stop]:
                    order[feature, row] = int((start + stop) * bins / (2 * count))
                start = stop
    return order


def information(columns: Ints, other: Ints) -> Floats:
    """The mutual information in nats between each column of codes and one more."""
    shape = columns.shape[1], columns.max() + 1, other.max() + 1
    cells = (np.arange(shape[0]) * shape[1] + columns) * shape[2] + other[:, None]
    joint = np.bincount(cells.ravel("K"), minlength=np.prod(shape)).reshape(shape) / len(other)
    apart = entr(joint.sum(axis=2)).sum(axis=1) + entr(joint.sum(axis=1)).sum(axis=1)
    # Rounded, so that equal tables tie whatever the order of their cells.
    return (apart - entr(joint).sum(axis=(1, 2))).round(12).clip(0)
