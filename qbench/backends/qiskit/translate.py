"""Our circuits as Qiskit's. Parameter k of the vector `a` is column k of the angles."""

from functools import lru_cache
from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.transpiler import generate_preset_pass_manager

from qbench.backends.common.circuits import gate_count, joined
from qbench.circuits.circuit import Circuit, Gate
from qbench.circuits.size import spelt_out

_JOINT_ROTATIONS = {"XX": "rxx", "YY": "ryy", "ZZ": "rzz", "ZX": "rzx"}


def _append(target: QuantumCircuit, gates: list[Gate], angles: ParameterVector) -> None:
    for name, qubits, column in gates:
        getattr(target, name)(*([] if column is None else [angles[column]]), *qubits)


@lru_cache(maxsize=64)
def for_simulation(circuit: Circuit) -> QuantumCircuit:
    """With joint rotations kept whole, which is a third of the gates."""
    result, angles = QuantumCircuit(circuit.n_qubits), ParameterVector("a", circuit.n_angles)
    for gate in circuit.gates():
        whole = _JOINT_ROTATIONS.get(gate.name)
        _append(result, [gate._replace(name=whole)] if whole else spelt_out(gate), angles)
    return result


def for_measurement(first: Circuit, second: Circuit, device: Any = None) -> QuantumCircuit:
    """Both circuits with a barrier between them, transpiled for any device.

    Qubit k is measured into bit k before transpiling, so the bits follow wherever qubits move.
    """
    both, n = joined(first, second), first.n_qubits
    result, angles = QuantumCircuit(n, n), ParameterVector("a", both.n_angles)
    gates, middle = list(both.gates()), gate_count(first)
    for half in (gates[:middle], gates[middle:]):
        _append(result, [part for gate in half for part in spelt_out(gate)], angles)
        result.barrier()
    result.measure(range(n), range(n))
    if device is None:
        return result
    return generate_preset_pass_manager(2, device, seed_transpiler=0).run(result)


def columns_of(circuit: QuantumCircuit) -> list[int]:
    """The columns of the angles that a circuit uses, in the order in which Qiskit binds them."""
    return [parameter.index for parameter in circuit.parameters]
