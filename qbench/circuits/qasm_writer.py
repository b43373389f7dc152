"""Circuits as OpenQASM 3, in the gates of `stdgates.inc`."""

from collections.abc import Sequence

import numpy as np

from qbench.circuits.circuit import Circuit
from qbench.circuits.feature_map import FeatureMap
from qbench.circuits.formulas import Tape
from qbench.circuits.size import elementary_gates, size


def _names(stem: str, count: int) -> list[str]:
    """Padded, because Qiskit binds inputs in alphabetical order."""
    return [f"{stem}{number:0{len(str(count - 1))}}" for number in range(count)]


def _program(circuit: Circuit, inputs: Sequence[str], angles: Sequence[str], meaning: str) -> str:
    counts = size(circuit)
    lines = [
        "OPENQASM 3.0;",
        'include "stdgates.inc";',
        f"// Depth {counts.depth}; {counts.gates} gates, {counts.two_qubit_gates} on two qubits.",
        f"// The inputs are {meaning}.",
        *(f"input float[64] {name};" for name in inputs),
        f"qubit[{circuit.n_qubits}] q;",
    ]
    for name, qubits, column in elementary_gates(circuit):
        gate = (
            {"sxdg": "rx(-pi/2)"}.get(name, name) if column is None else f"{name}({angles[column]})"
        )
        lines.append(f"{gate} {', '.join(f'q[{qubit}]' for qubit in qubits)};")
    return "\n".join(lines) + "\n"


def circuit_to_qasm(circuit: Circuit) -> str:
    """With an input for each column of the angles."""
    names = _names("theta", circuit.n_angles)
    return _program(circuit, names, names, "the gates' angles")


def feature_map_to_qasm(feature_map: FeatureMap, n_features: int) -> str | None:
    """With an input for each feature. None if the angles are no plain formulas of the features."""
    tape, names = Tape(), _names("x", n_features)
    symbols = np.array([[tape.feature(column) for column in range(n_features)]], dtype=object)
    try:
        angles = tape.texts([tape.index_of(a) for a in feature_map.angles(symbols)[0]], names)
    except Exception:  # a map may be any code, which fails on symbols in its own way
        return None
    return _program(feature_map.circuit, names, angles, "the features, after any scaling")
