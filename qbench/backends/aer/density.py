"""Noisy circuits, exactly, with one density-matrix simulation a row in place of one a pair.

The chance of an event after the noisy circuits A and then B is Tr[B†(E) A(|0⟩⟨0|)], where E is the
event's operator with misreadings folded in, and B† is B's adjoint channel. So each row of A is run
forwards, each row of B backwards from E, and one matrix product gives every pair.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Instruction
from qiskit.quantum_info import DensityMatrix, SuperOp
from qiskit_aer.library import SaveDensityMatrix, SetDensityMatrix

from qbench.arrays import Floats
from qbench.backends.aer.noise import Noise
from qbench.backends.aer.run import saved
from qbench.backends.common.batch import Batch, Readout, every_reading, in_chunks
from qbench.backends.common.simulating import rows_per_chunk
from qbench.backends.qiskit.translate import for_measurement
from qbench.circuits.circuit import Circuit


@dataclass(frozen=True, eq=False)
class Halves:
    """On the qubits that are in use: routing may pass through some that hold no feature."""

    forwards: QuantumCircuit
    backwards: QuantumCircuit
    measured: list[int]  # where each of the circuit's own qubits ends up
    confusions: list[Floats]

    def event_operators(self, readout: Readout) -> Floats:
        """Their diagonals, of shape (events, basis states)."""
        n = len(self.measured)
        events = readout(every_reading(n)).T.astype(float)
        for qubit, confusion in enumerate(self.confusions):
            events = (confusion @ events.reshape(-1, 2, 1 << qubit)).reshape(len(events), -1)
        bits = every_reading(self.forwards.num_qubits)[:, self.measured]
        return events[:, bits @ (1 << np.arange(n))]


def _superoperator(channel: SuperOp) -> Instruction:
    """Built by hand, since Qiskit refuses one that changes the trace, as an adjoint may."""
    return Instruction("superop", channel.num_qubits, 0, [channel.data])


@lru_cache(maxsize=16)
def halves(first: Circuit, second: Circuit, noise: Noise) -> Halves:
    whole = for_measurement(first, second, noise.device)
    steps = [(step, tuple(whole.find_bit(q).index for q in step.qubits)) for step in whole.data]
    used = sorted({qubit for step, qubits in steps if step.name != "barrier" for qubit in qubits})
    sides: list[list[tuple[Instruction, list[int]]]] = [[], []]
    side, read_from = 0, {}
    for step, qubits in steps:
        if step.name == "barrier":
            side = 1
        elif step.name == "measure":
            read_from[whole.find_bit(step.clbits[0]).index] = qubits[0]
        else:
            places = [used.index(qubit) for qubit in qubits]
            sides[side].append((step.operation.inverse() if side else step.operation, places))
            if (channel := noise.channel(step.name, qubits)) is not None:
                sides[side].append((_superoperator(channel.adjoint() if side else channel), places))
    circuits = QuantumCircuit(len(used)), QuantumCircuit(len(used))
    for circuit, operations in zip(circuits, (sides[0], sides[1][::-1]), strict=True):
        for operation, places in operations:
            circuit.append(operation, places)
        circuit.append(SaveDensityMatrix(len(used)), circuit.qubits)
    read = [read_from[bit] for bit in range(first.n_qubits)]
    return Halves(*circuits, [used.index(q) for q in read], [noise.confusion(q) for q in read])


def _matrices(circuit: QuantumCircuit, angles: Floats) -> Floats:
    """As real vectors, whose dot product is the trace of the matrices' product."""
    n = circuit.num_qubits
    matrices = np.empty((len(angles), 1 << n, 1 << n), complex)
    for chunk in in_chunks(len(angles), rows_per_chunk(2 * n)):
        matrices[chunk] = saved(circuit, "density_matrix", angles[chunk])
    return matrices.reshape(len(angles), -1).view(float)


def noisy_chances(batch: Batch, noise: Noise) -> Floats:
    both = halves(batch.first, batch.second, noise)
    states = _matrices(both.forwards, batch.left)
    # The second circuit's parameters are numbered after the first's.
    right = np.pad(batch.right, [(0, 0), (batch.left.shape[1], 0)])
    events = both.event_operators(batch.readout)
    chances = np.zeros((len(batch), len(events)))
    for event, operator in enumerate(events):
        if trace := operator.sum():
            start = SetDensityMatrix(DensityMatrix(np.diag(operator / trace)))
            effects = _matrices(both.backwards.compose(start, front=True), right)
            chances[:, event] = trace * (states @ effects.T)[*batch.pairs]
    return chances.clip(0, 1)
