"""The backend that runs on IBM's hardware."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Le

from qbench.arrays import Floats
from qbench.backends.common.batch import Batch, Bits, Outline
from qbench.backends.common.circuits import gate_count
from qbench.backends.common.extras import import_extra
from qbench.backends.common.jobs import Job, measure_remotely, remote_cost
from qbench.backends.common.measuring import MeasuringBackend
from qbench.backends.ibm.devices import fake_device, require_width
from qbench.circuits.circuit import Circuit
from qbench.errors import UserError
from qbench.forecast import Cost
from qbench.parameters import Count
from qbench.resources import require_memory

# The service's limits on a job. Time and payload are estimated generously, from the circuit alone:
# a job's rows must not change with the day's calibration, or a resumed run would pay again.
MOST_EXECUTIONS = 10_000_000
_MOST_SECONDS = 3 * 3600
_MOST_BYTES = 50_000_000
_SECONDS_PER_SHOT, _SECONDS_PER_GATE, _BYTES_PER_GATE = 5e-4, 4e-6, 40


@dataclass(kw_only=True)
class IBM(MeasuringBackend):
    """An IBM Quantum device, with the credentials that Qiskit has saved.

    Parameters
    ----------
    device : such as `ibm_fez`; one such as `fake_manila` rehearses the run on this machine
    shots : for each circuit, unless its stage has `shots` of its own
    account : the name of a saved account, if not the default one
    circuits_per_job : the most in one job, if fewer than the service allows
    retries : how often a failed job is sent again, or a lost connection is tried again
    """

    device: str = "fake_manila"
    shots: Count = 1024
    account: str | None = None
    circuits_per_job: Count | None = None
    retries: Annotated[int, Ge(0), Le(10)] = 2

    exact = False
    remote = True

    def __post_init__(self) -> None:
        self.device = self.device.lower()
        self._is_fake = self.device.startswith("fake_")
        self.label = f"ibm {self.device} ({'simulated device' if self._is_fake else 'hardware'})"

    def runs_per_job(self, first: Circuit, second: Circuit, shots: int) -> int:
        gates = gate_count(first, second)
        most_shots = int(_MOST_SECONDS / (_SECONDS_PER_SHOT + gates * _SECONDS_PER_GATE))
        if shots > (most_shots := min(MOST_EXECUTIONS, most_shots)):
            raise UserError(f"a job of this circuit holds {most_shots:,} shots, not {shots:,}.")
        by_payload = max(1, _MOST_BYTES // (_BYTES_PER_GATE * gates))
        return min(most_shots // shots, by_payload, self.circuits_per_job or by_payload)

    def measure(self, batch: Batch) -> Floats:
        first, second, shots = batch.first, batch.second, batch.shots or self.shots
        self.measure_cost(Outline(first, len(batch.left), second, len(batch.right), 0, shots))

        def send(job: Job) -> Bits:
            from qbench.backends.ibm.session import session

            return session(self.device, self.account).readings(first, second, job, self.retries)

        per_job = self.runs_per_job(first, second, shots)
        return measure_remotely(
            batch, send, label=self.label, device=self.device, shots=shots, per_job=per_job
        )

    def measure_cost(self, outline: Outline) -> Cost:
        import_extra("qiskit_ibm_runtime", "ibm", "the backend 'ibm'")
        n, shots = outline.first.n_qubits, outline.shots or self.shots
        self.runs_per_job(outline.first, outline.second, shots)
        if self._is_fake:
            require_width(fake_device(self.device), n)
            require_memory(32 << n, f"simulating {n} qubits of {self.device}", "Add a reducer.")
        return remote_cost(outline, shots)
