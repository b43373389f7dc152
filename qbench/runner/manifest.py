"""`run.json`: everything about a run but its results."""

import json
import os
from pathlib import Path
from typing import Any

from qbench.digest import canonical
from qbench.evaluation.model import StageSpec
from qbench.parameters import parameters_of
from qbench.runner.code import versions
from qbench.runner.plan import Entry, Plan, Task


def _stage(stage: StageSpec) -> dict[str, Any]:
    """With its defaults filled in."""
    defaults = {
        name: parameter.default
        for name, parameter in parameters_of(stage.factory).items()
        if name not in stage.grid and name != "random_state"
    }
    grid = {
        name: [json.loads(canonical(value)) for value in values]
        for name, values in stage.grid.items()
    }
    parameters = json.loads(canonical(defaults | dict(stage.parameters)))
    return vars(stage) | {"parameters": parameters, "grid": grid}


def _task(task: Task) -> dict[str, Any]:
    fold = task.fold
    return {"hash": task.hash, "repeat": fold.repeat, "fold": fold.index, "cohort": fold.cohort}


def _entry(entry: Entry) -> dict[str, Any]:
    point, model, devices = entry.point, entry.model, entry.model.devices()
    return {
        "model": model.name,
        "swept": dict(point.swept),
        "seed": point.seed,
        "dataset": entry.dataset.digest,
        "evaluation": point.protocol.model_dump(mode="json"),
        "select_by": model.select_by,
        "features": model.features,
        "stages": [_stage(stage) for stage in model.stages],
        "quantum": any(device.quantum for device in devices),
        "backends": [device.label for device in devices],
        "qubits": entry.estimate.cost.qubits,
        "leaks": entry.leaks(),
        "pooled": entry.layout.pooled,
        "published": dict(point.published.get(model.name, {})),
        "tasks": [_task(task) for task in entry.tasks],
        "permutations": [[_task(task) for task in own] for own in entry.permutations],
    }


def manifest_of(plan: Plan, folder: Path) -> dict[str, Any]:
    experiment = plan.experiment
    datasets = {entry.dataset.digest: entry.dataset for entry in plan.entries}
    return {
        "name": experiment.path.stem,
        "description": experiment.description,
        "config_path": os.path.relpath(experiment.path.resolve(), folder.resolve()),
        "overrides": experiment.overrides,
        "config": experiment.document,
        "versions": versions(),
        "datasets": {key: dataset.summary() for key, dataset in datasets.items()},
        "entries": [_entry(entry) for entry in plan.entries],
    }
