"""One evaluation of BHHO's fitness against scikit-learn, and a whole search."""

from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.harness import Row, require_equal, timed
from qbench.stages.reducers.bhho import BHHO
from qbench.stages.reducers.neighbour_error import NeighbourError, grouped_folds


def rows() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 2000)), np.arange(50) % 2
    mask = rng.random(2000) < 0.5  # as wide as at the start of a search; later masks are cheaper
    fold_of = grouped_folds(y, np.arange(50), 5, rng)
    error, folds = NeighbourError(X, y, fold_of, 5), PredefinedSplit(fold_of)
    ours = timed(lambda: error(mask))
    peer = timed(
        lambda: 1 - cross_val_score(KNeighborsClassifier(5), X[:, mask], y, cv=folds).mean()
    )
    require_equal(ours.result, peer.result)
    yield Row("one BHHO fitness, 50 rows × 2000 genes", ours, {"scikit-learn": peer}, target=30)
    search = timed(lambda: BHHO(random_state=0).fit(X, y))
    yield Row("a whole BHHO search, 10 hawks × 100 iterations", search)
