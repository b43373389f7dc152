"""Run a plan's unfinished tasks, and store each as it finishes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from joblib import Parallel, delayed

from qbench.errors import UserError
from qbench.evaluation.outcome import Outcome
from qbench.evaluation.search import Failure
from qbench.forecast import Cost
from qbench.resources import Allowance, allowance
from qbench.runner.batch import Batch, batches_of, run_batch
from qbench.runner.manifest import manifest_of
from qbench.runner.plan import Plan, Task
from qbench.runner.store import Store

_SECONDS_WORTH_WORKERS = 3.0  # starting one takes over a second
_WORKER_BYTES = 400e6


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to run, as opposed to what. None of it changes a result."""

    jobs: int | None = None
    on_progress: Callable[[int, int], None] = lambda done, total: None
    approve: Callable[[str], bool] = lambda cost: False  # asked before a remote device is used


def _approved(tasks: list[Task], options: Options) -> bool:
    costs: dict[str, Cost] = {}
    for task in tasks:
        for label, cost in task.entry.estimate.remote.items():
            costs[label] = costs.get(label, Cost()) + cost
    statement = " ".join(
        f"This run sends up to {cost.jobs:,} circuits or problems, {cost.shots:,} shots or reads"
        f" in all, to {label}."
        for label, cost in costs.items()
    )
    if costs and not options.approve(statement):
        raise UserError(f"{statement} Nothing was sent. Confirm it, or pass --yes.")
    return bool(costs)


def _workers(batches: list[Batch], jobs: int | None, whole: Allowance) -> int:
    if jobs is None:
        worth_it = sum(batch.cost.seconds for batch in batches) > _SECONDS_WORTH_WORKERS
        jobs = whole.threads if worth_it else 1
    largest = max(batch.cost.memory_bytes for batch in batches) + _WORKER_BYTES
    return max(1, min(jobs, len(batches), int(whole.memory_bytes // largest)))


def _outcomes(
    batches: list[Batch], jobs: int | None, whole: Allowance
) -> Iterator[dict[str, Outcome | Failure]]:
    workers = _workers(batches, jobs, whole)
    threads, memory = max(1, whole.threads // workers), whole.memory_bytes // workers
    share = replace(whole, threads=threads, memory_bytes=memory)
    parallel = Parallel(workers, return_as="generator_unordered", batch_size=1)
    return parallel(delayed(run_batch)(batch, share) for batch in batches)


def execute(plan: Plan, store: Store, options: Options) -> dict[str, Failure]:
    """Returns the failures, by their tasks' hashes."""
    began, manifest = time.perf_counter(), manifest_of(plan)
    pending = [task for task in plan.tasks if store.get(task.hash) is None]
    approved = _approved(pending, options)
    store.begin(manifest)
    whole = replace(allowance(), remote_approved=approved, job_folder=store.folder / "jobs")
    failures: dict[str, Failure] = {}
    done = len(plan.tasks) - len(pending)
    options.on_progress(done, len(plan.tasks))
    for outcomes in _outcomes(batches_of(pending), options.jobs, whole) if pending else ():
        for task_hash, outcome in outcomes.items():
            if isinstance(outcome, Failure):
                failures[task_hash] = outcome
            else:
                store.put(task_hash, outcome)
        done += len(outcomes)
        options.on_progress(done, len(plan.tasks))
    timings = {"seconds": time.perf_counter() - began, "tasks_computed": len(pending)}
    causes = {task_hash: failure.cause for task_hash, failure in sorted(failures.items())}
    store.write_manifest(manifest | {"timings": timings, "failures": causes})
    return failures
