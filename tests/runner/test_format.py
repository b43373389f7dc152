"""Folders written by earlier releases still open."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from qbench.evaluation.metrics import METRICS
from qbench.runner.store import FORMAT

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_stored_folder_gives_the_tables_that_it_gave(cli, workdir, number):
    old, new = STORED / f"format-{number}", workdir / "copy"
    shutil.copytree(old, new, ignore=shutil.ignore_patterns("*.csv", "*.html"))
    assert cli("report", new).exit_code == 0
    assert (new / "report.html").exists()
    for name, columns in [
        ("metrics.csv", ["model", *METRICS]),
        ("predictions.csv", ["model", "fold", "sample", "truth", "predicted", "score"]),
    ]:
        pd.testing.assert_frame_equal(*(pd.read_csv(each / name)[columns] for each in (old, new)))
