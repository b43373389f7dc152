"""The backend for any installed PennyLane device."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.metadata import entry_points
from typing import Any

from qbench.arrays import Floats, Ints
from qbench.backends.base import Network, PairFidelities
from qbench.backends.common.batch import Batch, Bits, Outline
from qbench.backends.common.circuits import gate_count, joined
from qbench.backends.common.jobs import Job, measure_remotely, remote_cost
from qbench.backends.common.simulating import SimulatingBackend, States, rows_per_chunk
from qbench.circuits.circuit import Circuit
from qbench.errors import UserError, unknown
from qbench.forecast import Cost
from qbench.parameters import Count

# No flag marks a paid device, and some connect when they are constructed, so the name decides.
_LOCAL = ("default.", "lightning.", "reference.", "braket.local.")
_WITHOUT_STATES = ("default.mixed", "braket.local.")
_DIFFERENTIABLE = ("default.qubit", "lightning.qubit", "lightning.gpu", "lightning.kokkos")
_UNFIT = ("null.", "default.clifford", "default.gaussian", "default.qutrit")
_CREDENTIAL = re.compile(r'"([^"]*(token|key|secret|passw|credential)[^"]*)":', re.IGNORECASE)


@lru_cache(maxsize=1)
def _installed() -> set[str]:
    return entry_points(group="pennylane.plugins").names


@lru_cache(maxsize=16)
def _device(name: str, n_qubits: int, options_json: str) -> Any:
    import pennylane as qml

    return qml.device(name, wires=n_qubits, **json.loads(options_json))


@dataclass(kw_only=True)
class PennyLane(SimulatingBackend):
    """Any installed PennyLane device. One that its name does not show to be local is remote.

    Parameters
    ----------
    device : such as `default.qubit`, `lightning.qubit` or a plugin's
    options : further arguments of `pennylane.device`; never credentials
    shots : for each circuit on a remote device, unless its stage has `shots` of its own
    circuits_per_job : how many go to a remote device at once, and are then kept
    """

    device: str = "default.qubit"
    options: dict[str, Any] | None = None
    shots: Count | None = None
    circuits_per_job: Count = 300

    seconds_per_gate = 2e-6
    seconds_per_gate_and_amplitude = 1.5e-8

    def __post_init__(self) -> None:
        if self.device.startswith(_UNFIT):
            raise UserError(f"{self.device} cannot give the results of general qubit circuits.")
        if found := _CREDENTIAL.search(json.dumps(self.options)):
            raise UserError(
                f"the option {found[1]!r} would be copied into the results. Keep credentials in the"
                " plugin's own store, or in its environment variable."
            )
        self.remote = not self.device.startswith(_LOCAL)
        if self.shots and not self.remote:
            raise UserError(f"{self.device} is local. To sample, set the classifier's `shots`.")
        self.exact = not (self.remote or self.device.startswith(_WITHOUT_STATES))
        kind = "remote device" if self.remote else "exact " * self.exact + "simulation"
        self.label = f"pennylane {self.device} ({kind})"

    def _require_usable(self) -> None:
        if self.device not in _installed():
            raise UserError(unknown("PennyLane device", self.device, sorted(_installed())))
        if not self.remote:
            try:
                _device(self.device, 1, json.dumps(self.options or {}))
            except Exception as error:  # each plugin has errors of its own
                raise UserError(f"{self.device} cannot start: {error}") from error

    def _opened(self, circuit: Circuit) -> Any:
        self._require_usable()
        return _device(self.device, circuit.n_qubits, json.dumps(self.options or {}))

    def _shots(self, asked: int | None) -> int:
        if not (shots := asked or self.shots):
            raise UserError(f"{self.device} is remote, so it needs `shots`, such as 1000.")
        return shots

    def states(self, circuit: Circuit, angles: Floats) -> States:
        from qbench.backends.pennylane import run

        return run.states(self._opened(circuit), circuit, angles)

    def states_cost(self, circuit: Circuit, rows: int, held: int) -> Cost:
        self._require_usable()
        return super().states_cost(circuit, rows, held)

    def measure(self, batch: Batch) -> Floats:
        from qbench.backends.pennylane import run

        circuit = batch.circuit
        self.measure_cost(Outline(batch.first, 0, batch.second, 0, 0, batch.shots))
        if not self.remote:
            per_chunk = rows_per_chunk(circuit.n_qubits * (1 if self.exact else 2))
            return batch.chances(
                partial(run.distributions, self._opened(circuit), circuit), per_chunk
            )

        def send(job: Job) -> Bits:
            return run.readings(self._opened(circuit), circuit, job.angles, job.shots)

        return measure_remotely(
            batch,
            send,
            label=self.label,
            device=[self.device, self.options],
            shots=self._shots(batch.shots),
            per_job=self.circuits_per_job,
        )

    def measure_cost(self, outline: Outline) -> Cost:
        if self.remote:
            self._require_usable()
            return remote_cost(outline, self._shots(outline.shots))
        both = joined(outline.first, outline.second)
        # A density matrix is as large as a state of twice the qubits.
        matrix = 1 << both.n_qubits if self.device == "default.mixed" else 1
        return self.states_cost(both, outline.runs * matrix, 2 * matrix)

    def _gradient_cost(self, circuit: Circuit, rows: int) -> Cost:
        """Backpropagation keeps the state after every gate."""
        kept = gate_count(circuit) if self.device == "default.qubit" else 1
        overhead = Cost(seconds=5e-4 * gate_count(circuit))
        return self.states_cost(circuit, 3 * rows, rows * kept) + overhead

    def pair_fidelities(self, circuit: Circuit) -> PairFidelities:
        if self.device not in _DIFFERENTIABLE:
            return super().pair_fidelities(circuit)
        from qbench.backends.pennylane import run

        self.pair_fidelities_cost(circuit, 1)
        return partial(run.pair_fidelities, self._opened(circuit), circuit)

    def pair_fidelities_cost(self, circuit: Circuit, pairs: int) -> Cost:
        if self.device not in _DIFFERENTIABLE:
            return super().pair_fidelities_cost(circuit, pairs)
        return self._gradient_cost(circuit, 2 * pairs)

    def network(
        self, encoding: Circuit, angles: Floats, ansatz: Circuit, outcomes: Ints
    ) -> Network:
        if self.device not in _DIFFERENTIABLE:
            return super().network(encoding, angles, ansatz, outcomes)
        from qbench.backends.pennylane.run import DifferentiableNetwork

        encoded = self.all_states(encoding, angles)
        return DifferentiableNetwork(self._opened(ansatz), encoded, ansatz, outcomes)

    def network_cost(
        self, encoding: Circuit, ansatz: Circuit, rows: int, *, gradient: bool
    ) -> Cost:
        if self.device not in _DIFFERENTIABLE:
            return super().network_cost(encoding, ansatz, rows, gradient=gradient)
        if gradient:
            return self._gradient_cost(ansatz, rows)
        return self.states_cost(ansatz, rows, 2 * rows)
