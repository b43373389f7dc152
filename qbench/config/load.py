"""Read a config, apply `--set`, and expand its sweep."""

import re
from collections.abc import Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import yaml

from qbench.config.experiment import Experiment, Point
from qbench.config.models import expand_models
from qbench.config.nodes import Node, parse
from qbench.config.sections import validated
from qbench.config.settings import SLOTS, Setting, apply_to_document, is_for_stages
from qbench.data.spec import DatasetSpec
from qbench.errors import UserError, unknown
from qbench.evaluation.metrics import METRICS
from qbench.evaluation.protocol import Protocol
from qbench.text import read_text

TOP_KEYS = ("description", "seed", "dataset", *SLOTS, "evaluation", "models", "sweep", "published")
LARGEST_BYTES = 2_000_000
MOST_POINTS = 20_000


def _top_keys(document: Node) -> dict[str, Node]:
    """A key that has lost its indentation is told where it belongs."""
    homes = dict.fromkeys(["grid", "fit_on"], "a stage, such as `classifier`")
    homes |= dict.fromkeys(Protocol.model_fields, "`evaluation`")
    homes |= dict.fromkeys(DatasetSpec.model_fields.keys() - {"name"}, "`dataset`")
    for key, node in document.value.items():
        if key in homes:
            raise node.error(f"the key {key!r} belongs under {homes[key]}.")
    return document.mapping("a config", TOP_KEYS)


def _shown(node: Node) -> str:
    """A swept value as it stands in tables."""
    if not isinstance(node.value, dict | list):
        return node.text or "none"
    return yaml.safe_dump(node.plain(), default_flow_style=True, sort_keys=False, width=1e9).strip()


def _sweep(document: Node, overrides: Sequence[Setting]) -> dict[str, list[Node]]:
    node = document.value.get("sweep", Node(None, ""))
    listed = {} if node.is_none else dict(node.mapping("sweep"))
    for setting in overrides:
        if setting.key.startswith("sweep."):
            listed[setting.key.removeprefix("sweep.")] = setting.value
        listed.pop(setting.key, None)
    axes = {key: values.items() for key, values in listed.items()}
    for key, values in axes.items():
        if not values or len(set(map(_shown, values))) < len(values):
            raise listed[key].error(f"the sweep of {key} needs values, each given once.")
    if (count := prod(map(len, axes.values()))) > MOST_POINTS:
        raise document.find(["sweep"]).error(
            f"the sweep has {count:,} points, and the limit is {MOST_POINTS:,}."
        )
    return axes


def _seed(node: Node) -> int:
    if (
        not re.fullmatch(r"[0-9]{1,10}", digits := node.text.replace("_", ""))
        or int(digits) >= 2**32
    ):
        raise node.error(f"seed should be a whole number from 0 to 2³² − 1, not {node.plain()!r}.")
    return int(digits)


def _dataset(document: Node) -> DatasetSpec:
    node = document.value.get("dataset")
    if node is None or node.value is None:
        raise (node or document).error(
            "a config needs a `dataset`: a name from `qbench list datasets`, or `path` and `label`."
        )
    return validated(DatasetSpec, node.named(), "dataset", as_text=True)


def _published(node: Node | None, models: list[str], swept: dict[str, str]) -> dict[str, Any]:
    """A paper's figures for this point. Under a sweep, a model lists them with the swept values."""
    figures: dict[str, dict[str, float]] = {}
    for model, listed in (node.mapping("published") if node else {}).items():
        if model not in models:
            raise listed.error(unknown("model", model, models))
        for item in listed.items():
            keys = item.mapping(model)
            for key, value in keys.items():
                if key not in METRICS and "." not in key and key not in TOP_KEYS:
                    raise value.error(unknown("metric", key, METRICS))
                if key in METRICS and type(value.value) not in (int, float):
                    raise value.error(f"{key} should be a number, not {value.plain()!r}.")
            if all(swept.get(k) == _shown(v) for k, v in keys.items() if k not in METRICS):
                figures[model] = {k: float(v.value) for k, v in keys.items() if k in METRICS}
    return figures


def _require_inherited(document: Node, setting: Setting) -> None:
    slot, models = setting.key.partition(".")[0], document.value.get("models", Node(None, ""))
    own = [model.mapping(name) for name, model in models.mapping("models").items()]
    if slot in SLOTS and own and all(slot in keys for keys in own):
        raise setting.value.error(
            f"{setting.key} changes nothing, as every model has its own {slot}."
            f" Use models.NAME.{setting.key}."
        )


def _point(document: Node, overrides: list[Setting], swept: list[Setting], folder: Path) -> Point:
    for_stages = []
    for setting in overrides + swept:
        if is_for_stages(setting.target(document)[1]):
            for_stages.append(setting)
        else:
            _require_inherited(document, setting)
            document = apply_to_document(document, setting)
    keys = _top_keys(document)
    dataset = _dataset(document)
    protocol = validated(Protocol, keys.get("evaluation", Node(None, "")), "evaluation")
    built = expand_models(document, for_stages, protocol, folder)
    names = [model.name for model, _ in built]
    for baseline in protocol.baselines or ():
        if baseline not in names:
            raise document.find(["evaluation", "baselines"]).error(
                unknown("model", baseline, names)
            )
    shown = {setting.key: _shown(setting.value) for setting in swept}
    return Point(
        swept=shown,
        seed=_seed(keys["seed"]) if "seed" in keys else 0,
        dataset=dataset,
        protocol=protocol,
        models=tuple(model for model, _ in built),
        published=_published(keys.get("published"), names, shown),
        source=document,
        stage_sources={model.name: sources for model, sources in built},
    )


def load_experiment(path: Path, overrides: Sequence[str] = ()) -> Experiment:
    """`overrides` are `key=value`, as `--set` takes them."""
    document = parse(read_text(path, LARGEST_BYTES), str(path))
    if not isinstance(document.value, dict):
        raise UserError(f"{path} is no config: it should hold `dataset: …` and `classifier: …`.")
    _top_keys(document)
    settings = [Setting.from_option(text) for text in overrides]
    for setting in settings:
        if setting.key == "sweep":
            document = apply_to_document(document, setting)
    axes = _sweep(document, settings)
    fixed = [setting for setting in settings if setting.key.partition(".")[0] != "sweep"]
    points = tuple(
        _point(document, fixed, list(map(Setting, axes, values)), path.parent)
        for values in product(*axes.values())
    )
    return Experiment(
        path=path,
        overrides=tuple(overrides),
        description=document.value["description"].text if "description" in document.value else "",
        points=points,
        document=document.plain(as_text=True),
    )
