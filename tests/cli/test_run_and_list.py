import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pandas as pd
import pytest
import yaml
from typer.main import get_command

from qbench import registry
from qbench.cli import app

ROOT = Path(__file__).parents[2]
EXPERIMENT = """
    dataset: {path: cohort.csv, label: y}
    models: {SVC: {classifier: svc}, QSVC: {classifier: qsvc}}
"""
TEN = ["tpr", "spc", "ppv", "npv", "fpr", "fdr", "fnr", "acc", "f1", "mcc"]


@pytest.fixture
def run(cli):
    return lambda *arguments: cli("run", *arguments, "--jobs", 1, "--no-report")


def files_of(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_run_prints_its_table_and_writes_its_files(run, cohort, config):
    cohort()
    result = run(config(EXPERIMENT))
    assert result.exit_code == 0
    assert " ".join(TEN).upper() + " AUC" in " ".join(result.stdout.split())
    assert max(map(len, result.stdout.splitlines())) <= 80
    assert "Results are in" in result.stderr
    metrics, folds, predictions = (
        pd.read_csv(f"results/experiment/{name}.csv")
        for name in ("metrics", "folds", "predictions")
    )
    means = folds.groupby("model", sort=False)[TEN].mean().reset_index(drop=True)
    pd.testing.assert_frame_equal(metrics[TEN], means, check_dtype=False)
    right = (predictions.truth == predictions.predicted).groupby(
        [predictions.model, predictions.fold], sort=False
    )
    assert list(right.sum()) == list(folds.tn + folds.tp)
    assert (predictions.groupby("model")["sample"].nunique() == 60).all()


def test_overrides_get_folders_of_their_own(run, cohort, config, workdir):
    cohort()
    path = config("dataset: {path: cohort.csv, label: y}\nclassifier: {name: svc, grid: {}}")
    for override in ("seed=1", "seed=2", "description=../../x", "description=../..:x"):
        assert run(path, "--set", override).exit_code == 0
    names = {folder.name for folder in (workdir / "results").iterdir()}
    assert len(names) == 4
    assert {"experiment,seed=1", "experiment,seed=2"} < names


@pytest.mark.parametrize(
    "mistake",
    ["classifier.reps=0", "dataset.label=why", "dataset.path=gone.csv", "evaluation.folds=40"],
)
def test_bad_input_gets_one_message_and_damages_nothing(run, cohort, config, mistake):
    cohort()
    path = config(EXPERIMENT)
    run(path, "--out", "kept")
    before = files_of("kept")
    result = run(path, "--out", "kept", "--set", mistake)
    assert (result.exit_code, result.stdout, result.stderr.count("error:")) == (2, "", 1)
    assert mistake in result.stderr
    assert files_of("kept") == before


def test_init_never_writes_over_its_data(cli, cohort):
    table = cohort()
    result = cli("init", "cohort.csv", "--label", "y", "--out", "./cohort.csv", "--force")
    assert (result.exit_code, pd.read_csv("cohort.csv").shape) == (2, table.shape)


def test_a_missing_config(run):
    result = run("nowhere.yaml")
    assert result.exit_code == 2
    assert "nowhere.yaml" in result.stderr


def test_list(cli):
    assert "ccrcc_mirna" in cli("list").stdout
    assert "kernel_median" in cli("list", "classifiers").stdout
    assert "C: [0.1, 1, 10, 100]" in cli("list", "qsvc").stdout
    assert "n_components" in cli("list", "PCA").stdout
    assert "Astuti" in cli("list", "datasets").stdout
    result = cli("list", "clasifiers")
    assert result.exit_code == 2
    assert "Did you mean 'classifier'" in result.stderr


def test_the_schema_takes_every_shipped_config_and_no_misspelling(cli):
    validator = jsonschema.Draft202012Validator(json.loads(cli("schema").stdout))
    for path in ROOT.glob("configs/**/*.yaml"):
        validator.validate(yaml.safe_load(path.read_text("utf-8")))
    for classifier in ("qsvm", {"name": "qsvc", "rep": 2}, {"name": "qsvc", "grid": {"C": ["x"]}}):
        assert not validator.is_valid({"dataset": "breast_cancer", "classifier": classifier})


def test_a_plugin_that_cannot_load_explains_itself(run, cohort, config, monkeypatch):
    from importlib.metadata import EntryPoint

    for name, target, words in [
        ("broken", "no_such_module:Thing", "No module named 'no_such_module'"),
        ("optional", "no_such_module:Thing [fancy]", "[fancy]"),
    ]:
        monkeypatch.setitem(registry.entries("classifier"), name, EntryPoint(name, target, ""))
        result = run(config(f"dataset: breast_cancer\nclassifier: {name}"))
        assert result.exit_code == 2
        assert words in result.stderr


def test_help_imports_nothing_heavy():
    script = "import sys, qbench.cli; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("command", get_command(app).commands)
def test_help_speaks_no_python_and_explains_its_arguments(cli, command):
    usage, rest = cli(command, "--help").stdout.split("\n", 1)
    assert not re.search(r"[<{]", usage + rest)
    for name in re.findall("[A-Z]+", usage.partition("[OPTIONS]")[2]):
        assert f"{name} is a" in " ".join(rest.split())


def test_version(cli):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert cli("--version").stdout == f"qbench {project['version']}\n"


def test_listings_are_tidy(cli):
    for arguments in ["list"], ["list", "readers"], ["list", "qsvc"], ["fit", "--help"]:
        shown = cli(*arguments).stdout
        assert " \n" not in shown and "<bool>" not in shown and "…" not in shown
    assert ".ods .xls .xlsm .xlsx  A workbook" in cli("list", "readers").stdout
