"""Timing ours beside its peers. A topic is a module here with a generator `rows()`."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

_SETTLE_SECONDS = 0.2  # for the idle threads of whatever ran before to stop spinning


@dataclass(frozen=True)
class Timing:
    seconds: float  # warm: the median of the calls after the first
    cold_seconds: float  # the first call
    result: Any
    extrapolated: bool = False


def _wants_more(warm: list[float], budget_seconds: float) -> bool:
    """Three calls where they are affordable, so that one stall on fresh memory does not decide."""
    if len(warm) < 3 and min(warm) < 4 * budget_seconds:
        return True
    return sum(warm) < budget_seconds and len(warm) < 200


def timed(
    work: Callable[[], Any], *, share: float = 1.0, budget_seconds: float = 1.0, least: int = 1
) -> Timing:
    """Time `work`, which does `share` of the whole job, warm for about the budget."""
    time.sleep(_SETTLE_SECONDS)
    seconds: list[float] = []
    while len(seconds) <= least or _wants_more(seconds[1:], budget_seconds):
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
    warm = statistics.median(seconds[1:]) / share
    return Timing(warm, warm + seconds[0] - warm * share, result, extrapolated=share < 1)


def require_equal(ours: Any, theirs: Any, tolerance: float = 1e-10) -> None:
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)


@dataclass(frozen=True)
class Row:
    """One line of the table. `target` is a ratio to the fastest peer; a budget has no peers."""

    work: str
    ours: Timing
    peers: dict[str, Timing] = field(default_factory=dict)
    target: float | None = None
    budget_seconds: float | None = None
    note: str = ""
