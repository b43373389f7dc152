"""A second, finer grid around the best candidate of the first."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from math import sqrt
from typing import Any

from qbench.errors import UserError
from qbench.evaluation.model import Candidate, Model, Relative
from qbench.parameters import checked


def _halfway(best: float, values: list[float]) -> list[float]:
    """Midpoints towards both neighbours, geometric where all are positive; past an edge too."""
    below, above = [v for v in values if v < best], [v for v in values if v > best]
    neighbours = ([max(below)] if below else []) + ([min(above)] if above else [])
    geometric = min(values) > 0
    found = [sqrt(best * other) if geometric else (best + other) / 2 for other in neighbours]
    if len(found) == 1:
        found.append(best * best / found[0] if geometric else 2 * best - found[0])
    return sorted(float(f"{value:.4g}") for value in found)


def _around(best: Any, values: tuple[Any, ...]) -> list[Any]:
    if isinstance(best, Relative):
        part = "plus" if best.plus else "times"
        alike = [v for v in values if isinstance(v, Relative) and bool(v.plus) == bool(best.plus)]
        near = _halfway(getattr(best, part), [getattr(value, part) for value in alike])
        return [replace(best, **{part: value}) for value in near]
    numbers = [value for value in values if type(value) in (int, float)]
    if type(best) not in (int, float):
        return []
    whole = all(type(value) is int for value in numbers)
    return [round(value) if whole else value for value in _halfway(best, numbers)]


def _allowed(factory: Any, name: str, value: Any, values: tuple[Any, ...]) -> bool:
    if isinstance(value, Relative):
        return True
    try:
        checked(factory, name, value)
    except UserError:
        return False
    # Counts such as components were checked against the data only up to the grid's largest.
    return type(value) is float or value <= max(v for v in values if type(v) is int)


def finer_candidates(model: Model, best: Candidate) -> Sequence[Candidate]:
    """New candidates only. An axis that is not numeric stays at its best value."""
    axes = {}
    for (place, name), values in model.axes.items():
        factory, centre = model.stages[place].factory, best[place, name]
        near = [v for v in _around(centre, values) if _allowed(factory, name, v, values)]
        axes[place, name] = [centre, *(v for v in dict.fromkeys(near) if v not in values)]
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())][1:]
