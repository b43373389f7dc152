"""Circuits made from circuits. All are cached, so that a backend meets the same object again."""

from dataclasses import replace
from functools import lru_cache
from itertools import count

import numpy as np

from qbench.arrays import Floats
from qbench.circuits.circuit import Circuit, Layer, each_qubit

# The angles of `basis_change` that turn X, Y and Z into Z.
BASES: Floats = np.array([[0, -np.pi / 2], [np.pi / 2, 0], [0, 0]])


@lru_cache(maxsize=64)
def backwards(circuit: Circuit) -> Circuit:
    """Given the negated angles, it is the inverse."""
    layers = (Layer(each.gate, each.targets[::-1], each.columns[::-1]) for each in circuit.layers)
    return Circuit(circuit.n_qubits, tuple(layers)[::-1])


@lru_cache(maxsize=64)
def joined(first: Circuit, second: Circuit) -> Circuit:
    """One after the other, with their angles side by side."""
    offset = first.n_angles
    moved = (
        replace(each, columns=tuple(offset + c for c in each.columns)) for each in second.layers
    )
    return Circuit(first.n_qubits, (*first.layers, *moved))


@lru_cache(maxsize=64)
def unshared(circuit: Circuit) -> Circuit:
    """The same gates, each rotation with a column of its own."""
    fresh = count()
    layers = (
        replace(each, columns=tuple(next(fresh) for _ in each.columns)) for each in circuit.layers
    )
    return Circuit(circuit.n_qubits, tuple(layers))


@lru_cache(maxsize=64)
def basis_change(n_qubits: int) -> Circuit:
    qubits = each_qubit(n_qubits)
    return Circuit(
        n_qubits, (Layer("X", qubits, (0,) * n_qubits), Layer("Y", qubits, (1,) * n_qubits))
    )


def gate_count(*circuits: Circuit) -> int:
    return sum(len(layer.targets) for circuit in circuits for layer in circuit.layers)
