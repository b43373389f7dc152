"""A first config for a cohort, with comments that say why."""

import re
from collections.abc import Mapping
from math import ceil
from pathlib import Path
from textwrap import wrap
from typing import Any

import numpy as np
import yaml

from qbench.data.dataset import Dataset
from qbench.data.spec import DatasetSpec
from qbench.escape import for_terminal

_MOST_QUBITS = 8
_COMPONENTS = 6
_WIDE = 200
_SELECTED = 50
_UNEQUAL = 1.5
_SMALL = 300
_COMMENT_COLUMN = 32


def _line(key: str, value: Any, comment: str = "", indent: int = 0) -> str:
    flow = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, width=1e9, sort_keys=False
    )
    line = f"{' ' * indent}{key}: {flow.strip()[1:-1]}"
    return (
        f"{line:{_COMMENT_COLUMN}}  # {' '.join(for_terminal(comment).split())}"
        if comment
        else line
    )


def _short(value: Any) -> Any:
    """A key's value in the shortest form that means the same."""
    if isinstance(value, tuple):
        return value[0] if len(value) == 1 else list(value)
    if not isinstance(value, dict):
        return value
    return {key: _short(item) for key, item in value.items()}


def _dataset_lines(spec: DatasetSpec, reasons: Mapping[str, str]) -> list[str]:
    keys = _short(spec.model_dump(exclude_defaults=True))
    if spec.classes:
        keys["classes"] = list(spec.classes)
    if spec.group and not spec.group.pattern:
        keys["group"] = spec.group.column
    comments = {
        "path": "relative to this file",
        "positive": "the class to detect",
        "group": "rows of one group never straddle a split",
        "batch": "never a feature, and checked against the label",
        "test": "scored by the model that is tuned on all the other rows",
    } | dict(reasons)
    if Path(next(iter(spec.path or ()), "")).is_absolute():
        del comments["path"]
    offers = {
        "group": "patient",
        "batch": "site",
        "test": {"path": "other.csv"},
    }
    lines = [_line(key, value, comments.get(key, ""), 2) for key, value in keys.items()]
    lines += [_line(f"# {k}", v, comments[k], 2) for k, v in offers.items() if k not in keys]
    return ["dataset:", *lines]


def _preprocess(dataset: Dataset) -> tuple[list[str], str]:
    X = dataset.X[:1000, :: max(1, len(dataset.features) // 1000)]
    values = X[~np.isnan(X)]
    if any(finding.remedy == "rank" for finding in dataset.findings):
        return ["rank", "standard"], "the cohorts are on different scales"
    highest = np.fmax.reduce(X)
    heavy = np.mean(highest > 5 * np.nansum(X, axis=0) / len(X)) > 0.3 and values.max() > 100
    if values.min() < 0 or not heavy:
        return ["standard"], "after blanks are filled with the training rows' medians"
    if len(dataset.features) > _WIDE and not (values % 1).any() and values.min() == 0:
        return ["cpm", "log", "standard"], "the values look like read counts"
    return ["log", "standard"], "the values are heavy-tailed"


def _reducer_lines(dataset: Dataset, rows: int) -> list[str]:
    """`rows` is the size of the smallest training side."""
    width = len(dataset.features)
    if width <= _MOST_QUBITS:
        return [_line("reducer", "none", "each feature gets a qubit")]
    components = max(1, min(_COMPONENTS, rows - 2))
    selects = width > _WIDE and not dataset.recipe["image_size"]
    return [
        f"{'reducer:':{_COMMENT_COLUMN}}  # fitted anew in each fold; each component gets a qubit",
        *[f"  - {{name: anova, n_features: {_SELECTED}}}"] * selects,
        f"  - {{name: pca, n_components: {components}}}",
    ]


def _folds(dataset: Dataset) -> tuple[int, int]:
    classes = range(len(dataset.classes))
    rarest = min(len(np.unique(dataset.groups[dataset.y == code])) for code in classes)
    folds = max(2, min(5, rarest))
    return folds, max(2, min(5, rarest - ceil(rarest / folds)))


def starter_config(spec: DatasetSpec, dataset: Dataset, reasons: Mapping[str, str]) -> str:
    counts = np.bincount(dataset.y)
    folds, inner_folds = _folds(dataset)
    smallest = len(dataset.y) * (folds - 1) * (inner_folds - 1) // (folds * inner_folds)
    unequal = counts.max() > _UNEQUAL * counts.min()
    repeats = 3 if len(dataset.y) < _SMALL else 1

    def model(label: str, classifier: str, comment: str, **more: Any) -> list[str]:
        keys = {"name": classifier, **more} | ({"class_weight": "balanced"} if unequal else {})
        heading = f"{f'  {label}:':{_COMMENT_COLUMN}}  # {comment}"
        return [heading, _line("classifier", keys if len(keys) > 1 else classifier, indent=4)]

    evaluation = {
        "folds": folds,
        "inner_folds": inner_folds,
        "repeats": repeats,
        "select_by": "mcc",
    }
    weights = "# The classes are unequal, so each model weights them."
    lines = [
        *wrap(
            for_terminal(dataset.findings[0].text), 98, initial_indent="# ", subsequent_indent="# "
        ),
        "# `qbench check` audits this config's data, and `qbench run` compares its models.",
        "seed: 0",
        *_dataset_lines(spec, reasons),
        "",
        _line("preprocess", *_preprocess(dataset)),
        *_reducer_lines(dataset, smallest),
        _line("evaluation", evaluation),
        "",
        "# Each model is tuned over its default grid. `qbench list classifiers` shows more.",
        *[weights] * bool(unequal),
        "models:",
        *model("Logistic", "logistic", "a linear rival"),
        *model("SVC", "svc", "the same classifier as QSVC, with an RBF kernel"),
        *model("QSVC", "qsvc", "a quantum kernel, simulated", feature_map="zz", reps=2),
    ]
    return "\n".join(lines) + "\n"


def config_name(data_name: str) -> str:
    """`GSE1_series_matrix.txt.gz` gives `GSE1`."""
    stem = re.sub(r"(_series_matrix)?(\.[A-Za-z]\w{0,6}){0,2}$", "", data_name)
    return re.sub(r"[^\w.-]+", "_", stem).strip("_.-") or "experiment"
