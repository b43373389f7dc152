"""The backend for asking whether a result survives noise."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from qbench.arrays import Floats
from qbench.backends.common.batch import Batch, Outline, every_reading
from qbench.backends.common.circuits import gate_count
from qbench.backends.common.simulating import (
    AMPLITUDES_PER_CHUNK,
    SimulatingBackend,
    States,
    rows_per_chunk,
)
from qbench.backends.ibm.devices import fake_name, require_width
from qbench.circuits.circuit import Circuit
from qbench.errors import UserError
from qbench.forecast import Cost
from qbench.parameters import Probability
from qbench.resources import require_memory

if TYPE_CHECKING:
    from qbench.backends.aer.noise import Noise

_MOST_QUBITS_FOR_UNITARIES = 7


@dataclass(kw_only=True)
class Aer(SimulatingBackend):
    """Qiskit Aer: exact state vectors, or density matrices under noise.

    Parameters
    ----------
    depolarizing : the chance, after each gate, that its qubits become fully mixed
    depolarizing_1q : the same for one-qubit gates, if it should differ from `depolarizing`
    damping : the chance, after each gate, that each of its qubits decays from 1 to 0
    readout : the chance that a qubit is misread
    device : in place of rates, an IBM device such as `manila`: its layout and stored calibration
    """

    depolarizing: Probability = 0.0
    depolarizing_1q: Probability | None = None
    damping: Probability = 0.0
    readout: Probability = 0.0
    device: str | None = None

    seconds_per_gate = 4e-6
    seconds_per_gate_and_amplitude = 5e-9

    def __post_init__(self) -> None:
        rates = {key: rate for key, rate in vars(self).items() if key != "device"}
        noise = [f"{key} {rate:g}" for key, rate in rates.items() if rate]
        if noise and self.device:
            raise UserError("aer takes error rates or a `device`, not both.")
        noise = [f"as on {fake_name(self.device)}"] if self.device else noise
        self.exact = not noise
        self.label = (
            f"aer (simulated noise, {', '.join(noise)})" if noise else "aer (exact simulation)"
        )

    def _noise(self) -> "Noise":
        from qbench.backends.aer.noise import device_noise, rate_noise

        if self.device:
            return device_noise(fake_name(self.device))
        one_qubit = self.depolarizing if self.depolarizing_1q is None else self.depolarizing_1q
        return rate_noise(one_qubit, self.depolarizing, self.damping, self.readout)

    def states(self, circuit: Circuit, angles: Floats) -> States:
        from qbench.backends.aer.run import simulated

        return simulated(circuit, "statevector", angles)

    def _uses_unitaries(self, n_qubits: int, left: int, right: int) -> bool:
        """Whether the second circuit is cheaper as a matrix than run after each row."""
        small = n_qubits <= _MOST_QUBITS_FOR_UNITARIES and right <= rows_per_chunk(2 * n_qubits)
        return small and left << n_qubits <= AMPLITUDES_PER_CHUNK and 1 << n_qubits <= 8 * left

    def measure(self, batch: Batch) -> Floats:
        from qbench.backends.aer.density import noisy_chances
        from qbench.backends.aer.run import simulated

        n, left, right = batch.first.n_qubits, len(batch.left), len(batch.right)
        self.measure_cost(Outline(batch.first, left, batch.second, right, len(batch)))
        if not self.exact:
            return noisy_chances(batch, self._noise())
        if not self._uses_unitaries(n, left, right):
            return super().measure(batch)
        states, events = self.all_states(batch.first, batch.left), batch.readout(every_reading(n))
        unitaries = simulated(batch.second, "unitary", batch.right)
        chances = np.stack([np.abs(states @ each.T) ** 2 @ events for each in unitaries], axis=1)
        return chances[*batch.pairs]

    def measure_cost(self, outline: Outline) -> Cost:
        first, left, second, right = outline.first, outline.left, outline.second, outline.right
        n = first.n_qubits
        if self.exact and self._uses_unitaries(n, left, right):
            return self.states_cost(first, left, left) + self.states_cost(
                second, 4 * right, right << n
            )
        if self.exact:
            return super().measure_cost(outline)
        if self.device:
            from qbench.backends.aer.density import halves

            require_width(self._noise().device, n)
            n = halves(first, second, self._noise()).forwards.num_qubits
        memory = (16 * (left + right + 4 * rows_per_chunk(2 * n)) << 2 * n) + 32 * left * right
        routing = f" (routing adds {n - first.n_qubits})" * (n > first.n_qubits)
        require_memory(
            memory,
            f"simulating noise on {n} qubits{routing} for {left + right:,} circuits",
            "Add a reducer, such as `reducer: {name: pca, n_components: 4}`.",
        )
        # A joint rotation is three gates, and each is followed by its channel.
        gates = 5 * (left * gate_count(first) + right * gate_count(second))
        per_gate = self.seconds_per_gate + self.seconds_per_gate_and_amplitude * 4**n
        return Cost(seconds=gates * per_gate, memory_bytes=memory, qubits=n)
