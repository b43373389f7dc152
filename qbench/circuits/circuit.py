"""The circuit description: layers of gates whose angles come as a matrix, a row a sample.

Qubit 0 is the least significant bit, as in Qiskit. Global phase is not part of a circuit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Gate(NamedTuple):
    name: str
    qubits: tuple[int, ...]
    column: int | None


@dataclass(frozen=True)
class Layer:
    """One kind of gate, applied to each tuple of qubits in turn.

    `gate` is "h", "cx" (control, then target), or a string P of the letters X, Y and Z for the
    rotation exp(−iθP/2). Its first letter acts on a tuple's first qubit, and θ is read from the
    tuple's entry in `columns` of the angle matrix. Gates may share a column.
    """

    gate: str
    targets: tuple[tuple[int, ...], ...]
    columns: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Circuit:
    """Compared by identity, so that a backend can cheaply remember what it compiled one to."""

    n_qubits: int
    layers: tuple[Layer, ...]

    @cached_property
    def n_angles(self) -> int:
        return 1 + max((max(layer.columns, default=-1) for layer in self.layers), default=-1)

    def gates(self) -> Iterator[Gate]:
        for layer in self.layers:
            for place, qubits in enumerate(layer.targets):
                yield Gate(layer.gate, qubits, layer.columns[place] if layer.columns else None)


def each_qubit(n_qubits: int) -> tuple[tuple[int, ...], ...]:
    return tuple((qubit,) for qubit in range(n_qubits))
