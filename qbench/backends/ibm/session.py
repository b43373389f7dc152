"""Sending one job to IBM and waiting for it, or picking up the one that an earlier run sent."""

import secrets
import time
from functools import lru_cache
from typing import Any

from qiskit.exceptions import QiskitError
from qiskit_ibm_runtime import QiskitRuntimeService, SamplerV2
from qiskit_ibm_runtime.accounts.exceptions import AccountsError
from qiskit_ibm_runtime.exceptions import RuntimeJobNotFound

from qbench.atomic import write_atomically
from qbench.backends.common.batch import Bits
from qbench.backends.common.jobs import Job
from qbench.backends.ibm.devices import fake_device, require_width
from qbench.backends.qiskit.translate import columns_of, for_measurement
from qbench.circuits.circuit import Circuit
from qbench.errors import UserError

_FIRST_PAUSE_SECONDS = 5
_TAG = "qbench-"


class Session:
    """A connection to one device. A fake one has no service, and its jobs end with the process."""

    def __init__(self, device: str, account: str | None) -> None:
        self.transpiled = lru_cache(maxsize=16)(self._transpiled)
        if device.startswith("fake_"):
            self.service, self.device = None, fake_device(device)
            return
        try:
            self.service = QiskitRuntimeService(name=account)
        except AccountsError:
            # Not the library's own words, which may quote what is stored.
            raise UserError(
                "Qiskit has no usable saved account. Save one, in Python:"
                " QiskitRuntimeService.save_account(token=…, set_as_default=True)"
            ) from None
        self.device = self.service.backend(device)

    def _transpiled(self, first: Circuit, second: Circuit) -> Any:
        require_width(self.device, first.n_qubits)
        return for_measurement(first, second, self.device)

    def _sent_earlier(self, job: Job) -> Any:
        if not (self.service and job.id_file and job.id_file.exists()):
            return None
        note = job.id_file.read_text()
        if note.startswith(_TAG):
            found = next(iter(self.service.jobs(job_tags=[note], limit=1)), None)
        else:
            try:
                found = self.service.job(note)
            except RuntimeJobNotFound:
                raise RuntimeError(
                    f"job {note} of an earlier run is not in this account. To send it again,"
                    f" delete {job.id_file}."
                ) from None
        return found if found and found.status() not in ("ERROR", "CANCELLED") else None

    def _send(self, circuit: Any, job: Job) -> Any:
        # Should the id never come back, the job can still be found by its tag.
        tag = _TAG + secrets.token_hex(8)
        if job.id_file:
            write_atomically(job.id_file, tag)
        tagged, seeded = {"job_tags": [tag]}, {"seed_simulator": job.seed}
        options = {"environment": tagged} if self.service else {"simulator": seeded}
        sampler = SamplerV2(mode=self.device, options=options)
        sent = sampler.run([(circuit, job.angles[:, columns_of(circuit)])], shots=job.shots)
        if job.id_file:
            write_atomically(job.id_file, sent.job_id())
        return sent

    def readings(self, first: Circuit, second: Circuit, job: Job, retries: int) -> Bits:
        """Only a job that the service reports as failed is sent again. Others are asked again."""
        sent = self._sent_earlier(job)
        for attempt in range(retries + 1):
            sent = sent or self._send(self.transpiled(first, second), job)
            try:
                return sent.result()[0].join_data().to_bool_array(order="little")
            except Exception as error:  # whether the job itself failed, only its status tells
                problem = (
                    f"job {sent.job_id()} on {self.device.name}: {type(error).__name__}: {error}"
                )
            if self.service and attempt < retries:
                time.sleep(_FIRST_PAUSE_SECONDS * 2**attempt)
            status = _status(sent) if self.service else "ERROR"
            if status == "CANCELLED":
                break
            sent = None if status == "ERROR" else sent
        raise RuntimeError(f"{problem}. Run the same command again: finished jobs are kept.")


def _status(sent: Any) -> str | None:
    try:
        return sent.status()
    except (QiskitError, OSError):  # the service cannot be reached, so the job may well be running
        return None


session = lru_cache(maxsize=4)(Session)
