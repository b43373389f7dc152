"""Calls shared among copies of this process.

matplotlib holds the GIL, and a fresh process would take as long to import it as to draw.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from typing import Any, TypeVar

Result = TypeVar("Result")
_inherited: list[Callable[[], Any]] = []  # filled in a copy, so that no call is pickled


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _begin(calls: Sequence[Callable[[], Any]]) -> None:
    _inherited.extend(calls)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _call(index: int) -> Any:
    return _inherited[index]()


def in_forks(calls: Sequence[Callable[[], Result]], processes: int) -> list[Result]:
    """Each call's result. Forking is safe only on Linux, so elsewhere they run in turn."""
    if processes < 2 or sys.platform != "linux":
        return [call() for call in calls]
    count = min(processes, len(calls))
    with ProcessPoolExecutor(count, get_context("fork"), _begin, (calls,)) as pool:
        return list(pool.map(_call, range(len(calls))))
