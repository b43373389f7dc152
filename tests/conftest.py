import os
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from qbench.cli import app

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real datasets. Tests that need it may skip, but not in CI."""
    folder = os.environ.get("QBENCH_DATA")
    if folder and Path(folder).is_dir():
        return Path(folder)
    if os.environ.get("CI"):
        pytest.fail("CI must set QBENCH_DATA to the folder of real datasets")
    pytest.skip("QBENCH_DATA does not name a folder of real datasets")


@pytest.fixture
def workdir(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(workdir):
    """Run the command line in this process. A traceback fails the test."""

    def invoke(*arguments, **options):
        words = [str(argument) for argument in arguments]
        return CliRunner(env={"COLUMNS": "80"}).invoke(
            app, words, catch_exceptions=False, **options
        )

    return invoke


@pytest.fixture
def config(workdir):
    """Write a config, and return its path."""

    def write(text, name="experiment"):
        path = workdir / f"{name}.yaml"
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def cohort(workdir):
    """Write a made-up cohort with features f0, f1, … and the label `y`, and return its table."""

    def write(counts=(30, 30), features=3, shift=1.5, seed=0, name="cohort.csv"):
        rng = np.random.default_rng(seed)
        y = np.repeat(np.arange(len(counts)), counts)
        X = rng.normal(size=(len(y), features)) + shift * y[:, None]
        table = pd.DataFrame(X).add_prefix("f").assign(y=y)
        table.to_csv(workdir / name, index=False)
        return table

    return write
