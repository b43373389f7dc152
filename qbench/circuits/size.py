"""A circuit as one-qubit gates and CX, and its size in those terms."""

from itertools import pairwise
from typing import NamedTuple

from qbench.circuits.circuit import Circuit, Gate

# The gates before and after a rotation about Z that turn it into one about another axis.
_BASIS_CHANGES = {"X": ("h", "h"), "Y": ("sx", "sxdg")}


class Size(NamedTuple):
    """Before routing: a device whose qubits are not all joined needs more."""

    qubits: int
    depth: int
    gates: int
    two_qubit_gates: int


def spelt_out(gate: Gate) -> list[Gate]:
    """The gate in h, sx, sxdg, rx, ry, rz and cx. A joint rotation is a CX ladder around rz."""
    name, qubits, column = gate
    if column is None:
        return [gate]
    if len(qubits) == 1:
        return [Gate(f"r{name.lower()}", qubits, column)]
    turned = [(_BASIS_CHANGES[a], q) for a, q in zip(name, qubits, strict=True) if a != "Z"]
    into, out_of = ([Gate(pair[side], (q,), None) for pair, q in turned] for side in (0, 1))
    ladder = [Gate("cx", pair, None) for pair in pairwise(qubits)]
    return [*into, *ladder, Gate("rz", qubits[-1:], column), *reversed(ladder), *out_of]


def elementary_gates(circuit: Circuit) -> list[Gate]:
    return [part for gate in circuit.gates() for part in spelt_out(gate)]


def size(*circuits: Circuit) -> Size:
    """Of these circuits, one after another."""
    depths = [0] * max(circuit.n_qubits for circuit in circuits)
    gates = [gate for circuit in circuits for gate in elementary_gates(circuit)]
    for gate in gates:
        depth = 1 + max(depths[qubit] for qubit in gate.qubits)
        for qubit in gate.qubits:
            depths[qubit] = depth
    return Size(len(depths), max(depths), len(gates), sum(gate.name == "cx" for gate in gates))
