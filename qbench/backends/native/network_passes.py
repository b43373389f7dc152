"""An ansatz of one-qubit rotations and CX gates, run forwards and in reverse on lanes.

CX gates only relabel basis states, so they are never applied. Each rotation instead finds its pairs
of amplitudes through the labels that hold at its place in the circuit, and costs one pass.
"""

from functools import lru_cache
from itertools import accumulate
from operator import xor
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from qbench.arrays import Floats, Ints
from qbench.backends.native.lanes import broadcast, conjugate, load, store
from qbench.circuits.circuit import Circuit
from qbench.jit import compiled

_AXES = ("X", "Y", "Z")
_Y, _Z = 1, 2


class Rotations(NamedTuple):
    gates: Ints  # (axis, column of the weight, what turns a place with the qubit at 0 into its 1)
    moves: Ints  # how such a place changes when a counter's lowest set bit becomes bit k
    places: Ints  # where each basis state's amplitude lies at the end


@lru_cache(maxsize=16)
def compile_ansatz(ansatz: Circuit) -> Rotations:
    flips = [1 << qubit for qubit in range(ansatz.n_qubits)]
    gates, moves = [], []
    for name, qubits, column in ansatz.gates():
        if name == "cx":
            flips[qubits[0]] ^= flips[qubits[1]]
        elif name in _AXES:
            (qubit,) = qubits
            gates.append((_AXES.index(name), column, flips[qubit]))
            moves.append([*accumulate(flips[:qubit] + flips[qubit + 1 :], xor), 0])
        else:
            raise ValueError(f"an ansatz holds one-qubit rotations and CX gates, not {name!r}.")
    places = np.zeros(1, np.int64)
    for flip in flips:
        places = np.concatenate([places, places ^ flip])
    return Rotations(np.array(gates, np.int64), np.array(moves, np.int64), places)


@compiled
def _turned(axis: int, cosine: float, sine: float, zero: Any, one: Any) -> tuple[Any, Any]:
    """A pair of amplitudes under cosine − i sine P."""
    if axis == _Y:
        return zero * cosine - one * sine, one * cosine + zero * sine
    if axis == _Z:
        return zero * broadcast(cosine, -sine), one * broadcast(cosine, sine)
    across = broadcast(0.0, -sine)
    return zero * cosine + one * across, one * cosine + zero * across


@compiled
def rotate(rotations: Rotations, cosines: Floats, sines: Floats, state: Floats) -> None:
    """Apply the ansatz, given the cosine and sine of half of each weight."""
    gates, moves, _ = rotations
    for gate in range(len(gates)):
        axis, column, flip = gates[gate, 0], gates[gate, 1], gates[gate, 2]
        cosine, sine, at = cosines[column], sines[column], 0
        for pair in range(1, len(state) // 2 + 1):
            zero, one = _turned(axis, cosine, sine, load(state, at), load(state, at ^ flip))
            store(state, at, zero)
            store(state, at ^ flip, one)
            at ^= moves[gate, trailing_zeros(pair)]


@compiled
def unrotate(
    rotations: Rotations,
    cosines: Floats,
    sines: Floats,
    state: Floats,
    costate: Floats,
    gradient: Floats,
) -> None:
    """The adjoint method: add d(2 Re⟨λ|ψ⟩)/dθ = Re⟨λ|−iP|ψ⟩ to the real part of `gradient`."""
    gates, moves, _ = rotations
    for gate in range(len(gates) - 1, -1, -1):
        axis, column, flip = gates[gate, 0], gates[gate, 1], gates[gate, 2]
        cosine, sine, at = cosines[column], -sines[column], 0
        first = second = broadcast(0.0, 0.0)
        for pair in range(1, len(state) // 2 + 1):
            psi0, psi1 = load(state, at), load(state, at ^ flip)
            lam0, lam1 = load(costate, at), load(costate, at ^ flip)
            first = first + conjugate(lam0) * (psi0 if axis == _Z else psi1)
            second = second + conjugate(lam1) * (psi1 if axis == _Z else psi0)
            psi0, psi1 = _turned(axis, cosine, sine, psi0, psi1)
            lam0, lam1 = _turned(axis, cosine, sine, lam0, lam1)
            store(state, at, psi0)
            store(state, at ^ flip, psi1)
            store(costate, at, lam0)
            store(costate, at ^ flip, lam1)
            at ^= moves[gate, trailing_zeros(pair)]
        if axis == _Y:
            slope = second - first
        else:
            slope = (first - second if axis == _Z else first + second) * broadcast(0.0, -1.0)
        store(gradient, column, load(gradient, column) + slope)
