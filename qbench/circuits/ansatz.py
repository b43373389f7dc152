"""Circuits whose angles are weights, numbered as Qiskit's library and Hur et al. number them."""

from functools import lru_cache
from typing import Literal

from qbench.circuits.circuit import Circuit, Layer, each_qubit
from qbench.circuits.layouts import Entanglement, blocks

Ansatz = Literal["real_amplitudes", "efficient_su2"]

_AXES = {"real_amplitudes": "Y", "efficient_su2": "YZ"}
_WEIGHTS_PER_BLOCK = 15


@lru_cache(maxsize=64)
def layered(ansatz: Ansatz, n_qubits: int, reps: int, entanglement: Entanglement) -> Circuit:
    """Rotations of every qubit, then `reps` times a layout of CX gates and more rotations."""
    layers, first = [], 0
    for repetition in range(reps + 1):
        if repetition and (pairs := blocks(entanglement, n_qubits, 2, repetition - 1)):
            layers.append(Layer("cx", pairs))
        for axis in _AXES[ansatz]:
            layers.append(Layer(axis, each_qubit(n_qubits), tuple(range(first, first + n_qubits))))
            first += n_qubits
    return Circuit(n_qubits, tuple(layers))


def _turn(axis: str, qubit: int, column: int) -> Layer:
    return Layer(axis, ((qubit,),), (column,))


def _u3(qubit: int, first: int) -> list[Layer]:
    """U3(θ, φ, λ) = RZ(φ) RY(θ) RZ(λ), up to a global phase."""
    return [_turn("Z", qubit, first + 2), _turn("Y", qubit, first), _turn("Z", qubit, first + 1)]


def _block(a: int, b: int, first: int) -> list[Layer]:
    """Any two-qubit gate, from three CX gates."""
    return [
        *_u3(a, first),
        *_u3(b, first + 3),
        Layer("cx", ((a, b),)),
        _turn("Y", a, first + 6),
        _turn("Z", b, first + 7),
        Layer("cx", ((b, a),)),
        _turn("Y", a, first + 8),
        Layer("cx", ((a, b),)),
        *_u3(a, first + 9),
        *_u3(b, first + 12),
    ]


@lru_cache(maxsize=64)
def convolutional(n_qubits: int) -> tuple[Circuit, tuple[int, ...]]:
    """Hur et al.'s network, and its qubits in the order in which to read them: the output first.

    A level puts one shared block on each pair of neighbours in a ring, then keeps every other
    qubit. Of the last two qubits, the second is the output.
    """
    if n_qubits == 1:
        return Circuit(1, tuple(_u3(0, 0))), (0,)
    layers: list[Layer] = []
    active, first = tuple(range(n_qubits)), 0
    dropped: tuple[int, ...] = ()
    while len(active) > 2:
        ring = list(zip(active, active[1:] + active[:1], strict=True))
        layers += [layer for a, b in ring[::2] + ring[1::2] for layer in _block(a, b, first)]
        active, dropped, first = active[::2], active[1::2] + dropped, first + _WEIGHTS_PER_BLOCK
    layers += _block(active[0], active[1], first)
    return Circuit(n_qubits, tuple(layers)), active[::-1] + dropped
