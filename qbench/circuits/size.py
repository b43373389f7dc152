"""A circuit as one-qubit gates and CX, and its size in those terms."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from qbench.circuits.circuit import Circuit, Gate

# The gates before and after a rotation about Z that turn it into one about another axis.
BASIS_CHANGES = {"X": ("h", "h"), "Y": ("sx", "sxdg")}


class Size(NamedTuple):
    """Before routing: a device whose qubits are not all joined needs more."""

    qubits: int
    depth: int
    gates: int
    two_qubit_gates: int


def elementary_gates(circuit: Circuit) -> Iterator[Gate]:
    """The circuit in h, sx, sxdg, rx, ry, rz and cx. A joint rotation is a CX ladder around rz."""
    for name, qubits, column in circuit.gates():
        if column is None:
            yield Gate(name, qubits, None)
        elif len(qubits) == 1:
            yield Gate(f"r{name.lower()}", qubits, column)
        else:
            turned = [(BASIS_CHANGES[a], q) for a, q in zip(name, qubits, strict=True) if a != "Z"]
            ladder = [Gate("cx", pair, None) for pair in pairwise(qubits)]
            yield from (Gate(before, (qubit,), None) for (before, _), qubit in turned)
            yield from (*ladder, Gate("rz", qubits[-1:], column), *reversed(ladder))
            yield from (Gate(after, (qubit,), None) for (_, after), qubit in turned)


def size(*circuits: Circuit) -> Size:
    """Of these circuits, one after another."""
    depths = [0] * max(circuit.n_qubits for circuit in circuits)
    gates = [gate for circuit in circuits for gate in elementary_gates(circuit)]
    for gate in gates:
        depth = 1 + max(depths[qubit] for qubit in gate.qubits)
        for qubit in gate.qubits:
            depths[qubit] = depth
    return Size(len(depths), max(depths), len(gates), sum(gate.name == "cx" for gate in gates))
