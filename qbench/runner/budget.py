"""How many workers a machine's cores and memory allow, and what each of them gets."""

from dataclasses import replace
from math import ceil

from qbench.resources import Allowance
from qbench.runner.batch import Batch
from qbench.runner.plan import Entry

PROCESS_BYTES = 300e6  # Python with its libraries loaded
_COPIES_OF_DATA = 6  # the dataset, a split of it, and what its preprocessing steps make
_SECONDS_PER_WORKER = 1.5  # that is about how long one takes to start
_SECONDS_WORTH_ISOLATING = 20.0


def _overhead_bytes(entry: Entry) -> float:
    return PROCESS_BYTES + _COPIES_OF_DATA * entry.dataset.X.nbytes


def divide(batches: list[Batch], whole: Allowance, jobs: int | None) -> tuple[int, Allowance]:
    """The number of worker processes, where 0 means this process itself, and the share of each.

    Long work always gets a process, which Ctrl-C can stop in the middle of a library's call.
    """
    entries = {task.entry for batch in batches for task in batch.tasks}
    seconds = sum(batch.seconds for batch in batches)
    foreseen = all(entry.estimate.foreseen for entry in entries)
    cores = min(jobs or whole.threads, whole.threads)
    wanted = ceil(seconds / _SECONDS_PER_WORKER / 2) if foreseen and not jobs else cores
    overhead = max(map(_overhead_bytes, entries))
    largest = max(entry.estimate.cost.memory_bytes for entry in entries)
    fitting = int((whole.memory_bytes - PROCESS_BYTES) // (largest + overhead))
    count = max(1, min(wanted, cores, len(batches), fitting))
    brief = seconds < _SECONDS_WORTH_ISOLATING and (jobs == 1 or (foreseen and not jobs))
    if (count == 1 and brief) or any(entry.estimate.remote for entry in entries):
        return 0, replace(whole, threads=cores)
    memory = max(largest, (whole.memory_bytes - PROCESS_BYTES) / count - overhead)
    # One worker keeps the budget against which the plan was checked.
    memory = whole.memory_bytes if count == 1 else int(memory)
    return count, replace(whole, threads=cores // count, memory_bytes=memory)
