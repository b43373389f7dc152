"""qbench as users install it: built, in an environment of its own, away from the checkout."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
UV = [sys.executable, "-m", "uv", "--quiet"]


def call(*words):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, words)), env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def environment(*requirements):
    call(*UV, "venv", "--python", sys.executable, "env")
    call(*UV, "pip", "install", "--python", "env", *requirements)
    return Path("env/bin/qbench").resolve()


def assert_quickstart_runs(qbench):
    call(qbench, "init", "--example", "quickstart")
    assert "NQE+QSVC" in call(qbench, "run", "quickstart.yaml")
    assert pd.read_csv("results/quickstart/metrics.csv").acc.min() > 0.9
    assert Path("results/quickstart/report.html").exists()


def test_a_wheel_with_the_example_plugin(workdir):
    call(*UV, "build", "--wheel", "--out-dir", "dist", ROOT)
    plugin = ROOT / "examples" / "plugin"
    qbench = environment(
        *Path("dist").glob("*.whl"), plugin, "--constraint", ROOT / "constraints.txt"
    )
    assert_quickstart_runs(qbench)
    assert "Manhattan" in call(qbench, "list", "nearest_mean")
    call(qbench, "run", plugin / "experiment.yaml", "--no-report")
    assert pd.read_csv("results/experiment/metrics.csv").acc.min() > 0.88
    call(qbench, "fit", plugin / "experiment.yaml", "--model", "Nearest mean", "--out", "a.qbench")
    lacking = subprocess.run(
        [qbench, "run", "quickstart.yaml", "--set", "backend=ibm"], capture_output=True, text=True
    )
    assert lacking.returncode == 2
    assert "pip install 'qbench-qml[ibm]'" in lacking.stderr


def test_from_git_with_the_oldest_dependencies_that_are_allowed(workdir):
    oldest = ["--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml"]
    assert_quickstart_runs(environment(*oldest, f"qbench-qml @ git+{ROOT.as_uri()}"))


@pytest.mark.parametrize("extras", [*EXTRAS, ",".join(EXTRAS)])
def test_extras_resolve_alone_and_together(workdir, extras):
    Path("wanted.in").write_text(f"qbench-qml[{extras}] @ {ROOT.as_uri()}")
    call(*UV, "pip", "compile", "wanted.in", "--output-file", "pinned.txt")
    pinned = Path("pinned.txt").read_text()
    for extra in extras.split(","):
        assert re.split("[>=]", EXTRAS[extra][-1])[0] in pinned
