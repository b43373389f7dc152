"""What the candidates of a grid share must not change what any of them finds."""

import numpy as np
import pytest

from qbench.evaluation.model import Model, StageSpec
from qbench.evaluation.pipeline import Fitted, Trail, fit_link, links_of
from qbench.stages.base import Rows
from qbench.stages.reducers import ranking
from qbench.stages.sharing import remembering, shared

COUNTS = {"n_features": (2, 5)}
GRIDS = [
    ("reducer", "anova", COUNTS),
    ("reducer", "lasso", COUNTS),
    ("reducer", "mutual_info", COUNTS | {"bins": (3, 6)}),
    ("reducer", "qubo", COUNTS | {"candidates": (8,)}),
    ("reducer", "xgboost", COUNTS | {"max_depth": (1, 2), "n_estimators": (5,)}),
    ("reducer", "pca", {"n_components": (2, 5)}),
    ("classifier", "svc", {"kernel": ("rbf", "linear", "poly"), "gamma": (0.01, "scale")}),
    ("classifier", "knn", {"n_neighbors": (1, 4, 28), "metric": ("euclidean", "cosine")}),
    ("classifier", "knn", {"n_neighbors": (1, 4), "weights": ("uniform", "distance")}),
    ("classifier", "logistic", {"C": (0.1, 10), "standardize": (True, False)}),
    ("classifier", "nn", {"alpha": (0.1, 10), "epochs": (3,)}),
    ("classifier", "xgboost", {"class_weight": (None, "balanced"), "max_depth": (1, 2)}),
]


def split():
    y = np.arange(45) % 3 // 2
    X = np.random.default_rng(0).normal(size=(45, 70)) + 0.3 * y[:, None]
    X[:, 3] = 1
    rows = Rows(X, y, np.arange(45), np.arange(45))
    return Fitted(rows[np.arange(30)], rows[np.arange(25, 45)])


def chains(kind, name, grid):
    stages = [StageSpec(kind=kind, name=name, grid=grid)]
    stages += [StageSpec(kind="classifier", name="svc")] * (kind != "classifier")
    model = Model(name="", stages=tuple(stages))
    for candidate in model.candidates():
        yield [link for links in links_of(model, model.estimators(candidate)) for link in links]


@pytest.mark.parametrize(("kind", "name", "grid"), GRIDS, ids=[name for _, name, _ in GRIDS])
def test_a_candidate_scores_as_it_does_alone(kind, name, grid):
    trail = Trail(split())
    for links in chains(kind, name, grid):
        alone = split()
        for link in links:
            alone = fit_link(link, alone)
        scores = trail.through(links).predictions.scores
        np.testing.assert_allclose(scores, alone.predictions.scores, rtol=0, atol=1e-12)


def test_one_ranking_serves_every_count(monkeypatch):
    calls, ranges = [], ranking.column_ranges
    monkeypatch.setattr(ranking, "column_ranges", lambda X: calls.append(X) or ranges(X))
    trail = Trail(split())
    for links in chains("reducer", "fisher", COUNTS):
        trail.through(links)
    assert len(calls) == 1


def test_a_matrix_that_can_change_is_never_remembered():
    total, X = shared(np.sum), np.ones((2, 2))
    with remembering({}):
        assert total(X) == 4
        X += 1
        assert total(X) == 8
