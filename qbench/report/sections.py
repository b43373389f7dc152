"""The words around the ten-metric table, shared by the terminal and the Markdown file."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan

from qbench.evaluation.metrics import METRICS
from qbench.report.stored import Line
from qbench.report.tables import summary


@dataclass(frozen=True)
class Section:
    """The models of one sweep point and cohort."""

    heading: str
    lines: list[Line]


@dataclass(frozen=True)
class Remark:
    text: str
    warning: bool = False


def sections(lines: Sequence[Line]) -> list[Section]:
    has_external = any(line.cohort == "external" for line in lines)
    grouped = defaultdict(list)
    for line in lines:
        parts = [f"{key} = {value}" for key, value in line.entry["swept"].items()]
        grouped[", ".join(parts + [f"{line.cohort} cohort"] * has_external)].append(line)
    return [Section(heading, own) for heading, own in grouped.items()]


def figure(value: float, decimals: int) -> str:
    return "" if isnan(value) else f"{value:z.{decimals}f}"


def _cohort(line: Line) -> str:
    data = line.dataset
    classes = [
        f"{label} ({n})" for label, n in zip(data["classes"], data["class_counts"], strict=True)
    ]
    n_groups = len(set(data["groups"]))
    groups = f" in {n_groups} groups" if n_groups < len(data["groups"]) else ""
    labels = f"Classes, macro-averaged: {', '.join(classes)}"
    if len(classes) == 2:
        labels = f"Positive class: {classes[1]}; negative: {classes[0]}"
    cohort = "External cohort" if line.cohort == "external" else "Data"
    return f"{cohort}: {data['name']}, {len(data['samples'])} rows{groups}. {labels}."


def _protocol(line: Line) -> str:
    protocol = line.entry["evaluation"]
    scheme = f"{protocol['folds']}-fold cross-validation"
    if line.pooled:
        scheme = "leave-one-out, with predictions pooled over the folds"
    elif protocol["holdout"]:
        scheme = "one held-out test set"
    if protocol["repeats"] > 1:
        scheme += f", repeated {protocol['repeats']} times"
    if protocol["restarts"] > 1:
        scheme += f", {protocol['restarts']} restarts"
    return f"Scored by {scheme}" + (": mean ± SD." if line.n_tasks > 1 and not line.pooled else ".")


def preamble(lines: Sequence[Line]) -> list[str]:
    internal = [line for line in lines if line.cohort == "internal"]
    return list(dict.fromkeys([*map(_cohort, lines), *map(_protocol, internal)]))


def _of_line(line: Line) -> list[Remark]:
    found = [
        Remark(f"LEAK: {leak}. These scores are not to be trusted.", True)
        for leak in line.entry["leaks"]
    ]
    for cause, count in Counter(line.missing).items():
        found.append(Remark(f"{count} of {line.n_tasks} folds are missing: {cause}", True))
    found += [Remark(f"ran on {label}.") for label in line.entry["backends"]]
    found += [Remark(f"{note}.") for note in line.notes()]
    means, total = summary(line), len(line.measurements)
    if gaps := [f"{name.upper()} in {n}" for name in METRICS if (n := means[f"{name}_undefined"])]:
        found.append(Remark(f"undefined and left out: {', '.join(gaps)} of {total} folds."))
    return found


def remarks(lines: Sequence[Line]) -> list[Remark]:
    """What a reader of the table must know, each said once, warnings last."""
    subjects: dict[Remark, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for section in sections(lines):
        for line in section.lines:
            for remark in _of_line(line):
                subjects[remark][line.model].append(section.heading)
    everywhere, found = Counter(line.model for line in lines), []
    for remark, models in subjects.items():
        names = [
            model if len(where) == everywhere[model] else f"{model} ({'; '.join(where)})"
            for model, where in models.items()
        ]
        found.append(Remark(f"{', '.join(names)}: {remark.text}", remark.warning))
    for data in {id(line.dataset): line.dataset for line in lines}.values():
        found += [Remark(data["caveat"])] if data["caveat"] else []
        found += [Remark(f["text"], True) for f in data["findings"] if f["warning"]]
    return sorted(dict.fromkeys(found), key=lambda remark: remark.warning)
