"""What is kept of one model's outer fold, as JSON values."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn import config_context

from qbench.data.dataset import Dataset
from qbench.evaluation.model import Model
from qbench.evaluation.pipeline import Fitted
from qbench.evaluation.protocol import Protocol
from qbench.evaluation.search import Failure, OuterFold, Search
from qbench.evaluation.splits import Fold
from qbench.stages.base import hook

Outcome = dict[str, Any]


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _records(final: Fitted, features: Sequence[str], *, detailed: bool) -> list[dict[str, Any]]:
    """What each stage has to say of itself, and for a selector the features that it kept."""
    records = []
    names: np.ndarray | None = np.array(features, dtype=object)
    for fitted in final.lineage():
        stage, given = fitted.estimator, fitted.source
        assert fitted.link and given and stage is not None
        record = hook(stage, "record")(given.train, given.test or given.train, detailed=detailed)
        if names is not None and hasattr(stage, "get_support"):
            record = record | {"offered": len(names), "selected": names[stage.get_support()]}
        if names is not None and not hasattr(stage, "fit_resample"):
            naming = getattr(stage, "get_feature_names_out", None)
            names = naming(names) if naming else None
        if record:
            records.append({"stage": fitted.link.stage} | record)
    return records


def evaluate(
    dataset: Dataset, models: Sequence[Model], protocol: Protocol, seed: int, fold: Fold
) -> list[Outcome | Failure]:
    """Each model's outcome on one fold. `docs/results.md` describes an outcome's keys."""
    fits: dict[int, list[dict[str, Any]]] = {}

    def keep(search: Search, fitted: Fitted) -> None:
        assert fitted.test and fitted.predictions
        own = fits.setdefault(id(search), [])
        detailed = fold == Fold(0, 0) and not own
        records = _records(fitted, dataset.features, detailed=detailed)
        own.append({"rows": fitted.test.origins, **vars(fitted.predictions), "records": records})

    def outcome(search: Search) -> Outcome:
        named = search.model.named
        return {
            "chosen": named(search.best),
            "search": [{"candidate": named(c), "metrics": metrics} for c, metrics in search.tried],
            "restarts": fits[id(search)],
            "fits": search.fits,
            "notes": dict(sorted(search.notes.items())),
        }

    with config_context(assume_finite=True, skip_parameter_validation=True):
        outer = OuterFold(dataset, protocol, seed, fold)
        searches = outer.search(models)
        outer.refit(searches, keep)
    return [search.failure or _plain(outcome(search)) for search in searches]
