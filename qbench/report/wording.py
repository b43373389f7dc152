"""Numbers and lists as they stand in sentences and tables."""

import json
from collections.abc import Sequence
from math import isnan
from typing import Any

_MOST_NAMED = 6


def figure(value: float, decimals: int = 2) -> str:
    return "" if isnan(value) else f"{value:z.{decimals}f}"


def with_spread(mean: float, spread: float, decimals: int = 2) -> str:
    return " ± ".join(filter(None, [figure(mean, decimals), figure(spread, decimals)]))


def signed(value: float, decimals: int = 2) -> str:
    return "" if isnan(value) else f"{value:+z.{decimals}f}"


def p_figure(p: float) -> str:
    """With a third decimal wherever the second could hide which side of 0.05 it is on."""
    return "< 0.001" if p < 0.001 else figure(p, 3 if p < 0.055 else 2)


def p_value(p: float) -> str:
    return f"p {'= ' * (p >= 0.001)}{p_figure(p)}"


def metric_name(metric: str) -> str:
    return {"log_loss": "log loss", "brier": "Brier score"}.get(metric, metric.upper())


def setting(value: Any) -> str:
    """A parameter's value, much as a config would write it."""
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, list):
        return f"[{', '.join(map(setting, value))}]"
    return value if isinstance(value, str) else json.dumps(value)


def in_words(names: Sequence[str]) -> str:
    """`a, b and c`, cut short if there are many."""
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def shortened(text: str, most: int) -> str:
    """Cut from the middle, since related names tend to differ at their ends."""
    half = (most - 1) // 2
    return text if len(text) <= most else f"{text[: most - 1 - half]}…{text[-half:]}"
