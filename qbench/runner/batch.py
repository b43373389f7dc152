"""What a worker is given: the tasks of one fold that begin with the same stages."""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

from threadpoolctl import ThreadpoolController

from qbench.data.dataset import Dataset
from qbench.digest import derived_seed
from qbench.evaluation.model import Model
from qbench.evaluation.outcome import Outcome, evaluate
from qbench.evaluation.protocol import Protocol
from qbench.evaluation.search import Failure
from qbench.evaluation.splits import Fold
from qbench.forecast import Cost
from qbench.resources import Allowance, allowing
from qbench.runner.plan import Task


@dataclass(frozen=True, kw_only=True)
class Batch:
    dataset: Dataset
    protocol: Protocol
    seed: int
    fold: Fold
    shuffle: int | None
    models: dict[str, Model]  # by their tasks' hashes
    cost: Cost


def batches_of(tasks: Iterable[Task]) -> list[Batch]:
    """The dearest first, so that no worker is left alone with a long one at the end."""
    sharing = defaultdict(list)
    for task in tasks:
        sharing[task.entry.opening, task.fold, task.shuffle].append(task)
    batches = [
        Batch(
            dataset=own[0].entry.dataset,
            protocol=own[0].entry.protocol,
            seed=own[0].entry.point.seed,
            fold=fold,
            shuffle=shuffle,
            models={task.hash: task.entry.model for task in own},
            cost=sum((task.entry.estimate.cost for task in own), Cost()),
        )
        for (_, fold, shuffle), own in sharing.items()
    ]
    return sorted(batches, key=lambda batch: -batch.cost.seconds)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def run_batch(batch: Batch, granted: Allowance) -> dict[str, Outcome | Failure]:
    """Each task's outcome, by its hash."""
    began, models = time.perf_counter(), list(batch.models.values())
    dataset = batch.dataset
    if batch.shuffle is not None:
        from qbench.evaluation.permutation import permuted_labels

        seed = derived_seed(batch.seed, "permutation", batch.shuffle)
        dataset = replace(
            dataset, y=permuted_labels(dataset.y, dataset.groups, dataset.batches, seed)
        )
    # BLAS rounds differently with more threads, and results must not depend on the workers.
    with allowing(granted), _thread_pools().limit(limits=1):
        outcomes = evaluate(dataset, models, batch.protocol, batch.seed, batch.fold)
    timing = {"seconds": (time.perf_counter() - began) / len(models)}
    return {
        task_hash: outcome if isinstance(outcome, Failure) else outcome | timing
        for task_hash, outcome in zip(batch.models, outcomes, strict=True)
    }
