"""Grid searches over classical stages, beside `GridSearchCV` on a Pipeline, each on one core."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.harness import Row, require_equal
from benchmarks.stages import LONG, SMALL, WIDE, Size, briefly, cohort, rival, titled, worst_of
from qbench.data.dataset import Dataset
from qbench.evaluation.model import Model, StageSpec
from qbench.evaluation.protocol import Protocol
from qbench.evaluation.search import OuterFold
from qbench.evaluation.splits import Fold, inner_splits
from qbench.runner.work import single_threaded_libraries

_SCALING = [StageSpec(kind="preprocess", name=name) for name in ("impute", "standard")]
_PEER_KEYS = {"n_features": "k"}


def _search(size: Size, stages: list[StageSpec], peers: list[Any], every: int = 1) -> Row:
    """The first stage has the grid. The peer tries one candidate in `every`."""
    (X, y), fold = cohort(*size), Fold(0, 0, "external")
    names, groups = {"classes": (), "features": (), "samples": ()}, np.arange(len(y))
    data = Dataset(name="", X=X, y=y, groups=groups, **names)
    model = Model(name="", stages=(*_SCALING, *stages))
    protocol = Protocol(inner_folds=3) if size == SMALL else Protocol(validation=0.2)
    tried = [
        {f"1__{_PEER_KEYS.get(key, key)}": [value] for (_, key), value in candidate.items()}
        for candidate in list(model.candidates())[::every]
    ]
    pipeline = Pipeline([(str(i), step) for i, step in enumerate([StandardScaler(), *peers])])
    splits = inner_splits(y, groups, protocol, 0, fold)
    peer = GridSearchCV(pipeline, tried, scoring="roc_auc", cv=splits, refit=False)
    with single_threaded_libraries(), warnings.catch_warnings(action="ignore"):
        ours = briefly(lambda: OuterFold(data, protocol, 0, fold).search([model])[0].tried)
        theirs = briefly(lambda: peer.fit(X, y), share=len(tried) / model.n_candidates)
    found = [metrics["auc"] for _, metrics in ours.result[::every]]
    require_equal(found, peer.cv_results_["mean_test_score"], 0.012)  # one pair of rows, on 20
    work = f"{model.n_candidates} candidates of {titled(stages[0].name, size)}"
    return Row(work, ours, {"GridSearchCV": theirs})


def _classifier(name: str, size: Size, every: int, **grid: tuple[Any, ...]) -> Row:
    options, peer, _ = rival(name, size)
    stage = StageSpec(kind="classifier", name=name, parameters=options, grid=grid)
    return _search(size, [stage], [peer], every)


def rows() -> Iterator[Row]:
    sizes, Cs = (SMALL, LONG, WIDE), (0.1, 1, 10, 100)
    widths = [tuple(factor / size[1] for factor in (0.05, 0.25, 1, 4)) for size in sizes]
    yield worst_of(
        [_classifier("svc", s, 6, gamma=g, C=Cs) for s, g in zip(sizes, widths, strict=True)]
    )
    votes = {"n_neighbors": (21, 15, 9, 5, 3, 1), "weights": ("uniform", "distance")}
    yield worst_of([_classifier("knn", size, 5, **votes) for size in sizes])
    yield worst_of([_classifier("logistic", s, 2, C=(1e-4, 1e-3, 0.01, 0.1)) for s in sizes])
    yield _classifier("nn", SMALL, 1, alpha=(10, 1, 0.1))
    yield _classifier("random_forest", SMALL, 1, min_samples_leaf=(3, 1))
    yield _classifier("xgboost", SMALL, 1, max_depth=(1, 3, 6))
    svc, counts = StageSpec(kind="classifier", name="svc"), (4, 8, 12, 16)
    for name, key, peer in (
        ("anova", "n_features", SelectKBest()),
        ("pca", "n_components", PCA(svd_solver="full")),
    ):
        reducer = StageSpec(kind="reducer", name=name, grid={key: counts})
        yield _search(WIDE, [reducer, svc], [peer, SVC()], 4)
