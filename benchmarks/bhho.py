"""One evaluation of BHHO's fitness against scikit-learn, and a whole search."""

from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.harness import Row, require_equal, timed
from qbench.stages.reducers.bhho import BHHO
from qbench.stages.reducers.neighbour_error import NeighbourError, grouped_folds


def _fitness(rows: int, genes: int, target: float | None = None) -> Row:
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(rows, genes)), np.arange(rows) % 2
    mask = rng.random(genes) < 0.5  # as wide as at the start of a search; later masks are cheaper
    fold_of = grouped_folds(y, np.arange(rows), 5, rng)
    error, folds = NeighbourError(X, y, fold_of, 5), PredefinedSplit(fold_of)
    ours = timed(lambda: error(mask))
    peer = timed(
        lambda: 1 - cross_val_score(KNeighborsClassifier(5), X[:, mask], y, cv=folds).mean()
    )
    require_equal(ours.result, peer.result)
    work = f"one BHHO fitness, {rows:,} rows × {genes:,} genes"
    return Row(work, ours, {"scikit-learn": peer}, target=target)


def rows() -> Iterator[Row]:
    yield _fitness(50, 2000, target=30)
    yield _fitness(5000, 500)
    X, y = np.random.default_rng(0).normal(size=(50, 2000)), np.arange(50) % 2
    search = timed(lambda: BHHO(random_state=0).fit(X, y))
    yield Row("a whole BHHO search, 10 hawks × 100 iterations", search)
