"""The first thing that a worker process runs. It imports nothing heavy, so as to act at once."""

import atexit
import gc
import os
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection


def follow_parent(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and exit when its end of the pipe closes, however it died."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    gc.set_threshold(20_000)  # or it scans the libraries for cycles over and over as they load
    atexit.register(os._exit, 0)  # or the parent waits while they are taken apart
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
