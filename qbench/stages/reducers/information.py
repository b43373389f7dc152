"""Mutual information between features that are cut into bins."""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from scipy.special import entr

from qbench.arrays import Floats, Ints
from qbench.jit import compiled
from qbench.stages.ranks import by_rank
from qbench.stages.sharing import shared

Bins = Annotated[int, Ge(2), Le(100)]


@shared
def binned(X: Floats, bins: int) -> Ints:
    """Each value's bin, of bins that hold equally many rows. Equal values share one."""
    rows = len(X)
    return by_rank(X.T, (np.arange(2 * rows) * bins // (2 * rows)).astype(np.uint8)).T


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
