"""Run a plan's unfinished tasks, and store each as it finishes."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace

from qbench.errors import UserError
from qbench.evaluation.search import Failure
from qbench.resources import allowance
from qbench.runner.batch import Batch, batches_of
from qbench.runner.budget import divide
from qbench.runner.cluster import on_cluster
from qbench.runner.local import in_this_process, in_workers
from qbench.runner.manifest import manifest_of
from qbench.runner.plan import Plan, Task
from qbench.runner.progress import Progress
from qbench.runner.remote import approved
from qbench.runner.shard import Shard
from qbench.runner.store import Store
from qbench.runner.work import Done


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to run, as opposed to what. None of it changes a result."""

    jobs: int | None = None
    shard: Shard | None = None
    cluster: str | None = None
    afresh: bool = False  # discard this plan's stored results first

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise UserError(f"jobs should be 1 or more, or None for all cores, not {self.jobs}.")


class Watcher:
    """Is told how a run goes. This one says nothing, and approves nothing."""

    def approve(self, cost: str) -> bool:
        """Asked before a remote device is used."""
        return False

    def notice(self, text: str) -> None: ...

    def progress(self, progress: Progress) -> None: ...

    def failure(self, task: Task, failure: Failure) -> None: ...


def _results(
    batches: list[Batch], store: Store, options: Options, watcher: Watcher, remote: bool
) -> Generator[tuple[Batch, Done]]:
    if options.cluster:
        store.log(f"running on the Dask cluster at {options.cluster}")
        return on_cluster(batches, options.cluster, allowance().memory_bytes, watcher.notice)
    whole = replace(allowance(), remote_approved=remote, job_folder=store.folder / "jobs")
    workers, each = divide(batches, whole, options.jobs)
    store.log(f"worker processes: {workers}; threads in each: {each.threads}")
    return in_workers(batches, workers, each) if workers else in_this_process(batches, each)


def execute(plan: Plan, store: Store, options: Options, watcher: Watcher) -> Progress:
    """Failures are stored and counted, and the other tasks go on."""
    tasks = options.shard.of(plan.tasks) if options.shard else plan.tasks
    pending = [task for task in tasks if options.afresh or not store.has(task.hash)]
    if options.cluster and any(task.entry.estimate.remote for task in pending):
        raise UserError("a remote device is driven from one process. Leave out --cluster.")
    remote = approved((task.entry.estimate.remote for task in pending), watcher.approve)
    run_id, notice = store.begin(manifest_of(plan, store.folder))
    if notice:
        watcher.notice(notice)
    for task in pending if options.afresh else ():
        store.discard(task.hash)
    batches = batches_of(pending)
    progress = Progress(
        total=len(tasks),
        stored=len(tasks) - len(pending),
        forecast_seconds=sum(batch.seconds for batch in batches),
    )
    store.log(f"started: {progress}")
    watcher.progress(progress)
    if batches:
        with closing(_results(batches, store, options, watcher, remote)) as results:
            for batch, done in results:
                for task, outcome in zip(batch.tasks, done, strict=True):
                    if isinstance(outcome, Failure):
                        store.log(f"{task} failed: {outcome.cause}\n{outcome.traceback}")
                        store.put_failure(task.hash, outcome.cause)
                        watcher.failure(task, outcome)
                        progress.failed += 1
                    else:
                        store.put(task.hash, outcome)
                        progress.computed += 1
                progress.forecast_seconds_done += batch.seconds
                watcher.progress(progress)
    store.log(f"ended: {progress}")
    timings = {"seconds": progress.seconds, "tasks_computed": progress.computed}
    store.finish(run_id, timings if progress.computed and not options.shard else None)
    return progress
