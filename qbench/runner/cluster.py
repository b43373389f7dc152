"""Batches on a dask.distributed cluster."""

import logging
import threading
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import islice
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
        datasets: dict[Dataset, Any] = {}

        def submit(name: str, function: Any, *arguments: Any) -> Any:
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
                return client.submit(function, *arguments, key=f"{name}-{uuid.uuid4().hex}")

        def start(batch: Batch) -> Any:
            dataset = batch.tasks[0].entry.dataset
            if dataset not in datasets:
                # As a task: scattered data would be lost with the workers that hold it.
                datasets[dataset] = submit("dataset", _held, dataset)
            return submit("qbench", _on_worker, batch.work(), datasets[dataset], most_bytes)

        def gather(work: Iterable[Batch], at_once: int) -> Iterator[tuple[Batch, Done | None]]:
            """None for a batch on which Dask has given up, as several workers died with it."""
            waiting = iter(work)
            running = {start(batch): batch for batch in islice(waiting, at_once)}
            finished = as_completed(running, loop=client.loop)
            for future in finished:
                try:
                    done = future.result()
                except KilledWorker:
                    done = None
                except CancelledError:
                    raise ConnectionError(f"the Dask scheduler at {address} is gone") from None
                for batch in islice(waiting, 1):
                    running[following := start(batch)] = batch
                    finished.add(following)
                yield running.pop(future), done

        suspects = []
        for batch, done in gather(batches, _MOST_SUBMITTED):
            if done:
                yield batch, done
            else:
                suspects += batch.after_death()
        # Dask blames all that a dead worker had queued, so a task fails only once it has run alone.
        for batch, done in gather(suspects, 1):
            yield batch, done or [DIED]
