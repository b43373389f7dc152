import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import qbench
from qbench import registry
from qbench.runner import code


def _forget_plugins():
    sys.modules.pop("rigged", None)
    for cached in (registry._installed, registry.entries, registry.load):
        cached.cache_clear()
    code._entry_digest.cache_clear()


class Rig:
    """The installed plugin of `rigged.py`, in a working folder that holds `cohort.csv`."""

    def __init__(self, folder):
        self.folder = folder
        self.source = folder / "site/rigged.py"

    def arm(self):
        (self.folder / "armed").touch()

    def disarm(self):
        (self.folder / "armed").unlink()

    def fits(self):
        """What each fit saw, since this was last asked."""
        log = self.folder / "fits.jsonl"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return [json.loads(line) for line in lines]

    def edit(self, old, new):
        self.source.write_text(self.source.read_text().replace(old, new))

    def restart(self):
        """As a new process would find the plugin."""
        _forget_plugins()
        code._package_digest.cache_clear()


@pytest.fixture
def rig(workdir, cohort, monkeypatch):
    cohort()
    metadata = workdir / "site/rigged-1.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: rigged\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        "[qbench.classifier]\nrigged = rigged:Rigged\nremote = rigged:Remote\n"
    )
    shutil.copy(Path(__file__).with_name("rigged.py"), metadata.parent)
    monkeypatch.syspath_prepend(metadata.parent)
    rigged = Rig(workdir)
    rigged.restart()
    yield rigged
    rigged.restart()


@pytest.fixture
def tables(workdir):
    """The bytes of a folder's CSV files, by name."""

    def read(folder):
        found = {path.name: path.read_bytes() for path in (workdir / folder).glob("*.csv")}
        assert found.keys() >= {"metrics.csv", "folds.csv", "predictions.csv"}
        return found

    return read


@pytest.fixture
def spawn(workdir):
    """Start `python -m MODULE …` in a session of its own. It is killed if it outlives the test."""
    started = []

    def start(*arguments, module="qbench", env=(), **options):
        paths = os.pathsep.join([str(workdir / "site"), str(Path(qbench.__file__).parents[1])])
        process = psutil.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": paths} | dict(env),
            start_new_session=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, 9)
            process.wait()


@pytest.fixture
def until():
    def wait(condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "waited too long"
            time.sleep(0.01)
        return found

    return wait
