"""`--expect`."""

import shlex
from pathlib import Path
from string import Template

import pandas as pd
import pytest
import yaml

from qbench.errors import UserError
from qbench.runner.expect import differences, read_metrics

TEXT = """
dataset: {path: cohort.csv, label: y}
classifier: rigged
evaluation: {folds: 3}
sweep: {seed: [1, 2]}
"""


@pytest.fixture
def command(cli, config, rig):
    words = ("run", config(TEXT), "--out", "out", "-j1", "--no-report")
    cli(*words)
    rig.fits()
    return words


def snapshot(folder):
    files = [*folder.glob("*.*"), *folder.glob("tasks/*")]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_it_computes_afresh_each_time_and_touches_nothing(cli, command, rig, workdir):
    before = snapshot(workdir / "out")
    for _ in range(2):
        assert cli(*command, "--expect", "out/metrics.csv").exit_code == 0
        assert len(rig.fits()) == 6
    assert snapshot(workdir / "out") == before


def test_a_changed_cell_is_named(cli, command, workdir):
    path = workdir / "out/metrics.csv"
    table = pd.read_csv(path)
    table.loc[1, "mcc"] -= 0.05
    table.to_csv(path, index=False)
    before = snapshot(workdir / "out")
    result = cli(*command, "--expect", path)
    assert result.exit_code == 3
    (cell,) = [line for line in result.stderr.splitlines() if line.startswith("  ")]
    assert "seed = 2: mcc is" in cell
    assert cli(*command, "--expect", path, "--tolerance", "0.051").exit_code == 0
    assert snapshot(workdir / "out") == before


def test_an_earlier_reproduction_never_stands_in_for_a_failed_fold(cli, command, rig):
    words = (*command, "--set", "classifier.trick=raise", "--expect", "out/metrics.csv")
    assert cli(*words).exit_code == 0
    rig.arm()
    assert cli(*words).exit_code == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--expect", "absent.csv"], "cannot read"),
        (["--expect", "cohort.csv"], "is no metrics.csv"),
        (["--expect", "out/metrics.csv", "--shard", "1/2"], "one whole run"),
        (["--expect", "out/reproduced/metrics.csv"], "name the copy"),
    ],
)
def test_mistakes_are_refused_before_any_work(cli, command, rig, options, message):
    cli(*command, "--expect", "out/metrics.csv")
    rig.fits()
    result = cli(*command, *options)
    assert (result.exit_code, rig.fits()) == (2, [])
    assert message in result.stderr


def test_a_column_named_twice_is_refused(tmp_path):
    (path := tmp_path / "metrics.csv").write_text("model,acc,acc\nA,0.1,0.5\n")
    with pytest.raises(UserError, match="more than one column named 'acc'"):
        read_metrics(path)


@pytest.mark.parametrize(
    ("expected", "sentences"),
    [
        ([{"model": "A", "acc": "0.52"}], []),
        ([{"model": "A", "acc": "0.521"}], ["A: acc is 0.5, expected 0.521"]),
        ([{"model": "A", "acc": "nan"}], ["A: acc is 0.5, expected nan"]),
        ([{"model": "A", "ppv": "0"}], ["A: ppv is empty, expected 0"]),
        ([{"model": "A", "positive": "B"}], ["A: positive is M, expected B"]),
        ([{"model": "A", "f2": "1"}], ["the column f2 is gone"]),
        ([{"model": "B", "acc": "0.5"}], ["B: the row is gone", "A: the row is new"]),
    ],
)
def test_what_counts_as_a_difference(expected, sentences):
    found = [{"model": "A", "positive": "M", "acc": "0.5", "ppv": ""}]
    assert list(differences(expected, found, 0.02)) == sentences


def test_the_documented_workflows_command_works(cli, command, workdir):
    workflow = Path(__file__).parents[2] / "docs/reproduce-workflow.yml"
    *_, check, upload = yaml.safe_load(workflow.read_text())["jobs"]["reproduce"]["steps"]
    line = Template(check["run"]).substitute(CONFIG=command[1], EXPECTED="out/metrics.csv")
    assert cli(*shlex.split(line)[1:], "-j1", "--no-report").exit_code == 0
    assert (workdir / upload["with"]["path"] / "metrics.csv").exists()
