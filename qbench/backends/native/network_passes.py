"""An ansatz of one-qubit rotations and CX gates, run forwards and in reverse on lanes.

CX gates only relabel basis states, so they are never applied. Each rotation instead finds its pairs
of amplitudes through the labels that hold at its place in the circuit, and costs one pass.
"""

from typing import Any, NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from qbench.arrays import Floats, Ints
from qbench.backends.native.lanes import broadcast, conjugate, load, store
from qbench.backends.native.network_blocks import correlate, mix
from qbench.jit import compiled

X, Y, Z, BLOCK = range(4)


class Passes(NamedTuple):
    """A flip is what turns the place of an amplitude with a qubit at 0 into that with it at 1."""

    gates: Ints  # (axis, column of the weight, flip, 0), or (BLOCK, which matrix, two flips)
    moves: Ints  # how a pass's place changes when a counter's lowest set bit becomes bit k


class Settings(NamedTuple):
    cosines: Floats  # of half of each weight
    sines: Floats
    matrices: Floats  # of each block, and then of its inverse


@compiled
def _turned(axis: int, cosine: float, sine: float, zero: Any, one: Any) -> tuple[Any, Any]:
    """A pair of amplitudes under cosine − i sine P."""
    if axis == Y:
        return zero * cosine - one * sine, one * cosine + zero * sine
    if axis == Z:
        return zero * broadcast(cosine, -sine), one * broadcast(cosine, sine)
    across = broadcast(0.0, -sine)
    return zero * cosine + one * across, one * cosine + zero * across


@compiled
def rotate(passes: Passes, settings: Settings, state: Floats) -> None:
    (gates, moves), (cosines, sines, matrices) = passes, settings
    for gate in range(len(gates)):
        axis, column, flip, other = gates[gate]
        if axis == BLOCK:
            mix(matrices, 8 * column, flip, other, moves[gate], state)
            continue
        cosine, sine, at = cosines[column], sines[column], 0
        for pair in range(1, len(state) // 2 + 1):
            zero, one = _turned(axis, cosine, sine, load(state, at), load(state, at ^ flip))
            store(state, at, zero)
            store(state, at ^ flip, one)
            at ^= moves[gate, trailing_zeros(pair)]


@compiled
def unrotate(
    passes: Passes, settings: Settings, state: Floats, costate: Floats, gradient: Floats
) -> None:
    """The adjoint method: add d(2 Re⟨λ|ψ⟩)/dθ = Re⟨λ|−iP|ψ⟩ to the real part of `gradient`.

    After the weights' entries, `gradient` has sixteen for each matrix.
    """
    (gates, moves), (cosines, sines, matrices) = passes, settings
    for gate in range(len(gates) - 1, -1, -1):
        axis, column, flip, other = gates[gate]
        if axis == BLOCK:
            mix(matrices, 8 * column + 4, flip, other, moves[gate], state)
            correlate(costate, state, flip, other, moves[gate], gradient, len(sines) + 16 * column)
            mix(matrices, 8 * column + 4, flip, other, moves[gate], costate)
            continue
        cosine, sine, at = cosines[column], -sines[column], 0
        first = second = broadcast(0.0, 0.0)
        for pair in range(1, len(state) // 2 + 1):
            psi0, psi1 = load(state, at), load(state, at ^ flip)
            lam0, lam1 = load(costate, at), load(costate, at ^ flip)
            first = first + conjugate(lam0) * (psi0 if axis == Z else psi1)
            second = second + conjugate(lam1) * (psi1 if axis == Z else psi0)
            psi0, psi1 = _turned(axis, cosine, sine, psi0, psi1)
            lam0, lam1 = _turned(axis, cosine, sine, lam0, lam1)
            store(state, at, psi0)
            store(state, at ^ flip, psi1)
            store(costate, at, lam0)
            store(costate, at ^ flip, lam1)
            at ^= moves[gate, trailing_zeros(pair)]
        if axis == Y:
            slope = second - first
        else:
            slope = (first - second if axis == Z else first + second) * broadcast(0.0, -1.0)
        store(gradient, column, load(gradient, column) + slope)
