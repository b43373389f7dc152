"""Batches on this machine: in this process, or in worker processes."""

import warnings
from collections import deque
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait

from joblib.externals.loky import ProcessPoolExecutor

from qbench.evaluation.search import Failure
from qbench.resources import Allowance
from qbench.runner.batch import Batch
from qbench.runner.crew import crew
from qbench.runner.work import Done, perform

DIED = Failure("its worker died each time: it crashed, or was killed for want of memory.")


def in_this_process(batches: list[Batch], granted: Allowance) -> Generator[tuple[Batch, Done]]:
    crew().keep(0)
    for batch in batches:
        yield batch, perform(batch.work(), batch.tasks[0].entry.dataset, granted)


def in_workers(batches: list[Batch], count: int, each: Allowance) -> Generator[tuple[Batch, Done]]:
    # loky replaces a worker whose memory has grown, which loading a simulator is enough for.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    waiting, workers = deque(batches), crew()
    workers.keep(count)
    running: dict[Future[Done], tuple[ProcessPoolExecutor, Batch]] = {}

    def fill() -> None:
        while waiting and len(running) < count:
            worker, batch = workers.worker(), waiting[0]
            try:
                future = worker.submit(perform, batch.work(), batch.tasks[0].entry.dataset, each)
            except BrokenExecutor:  # it died while idle
                continue
            running[future] = worker, waiting.popleft()

    try:
        fill()
        while running:
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            worker, batch = running.pop(future)
            if not isinstance(future.exception(), BrokenExecutor):
                workers.idle.append(worker)
                done = future.result()
            else:
                waiting.extend(again := batch.after_death())
                done = [] if again else [DIED]
            fill()
            if done:
                yield batch, done
    finally:
        for worker, _ in running.values():
            worker.shutdown(kill_workers=True)
