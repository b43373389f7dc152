"""Mean ranks within rows, several times faster than `scipy.stats.rankdata`."""

from math import ceil

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.jit import compiled

_CELLS_AT_ONCE = 1 << 16  # so that sorting stays in the cache


def by_rank(X: Floats, table: np.ndarray) -> np.ndarray:
    """`table[2r − 1]` for each value of mean rank r, counted from 1 within its row."""
    found, at_once = np.empty(X.shape, table.dtype), ceil(_CELLS_AT_ONCE / X.shape[1])
    for first in range(0, len(X), at_once):
        rows = X[first : first + at_once].copy()
        _look_up(rows, rows.argsort(axis=1), table, found[first:])
    return found


@compiled
def _look_up(rows: Floats, order: Ints, table: np.ndarray, found: np.ndarray) -> None:
    count = rows.shape[1]
    for row in range(len(rows)):
        own, rising, start = rows[row], order[row], 0
        for stop in range(1, count + 1):
            if stop == count or own[rising[stop]] != own[rising[start]]:
                for place in range(start, stop):
                    found[row, rising[place]] = table[start + stop]
                start = stop
