"""Noise must score at chance. One dataset's AUC varies by 0.1, so several are averaged."""

import numpy as np
import pandas as pd
import spies

from qbench import run

PIPELINE = """
    dataset: {path: noise.csv, label: y}
    balancer: smote
    embedding: {name: nqe, steps: 300}
    classifier: {name: qsvc, grid: {C: [1, 100]}}
    evaluation: {inner_folds: 3}
"""


def noise(seed, counts=(70, 30), features=5, copies=1):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(sum(counts), features))).add_prefix("f")
    table = table.assign(y=np.repeat([0, 1], counts))
    return table.loc[table.index.repeat(copies)].reset_index(drop=True)


def mean_auc(path, tables, *overrides):
    found = []
    for table in tables:
        table.to_csv("noise.csv", index=False)
        found.append(run(path, overrides, jobs=1, report=False).metrics.auc.item())
    return np.mean(found)


def test_noise_through_smote_and_nqe_scores_at_chance(config):
    assert abs(mean_auc(config(PIPELINE), map(noise, range(5))) - 0.5) < 0.1


def test_also_with_every_row_tripled_and_an_id_sorted_by_class(config):
    tables = [noise(seed, (35, 15), copies=3).reset_index(names="id") for seed in range(6)]
    assert abs(mean_auc(config(PIPELINE), tables) - 0.5) < 0.12


def test_near_copies_of_a_patient_do_not_leak_once_grouped(config):
    def patients(seed):
        table = noise(seed, (15, 15), copies=4)
        table.iloc[:, :5] += np.random.default_rng(seed).normal(0, 0.01, (120, 5))
        return table.assign(patient=[f"p{row // 4}" for row in table.index])

    path = config("dataset: {path: noise.csv, label: y}\nclassifier: svc")
    tables = [patients(seed) for seed in range(8)]
    assert abs(mean_auc(path, tables, "dataset.group=patient") - 0.5) < 0.12
    assert mean_auc(path, tables[:1], "dataset.drop=patient", "dataset.group=none") > 0.9


def test_smote_before_the_split_scores_far_above_chance_and_says_why(config, cli):
    path = config(PIPELINE)
    tables = [noise(seed, (85, 15)) for seed in range(2)]
    assert mean_auc(path, tables, "balancer.fit_on=all") > 0.75
    shown = " ".join(cli("run", path, "--set", "balancer.fit_on=all", "--no-report").stdout.split())
    assert "LEAK" in shown
    assert "smote was fitted on all rows" in shown
    assert "and so impute, standard too" in shown
    assert "rows made or copied by smote were scored" in shown


def test_changing_some_test_rows_changes_no_choice_and_no_other_rows_score(config):
    """With diagnostics recorded, restarts, a refined grid, and stages that two models share."""
    path = config("""
        dataset: {path: noise.csv, label: y}
        reducer: {name: anova, grid: {n_features: [2, 3]}}
        balancer: smote
        embedding: {name: nqe, steps: 30}
        evaluation: {holdout: 0.3, inner_folds: 2, restarts: 2, refine: true}
        models:
          A: {classifier: {name: qsvc, shots: 200, grid: {C: [1, 100]}}}
          B: {classifier: {name: svc, grid: {}}}
    """)

    def results_on(table):
        table.to_csv("noise.csv", index=False)
        return run(path, jobs=1, report=False)

    table = noise(0, (30, 20))
    before = results_on(table)
    changed = before.lines[0].fits[0].rows[::2]
    table.iloc[changed, :5] = 50 * table.iloc[changed, :5] + 7
    after = results_on(table)
    pd.testing.assert_frame_equal(before.search, after.search, check_exact=True)
    rows = np.concatenate([fit.rows for line in before.lines for fit in line.fits])
    same = before.predictions.score == after.predictions.score
    assert same[~np.isin(rows, changed)].all()
    assert same[np.isin(rows, changed)].mean() < 0.2


def test_a_stage_that_works_in_place_cannot_change_what_other_candidates_score(config, monkeypatch):
    spies.register(monkeypatch, "reducer", "in_place", "sklearn.preprocessing:MinMaxScaler")
    noise(0).to_csv("noise.csv", index=False)
    path = config("""
        dataset: {path: noise.csv, label: y}
        classifier: {name: logistic, grid: {C: [0.1, 1]}}
        reducer: {name: in_place, grid: {clip: [false, true]}}
    """)
    found = [run(path, f"reducer.copy={c}", jobs=1, report=False) for c in ("true", "false")]
    pd.testing.assert_frame_equal(found[0].search, found[1].search)
