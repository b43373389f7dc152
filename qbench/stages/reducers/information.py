"""Mutual information between features that are cut into bins."""

from math import ceil
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from scipy.special import entr

from qbench.arrays import Floats, Ints
from qbench.jit import compiled
from qbench.stages.sharing import shared

Bins = Annotated[int, Ge(2), Le(100)]

_CELLS_AT_ONCE = 1 << 16  # so that sorting stays in the cache


@shared
def binned(X: Floats, bins: int) -> Ints:
    """Each value's bin, of bins that hold equally many rows. Equal values share one."""
    codes = np.empty(X.shape[::-1], np.uint8)
    at_once = ceil(_CELLS_AT_ONCE / len(X))
    for first in range(0, len(codes), at_once):
        by_feature = X[:, first : first + at_once].T.copy()
        _by_mean_rank(by_feature, by_feature.argsort(axis=1), bins, codes[first:])
    return codes.T


@compiled
def _by_mean_rank(values: Floats, order: Ints, bins: int, codes: Ints) -> None:
    """Each row of `order` sorts that row of `values`."""
    count = values.shape[1]
    by_doubled_rank = np.arange(2 * count) * bins // (2 * count)
    for feature in range(len(values)):
        own, rising, start = values[feature], order[feature], 0
        for stop in range(1, count + 1):
            if stop == count or own[rising[stop]] != own[rising[start]]:
                for place in range(start, stop):
                    codes[feature, rising[place]] = by_doubled_rank[start + stop]
                start = stop


@shared
def information(columns: Ints, other: Ints) -> Floats:
    """The mutual information in nats between each column of codes and one more."""
    terms = entr(np.arange(len(other) + 1) / len(other))
    by_feature = np.ascontiguousarray(columns.T)
    joint = _joint_entropies(by_feature, other.astype(np.intp), terms)
    own = _joint_entropies(by_feature, np.zeros(len(other), np.intp), terms)
    # Rounded, so that equal tables tie whatever the order of their cells.
    return (own + terms[np.bincount(other)].sum() - joint).round(12).clip(0)


@compiled
def _joint_entropies(by_feature: Ints, other: Ints, terms: Floats) -> Floats:
    """`terms` holds −p log p for each count of rows."""
    entropies = np.zeros(len(by_feature))
    counts = np.empty((other.max() + 1, by_feature.max() + 1), np.intp)
    for feature, codes in enumerate(by_feature):
        counts[:] = 0
        for row in range(len(other)):
            counts[other[row], codes[row]] += 1
        for count in counts.flat:
            entropies[feature] += terms[count]
    return entropies
