"""A whole backend from one method, which gives state vectors."""

import numpy as np
from numpy.typing import NDArray

from qbench.arrays import Floats, Ints
from qbench.backends.common.batch import Batch, Outline, in_chunks
from qbench.backends.common.circuits import gate_count, joined
from qbench.backends.common.measuring import MeasuringBackend
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost
from qbench.resources import require_memory

States = NDArray[np.complex128]  # (rows, 2^n), with qubit 0 as the least significant bit

AMPLITUDES_PER_CHUNK = 1 << 20
FEWER_QUBITS = "Add a reducer, such as `reducer: {name: pca, n_components: 4}`, or use `native`."
_SECONDS_PER_FLOP = 3e-11


def rows_per_chunk(n_qubits: int) -> int:
    return max(1, min(4096, AMPLITUDES_PER_CHUNK >> n_qubits))


def mirrored(gram: Floats) -> Floats:
    """From its lower triangle. The diagonal is exactly 1, since libsvm breaks ties by it."""
    below = np.tril(gram, -1)
    return below + below.T + np.eye(len(gram))


class SimulatingBackend(MeasuringBackend):
    """One simulation a row, in place of one a pair. Unless `exact`, it must `measure` instead."""

    seconds_per_gate: float
    seconds_per_gate_and_amplitude: float

    def states(self, circuit: Circuit, angles: Floats) -> States:
        """Of at most `rows_per_chunk` rows."""
        raise NotImplementedError

    def states_cost(self, circuit: Circuit, rows: int, held: int) -> Cost:
        """Of simulating so many rows, of which `held` stay in memory."""
        n = circuit.n_qubits
        memory = 16 * (2 * held + 4 * rows_per_chunk(n)) << n
        require_memory(memory, f"simulating {n} qubits on {self.label}", FEWER_QUBITS)
        per_gate = self.seconds_per_gate + self.seconds_per_gate_and_amplitude * 2**n
        return Cost(seconds=rows * gate_count(circuit) * per_gate, memory_bytes=memory, qubits=n)

    def all_states(self, circuit: Circuit, angles: Floats) -> States:
        self.states_cost(circuit, len(angles), len(angles))
        states = np.empty((len(angles), 1 << circuit.n_qubits), complex)
        for chunk in in_chunks(len(angles), rows_per_chunk(circuit.n_qubits)):
            states[chunk] = self.states(circuit, angles[chunk])
        return states

    def measure(self, batch: Batch) -> Floats:
        self.states_cost(batch.circuit, len(batch), 0)
        return batch.chances(
            lambda angles: np.abs(self.states(batch.circuit, angles)) ** 2,
            rows_per_chunk(batch.first.n_qubits),
        )

    def measure_cost(self, outline: Outline) -> Cost:
        return self.states_cost(joined(outline.first, outline.second), outline.runs, 0)

    def fidelities(self, circuit: Circuit, left: Floats, right: Floats | None = None) -> Floats:
        if not self.exact:
            return super().fidelities(circuit, left, right)
        kets = self.all_states(circuit, left)
        bras = kets if right is None else self.all_states(circuit, right)
        matrix = np.abs(kets @ bras.conj().T) ** 2
        return mirrored(matrix) if right is None else matrix

    def overlaps(
        self,
        circuit: Circuit,
        left: Floats,
        right: Floats,
        pairs: Ints,
        shots: int | None = None,
        seed: int | None = None,
    ) -> Floats:
        if not self.exact:
            return super().overlaps(circuit, left, right, pairs, shots, seed)
        kets, bras = self.all_states(circuit, left), self.all_states(circuit, right)
        return np.abs([np.vdot(bras[j], kets[i]) for i, j in pairs.T]) ** 2

    def overlaps_cost(
        self, circuit: Circuit, left: int, right: int, pairs: int, shots: int | None = None
    ) -> Cost:
        if not self.exact:
            return super().overlaps_cost(circuit, left, right, pairs, shots)
        cost = self.states_cost(circuit, left + right, left + right)
        seconds = (8 * pairs << circuit.n_qubits) * _SECONDS_PER_FLOP
        return cost + Cost(seconds=seconds, memory_bytes=cost.memory_bytes + 48 * pairs)

    def bloch_vectors(self, circuit: Circuit, angles: Floats) -> Floats:
        if not self.exact:
            return super().bloch_vectors(circuit, angles)
        states = self.all_states(circuit, angles)
        vectors = np.empty((len(angles), circuit.n_qubits, 3))
        for qubit in range(circuit.n_qubits):
            zero, one = np.moveaxis(states.reshape(len(angles), -1, 2, 1 << qubit), 2, 0)
            coherence, ones = (np.vecdot(side, one).sum(axis=1) for side in (zero, one))
            vectors[:, qubit] = np.c_[2 * coherence.real, 2 * coherence.imag, 1 - 2 * ones.real]
        return vectors

    def bloch_vectors_cost(self, circuit: Circuit, rows: int, shots: int | None = None) -> Cost:
        if not self.exact:
            return super().bloch_vectors_cost(circuit, rows, shots)
        return self.states_cost(circuit, rows, rows)
