import numpy as np
import pandas as pd
import pytest
import spies
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from qbench import QuantumKernel, run
from qbench.evaluation.protocol import Protocol
from qbench.evaluation.splits import Fold, inner_splits, outer_splits

DATASET = "dataset: {path: cohort.csv, label: y}\n"


def test_nested_search_equals_scikit_learns(cohort, config):
    table = cohort((45, 35), features=6, shift=0.6)
    results = run(
        config(
            DATASET + "reducer: {name: pca, grid: {n_components: [1, 3]}}\n"
            "classifier: {name: svc, grid: {C: [0.3, 10], gamma: [0.02, 0.7]}}\n"
            "evaluation: {select_by: auc}"
        ),
        jobs=1,
    )
    X, y, rows = table.drop(columns="y").to_numpy(), table.y.to_numpy(), np.arange(80)
    grid = {"pca__n_components": [1, 3], "svc__C": [0.3, 10], "svc__gamma": [0.02, 0.7]}
    for k, (train, test) in enumerate(outer_splits(y, rows, Protocol(), 0, 0)):
        inner = inner_splits(y[train], rows[train], Protocol(), 0, Fold(0, k))
        pipeline = make_pipeline(StandardScaler(), PCA(), SVC(shrinking=False))
        theirs = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=inner).fit(X[train], y[train])
        searched = results.search.query(f"fold == {k + 1}")
        np.testing.assert_allclose(searched.auc, theirs.cv_results_["mean_test_score"])
        scores = results.predictions.query(f"fold == {k + 1}").score
        np.testing.assert_allclose(scores, theirs.decision_function(X[test]), atol=1e-6)


def test_the_four_exact_confusion_matrices_of_the_kidney_study(real_data, config):
    path = config("""
        dataset: {name: ccrcc_mirna, group: none}
        preprocess: minmax
        evaluation: {holdout: 0.3333, stratify: false, split_seed: 42}
        models:
          SVC: {classifier: {name: svc, C: 160, gamma: 1.3106145}}
          QSVC: {classifier: {name: qsvc, data_map: gaussian, C: 2, gamma: 15.242458, scale: none}}
        sweep: {preprocess.fit_on: [each_side, fold]}
    """)
    assert run(path, jobs=1).folds[["tn", "fp", "fn", "tp"]].to_numpy().tolist() == [
        [17, 5, 16, 43],
        [15, 7, 3, 56],
        [16, 6, 7, 52],
        [16, 6, 6, 53],
    ]


def test_no_patient_is_on_both_sides_of_any_split(real_data, config, monkeypatch):
    spies.register(monkeypatch, "reducer", "spy", "spies:Spy")
    text = "dataset: ccrcc_mirna\npreprocess: none\nreducer: spy\nevaluation: {repeats: 3}\n"
    run(config(text + "classifier: {name: svc, grid: {C: [1, 2]}}"), jobs=1)
    table = pd.read_csv(real_data / "ccrcc" / "miRNA Dataset Normal Vs Primary.csv")
    patient = dict(zip(table.iloc[:, 1].round(4), table.iloc[:, 0].str[:12], strict=True))
    assert len(spies.TRANSFORMED) == 3 * 5 * 6
    for sides in spies.TRANSFORMED:
        train, test = ({patient[value] for value in side.round(4)} for side in sides)
        assert not train & test


@pytest.mark.parametrize(
    ("fit_on", "sizes"),
    [("fold", {32, 40}), ("train", {40}), ("all", {50}), ("each_side", {32, 8, 40, 10})],
)
def test_fit_on_sets_the_rows_that_a_stage_sees(cohort, config, monkeypatch, fit_on, sizes):
    cohort((25, 25))
    spies.register(monkeypatch, "reducer", "spy", "spies:Spy")
    results = run(
        config(DATASET + f"reducer: {{name: spy, fit_on: {fit_on}}}\nclassifier: svc"), jobs=1
    )
    assert set(map(len, spies.FITTED)) == sizes
    for table in (results.metrics, results.folds, results.predictions, results.search):
        assert ("leaked" in table) == (fit_on != "fold")


def test_shared_stages_and_gram_matrices_are_computed_once(cohort, config, monkeypatch):
    cohort()
    spies.register(monkeypatch, "reducer", "spy", "spies:Spy")
    grams, call = [], QuantumKernel.__call__
    monkeypatch.setattr(QuantumKernel, "__call__", lambda *a: grams.append(a) or call(*a))
    path = config(
        DATASET + "reducer: spy\nmodels:\n  A: {classifier: svc}\n"
        "  B: {classifier: {name: qsvc, grid: {C: [1, 2, 3], bandwidth: [0.1, 0.2]}}}"
    )
    run(path, jobs=1)
    assert len(spies.FITTED) == 5 * 6
    assert sum(len(arguments) == 2 for arguments in grams) == 5 * (5 * 2 + 1)


def test_a_grid_over_reducer_circuit_and_c_changes_the_model_each_way(cohort, config):
    cohort((60, 60), features=5, shift=0.4)
    path = config(
        DATASET + "reducer: {name: pca, grid: {n_components: [2, 3]}}\n"
        "classifier: {name: qsvc, grid: {reps: [1, 2], C: [0.1, 100]}}"
    )
    by_candidate = run(path, jobs=1).search.groupby(
        ["reducer.n_components", "classifier.reps", "classifier.C"]
    )
    assert by_candidate.auc.mean().nunique() == 8


def test_refine_searches_around_the_best(cohort, config):
    cohort(shift=0.5)
    path = config(
        DATASET + "classifier: {name: svc, grid: {C: [0.01, 1, 100]}}\n"
        "evaluation: {refine: true, select_by: acc}"
    )
    for _, search in run(path, jobs=1).search.groupby("fold"):
        tried = search["classifier.C"].to_numpy()
        best = tried[search.acc[:3].round(12).argmax()]
        np.testing.assert_allclose(tried[3:], [best / 10, best * 10])
        assert search.acc[search.chosen].item() == pytest.approx(search.acc.max())


def test_relative_grid_values_follow_the_data(cohort, config):
    cohort()
    # On three standardised features, s is 1/3.
    path = config(
        DATASET + "models:\n"
        "  A: {classifier: {name: svc, grid: {gamma: {times: [0.3], plus: [2]}}}}\n"
        f"  B: {{classifier: {{name: svc, grid: {{gamma: [0.1, {2 + 1 / 3}]}}}}}}"
    )
    results = run(path, jobs=1)
    assert list(results.search["classifier.gamma"][:2]) == ["0.3s", "s+2"]
    np.testing.assert_allclose(*(own.score for _, own in results.predictions.groupby("model")))


def test_leave_one_out_pools_its_scores(cohort, config):
    from sklearn.metrics import roc_auc_score

    cohort((8, 8), shift=0.7)
    text = "classifier: {name: svc, grid: {C: [1, 10]}}\n"
    results = run(
        config(DATASET + text + "evaluation: {folds: loo, inner_folds: loo, select_by: auc}"),
        jobs=1,
    )
    assert results.search.auc.notna().all()
    expected = roc_auc_score(results.predictions.truth == "1", results.predictions.score)
    assert results.metrics.auc.item() == pytest.approx(expected)
    assert results.metrics.pooled.item()


def test_numbers_that_become_nan_fail_the_fold_by_name(cohort, config, cli, monkeypatch):
    cohort()
    spies.register(monkeypatch, "reducer", "poison", "spies:Poison")
    path = config(DATASET + "classifier: svc\nmodels: {Good: {}, Bad: {reducer: poison}}")
    result = cli("run", path, "--jobs", 1, "--no-report")
    assert result.exit_code == 1
    assert "poison" in result.output
    metrics = pd.read_csv("results/experiment/metrics.csv").set_index("model")
    assert metrics.mcc.isna().to_dict() == {"Good": False, "Bad": True}


def test_a_fit_that_does_not_converge_is_capped_and_marked(cohort, config, cli):
    cohort(shift=0, features=2)
    classifier = (
        "classifier: {name: svc, kernel: poly, degree: 7, gamma: 4000, C: 1, max_iter: 20000}"
    )
    result = cli("run", config(DATASET + classifier), "--jobs", 1, "--no-report")
    assert result.exit_code == 0
    assert "not converged" in result.stdout


@pytest.mark.parametrize(
    ("counts", "extra", "words"),
    [
        ((47, 3), "", ["47 rows", "3 rows", "folds: 3"]),
        ((40, 5), "", ["inner_folds: 4"]),
        ((10, 10), "reducer: {name: pca, n_components: 14}", ["line 3", "only 12 samples"]),
        (
            (10, 10),
            "reducer: {name: pca, fit_on: each_side}\nevaluation: {inner_folds: loo}",
            ["line 4", "each_side"],
        ),
        ((30, 30), "evaluation: {holdout: 100}", ["line 3", "holdout"]),
    ],
)
def test_data_too_small_stops_before_any_work(cohort, config, cli, workdir, counts, extra, words):
    cohort(counts, features=30)
    result = cli("run", config(DATASET + "classifier: svc\n" + extra))
    assert result.exit_code == 2
    assert all(word in result.stderr for word in words), result.stderr
    assert not (workdir / "results").exists()


def test_forty_fully_entangled_features_are_refused_with_the_remedy(cohort, config, cli):
    cohort(features=40)
    result = cli("run", config(DATASET + "classifier: qsvc"))
    assert result.exit_code == 2
    assert all(word in result.stderr for word in ("40 qubits", "memory", "reducer", "linear"))
