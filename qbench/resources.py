"""What the work at hand may use: threads, memory, and paid remote devices."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import joblib
import psutil

from qbench.errors import UserError

_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_LEAST_BUDGET_BYTES = 1e6
_SHARE_OF_MEMORY = 0.75


@dataclass(frozen=True, kw_only=True)
class Allowance:
    """The runner gives each worker one; outside a run, the whole machine is the allowance."""

    threads: int
    memory_bytes: int
    remote_approved: bool = False
    job_folder: Path | None = None  # where a remote backend keeps what it has paid for


def _cgroup_memory_limits() -> Iterator[int]:
    """Of this process's group and those above it: Slurm sets one for the job, not at the root."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controller, own = line.split(":", 2)
        name = "memory.limit_in_bytes" if controller else "memory.max"
        group = Path(own.lstrip("/"))
        for each in (group, *group.parents) if controller in ("", "memory") else ():
            with suppress(OSError, ValueError):  # no limit: the file is absent, or says "max"
                yield int((_CGROUPS / controller / each / name).read_text())


@cache
def machine() -> Allowance:
    """The cores and most of the memory that this process really has, in a container too."""
    total = min([psutil.virtual_memory().total, *_cgroup_memory_limits()])
    return Allowance(threads=joblib.cpu_count(), memory_bytes=int(total * _SHARE_OF_MEMORY))


_allowance: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


def allowance() -> Allowance:
    return _allowance.get() or machine()


@contextmanager
def allowing(granted: Allowance) -> Iterator[None]:
    token = _allowance.set(granted)
    try:
        yield
    finally:
        _allowance.reset(token)


def memory_budget(size: str | None) -> AbstractContextManager[None]:
    """Within this `with` block the budget is `size`, such as `4GB` or `512MiB`."""
    if size is None:
        return nullcontext()
    from pydantic import ByteSize, TypeAdapter

    with suppress(ValueError):
        if (count := TypeAdapter(ByteSize).validate_python(size)) >= _LEAST_BUDGET_BYTES:
            return allowing(replace(allowance(), memory_bytes=int(count)))
    raise UserError(f"the memory budget should be a size such as 4GB or 512MiB, not {size!r}.")


def approve_remote(job_folder: Path | str | None = None) -> AbstractContextManager[None]:
    """Within this `with` block, estimators may send work to paid devices.

    Finished jobs are kept in `job_folder`, if there is one, and are not paid for twice.
    """
    folder = Path(job_folder) if job_folder else None
    return allowing(replace(allowance(), remote_approved=True, job_folder=folder))


def require_approval(label: str) -> None:
    """A remote device calls this before it connects or sends anything."""
    if not allowance().remote_approved:
        raise UserError(
            f"{label} is remote and may cost money, so nothing was sent. Pass --yes, or in Python"
            " work inside `with qbench.resources.approve_remote():`."
        )


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool a process: threads do not survive a fork."""
    return ThreadPoolExecutor(machine().threads)


def in_threads(work: Callable[[int, int], object], count: int, *, threads: int) -> None:
    """Call `work(start, stop)` on even shares of `range(count)`. It should release the GIL.

    Unlike numba's own threads, these do not spin while BLAS is working.
    """
    shares = min(threads, count)
    if shares <= 1:  # a training loop comes here on every step
        work(0, count)
        return
    edges = [count * share // shares for share in range(shares + 1)]
    others = [_pool(os.getpid()).submit(work, *edges[i : i + 2]) for i in range(1, shares)]
    work(edges[0], edges[1])
    for other in others:
        other.result()


def readable_bytes(count: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB", "TB", "PB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} EB"


def require_memory(needed_bytes: float, work: str, remedy: str) -> None:
    """Refuse work that cannot fit, before it starts."""
    budget = allowance().memory_bytes
    if needed_bytes > budget:
        exponent = int(needed_bytes).bit_length() - 1
        amount = readable_bytes(needed_bytes) if exponent < 69 else f"2^{exponent} bytes"
        raise UserError(
            f"{work} needs {amount} of memory, and the budget is {readable_bytes(budget)}. {remedy}"
        )
