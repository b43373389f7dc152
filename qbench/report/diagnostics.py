"""Numbers that explain a result, gathered over a line's folds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import nan
from typing import Any

import numpy as np

from qbench.evaluation.metrics import METRICS, Predictions, defined_mean, measure
from qbench.report.lines import Line, direction, pooled

_RELATIVE = re.compile(r"(?P<times>[\d.e+-]+)s|s\+(?P<plus>[\d.e+-]+)")
_EDGE_GAIN = 0.005  # less than this over the inner values is a plateau, not a slope


def magnitude(value: Any) -> tuple[float, float] | None:
    """A key that orders a grid's numbers, or its values relative to s; None for anything else."""
    if type(value) in (int, float):
        return 0, value
    if isinstance(value, str) and (parts := _RELATIVE.fullmatch(value)):
        return float(parts["plus"] or 0), float(parts["times"] or 1)
    return None


def _edge(outcome: dict[str, Any], key: str, metric: str) -> str | None:
    best: dict[Any, float] = defaultdict(lambda: -np.inf)
    for tried in outcome["search"]:
        value = magnitude(tried["candidate"][key])
        best[value] = max(best[value], direction(metric) * tried["metrics"][metric])
    if len(best) < 3 or None in best:
        return None
    ends, own = {min(best): "smallest", max(best): "largest"}, magnitude(outcome["chosen"][key])
    return ends.get(own) if best.pop(own) - max(best.values()) > _EDGE_GAIN else None


def _edges(line: Line) -> Iterator[str]:
    for outcome in line.outcomes:
        for key in outcome["chosen"]:
            if end := _edge(outcome, key, line.entry["select_by"]):
                yield f"{end} {key.removeprefix('classifier.')}"


def grid_edges(lines: Sequence[Line]) -> list[str]:
    """The ends of a grid's axes at which most folds found a clearly best value."""
    edges = Counter(edge for line in lines for edge in _edges(line))
    folds = sum(len(line.outcomes) for line in lines)
    return [edge for edge, count in edges.items() if count > folds / 2]


def _recorded(line: Line, key: str) -> dict[str, float]:
    """The mean, over the fits that have it, of each number under a record's key."""
    values = defaultdict(list)
    for record in line.recorded(key):
        for name, value in record[key].items():
            values[f"{key}_{name}"].append(nan if value is None else value)
    return {name: defined_mean(own) for name, own in values.items()}


def _across_repeats(line: Line) -> dict[str, float]:
    metric, repeats = line.entry["select_by"], defaultdict(list)
    firsts = [fits[0] for fits in line.passes] if line.pooled else line.fits
    for fit, measured in zip(firsts, line.measurements, strict=True):
        repeats[fit.repeat].append(measured.get(metric, nan))
    if len(means := [defined_mean(values) for values in repeats.values()]) < 2:
        return {}
    found = {"min": np.min(means), "max": np.max(means), "sd": np.std(means, ddof=1)}
    return {f"repeats_{name}": value for name, value in found.items()}


def diagnostic_rows(line: Line) -> Iterator[dict[str, Any]]:
    yield {
        "select_by": line.entry["select_by"],
        **_across_repeats(line),
        **_recorded(line, "kernel"),
        **_recorded(line, "geometric"),
        **_recorded(line, "trace_distance"),
        "grid_edges": "; ".join(grid_edges([line])),
    }


def batch_rows(line: Line) -> Iterator[dict[str, Any]]:
    """Each batch's metrics on the predictions of a repeat, averaged over the repeats."""
    if not line.dataset["batches"]:
        return
    names, codes = np.unique(line.dataset["batches"], return_inverse=True)
    measured = defaultdict(list)
    for fits in line.passes:
        rows, found = np.concatenate([fit.rows for fit in fits]), pooled(fits)
        for code in np.unique(codes[rows[rows >= 0]]):
            own = (rows >= 0) & (codes[rows] == code)
            part = Predictions(found.truth[own], found.predicted[own], found.scores[own])
            measured[code].append(measure(part) | {"rows": own.sum()})
    for code, parts in sorted(measured.items()):
        means = {name: defined_mean([part[name] for part in parts]) for name in ("rows", *METRICS)}
        yield {"batch": str(names[code])} | means
