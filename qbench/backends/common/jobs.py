"""A batch as jobs for a remote device, each of which is paid for once."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from qbench.arrays import Floats
from qbench.atomic import write_atomically
from qbench.backends.common.batch import Batch, Bits, Outline
from qbench.digest import derived_seed, digest
from qbench.forecast import Cost
from qbench.resources import allowance, require_approval, require_memory

_SECONDS_PER_SHOT = 3e-4  # mostly the wait for the qubits to reset; a queue comes on top


@dataclass(frozen=True, eq=False)
class Job:
    angles: Floats
    shots: int
    seed: int  # for a device that is simulated
    id_file: Path | None  # where to note the service's name for the job, as soon as there is one


def remote_cost(outline: Outline, shots: int) -> Cost:
    memory = 48 * outline.runs
    require_memory(
        memory, f"listing {outline.runs:,} circuits", "Use fewer rows: `dataset.sample`."
    )
    return Cost(
        seconds=outline.runs * shots * _SECONDS_PER_SHOT,
        memory_bytes=memory,
        qubits=outline.first.n_qubits,
        jobs=outline.runs,
        shots=outline.runs * shots,
    )


def measure_remotely(
    batch: Batch, send: Callable[[Job], Bits], *, label: str, device: Any, shots: int, per_job: int
) -> Floats:
    """`send` returns readings of shape (runs, shots, qubits). `device` is all that affects them."""
    folder, n_qubits = allowance().job_folder, batch.first.n_qubits
    work = digest(device, n_qubits, list(batch.circuit.gates()), shots, batch.seed)
    chances = []
    for place, angles in enumerate(batch.angles(per_job)):
        # Rounded, so that a last digit that differs between machines does not cost a job.
        name = digest(work, place, angles.round(9) + 0.0)
        kept = folder and folder / f"{name}.npz"
        if kept and kept.exists():
            with np.load(kept) as archive:
                readings = np.unpackbits(archive["readings"], axis=2, count=n_qubits).view(bool)
        else:
            require_approval(label)
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
            readings = send(
                Job(angles, shots, derived_seed(name), kept and kept.with_suffix(".id"))
            )
            if kept:
                np.savez_compressed(content := io.BytesIO(), readings=np.packbits(readings, axis=2))
                write_atomically(kept, content.getvalue())
        chances += [batch.readout(run).mean(axis=0) for run in readings]
    return np.array(chances)
