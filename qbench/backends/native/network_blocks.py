"""Many gates on the same two qubits as one 4 × 4 matrix, which all rows share.

A matrix is four entries of a buffer of lanes, an entry a row and a lane a column. It mixes the
amplitudes at `at`, `at ^ first`, `at ^ second` and `at ^ first ^ second`.
"""

from typing import Any

from numba.cpython.unsafe.numbers import trailing_zeros

from qbench.arrays import Floats, Ints
from qbench.backends.native.lanes import broadcast, conjugate, load, store
from qbench.jit import compiled


@compiled
def _quartet(state: Floats, at: int, first: int, second: int) -> Any:
    return (
        load(state, at),
        load(state, at ^ first),
        load(state, at ^ second),
        load(state, at ^ first ^ second),
    )


@compiled
def _weighted(x: Any, matrices: Floats, row: int, part: int) -> Any:
    return (
        x[0] * matrices[row, part, 0]
        + x[1] * matrices[row, part, 1]
        + x[2] * matrices[row, part, 2]
        + x[3] * matrices[row, part, 3]
    )


@compiled
def mix(matrices: Floats, top: int, first: int, second: int, moves: Ints, state: Floats) -> None:
    """Apply the matrix whose first row is `matrices[top]`."""
    at, i = 0, broadcast(0.0, 1.0)
    for quartet in range(1, len(state) // 4 + 1):
        x = _quartet(state, at, first, second)
        for row in range(4):
            mixed = _weighted(x, matrices, top + row, 0) + _weighted(x, matrices, top + row, 1) * i
            store(state, at ^ (row & 1) * first ^ (row >> 1) * second, mixed)
        at ^= moves[trailing_zeros(quartet)]


@compiled
def correlate(
    costate: Floats, state: Floats, first: int, second: int, moves: Ints, sums: Floats, start: int
) -> None:
    """Add λ_j conj(ψ_k) to `sums[start + 4j + k]`: half the gradient by the matrix's entry j, k."""
    for j in range(4):  # a row at a time, so that its sums stay in registers
        at, offset = 0, (j & 1) * first ^ (j >> 1) * second
        s0 = s1 = s2 = s3 = broadcast(0.0, 0.0)
        for quartet in range(1, len(state) // 4 + 1):
            lam, psi = conjugate(load(costate, at ^ offset)), _quartet(state, at, first, second)
            s0, s1, s2, s3 = (
                s0 + lam * psi[0],
                s1 + lam * psi[1],
                s2 + lam * psi[2],
                s3 + lam * psi[3],
            )
            at ^= moves[trailing_zeros(quartet)]
        for k, total in enumerate((s0, s1, s2, s3)):
            store(sums, start + 4 * j + k, load(sums, start + 4 * j + k) + conjugate(total))
