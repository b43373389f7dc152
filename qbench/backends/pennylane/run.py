"""Our circuits on a PennyLane device. Its wire 0 is the most significant bit: qubit n − 1."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pennylane as qml
from autograd import make_vjp
from scipy.linalg import hadamard

from qbench.arrays import Floats, Ints
from qbench.backends.base import Network
from qbench.backends.common.batch import Bits, in_chunks
from qbench.backends.common.circuits import backwards
from qbench.backends.common.simulating import States
from qbench.circuits.circuit import Circuit, Gate
from qbench.circuits.size import spelt_out

_ELEMENTARY = {
    "h": qml.Hadamard,
    "sx": partial(qml.RX, np.pi / 2),
    "sxdg": partial(qml.RX, -np.pi / 2),
    "cx": qml.CNOT,
    "rx": qml.RX,
    "ry": qml.RY,
    "rz": qml.RZ,
}
# No PauliRot: under the adjoint method, lightning broadcasts it wrongly.
_WITH_JOINT_ROTATIONS = _ELEMENTARY | {"XX": qml.IsingXX, "YY": qml.IsingYY, "ZZ": qml.IsingZZ}
# default.qubit has quick paths for CNOT and PhaseShift, which beat its general one for IsingZZ.
_FOR_BROADCASTING = _ELEMENTARY | {"rz": qml.PhaseShift}
_AMPLITUDES_PER_TAPE = 1 << 17


def _gates(circuit: Circuit, kinds: dict[str, Any]) -> list[Gate]:
    whole = circuit.gates()
    return [part for gate in whole for part in ([gate] if gate.name in kinds else spelt_out(gate))]


def _operation(gate: Gate, n_qubits: int, columns: Any, kinds: dict[str, Any]) -> Any:
    """`columns[k]` is a number, or a vector over which PennyLane broadcasts."""
    angles = [] if gate.column is None else [columns[gate.column]]
    return kinds[gate.name](*angles, wires=[n_qubits - 1 - qubit for qubit in gate.qubits])


def _queue(circuit: Circuit, columns: Any) -> None:
    for gate in _gates(circuit, _WITH_JOINT_ROTATIONS):
        _operation(gate, circuit.n_qubits, columns, _WITH_JOINT_ROTATIONS)


def _executed(
    device: Any, circuit: Circuit, angles: Floats, measurement: Any, shots: int | None = None
) -> np.ndarray:
    """A result a row. A device that cannot broadcast is given a tape a row."""
    n, broadcasts = circuit.n_qubits, device.name == "default.qubit" and circuit.n_angles > 0
    kinds = _FOR_BROADCASTING if broadcasts else _WITH_JOINT_ROTATIONS
    gates, chunks = _gates(circuit, kinds), in_chunks(len(angles), _AMPLITUDES_PER_TAPE >> n)
    tapes = []
    for columns in (angles[chunk].T.copy() for chunk in chunks) if broadcasts else angles.tolist():
        # Making an operation takes as long as applying it, so repetitions share theirs.
        made = {gate: _operation(gate, n, columns, kinds) for gate in set(gates)}
        tapes.append(qml.tape.QuantumScript([made[gate] for gate in gates], [measurement], shots))
    results = qml.execute(tapes, device, diff_method=None)
    return np.concatenate([np.ravel(result) for result in results]).reshape(len(angles), -1)


def states(device: Any, circuit: Circuit, angles: Floats) -> np.ndarray:
    return _executed(device, circuit, angles, qml.state())


def distributions(device: Any, circuit: Circuit, angles: Floats) -> Floats:
    return _executed(device, circuit, angles, qml.probs(wires=range(circuit.n_qubits)))


def readings(device: Any, circuit: Circuit, angles: Floats, shots: int) -> Bits:
    bits = _executed(device, circuit, angles, qml.sample(wires=range(circuit.n_qubits)), shots)
    return bits.reshape(len(angles), shots, -1)[..., ::-1].astype(bool)


def _differentiated(
    function: Callable[[Any], Any], at: Floats
) -> tuple[Floats, Callable[[Floats], Floats]]:
    """By the best method of the QNodes within: backpropagation, or the adjoint method."""
    pullback, values = make_vjp(function)(qml.numpy.array(at))
    return np.asarray(values), lambda by_value: np.asarray(pullback(by_value))


def pair_fidelities(device: Any, circuit: Circuit, angles: Floats) -> tuple[Floats, Floats]:
    n = circuit.n_qubits

    @qml.qnode(device)
    def both_states(columns: Any) -> Any:
        _queue(circuit, list(columns))
        return qml.state()

    def from_states(columns: Any) -> Any:
        kets = both_states(columns)
        overlaps = qml.math.sum(qml.math.conj(kets[::2]) * kets[1::2], axis=1)
        return qml.math.real(overlaps * qml.math.conj(overlaps))

    @qml.qnode(device)
    def there_and_back(columns: Any) -> Any:
        _queue(circuit, list(columns[:, ::2]))
        _queue(backwards(circuit), list(-columns[:, 1::2]))
        return qml.expval(qml.Projector(np.zeros(n, int), wires=range(n)))

    # Only backpropagation can differentiate states, which takes half the operations.
    fidelities = from_states if device.name == "default.qubit" else there_and_back
    values, pullback = _differentiated(fidelities, angles.T)
    return values, np.ascontiguousarray(pullback(np.ones_like(values)).T)


def _projector(members: Bits) -> Any:
    """Onto these basis states, as a sum of Z strings: two for a parity of any width."""
    n, weights = len(members).bit_length() - 1, members / len(members)
    for qubit in range(n):
        weights = (hadamard(2) @ weights.reshape(-1, 2, 1 << qubit)).ravel()
    words = {
        qml.pauli.PauliWord({n - 1 - q: "Z" for q in range(n) if mask >> q & 1}): weights[mask]
        for mask in np.flatnonzero(weights)
    }
    return qml.pauli.PauliSentence(words).operation(wire_order=range(n))


class DifferentiableNetwork(Network):
    """Starts from the encoded states, which training does not change."""

    def __init__(self, device: Any, encoded: States, ansatz: Circuit, outcomes: Ints) -> None:
        self._encoded = encoded
        # Outcome 0 takes what the others leave.
        projectors = [_projector(outcomes == k) for k in range(1, outcomes.max() + 1)]

        @qml.qnode(device)
        def chances(states: States, weights: Any) -> Any:
            qml.StatePrep(states, wires=range(ansatz.n_qubits))
            _queue(ansatz, weights)
            return [qml.expval(projector) for projector in projectors]

        self._chances = chances

    def _all_chances(self, rows: Ints | None, weights: Any) -> Any:
        others = self._chances(self._encoded if rows is None else self._encoded[rows], weights)
        return qml.math.stack([1 - sum(others), *others], axis=-1)

    def probabilities(self, weights: Floats, rows: Ints | None = None) -> Floats:
        return np.asarray(self._all_chances(rows, weights)).clip(0, 1)

    def differentiate(
        self, weights: Floats, rows: Ints | None = None
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        chances, pullback = _differentiated(partial(self._all_chances, rows), weights)
        return chances.clip(0, 1), pullback
