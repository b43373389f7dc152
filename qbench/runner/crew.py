"""Worker processes, kept for a moment after a run: the next of a sweep need not start its own."""

import os
import sys
from contextlib import suppress
from functools import lru_cache
from multiprocessing import Pipe
from pathlib import Path

from joblib.externals.loky import ProcessPoolExecutor

from qbench.runner.child import follow_parent
from qbench.runner.work import ONE_THREAD

_IDLE_SECONDS = 15
_ENVIRONMENT = ONE_THREAD | {"PYTHONFAULTHANDLER": ""}


class Crew:
    """Each worker is an executor of its own: a death breaks an executor and all that it holds."""

    def __init__(self) -> None:
        self.idle: list[ProcessPoolExecutor] = []
        self._lifeline, self._held = Pipe(duplex=False)

    def __del__(self) -> None:
        self.keep(0)

    def worker(self) -> ProcessPoolExecutor:
        with suppress(IndexError):
            return self.idle.pop()
        start = {"initializer": follow_parent, "initargs": (self._lifeline,), "env": _ENVIRONMENT}
        return ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, **start)

    def keep(self, count: int) -> None:
        """Stop the other idle workers, whose memory the budget does not count."""
        while len(self.idle) > count:
            self.idle.pop().shutdown(kill_workers=True)


def crew() -> Crew:
    """The last run's, unless something that workers inherit has changed since."""
    return _crew(os.getpid(), Path.cwd(), tuple(sys.path), frozenset(os.environ.items()))


@lru_cache(maxsize=1)
def _crew(*inherited: object) -> Crew:
    return Crew()
