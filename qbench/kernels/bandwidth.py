"""The factor on a kernel's inputs that makes it neither all ones nor the identity."""

from collections.abc import Callable

import numpy as np

from qbench.arrays import Floats

# On inputs in [0, 1], a wider factor would carry a qubit past the point opposite to its start.
WIDEST = np.pi / 2
_SAMPLE_ROWS = 32
_TOLERANCE = 0.005
_MOST_TRIES = 25


def _representative_rows(X: Floats) -> Floats:
    """Rows evenly spread from the most central to the most remote: steadier than a random draw."""
    if len(X) <= _SAMPLE_ROWS:
        return X
    remoteness = np.square(X - X.mean(axis=0)).sum(axis=1)
    ranks = (np.arange(_SAMPLE_ROWS) + 0.5) * len(X) / _SAMPLE_ROWS
    return X[np.argsort(remoteness.round(9), kind="stable")[ranks.astype(int)]]


def find_bandwidth(kernel: Callable[[Floats], Floats], X: Floats, median: float) -> float:
    """The factor, at most WIDEST, at which `kernel` has this median between different rows of X."""
    sample = _representative_rows(X)
    pairs = np.triu_indices(len(sample), 1)
    spread = sample.var(axis=0).sum()
    if spread == 0:
        return 1.0
    low, high = 0.0, np.inf
    bandwidth = min(WIDEST, 0.1 * np.sqrt(-np.log(median) / spread))
    for _ in range(_MOST_TRIES):
        found = np.median(kernel(sample * bandwidth)[pairs])
        if abs(found - median) < _TOLERANCE or (found > median and bandwidth == WIDEST):
            break
        low, high = (bandwidth, high) if found > median else (low, bandwidth)
        # −log K grows nearly as the square of the bandwidth. Bisect where that guess strays.
        guess = bandwidth * np.sqrt(np.log(median) / np.log(np.clip(found, 1e-300, 1 - 1e-12)))
        bandwidth = min(WIDEST, guess if low < guess < high else (low + high) / 2)
    return float(bandwidth)
