"""Damage to stored results or to an `--expect` file never passes for a result."""

import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from fuzzing import fuzz, mutated
from hypothesis import strategies as st

from qbench.errors import UserError
from qbench.report.publish import Page
from qbench.report.results import Results
from qbench.runner.expect import differences, read_metrics

STORED = Path(__file__).parents[1] / "runner" / "stored" / "format-1"
TASKS = sorted(path.relative_to(STORED) for path in STORED.glob("tasks/*"))
INDEX = '{"source": "0", "sizes": {"report.html": 9, "figures/roc.svg": 9}}'
METRICS = "model,seed,positive,mcc,acc\nSVC,1,M1,0.5,0.75\nQSVC,1,M1,-0.25,\n"


@cache
def whole():
    return Results(STORED)


@fuzz(name=st.just("run.json") | st.sampled_from(TASKS), data=st.data(), examples=30)
def test_a_damaged_file_counts_as_missing(workdir, name, data):
    folder = shutil.copytree(STORED, workdir / "copy", dirs_exist_ok=True)
    (folder / name).write_bytes(data.draw(mutated((STORED / name).read_bytes())))
    try:
        found = Results(folder)
    except UserError as error:
        assert "copy" in str(error)
        return
    found.write(report=False)
    assert set(found.predictions.score) <= set(whole().predictions.score)
    assert not found.complete or found.metrics.equals(whole().metrics)


@fuzz(text=mutated(INDEX, tokens=("[", "[]", "{}", "../mine.txt", "mine.txt")), examples=30)
def test_a_damaged_index_of_figures_removes_nothing_else(workdir, text):
    Path("run/figures").mkdir(parents=True, exist_ok=True)
    Path("run/figures/.index.json").write_text(text, "utf-8")
    for name in "mine.txt", "run/mine.txt", "run/report.html":
        Path(name).touch()
    Page(Path("run"), whole().analysis, whole().manifests).remove_if_stale()
    assert Path("mine.txt").exists() and Path("run/mine.txt").exists()
    assert not Path("run/report.html").exists()


@fuzz(text=mutated(METRICS, tokens=("mcc", "acc", "model", "SVC", "0.9")), examples=100)
def test_an_expected_file_passes_only_if_pandas_finds_the_same_metrics(workdir, text):
    Path("found.csv").write_text(METRICS)
    Path("expected.csv").write_bytes(text.encode())
    with suppress(UserError):
        if list(
            differences(read_metrics(Path("expected.csv")), read_metrics(Path("found.csv")), 0)
        ):
            return
        expected, found = (
            pd.read_csv(f"{name}.csv", index_col="model", dtype=str)
            for name in ("expected", "found")
        )
        for column in expected.columns.difference(["positive"]):
            ours = found.loc[expected.index, column.partition(".")[0]]  # pandas numbers repeats
            assert list(map(float, expected[column])) == pytest.approx(
                list(map(float, ours)), nan_ok=True
            )
