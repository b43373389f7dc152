"""A circuit's normal form, packed into arrays that the dense engine can read."""

from functools import lru_cache
from itertools import accumulate
from operator import xor
from typing import NamedTuple

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.native.normal_form import CNOTS, DIAGONAL, HADAMARDS, Term, normal_form
from qbench.circuits.circuit import Circuit


class Program(NamedTuple):
    """A step is (kind, a, b, c).

    Hadamards: `a` is the mask of their qubits. Diagonal: terms `a` to `b`, of which those from `c`
    on join more than two qubits; equal diagonals share their terms. CX network: row `a` of `moves`.
    """

    n_qubits: int
    steps: Ints
    terms: Ints  # (mask of qubits, lowest qubit, highest qubit, column of the angle or −1)
    constants: Floats  # added to each term's angle
    moves: Ints  # how the image of a counter changes when its lowest set bit becomes bit k


def _mask(qubits: tuple[int, ...]) -> int:
    return sum(1 << qubit for qubit in qubits)


def _moves(n_qubits: int, cnots: tuple[tuple[int, int], ...]) -> list[int]:
    images = [1 << qubit for qubit in range(n_qubits)]
    for control, target in cnots:
        images = [image ^ ((image >> control & 1) << target) for image in images]
    return list(accumulate(images, xor))


@lru_cache(maxsize=64)
def compile_circuit(circuit: Circuit) -> Program:
    steps = []
    moves: list[list[int]] = []
    terms: list[Term] = []
    diagonals: dict[tuple[Term, ...], tuple[int, int, int, int]] = {}
    for kind, members in normal_form(circuit):
        if kind == HADAMARDS:
            steps.append((HADAMARDS, _mask(members), 0, 0))
        elif kind == CNOTS:
            steps.append((CNOTS, len(moves), 0, 0))
            moves.append(_moves(circuit.n_qubits, members))
        else:
            if members not in diagonals:
                first, light = len(terms), sum(len(term.qubits) <= 2 for term in members)
                diagonals[members] = (DIAGONAL, first, first + len(members), first + light)
                terms += sorted(members, key=lambda term: len(term.qubits) > 2)
            steps.append(diagonals[members])
    packed = [(_mask(qubits), qubits[0], qubits[-1], column) for qubits, column, _ in terms]
    return Program(
        circuit.n_qubits,
        np.array(steps, np.int64).reshape(-1, 4),
        np.array(packed, np.int64).reshape(-1, 4),
        np.array([term.constant for term in terms], np.float64),
        np.array(moves, np.int64).reshape(-1, circuit.n_qubits),
    )
