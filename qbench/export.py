"""Every circuit that an experiment can run, as OpenQASM 3. Nothing is fitted."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from qbench.circuits.circuit import Circuit
from qbench.circuits.qasm_writer import circuit_to_qasm, feature_map_to_qasm
from qbench.circuits.size import Size, size
from qbench.config.experiment import Experiment, Point
from qbench.data.load import load_dataset
from qbench.errors import UserError
from qbench.evaluation.model import Model, Relative
from qbench.forecast import Shape
from qbench.stages.base import hook

_with_features, _with_angles = cache(feature_map_to_qasm), cache(circuit_to_qasm)


@dataclass(frozen=True, kw_only=True)
class Exported:
    model: str
    stage: str
    role: str  # `feature_map` or `ansatz`
    settings: dict[str, Any]  # the swept and searched values that first gave this circuit
    inputs: str  # `features` or `angles`
    size: Size
    text: str


def _text(stage: Any, role: str, circuit: Circuit, widths: tuple[int, int]) -> tuple[str, str]:
    """What the inputs are, and the program. `widths` are the stage's input's and the map's."""
    # A gamma that comes from the training rows is unknown, so no formula can hold it.
    waits = getattr(stage, "data_map", None) == "gaussian" and stage.gamma == "scale"
    has_formulas = role == "feature_map" and hasattr(stage, "encoding") and not waits
    if has_formulas and (text := _with_features(stage.encoding(widths[0]), widths[1])):
        return "features", text
    return "angles", _with_angles(circuit)


def _output(stage: Any, shape: Shape, n_features: int | None) -> Shape | None:
    after = hook(stage, "forecast")(shape)[0]
    return after or (replace(shape, features=n_features) if n_features else None)


def _of_model(
    point: Point, model: Model, start: Shape, n_features: int | None
) -> Iterator[Exported]:
    for candidate in model.candidates():
        shape = start
        known = {axis: v for axis, v in candidate.items() if not isinstance(v, Relative)}
        sources = point.stage_sources[model.name]
        for spec, stage, source in zip(model.stages, model.estimators(known), sources, strict=True):
            with source.blamed(f"{spec.name} in {model.name}: "):
                after = shape if spec.kind == "classifier" else _output(stage, shape, n_features)
                if after is None:
                    raise UserError("only a fit tells how many features it gives. Pass --features.")
                for role, circuit in hook(stage, "circuits")(shape.features).items():
                    inputs, text = _text(stage, role, circuit, (shape.features, after.features))
                    yield Exported(
                        model=model.name,
                        stage=spec.name,
                        role=role,
                        settings={**point.swept, **model.named(candidate)},
                        inputs=inputs,
                        size=size(circuit),
                        text=text,
                    )
            shape = after


def exported_circuits(experiment: Experiment, n_features: int | None = None) -> dict[str, Exported]:
    """By file name. `n_features` is the width after a selector that decides it from the data."""
    found: dict[tuple[str, str, str], dict[str, Exported]] = {}
    datasets = {}
    for point in experiment.points:
        choices = [model.features for model in point.models]
        if (key := repr((point.dataset, choices))) not in datasets:
            with point.source.find(["dataset"]).blamed():
                datasets[key] = load_dataset(point.dataset, experiment.path.parent, set(choices))
        for model in filter(Model.devices, point.models):
            dataset = datasets[key].narrowed(model.features)
            counts = tuple(np.bincount(dataset.y).tolist())
            start = Shape(class_counts=counts, features=len(dataset.features), test_rows=0)
            for each in _of_model(point, model, start, n_features):
                found.setdefault((each.model, each.stage, each.role), {}).setdefault(
                    each.text, each
                )
    named, taken = dict[str, Exported](), Counter[str]()
    for (name, *rest), by_text in found.items():
        variants = list(by_text.values())
        stem = ".".join(
            re.sub(r"[^\w+-]+", "_", word, flags=re.ASCII)[:80] for word in (name, *rest)
        )
        for each in variants:
            taken[stem.lower()] += 1
            number = f".{count}" if (count := taken[stem.lower()]) > 1 else ""
            telling = {
                key: value
                for key, value in each.settings.items()
                if any(other.settings.get(key) != value for other in variants)
            }
            named[f"{stem}{number}.qasm"] = replace(each, settings=telling)
    return named
