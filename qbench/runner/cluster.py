"""Batches on a dask.distributed cluster."""

import logging
import threading
import uuid
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from typing import Any

from qbench.data.dataset import Dataset
from qbench.errors import UserError
from qbench.resources import Allowance, machine
from qbench.runner.batch import Batch
from qbench.runner.local import DIED
from qbench.runner.work import Done, Work, perform

_MOST_SUBMITTED = 2000  # keeps a large cluster busy, and the scheduler's memory flat
_CONNECT_SECONDS = 15
# Warning filters and thread limits belong to a whole process, so it runs one batch at a time.
_ONE_AT_A_TIME = threading.Lock()


def _held(dataset: Dataset) -> Dataset:
    return dataset


def _on_worker(work: Work, dataset: Dataset, most_bytes: int) -> Done:
    from distributed import get_worker

    worker = get_worker()
    limits = (machine().memory_bytes, worker.memory_manager.memory_limit, most_bytes)
    granted = Allowance(threads=worker.state.nthreads, memory_bytes=min(filter(None, limits)))
    with _ONE_AT_A_TIME:
        return perform(work, dataset, granted)


def _connected(address: str) -> Any:
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise UserError(
            "--cluster needs an extra. Install it: pip install 'qbench-qml[dask]'"
        ) from None
    # Its logs print a traceback for what is raised here as well.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(f"no Dask scheduler answers at {address}: {error}") from None


def on_cluster(
    batches: list[Batch], address: str, most_bytes: int, notice: Callable[[str], None]
) -> Generator[tuple[Batch, Done]]:
    with _connected(address) as client:
        import dask
        from distributed import KilledWorker, as_completed

        if not client.nthreads():
            notice(f"the cluster at {address} has no workers yet. The run waits for them.")
        waiting, running, datasets = deque(batches), dict[Any, Batch](), dict[Dataset, Any]()
        finished = as_completed(loop=client.loop)

        def submit(name: str, function: Any, *arguments: Any) -> Any:
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
                return client.submit(function, *arguments, key=f"{name}-{uuid.uuid4().hex}")

        def fill() -> None:
            while waiting and len(running) < _MOST_SUBMITTED:
                batch = waiting.popleft()
                dataset = batch.tasks[0].entry.dataset
                if dataset not in datasets:
                    # As a task: scattered data would be lost with the workers that hold it.
                    datasets[dataset] = submit("dataset", _held, dataset)
                future = submit("qbench", _on_worker, batch.work(), datasets[dataset], most_bytes)
                running[future] = batch
                finished.add(future)

        fill()
        for future in finished:
            batch = running.pop(future)
            try:
                yield batch, future.result()
            except KilledWorker:  # Dask has already tried it on several workers
                if len(batch.tasks) == 1:
                    yield batch, [DIED]
                else:
                    waiting.extend(batch.after_death())
            except CancelledError:
                raise ConnectionError(f"the Dask scheduler at {address} is gone") from None
            fill()
