"""Tune one model of a config on all its rows."""

import io
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from qbench.config.load import load_experiment
from qbench.errors import UserError, listing, unknown
from qbench.evaluation.pipeline import Fitted, StageFailed
from qbench.evaluation.search import OuterFold
from qbench.evaluation.splits import Fold
from qbench.models.final import FinalModel, load_model
from qbench.resources import approve_remote
from qbench.runner.code import versions
from qbench.runner.plan import Entry, plan_experiment
from qbench.runner.remote import approved
from qbench.runner.work import single_threaded_libraries

_CHECKED_ROWS = 8


def choose(config: Path, name: str | None, overrides: Sequence[str] = ()) -> Entry:
    """The one model to fit, checked against the data as it would be for a run."""
    experiment = load_experiment(config, overrides)
    point, *others = experiment.points
    if others:
        choices = " ".join(f"--set '{key}={value}'" for key, value in point.swept.items())
        raise UserError(f"{config} is a sweep. Choose one point, as in {choices}")
    models = {model.name: model for model in point.models}
    if name is None and len(models) > 1:
        raise UserError(f"choose one of the models with --model: {listing(models)}.")
    if name is not None and name not in models:
        raise UserError(unknown("model", name, models))
    alone = replace(point, models=(models[name] if name else point.models[0],))
    [entry] = plan_experiment(replace(experiment, points=(alone,))).entries
    if leaks := entry.leaks():
        raise UserError(f"a model that replays a leak cannot be saved: {leaks[0]}.")
    return entry


def _tuned(entry: Entry) -> FinalModel:
    # The fold that an external cohort is scored on, so the saved model is the validated one.
    protocol, dataset = entry.protocol, replace(entry.dataset, test=None)
    outer = OuterFold(dataset, protocol, entry.point.seed, Fold(0, 0, "external"))
    [search], restarts = outer.search([entry.model]), list[Fitted]()
    outer.refit([search], lambda _, fitted: restarts.append(fitted))
    if search.failure:
        raise StageFailed(search.failure.cause)
    kept = [each for each in restarts[0].lineage() if not hasattr(each.estimator, "fit_resample")]
    inputs = [each.source.train for each in kept if each.source]
    return FinalModel(
        about={
            "model": entry.model.name,
            "dataset": dataset.name,
            "rows": len(dataset.y),
            "caveat": dataset.caveat,
            "chosen": entry.model.named(search.best),
            "backends": [device.label for device in entry.model.devices()],
            "notes": list(dict.fromkeys(restarts[0].notes)),
            "versions": versions(),
        },
        classes=list(dataset.classes),
        recipe=dict(dataset.recipe),
        registered=[[stage.kind, stage.name] for stage in entry.model.stages],
        steps=[each.estimator for each in kept],
        trained_on=[
            {"class_counts": np.bincount(rows.y).tolist(), "features": rows.X.shape[1]}
            for rows in inputs
        ],
    )


def _require_faithful(model: FinalModel, entry: Entry) -> None:
    """A plugin may keep state where saving cannot see it. Find that out now, not in a year."""
    X, saved = entry.dataset.X[:_CHECKED_ROWS], model.to_bytes()
    expected = model.predict_features(X).score
    try:
        same = np.allclose(load_model(io.BytesIO(saved)).predict_features(X).score, expected)
    except Exception:
        same = False
    if not same:
        raise UserError(
            f"{entry.model.name} cannot be saved: read back, it gives other scores. Each stage"
            " must keep all its fitted state in attributes that end in an underscore."
        )


def fit_entry(entry: Entry, approve: Callable[[str], bool], job_folder: Path | None) -> FinalModel:
    """`approve` is asked before a remote device is used, whose jobs are kept in `job_folder`."""
    remote = approved([entry.estimate.remote], approve)
    with approve_remote(job_folder) if remote else nullcontext(), single_threaded_libraries():
        model = _tuned(entry)
        if not remote:
            _require_faithful(model, entry)
    return model


def fit(config: Path | str, model: str | None = None, overrides: Sequence[str] = ()) -> FinalModel:
    """Search one model's grid by cross-validation on all rows, and fit the best on all rows."""
    return fit_entry(choose(Path(config), model, overrides), lambda cost: False, None)
