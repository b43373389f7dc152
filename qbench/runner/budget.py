"""How many workers a machine's cores and memory allow, and what each of them gets."""

from dataclasses import replace
from math import ceil

from qbench.resources import Allowance
from qbench.runner.batch import Batch
from qbench.runner.estimate import PROCESS_BYTES

_SECONDS_WORTH_A_WORKER = 3.0  # starting one takes over a second
_SECONDS_WORTH_ISOLATING = 20.0


def divide(batches: list[Batch], whole: Allowance, jobs: int | None) -> tuple[int, Allowance]:
    """The number of worker processes, where 0 means this process itself, and the share of each.

    Long work gets a process even on one core, so that Ctrl-C can stop it within a library's call.
    """
    estimates = [entry.estimate for entry in {t.entry for batch in batches for t in batch.tasks}]
    seconds = sum(batch.seconds for batch in batches)
    cores = min(jobs or whole.threads, whole.threads)
    by_forecast = jobs is None and all(each.foreseen for each in estimates)
    wanted = ceil(seconds / _SECONDS_WORTH_A_WORKER) if by_forecast else cores
    for_workers = whole.memory_bytes - PROCESS_BYTES
    fitting = int(for_workers // max(each.process_bytes for each in estimates))
    count = min(wanted, cores, len(batches), fitting)
    brief = count == 1 and seconds < _SECONDS_WORTH_ISOLATING and (by_forecast or jobs == 1)
    if brief or not count or any(each.remote for each in estimates):
        return 0, replace(whole, threads=cores)
    # A share is never below what the plan was priced at, so a stage makes the choices it foresaw.
    priced = max(each.cost.memory_bytes for each in estimates)
    overhead = max(each.process_bytes - each.cost.memory_bytes for each in estimates)
    memory = int(max(priced, for_workers / count - overhead)) + 1
    return count, replace(whole, threads=cores // count, memory_bytes=memory)
