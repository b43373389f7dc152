"""libsvm's sequential minimal optimisation (Fan, Chen and Lin 2005), on a Gram matrix in place.

Until rows are shrunk away it takes libsvm's very steps, and it stops by the same rule. The library
itself is behind checks and a copy of the matrix, which cost many times what the solution does.

A row's weight is its dual variable times its sign, and lies between 0 and its bound, C × its sign.
Its residual is its sign less its margin, without the intercept.
"""

import numba
import numpy as np

from qbench.arrays import Floats, Ints
from qbench.jit import compiled

_TOLERANCE = 1e-3
_LEAST_CURVATURE = 1e-12
_STEPS_A_ROUND = 1000


def solve(gram: Floats, rows: Ints, bounds: Floats, most_steps: int) -> tuple[Floats, float, int]:
    """The weights of `rows`, the intercept, and the steps taken."""
    weights, residuals = np.zeros(len(rows)), np.sign(bounds)
    rows, active, steps = rows.astype(np.uint32), np.arange(len(rows)), 0
    while True:
        allowed = min(_STEPS_A_ROUND, most_steps - steps)
        own = weights[active], residuals[active]
        taken, rising, falling = _descend(gram, rows[active], bounds[active], *own, allowed)
        weights[active], residuals[active] = own
        steps += taken
        top, bottom = rising.max(), falling.min()
        if top - bottom >= _TOLERANCE and steps < most_steps:
            # Shrinking: a row that is pressed against a bound sits out until the rest are solved.
            active = active[(rising >= bottom) | (falling <= top)]
        elif len(active) < len(rows):
            resting = np.setdiff1d(np.arange(len(rows)), active, assume_unique=True)
            residuals[resting] = np.sign(bounds[resting]) - _margins(gram, rows, weights, resting)
            active = np.arange(len(rows))
        else:
            free = residuals[rising == falling]
            return weights, free.sum() / len(free) if len(free) else (top + bottom) / 2, steps


@compiled
def _descend(
    gram: Floats, rows: Ints, bounds: Floats, weights: Floats, residuals: Floats, most_steps: int
) -> tuple[int, Floats, Floats]:
    """The steps taken, then the residuals of the rows whose weight can rise, and can fall."""
    count = len(rows)
    rising, falling, gains = np.empty(count), np.empty(count), np.empty(count)
    diagonal, first, second = np.empty(count), np.empty(count), np.empty(count)
    for t in range(count):
        diagonal[t] = gram[rows[t], rows[t]]
    for step in range(most_steps + 1):
        for t in range(count):
            residual = residuals[t]
            rising[t] = residual if weights[t] < max(bounds[t], 0.0) else -np.inf
            falling[t] = residual if weights[t] > min(bounds[t], 0.0) else np.inf
        i = _last_largest(rising)
        top, own, violations = rising[i], diagonal[i], 0
        _read(gram[rows[i]], rows, first)
        for t in range(count):
            gap = top - falling[t]
            violations += gap >= _TOLERANCE
            gain = gap * gap / _curvature(own, diagonal[t], first[t])
            gains[t] = gain if gap > 0 else -1.0
        if not violations or step == most_steps:
            break
        j = _last_largest(gains)
        _read(gram[rows[j]], rows, second)
        change = (top - residuals[j]) / _curvature(own, diagonal[j], first[j])
        raised, lowered, total = weights[i] + change, weights[j] - change, weights[i] + weights[j]
        ceiling, floor = max(bounds[i], 0.0), min(bounds[j], 0.0)
        if total > ceiling + floor:
            if raised > ceiling:
                raised, lowered = ceiling, total - ceiling
        elif lowered < floor:
            raised, lowered = total - floor, floor
        _subtract(residuals, first, raised - weights[i], second, lowered - weights[j])
        weights[i], weights[j] = raised, lowered
    return step, rising, falling


@compiled
def _curvature(first: float, second: float, between: float) -> float:
    curvature = first + second - 2 * between
    return curvature if curvature > 0 else _LEAST_CURVATURE


@compiled
def _read(entries: Floats, columns: Ints, into: Floats) -> None:
    """In single precision, as libsvm holds them."""
    for t in range(len(columns)):
        into[t] = np.float32(entries[columns[t]])


@numba.njit(fastmath=False)  # a fused multiply-add would break ties otherwise than libsvm does
def _subtract(totals: Floats, first: Floats, a: float, second: Floats, b: float) -> None:
    for t in range(len(totals)):
        totals[t] -= first[t] * a + second[t] * b


@compiled
def _last_largest(values: Floats) -> int:
    """Compared as integers of the same order, whose maximum the compiler can vectorise."""
    bits, flip = values.view(np.int64), 2**63 - 1
    largest = -flip
    for t in range(len(bits)):
        largest = max(largest, bits[t] ^ (flip if bits[t] < 0 else 0))
    largest ^= flip if largest < 0 else 0
    last = 0
    for t in range(len(bits)):
        last = max(last, t if bits[t] == largest else 0)
    return last


@compiled
def _margins(gram: Floats, rows: Ints, weights: Floats, wanted: Ints) -> Floats:
    margins, entries, columns = np.zeros(len(wanted)), np.empty(len(wanted)), rows[wanted]
    for s in range(len(rows)):
        if weights[s]:
            _read(gram[rows[s]], columns, entries)
            for t in range(len(wanted)):
                margins[t] += weights[s] * entries[t]
    return margins
