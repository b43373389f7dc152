"""Whole commands, from start to exit."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import Row, Timing, timed

MAIN = Path(__file__).parents[1] / "configs" / "ccrcc_mirna.yaml"


def qbench(*arguments):
    subprocess.run([sys.executable, "-m", "qbench", *arguments], check=True, capture_output=True)


def fresh_run(*options):
    with tempfile.TemporaryDirectory() as folder:
        qbench("run", MAIN, "--out", folder, *options)


def compiling():
    """What an empty compile cache adds to the first run."""
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        runs = timed(lambda: fresh_run("--no-report"))
    return Timing(*[runs.cold_seconds - runs.seconds] * 2, None)


def rows():
    yield Row("compiling for the main config, once", compiling(), budget_seconds=20)
    yield Row("`qbench --help`", timed(lambda: qbench("--help")), budget_seconds=0.3)
    command = "`qbench run configs/ccrcc_mirna.yaml`"
    yield Row(command, timed(lambda: fresh_run("--no-report")), budget_seconds=15, note="tables")
    yield Row(command, timed(fresh_run), budget_seconds=20, note="with the report")
    with tempfile.TemporaryDirectory() as folder:
        again = timed(lambda: qbench("run", MAIN, "--out", folder), least=3)
    yield Row(command, again, budget_seconds=2, note="finished, and repeated")
