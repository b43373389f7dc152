"""Classical stages on wide and on long data, against scikit-learn's own."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import decomposition, feature_selection, metrics, neighbors, svm

from benchmarks.harness import Row, require_equal, timed
from qbench.stages.classifiers.knn import KNN
from qbench.stages.classifiers.svc import SVC
from qbench.stages.reducers.anova import Anova
from qbench.stages.reducers.information import binned
from qbench.stages.reducers.mutual_info import MutualInfo
from qbench.stages.reducers.pca import PCA

_PEER_GENES = 300


def _cohort(n_rows: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = np.random.default_rng(0).normal(size=(n_rows, width)), np.arange(n_rows) % 2
    X[:, :5] += y[:, None]
    return X, y


def _row(work: str, stage: Any, peer: Any, method: str, n_rows: int, width: int) -> Row:
    """A fit on `n_rows`, then `method` on a fifth as many new rows."""
    X, y = _cohort(n_rows + n_rows // 5, width)
    train, new = (X[:n_rows], y[:n_rows]), X[n_rows:]
    ours = timed(lambda: getattr(stage.fit(*train), method)(new))
    theirs = timed(lambda: getattr(peer.fit(*train), method)(new))
    # libsvm stops within 1e-3 of its optimum.
    require_equal(ours.result, theirs.result, 5e-3 if isinstance(stage, SVC) else 1e-8)
    return Row(f"{work}, {n_rows:,} rows × {width:,} features", ours, {"scikit-learn": theirs})


def rows() -> Iterator[Row]:
    exact_pca = decomposition.PCA(8, svd_solver="full")
    yield _row("PCA to 8", PCA(8), exact_pca, "transform", 100, 60_000)
    yield _row(
        "ANOVA selection", Anova(), feature_selection.SelectKBest(), "transform", 100, 60_000
    )
    X, y = _cohort(100, 60_000)
    ours, bins = timed(lambda: MutualInfo().fit(X, y).scores_), binned(X[:, :_PEER_GENES], 10)
    theirs = timed(
        lambda: [metrics.mutual_info_score(gene, y) for gene in bins.T], share=_PEER_GENES / 60_000
    )
    require_equal(ours.result[:_PEER_GENES], theirs.result)
    yield Row("mutual information, 100 rows × 60,000 features", ours, {"scikit-learn": theirs})
    for size in (50, 11), (100, 60_000), (5000, 200):
        yield _row("RBF SVC", SVC(), svm.SVC(), "decision_function", *size)
    yield _row("5 neighbours", KNN(), neighbors.KNeighborsClassifier(), "predict_proba", 5000, 500)
