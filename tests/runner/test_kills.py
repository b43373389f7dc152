"""Real processes, stopped without warning."""

import os
import random
import signal
import time

import psutil
import pytest

pytestmark = pytest.mark.slow

SWEEP = """
dataset: {path: cohort.csv, label: y}
reducer: {name: pca, n_components: 2}
evaluation: {folds: 5, inner_folds: 2, repeats: 12}
models:
  Slow: {classifier: {name: rigged, seconds: 0.1}}
  SVC: {balancer: smote, classifier: {name: svc, grid: {C: [1, 10]}}}
"""
HANGING = """
dataset: {path: cohort.csv, label: y}
models:
  Good: {classifier: rigged}
  Stuck: {classifier: {name: rigged, trick: hang}}
"""


def stored(workdir):
    return {path.name: path.stat().st_mtime_ns for path in workdir.glob("out/tasks/*.json")}


def gone(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


def test_twenty_kills_change_no_byte(cli, config, rig, spawn, tables, until, workdir):
    command, rng = ("run", config(SWEEP), "--no-report"), random.Random(0)
    cli(*command, "--out", "calm")
    for kill in range(20):
        before = stored(workdir)
        process = spawn(*command, "--out", "out", "--jobs", 2 if kill % 4 == 0 else 1)
        if kill % 5 == 1:  # while it starts and plans
            time.sleep(rng.uniform(0.3, 1.2))
        else:
            until(lambda before=before: len(stored(workdir)) > len(before))
            time.sleep(rng.uniform(0, 0.15))
        os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL
        assert stored(workdir).items() >= before.items()
    assert cli(*command, "--out", "out").exit_code == 0
    assert tables("out") == tables("calm")


@pytest.mark.parametrize(
    ("stop", "code"),
    [
        (lambda process: os.killpg(process.pid, signal.SIGINT), 130),
        (lambda process: process.kill(), -signal.SIGKILL),
    ],
    ids=["Ctrl-C", "only the parent is killed"],
)
def test_stopping_leaves_no_process(cli, config, rig, spawn, tables, until, workdir, stop, code):
    command = ("run", config(HANGING), "--no-report")
    rig.arm()
    process = spawn(*command, "--out", "out")
    until(lambda: stored(workdir) and list(workdir.glob("hanging-*")))
    family, before = process.children(recursive=True), stored(workdir)
    stop(process)
    _, messages = process.communicate(timeout=10)
    until(lambda: gone(family), seconds=10)
    assert process.returncode == code
    assert b"Traceback" not in messages
    rig.disarm()
    for folder in ("out", "calm"):
        cli(*command, "--out", folder, "-j1")
    assert stored(workdir).items() >= before.items()
    assert tables("out") == tables("calm")


def test_shards_and_a_whole_run_at_once_in_one_folder(cli, config, rig, spawn, tables):
    command = ("run", config(SWEEP.replace("12", "3")), "--no-report", "-j1")
    parts = [["--shard", "1/3"], ["--shard", "2/3"], ["--shard", "3/3"], []]
    processes = [spawn(*command, "--out", "out", *part) for part in parts]
    cli(*command, "--out", "calm")
    assert [process.communicate() and process.returncode for process in processes] == [0] * 4
    assert tables("out") == tables("calm")
