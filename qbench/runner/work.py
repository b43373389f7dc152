"""What a worker does, wherever it runs."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache

from threadpoolctl import ThreadpoolController

from qbench.data.dataset import Dataset
from qbench.digest import derived_seed
from qbench.errors import UserError
from qbench.evaluation.model import Model
from qbench.evaluation.outcome import Outcome, evaluate
from qbench.evaluation.permutation import permuted_labels
from qbench.evaluation.protocol import Protocol
from qbench.evaluation.search import Failure
from qbench.evaluation.splits import Fold
from qbench.resources import Allowance, allowing
from qbench.runner.code import code_digest

Done = list[bytes | Failure]  # for each model, its outcome as JSON

ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS", "RAYON_NUM_THREADS", "QISKIT_NUM_PROCS",
    ),
    "1",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Work:
    """Models to run on one fold. The dataset travels apart, as a cluster is sent it only once."""

    models: list[Model]
    code: list[str]  # each model's fingerprint, as the plan saw it
    protocol: Protocol
    seed: int
    fold: Fold
    shuffle: int | None


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding them takes milliseconds, so it is done again only after an import."""
    return ThreadpoolController()


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """BLAS rounds differently with more threads, and results must not depend on the workers.

    Libraries already loaded are told directly. Those that a stage loads later read the variables.
    """
    before = {name: os.environ[name] for name in ONE_THREAD if name in os.environ}
    os.environ.update(ONE_THREAD)
    try:
        with _thread_pools(len(sys.modules)).limit(limits=1):
            yield
    finally:
        for name in ONE_THREAD:
            del os.environ[name]
        os.environ.update(before)


def _evaluated(work: Work, dataset: Dataset) -> list[Outcome | Failure]:
    if shuffled := work.shuffle is not None:
        seed = derived_seed(work.seed, "permutation", work.shuffle)
        labels = permuted_labels(dataset.y, dataset.groups, dataset.batches, seed)
        dataset = replace(dataset, y=labels)
    return evaluate(
        dataset, work.models, work.protocol, work.seed, work.fold, recording=not shuffled
    )


def perform(work: Work, dataset: Dataset, granted: Allowance) -> Done:
    if [code_digest(model) for model in work.models] != work.code:
        raise UserError(
            "a worker has other code or package versions than this command started with. Use one"
            " environment everywhere, and restart whatever was running when it changed."
        )
    began = time.perf_counter()
    try:
        with allowing(granted), single_threaded_libraries():
            outcomes = _evaluated(work, dataset)
    except (Exception, SystemExit) as error:
        if len(work.models) == 1:
            return [Failure(f"{type(error).__name__}: {error}", Failure.of(error).traceback)]
        apart = zip(work.models, work.code, strict=True)
        alone = (replace(work, models=[model], code=[code]) for model, code in apart)
        return [perform(each, dataset, granted)[0] for each in alone]
    extra = {"seconds": (time.perf_counter() - began) / len(outcomes)}
    return [
        outcome if isinstance(outcome, Failure) else _as_json(outcome | extra)
        for outcome in outcomes
    ]


def _as_json(outcome: Outcome) -> bytes | Failure:
    try:
        return json.dumps(outcome, separators=(",", ":")).encode()
    except (TypeError, ValueError) as error:
        return Failure(f"a stage's record cannot be stored: {error}")
