"""Places where a tool is not expected to run."""

import os
import shutil
from pathlib import Path

import pytest

import qbench

pytestmark = pytest.mark.slow

TEXT = """
dataset: {path: cohort.csv, label: y}
classifier: {name: qsvc, grid: {}}
evaluation: {folds: 2}
"""


def finished(process):
    output, messages = process.communicate()
    assert process.returncode == 0, messages
    assert b"Traceback" not in messages
    return output


def test_output_under_cp1252(config, cohort, spawn, workdir):
    table = cohort()
    table.assign(y=table.y.map({0: "ERα−", 1: "ERα+"})).to_csv("cohort.csv", index=False)
    path = config(TEXT.replace("label: y", "label: y, positive: ERα+").replace("qsvc", "svc"))
    narrow = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0"}
    output = finished(spawn("run", path, "--out", "out", env=narrow | {"PYTHONCOERCECLOCALE": "0"}))
    assert "ER\\u03b1+" in output.decode("cp1252")
    for name in ("metrics.csv", "metrics.md", "predictions.csv"):
        assert "ERα+" in (workdir / "out" / name).read_text("utf-8")


def test_runs_that_start_on_an_empty_compile_cache_and_then_a_truncated_one(
    config, cohort, spawn, tables, workdir
):
    cohort()
    command, env = ("run", config(TEXT), "--no-report"), {"NUMBA_CACHE_DIR": str(workdir / "jit")}
    for process in [spawn(*command, "--out", name, env=env) for name in "ab"]:
        finished(process)
    cached = list(workdir.glob("jit/*/*.nb?"))
    assert cached
    for path in cached:
        os.truncate(path, path.stat().st_size // 2)
    finished(spawn(*command, "--out", "c", env=env))
    assert tables("a") == tables("b") == tables("c")


def test_an_install_and_a_home_that_cannot_be_written(config, cohort, spawn, tables, workdir):
    """Files stand where folders are wanted, since permissions do not stop root."""
    cohort()
    install = workdir / "site/qbench"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(qbench.__file__).parent, install, ignore=ignored)
    for package in list(install.rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    names = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "NUMBA_CACHE_DIR")
    blocked = dict.fromkeys(names, str(workdir / "cohort.csv/home"))
    finished(spawn("run", config(TEXT), "--out", "out", env=blocked))
    assert tables("out")
