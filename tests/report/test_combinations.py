"""Features that are each simple alone, used together."""

import shutil
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from report.made_up import line_of, noisy
from sklearn.metrics import precision_score

import qbench
from qbench.errors import UserError
from qbench.evaluation.splits import k_fold
from qbench.report import tables
from qbench.report.analysis import Analysis
from qbench.report.charts import gallery
from qbench.report.results import Results

SMALL = """
    dataset: {path: cohort.csv, label: y}
    classifier: {name: logistic, grid: {C: [0.1, 1]}}
    evaluation: {folds: 2, inner_folds: 2}
"""


def remarks(*lines):
    return " ".join(remark.text for remark in Analysis("", list(lines)).remarks)


def test_a_class_that_is_never_predicted_is_counted_where_it_leaves_a_macro_average():
    y = np.arange(60) % 3
    line = line_of("SVC", y, np.eye(3)[y % 2], holdout=0.5)
    found = line.fits[0].predictions
    assert line.means["ppv"] == pytest.approx(
        precision_score(found.truth, found.predicted, average="macro", zero_division=np.nan)
    )
    assert "PPV and FDR of class 2 in 1 of 1 fold." in remarks(line)
    assert tables.table([line], tables.metric_rows).undefined[0] == "ppv of 2 1; fdr of 2 1"


def test_an_interval_makes_up_no_rows_for_a_class_that_the_cohort_lacks():
    y = np.arange(800) % 2
    line = line_of("SVC", y, np.eye(3)[y], holdout=0.5, data={"classes": list("abc")})
    assert line.intervals["tpr"][0] > 0.98
    assert "TPR, FNR, AUC, PPV and FDR of class c" in remarks(line)


def test_a_spread_between_fits_on_the_same_rows_is_explained():
    y = np.arange(20) % 2
    assert "same rows" in remarks(line_of("SVC", y, noisy(y, 1, 0), folds="loo", repeats=2))
    assert "same rows" not in remarks(line_of("SVC", y, noisy(y, 1, 0), repeats=2))


def test_a_quantum_model_that_is_its_own_baseline_is_not_called_classical():
    y = np.arange(20) % 2
    line = line_of("QSVC", y, noisy(y, 1, 0), baselines=["QSVC"])
    assert "names every model" in Analysis("", [line]).headline


def test_columns_that_only_some_lines_have_stand_with_their_kind():
    y = np.arange(30) % 3
    three = line_of("A", y, np.eye(3)[y], data={"classes": list("abc")})
    lines = [line_of("B", y % 2, noisy(y % 2, 1, 0)), three]
    columns = list(tables.table(lines, tables.metric_rows))
    assert columns[:8] == ["model", "positive", "n_0", "n_1", "n_a", "n_b", "n_c", "tpr"]
    assert len({tuple(part) for part in tables.prediction_parts(lines)}) == 1


def test_predictions_are_written_without_holding_them_all(copied):
    results = Results(copied)
    many = [replace(line, fits=line.fits * 25) for line in results.lines]

    def peak(lines):
        results.lines = lines
        tracemalloc.start()
        sum(map(len, dict(results._files())["predictions.csv"]))
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    peak(many)  # builds the other tables, which are kept
    assert peak(many * 8) < 1.5 * peak(many)


def test_leave_one_out_does_not_hold_every_split():
    y = np.arange(200_000) % 2
    splits = k_fold(y, np.arange(len(y)), "loo", 0, stratify=True)
    assert (len(splits), splits[7][1].tolist()) == (len(y), [7])


def test_a_stale_page_goes_even_if_its_figures_were_deleted(copied):
    shutil.rmtree(copied / "figures")
    shutil.rmtree(copied / "tasks")
    Results(copied).write(report=False)
    assert not (copied / "report.html").exists()


def test_a_stale_page_goes_even_if_drawing_is_interrupted(copied, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(gallery, "draw", interrupted)
    shutil.rmtree(copied / "tasks")
    with pytest.raises(KeyboardInterrupt):
        Results(copied).write()
    assert not [*copied.glob("*.html"), *copied.glob("figures/*")]


@pytest.mark.parametrize("name", ["features.csv", "predictions.csv"])
def test_a_users_file_with_the_name_of_a_table_survives(cli, cohort, config, copied, name):
    table, path = cohort(name=name), config(SMALL.replace("cohort.csv", name))
    for command in ("run", path), ("report", copied):
        result = cli(*command, "--out", ".")
        assert (result.exit_code, "not written by qbench" in result.stderr) == (2, True)
    pd.testing.assert_frame_equal(pd.read_csv(name), table)


def test_the_parent_of_results_folders_gets_a_hint(cli, copied):
    assert "name results/*" in cli("report", "results").stderr


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (["evaluation.validation=0.1"], "leaves a class out of one side"),
        (["evaluation.validation=500"], "leaves a class out of one side"),
        (["evaluation.folds=loo", "reducer={name: pca, fit_on: each_side}"], "each_side"),
    ],
)
def test_a_protocol_that_cannot_work_is_refused_first(cohort, config, workdir, overrides, words):
    cohort((56, 4), features=8)
    with pytest.raises(UserError, match=words):
        qbench.run(config(SMALL), overrides)
    assert not (workdir / "results").exists()


@pytest.mark.parametrize("jobs", [0, -1])
def test_python_refuses_fewer_jobs_than_one(cohort, config, jobs):
    cohort()
    with pytest.raises(UserError, match="1 or more"):
        qbench.run(config(SMALL), jobs=jobs)


def test_python_shows_what_the_command_shows(cli, cohort, config):
    cohort()
    results = qbench.run(config(SMALL), "seed=3", jobs=1, report=False)
    shown = cli("run", config(SMALL), "--set", "seed=3", "--no-report").stdout
    assert repr(results) == shown.rstrip()
    assert " \n" not in shown


@pytest.mark.slow
@pytest.mark.parametrize("typed", [False, True])
def test_workers_start_from_a_script_without_a_guard_and_from_a_session(cohort, config, typed):
    cohort()
    code = "import qbench\nprint(qbench.run('experiment.yaml', jobs=2, report=False).complete)"
    (script := config(SMALL).with_name("script.py")).write_text(code)
    command = [sys.executable, "-" if typed else script]
    assert subprocess.check_output(command, input=code, text=True, timeout=120) == "True\n"
