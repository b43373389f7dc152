"""Calls shared among copies of this process.

matplotlib holds the GIL, and a fresh process would take as long to import it as to draw.
"""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from typing import Any, TypeVar

from qbench.runner.child import tie_to_parent

Result = TypeVar("Result")
_inherited: list[Callable[[], Any]] = []  # filled in a copy, so that no call is pickled


def _begin(calls: Sequence[Callable[[], Any]]) -> None:
    _inherited.extend(calls)
    if parent := parent_process():
        tie_to_parent(parent.join)


def _call(index: int) -> Any:
    return _inherited[index]()


def in_forks(calls: Sequence[Callable[[], Result]], processes: int) -> list[Result]:
    """Each call's result. Forking is safe only on Linux, so elsewhere they run in turn."""
    if processes < 2 or sys.platform != "linux":
        return [call() for call in calls]
    count = min(processes, len(calls))
    with ProcessPoolExecutor(count, get_context("fork"), _begin, (calls,)) as pool:
        return list(pool.map(_call, range(len(calls))))
