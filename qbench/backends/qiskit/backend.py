"""The backend that checks ours against qiskit-machine-learning."""

import numpy as np

from qbench.arrays import Floats
from qbench.backends.common.batch import Batch
from qbench.backends.common.simulating import SimulatingBackend, States, rows_per_chunk
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost

_SECONDS_PER_ENTRY = 8e-6
_MOST_BOUND_CIRCUITS = 256


class Qiskit(SimulatingBackend):
    """qiskit-machine-learning's `FidelityStatevectorKernel` and `SamplerQNN`. Exact, and slow."""

    label = "qiskit (exact simulation)"
    seconds_per_gate = 4e-5
    seconds_per_gate_and_amplitude = 1e-8

    def states(self, circuit: Circuit, angles: Floats) -> States:
        from qiskit.quantum_info import Statevector

        from qbench.backends.qiskit.translate import columns_of, for_simulation

        translated = for_simulation(circuit)
        bound = map(translated.assign_parameters, angles[:, columns_of(translated)])
        return np.array([Statevector(each).data for each in bound])

    def fidelities(self, circuit: Circuit, left: Floats, right: Floats | None = None) -> Floats:
        from qiskit_machine_learning.kernels import FidelityStatevectorKernel

        from qbench.backends.qiskit.translate import columns_of, for_simulation

        self.fidelities_cost(circuit, len(left), None if right is None else len(right))
        translated = for_simulation(circuit)
        columns = columns_of(translated)
        kernel = FidelityStatevectorKernel(feature_map=translated)
        return kernel.evaluate(left[:, columns], None if right is None else right[:, columns])

    def fidelities_cost(
        self, circuit: Circuit, left: int, right: int | None = None, shots: int | None = None
    ) -> Cost:
        rows, entries = left + (right or 0), left * (left if right is None else right)
        states = self.states_cost(circuit, rows, rows)
        per_entry = _SECONDS_PER_ENTRY + self.seconds_per_gate_and_amplitude * 2**circuit.n_qubits
        return states + Cost(seconds=entries * per_entry)

    def measure(self, batch: Batch) -> Floats:
        from qiskit_machine_learning.neural_networks import SamplerQNN
        from qiskit_machine_learning.primitives import QMLSampler

        from qbench.backends.qiskit.translate import columns_of, for_simulation

        self.states_cost(batch.circuit, len(batch), 0)
        translated = for_simulation(batch.circuit)
        columns = columns_of(translated)
        network = SamplerQNN(
            circuit=translated, input_params=translated.parameters, sampler=QMLSampler(shots=None)
        )
        per_chunk = min(_MOST_BOUND_CIRCUITS, rows_per_chunk(batch.first.n_qubits + 4))
        return batch.chances(lambda angles: network.forward(angles[:, columns], None), per_chunk)
