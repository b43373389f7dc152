"""A rival keeps only arrays or JSON, and must predict from them as its library would."""

import numpy as np
import pytest
from scipy.special import logit, softmax
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import compute_sample_weight
from xgboost import XGBClassifier

from qbench import registry, run

RIVALS = ["nn", "logistic", "random_forest", "xgboost", "knn"]
SEEDED = {"random_state": 0}
BOOSTING = {"max_depth": 2, "learning_rate": 0.2, "subsample": 0.7, "min_child_weight": 1}
BOOSTING |= {"n_estimators": 20, "colsample_bytree": 1, **SEEDED}
FOREST = {"n_estimators": 15, "min_samples_leaf": 2, "max_depth": 5, **SEEDED}
NET = {"alpha": 0.1, "batch_size": 32, **SEEDED}


def rival(name, **parameters):
    return registry.load("classifier", name)(**parameters)


def standardized(model):
    return make_pipeline(StandardScaler(), model)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (rival("logistic", C=0.3), standardized(LogisticRegression(C=0.3))),
        (
            rival("logistic", l1_ratio=0.5, standardize=False, **SEEDED),
            LogisticRegression(l1_ratio=0.5, solver="saga", max_iter=1000, **SEEDED),
        ),
        (
            rival("nn", hidden=[6, 5], epochs=9, **NET),
            standardized(MLPClassifier([6, 5], max_iter=9, learning_rate_init=0.01, **NET)),
        ),
        (
            rival("random_forest", **FOREST),
            RandomForestClassifier(**FOREST),
        ),
        (
            rival("nn", hidden=4, epochs=30, optimizer="sgd", batch_size=100, **SEEDED),
            standardized(
                MLPClassifier(
                    [4], solver="sgd", alpha=0.3, max_iter=30, learning_rate_init=0.01, **SEEDED
                )
            ),
        ),
        (rival("xgboost", **BOOSTING), XGBClassifier(n_jobs=1, **BOOSTING)),
        (rival("knn", n_neighbors=4), KNeighborsClassifier(4)),
        (
            rival("knn", weights="distance", metric="cosine"),
            KNeighborsClassifier(weights="distance", metric="cosine"),
        ),
    ],
    ids=lambda model: type(model).__name__,
)
def test_predicts_as_its_library_does(ours, theirs, n_classes):
    X, y = make_classification(1200, 8, n_informative=4, n_classes=n_classes, random_state=0)
    for model in ours, theirs:
        model.fit(X[:100], y[:100])
    np.testing.assert_allclose(
        ours.predict_proba(X[100:]), theirs.predict_proba(X[100:]), atol=1e-6
    )
    np.testing.assert_array_equal(ours.predict(X[100:]), theirs.predict(X[100:]))


@pytest.mark.parametrize("name", RIVALS)
def test_balanced_weights_find_more_of_the_rare_class(name):
    y = np.arange(1000) % 10 == 0
    X = np.random.default_rng(0).normal(size=(1000, 2)) + y[:, None] * 0.8
    options = {"min_samples_leaf": 10, "n_estimators": 30} if name == "random_forest" else {}
    options |= {} if name == "knn" else SEEDED
    plain, balanced = (
        recall_score(
            y[400:],
            rival(name, class_weight=weight, **options).fit(X[:400], y[:400]).predict(X[400:]),
        )
        for weight in (None, "balanced")
    )
    assert balanced > plain + 0.15


@pytest.mark.parametrize("name", ["logistic", "nn", "xgboost", "qnn", "qcnn"])
def test_margins_of_three_classes_are_log_odds_against_the_rest(name):
    X, y = make_classification(90, 4, n_informative=4, n_redundant=0, n_classes=3, **SEEDED)
    model = rival(name, **SEEDED).fit(X, y)
    chances = softmax(model.logits(X), axis=1)
    np.testing.assert_allclose(model.predict_proba(X), chances)
    np.testing.assert_allclose(model.decision_function(X), logit(chances), atol=1e-6)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_logistic_on_wide_rows_finds_the_optimum_of_the_whole_problem(n_classes):
    X, y = make_classification(60, 300, n_informative=9, n_classes=n_classes, **SEEDED)
    X[1] = X[0]
    exact = standardized(LogisticRegression(C=0.01, tol=1e-10, max_iter=9999)).fit(X[:40], y[:40])
    found = rival("logistic", C=0.01).fit(X[:40], y[:40]).predict_proba(X[40:])
    np.testing.assert_allclose(found, exact.predict_proba(X[40:]), atol=1e-3)


def test_knn_uses_the_rows_that_there_are():
    model = rival("knn", n_neighbors=21).fit([[0.0], [1], [2], [9]], ["a", "a", "a", "b"])
    assert model.predict_proba([[9.0]]).tolist() == [[0.75, 0.25]]
    assert model.notes_ == ["used all rows in place of 21 neighbours"]


def test_a_weighted_network_has_scikit_learns_losses():
    X, y = make_classification(90, 8, weights=[0.8], **SEEDED)
    ours = rival("nn", epochs=5, class_weight="balanced", standardize=False, **NET).fit(X, y)
    with pytest.warns(ConvergenceWarning):
        theirs = MLPClassifier([32], max_iter=5, learning_rate_init=0.01, **NET).fit(
            X, y, sample_weight=compute_sample_weight("balanced", y)
        )
    np.testing.assert_allclose(ours.loss_curve_, theirs.loss_curve_)


def test_a_forest_grown_in_threads_is_scikit_learns():
    X, y = make_classification(600, 30, **SEEDED)
    ours, theirs = rival("random_forest", **FOREST), RandomForestClassifier(**FOREST)
    np.testing.assert_allclose(ours.fit(X, y).predict_proba(X), theirs.fit(X, y).predict_proba(X))


def test_majority_is_at_chance_even_when_rows_are_left_out_one_by_one(cohort, config):
    cohort(counts=(9, 6))
    path = config("""
        dataset: {path: cohort.csv, label: y}
        evaluation: {folds: 15}
        classifier: majority
    """)
    assert run(path).metrics[["acc", "mcc", "auc"]].iloc[0].tolist() == [0.6, 0, 0.5]


def test_every_default_grid_runs_and_learns(cohort, config):
    cohort(counts=(20, 20), shift=3)
    path = config("""
        dataset: {path: cohort.csv, label: y}
        evaluation: {folds: 2, inner_folds: 2}
        models:
          nn: {classifier: nn}
          logistic: {classifier: logistic}
          random_forest: {classifier: {name: random_forest, n_estimators: 10}}
          xgboost: {classifier: xgboost}
          knn: {classifier: knn}
          qnn: {classifier: qnn}
          qcnn: {classifier: qcnn}
    """)
    assert (run(path).metrics["auc"] > 0.9).tolist() == [True] * 7
