"""Whole runs: selection within the folds, `features.csv`, and the study's protocol."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from qbench import QBM, run
from qbench.config.load import load_experiment
from qbench.report.features import feature_table, stability

PUBLISHED = Path(__file__).parents[2] / "configs" / "published"


@pytest.mark.slow
def test_every_selector_scores_at_chance_on_noise(config, cohort):
    files = [f"noise{seed}.csv" for seed in range(6)]
    for seed, name in enumerate(files):
        cohort(counts=(50, 50), features=2000, shift=0, seed=seed, name=name)
    path = config(f"""
        dataset: {{path: noise0.csv, label: y}}
        classifier: {{name: logistic, grid: {{}}}}
        sweep: {{dataset.path: {files}}}
        models:
          fisher: {{reducer: fisher}}
          anova: {{reducer: anova}}
          mutual_info: {{reducer: mutual_info}}
          xgboost: {{reducer: xgboost}}
          lasso: {{reducer: lasso}}
          qubo: {{reducer: qubo}}
          leaking: {{reducer: {{name: fisher, fit_on: all}}}}
    """)
    auc = run(path).metrics.groupby("model")["auc"].mean()
    assert auc.pop("leaking") > 0.8
    assert auc.between(0.4, 0.6).all(), auc


@given(arrays(bool, st.tuples(st.integers(2, 6), st.just(9))).filter(lambda z: 0 < z.mean() < 1))
def test_stability_is_the_overlap_of_pairs_corrected_for_chance(chosen):
    # Nogueira et al.'s index by another route: from pairs of folds, not from single features.
    folds, share = len(chosen), chosen.mean()
    differing = (chosen[:, None] != chosen).sum() / (folds * (folds - 1))
    expected = 1 - differing / (2 * 9 * share * (1 - share))
    counts = [count for count in chosen.sum(axis=0) if count]
    assert stability(counts, folds, 9) == pytest.approx(expected)


def test_stability_is_undefined_for_one_fold_or_for_no_choice():
    assert np.isnan(stability([1, 1], 1, 5))
    assert np.isnan(stability([3, 3], 3, 2))


def test_features_are_counted_under_the_users_names(config, cohort):
    table = cohort(features=12, shift=0).rename(columns={"f3": "=TP53", "f8": "ERα"})
    table[["=TP53", "ERα"]] += 4 * table[["y"]].to_numpy()
    table.to_csv("cohort.csv", index=False)
    path = config("""
        dataset: {path: cohort.csv, label: y}
        classifier: {name: svc, grid: {}}
        evaluation: {folds: 4, restarts: 2}
        models:
          plain: {}
          two: {reducer: {name: fisher, n_features: 2}}
          chain:
            reducer:
            - {name: anova, n_features: 6}
            - {name: lasso, n_features: 2}
            - {name: pca, n_components: 1}
    """)
    found = feature_table(run(path, jobs=1).lines)
    assert set(found["model"]) == {"two", "chain"}
    for (_, selector), rows in found.groupby(["model", "selector"]):
        always = rows[(rows["chosen"] == 4) & (rows["frequency"] == 1)]
        assert {"=TP53", "ERα"} <= set(always["feature"])
        assert rows["chosen"].sum() == 4 * (6 if selector == "anova" else 2)
        assert (rows["stability"] == 1).all() == (selector != "anova")


def test_the_studys_protocol(config, cohort, monkeypatch):
    """80 rows train, 10 choose by the clamp's squared error, and 14 test, with three seeds each."""
    table = cohort(counts=(58, 46), features=3, shift=0.8)
    table = table.assign(f0=table["f0"].rank() / 128)  # by which a row is known again
    table.to_csv("cohort.csv", index=False)
    label_of = dict(zip(table["f0"], table["y"], strict=True))
    calls, fit, predict_proba = [], QBM.fit, QBM.predict_proba

    def fitting(self, X, y):
        self.seen = set(X[:, 0])
        return fit(self, X, y)

    def predicting(self, X):
        rows, clamps = X[:, 0], predict_proba(self, X)
        error = np.square(clamps - np.eye(2)[[label_of[row] for row in rows]]).sum(axis=1).mean()
        calls.append((self.hidden, self.random_state, self.seen, frozenset(rows), error))
        return clamps

    monkeypatch.setattr(QBM, "fit", fitting)
    monkeypatch.setattr(QBM, "predict_proba", predicting)
    path = config("""
        dataset: {path: cohort.csv, label: y}
        preprocess: none
        classifier:
          {name: qbm, rule: clamp, normalise: false, epochs: 5, grid: {hidden: [1, 2, 3]}}
        evaluation: {holdout: 14, validation: 10, restarts: 3, select_by: brier}
    """)
    results = run(path, jobs=1)
    calls = pd.DataFrame(calls, columns=["hidden", "seed", "train", "scored", "error"])
    search, final = calls[:9], calls[9:]
    [validation], [test] = set(search["scored"]), set(final["scored"])
    assert (len(validation), len(test)) == (10, 14)
    assert all(len(rows) == 80 and not rows & (validation | test) for rows in search["train"])
    assert all(len(rows) == 90 and not rows & test for rows in final["train"])
    assert (search.groupby("hidden")["seed"].nunique() == 3).all()
    errors = search.groupby("hidden")["error"].mean()
    np.testing.assert_allclose(2 * results.search["brier"], errors)
    assert final["hidden"].tolist() == [errors.idxmin()] * 3
    assert results.folds["restart"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("path", sorted(PUBLISHED.glob("nsclc*.yaml")), ids=lambda path: path.stem)
def test_a_replay_is_marked_as_leaking_and_as_a_stand_in(path):
    experiment = load_experiment(path, [])
    assert "stand-in" in experiment.description
    assert all(model.leaks() for point in experiment.points for model in point.models)
    assert any(point.published for point in experiment.points)
