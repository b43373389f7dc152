"""What is kept of one model's outer fold, as JSON values."""

import json
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from qbench.data.dataset import Dataset
from qbench.evaluation.model import Model
from qbench.evaluation.observations import DETAILED, EVERY_FOLD, Record
from qbench.evaluation.pipeline import Fitted
from qbench.evaluation.protocol import Protocol
from qbench.evaluation.search import Failure, OuterFold, Search
from qbench.evaluation.splits import Fold
from qbench.stages.base import hook

Outcome = dict[str, Any]


def _plain(value: Any) -> Any:
    return json.loads(json.dumps(value, default=lambda array: array.tolist()))


def _attempt(observe: Callable[[Fitted], Record], fitted: Fitted) -> Record:
    """A diagnostic that fails is named in the record, and the fold keeps its predictions."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _plain(observe(fitted))
    except Exception as error:
        return {"failed": f"{type(error).__name__}: {error}"}


def _records(final: Fitted, features: Sequence[str], *, detailed: bool) -> list[Record]:
    """What each stage has to say of itself, and what qbench observes of it."""
    names: np.ndarray | None = np.array(features, dtype=object)

    def own(fitted: Fitted) -> Record:
        given, record = fitted.source, hook(fitted.estimator, "record")
        assert given
        return record(given.train, given.test or given.train, detailed=detailed)

    def selection(fitted: Fitted) -> Record:
        """Follows the features' names down the chain, for as long as the stages know them."""
        nonlocal names
        stage: Any = fitted.estimator
        if names is None or fitted.predictions or hasattr(stage, "fit_resample"):
            return {}
        offered, names = names, None
        if hasattr(stage, "get_feature_names_out"):
            names = stage.get_feature_names_out(offered)
        if not hasattr(stage, "get_support"):
            return {}
        return {"offered": len(offered), "selected": offered[stage.get_support()]}

    records = []
    for fitted in final.lineage():
        record: Record = {}
        for observe in (own, selection, *(DETAILED if detailed else EVERY_FOLD)):
            record |= _attempt(observe, fitted)
        if record and fitted.link:
            records.append({"stage": fitted.link.stage} | record)
    return records


def evaluate(
    dataset: Dataset,
    models: Sequence[Model],
    protocol: Protocol,
    seed: int,
    fold: Fold,
    *,
    recording: bool = True,
) -> list[Outcome | Failure]:
    """Each model's outcome on one fold. `docs/results.md` describes an outcome's keys."""
    fits: dict[Search, list[dict[str, Any]]] = {}

    def keep(search: Search, fitted: Fitted) -> None:
        assert fitted.test and fitted.predictions
        own = fits.setdefault(search, [])
        detailed = fold == Fold(0, 0) and not own
        records = _records(fitted, dataset.features, detailed=detailed) if recording else []
        own.append({"rows": fitted.test.origins, **vars(fitted.predictions), "records": records})

    def outcome(search: Search) -> Outcome:
        named = search.model.named
        return {
            "chosen": named(search.best),
            "search": [{"candidate": named(c), "metrics": metrics} for c, metrics in search.tried],
            "restarts": fits[search],
            "fits": search.fits,
            "notes": dict(sorted(search.notes.items())),
        }

    outer = OuterFold(dataset, protocol, seed, fold)
    searches = outer.search(models)
    outer.refit(searches, keep)
    return [search.failure or _plain(outcome(search)) for search in searches]
