"""What is computed again, and what is not."""

import json
import shutil

import pandas as pd
import pytest

from qbench.runner.store import Store

BASE = """
dataset: {path: cohort.csv, label: y}
evaluation: {folds: 3}
models:
  A: {classifier: {name: rigged, noise: 0.1}}
"""


@pytest.fixture
def run(cli, config, rig):
    """Run a config into `out`, and return how many fits of the plugin that took."""

    def fits(text=BASE, *options, out="out"):
        result = cli("run", config(text), "--out", out, "-j1", "--no-report", *options)
        assert result.exit_code == 0, result.stderr
        return len(rig.fits())

    return fits


def test_a_finished_run_computes_nothing_and_keeps_its_record(run, tables, workdir):
    assert run() == 3
    before, record = tables("out"), (workdir / "out/run.json").read_bytes()
    assert run() == 0
    assert tables("out") == before
    assert (workdir / "out/run.json").read_bytes() == record


@pytest.mark.parametrize(
    ("changed", "new_fits"),
    [
        (BASE + "  B: {classifier: {name: rigged, noise: 0.2}}\n", 3),
        (BASE + "sweep: {classifier.noise: [0.1, 0.5]}\n", 3),
        (BASE.replace("folds: 3", "folds: 3, repeats: 3"), 6),
        (BASE.replace("folds: 3", "folds: 3, permutations: 2"), 6),
        (BASE.replace("A:", "Renamed:"), 0),
        (BASE.replace("0.1", "0.3"), 3),
        (BASE + "seed: 1\n", 3),
        (BASE + "preprocess: minmax\n", 3),
    ],
    ids=["model", "sweep", "repeats", "permutations", "name", "parameter", "seed", "stage"],
)
def test_a_changed_config_computes_only_what_is_new(run, tables, changed, new_fits):
    run()
    assert run(changed) == new_fits
    run(changed, out="fresh")
    assert tables("out") == tables("fresh")


def test_changing_reps_in_one_folder_gives_the_new_results(run, tables):
    text = BASE + "  Q: {classifier: {name: qsvc, reps: 1, grid: {}}}\n"
    run(text)
    before = tables("out")
    assert run(text.replace("reps: 1", "reps: 2")) == 0
    run(text.replace("reps: 1", "reps: 2"), out="fresh")
    assert tables("out") == tables("fresh") != before


def test_one_changed_cell_recomputes(run, workdir):
    run()
    table = pd.read_csv(workdir / "cohort.csv", dtype=str)
    table.loc[7, "f1"] = "0.123"
    table.to_csv(workdir / "cohort.csv", index=False)
    assert run() == 3


def test_a_plugins_code_recomputes_its_models_alone(run, rig, workdir):
    text = BASE + "  SVC: {classifier: {name: svc, grid: {}}}\n"
    run(text)
    before = pd.read_csv(workdir / "out/predictions.csv").query("model == 'A'").score
    rig.edit("OFFSET = 0.0", "OFFSET = 10.0")
    rig.restart()
    assert run(text) == 3
    assert Store(workdir / "out").manifest()["timings"]["tasks_computed"] == 3
    after = pd.read_csv(workdir / "out/predictions.csv").query("model == 'A'").score
    assert (after - before).to_numpy() == pytest.approx(10)


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[: len(own) // 2],
        lambda own, other: own.replace(b'"predicted":[0', b'"predicted":[1'),
        lambda own, other: b"{}",
        lambda own, other: other,
    ],
    ids=["empty", "truncated", "one digit", "other JSON", "another task's"],
)
def test_a_damaged_result_is_recomputed(run, tables, workdir, damage):
    run()
    before, (own, other, _) = tables("out"), sorted((workdir / "out/tasks").iterdir())
    own.write_bytes(damage(own.read_bytes(), other.read_bytes()))
    assert run() == 1
    assert tables("out") == before


def test_a_damaged_run_json_is_restored_without_recomputing(run, tables, workdir):
    run()
    before, path = tables("out"), workdir / "out/run.json"
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(ValueError, match="is damaged"):
        Store(workdir / "out").manifest()
    assert run() == 0
    assert tables("out") == before


def test_a_copied_project_resumes(run, cli, rig, workdir):
    run()
    shutil.copytree(workdir / "out", workdir / "copy/out")
    for name in ("experiment.yaml", "cohort.csv"):
        shutil.copy(workdir / name, workdir / "copy")
    result = cli("run", "copy/experiment.yaml", "--out", "copy/out", "-j1", "--no-report")
    assert (result.exit_code, rig.fits()) == (0, [])


def test_permutations_score_shuffled_labels(run, workdir):
    run(BASE.replace("folds: 3", "folds: 3, permutations: 4"))
    store, labellings = Store(workdir / "out"), set()
    (entry,) = store.manifest()["entries"]
    for tasks in [entry["tasks"], *entry["permutations"]]:
        fits = [store.get(task["hash"])["restarts"][0] for task in tasks]
        labels = dict(pair for fit in fits for pair in zip(fit["rows"], fit["truth"], strict=True))
        assert (len(labels), sum(labels.values())) == (60, 30)
        labellings.add(json.dumps(labels, sort_keys=True))
    assert len(labellings) == 5
