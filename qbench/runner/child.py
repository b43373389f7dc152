"""The first thing that a worker process runs. It imports nothing heavy, so as to act at once."""

import atexit
import gc
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection


def tie_to_parent(await_its_end: Callable[[], object]) -> None:
    """Leave Ctrl-C to the parent, and exit with it, however it died."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            await_its_end()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def follow_parent(lifeline: Connection) -> None:
    """The parent holds the pipe's other end."""
    gc.set_threshold(20_000)  # or it scans the libraries for cycles over and over as they load
    atexit.register(os._exit, 0)  # or the parent waits while they are taken apart
    tie_to_parent(lifeline.recv)
