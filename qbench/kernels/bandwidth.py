"""The factor on a kernel's inputs that makes it neither all ones nor the identity."""

import numpy as np

from qbench.arrays import Floats
from qbench.forecast import Cost, Shape
from qbench.kernels.quantum import QuantumKernel

# On inputs in [0, 1], a wider factor would carry a qubit past the point opposite to its start.
WIDEST = np.pi / 2
_PILOT_ROWS = 8
_TRUSTED_STEP = 0.1  # a step of the bandwidth's logarithm that is taken without another look
_MOST_TRIES = 25


def _sample_size(n_features: int) -> int:
    """With many features, rows cost more, and their distances vary less."""
    return 96 if n_features <= 10 else 32


def _representative_rows(X: Floats, count: int) -> Floats:
    """Rows evenly spread from the most central to the most remote: steadier than a random draw."""
    if len(X) <= count:
        return X
    remoteness = np.square(X - X.mean(axis=0)).sum(axis=1)
    ranks = (np.arange(count) + 0.5) * len(X) / count
    return X[np.argsort(remoteness.round(9), kind="stable")[ranks.astype(int)]]


def _step(kernel: QuantumKernel, inputs: Floats, median: float) -> float:
    """The factor that would give these inputs this median, if −log K grew as its square."""
    found = np.median(kernel(inputs)[np.tri(len(inputs), k=-1, dtype=bool)])
    return np.sqrt(np.log(median) / np.log(np.clip(found, 1e-300, 1 - 1e-12)))


def find_bandwidth(kernel: QuantumKernel, X: Floats, median: float) -> float:
    """The factor, at most WIDEST, at which `kernel` has this median between different rows of X."""
    sample = _representative_rows(X, _sample_size(X.shape[1]))
    spread = sample.var(axis=0).sum()
    if spread == 0:
        return 1.0
    # The square law holds best at a narrow width, where a few rows show its constant.
    narrow = min(WIDEST, 0.05 * np.sqrt(-np.log(median) / spread))
    pilot = _representative_rows(sample, _PILOT_ROWS)
    bandwidth = min(WIDEST, narrow * _step(kernel, pilot * narrow, median))
    low, high = 0.0, np.inf
    for _ in range(_MOST_TRIES):
        step = _step(kernel, sample * bandwidth, median)
        guess = min(WIDEST, bandwidth * step)
        if abs(np.log(guess / bandwidth)) < _TRUSTED_STEP:
            return float(guess)
        low, high = (bandwidth, high) if step > 1 else (low, bandwidth)
        bandwidth = guess if low < guess < high else (low + high) / 2
    return float(bandwidth)


def search_cost(kernel: QuantumKernel, shape: Shape) -> Cost:
    """Of a usual search, which looks at its sample once or twice."""
    return kernel.cost(shape.features, min(shape.rows, _sample_size(shape.features))) * 2
