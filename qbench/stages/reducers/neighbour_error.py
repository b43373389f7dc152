"""The cross-validated error of k nearest neighbours on a subset of the features."""

import numpy as np

from qbench.arrays import Bools, Floats, Ints
from qbench.jit import compiled


def grouped_folds(y: Ints, groups: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """Each row's fold. Groups are shuffled and dealt in turn, a class at a time."""
    _, first_rows, group_of = np.unique(groups, return_index=True, return_inverse=True)
    order = rng.permutation(len(first_rows))
    order = order[np.argsort(y[first_rows][order], kind="stable")]
    return (np.argsort(order) % folds)[group_of]


@compiled
def _mistakes(products: Floats, y: Ints, fold_of: Ints, edges: Ints, k: int) -> int:
    """Rows are in order of their folds, which begin at `edges`. Ties go to the first."""
    n_rows, wrong = len(y), 0
    half_norms = np.diag(products) / 2
    distances, labels = np.empty(k), np.empty(k, np.int64)
    votes = np.empty(y.max() + 1, np.int64)
    for row in range(n_rows):
        distances[:], labels[:], votes[:] = np.inf, -1, 0
        farthest, fold = np.inf, fold_of[row]
        for start, stop in ((edges[0], edges[fold]), (edges[fold + 1], edges[-1])):
            for other in range(start, stop):
                # Half the squared distance, less a term that is the same for the whole row.
                distance = half_norms[other] - products[row, other]
                if distance < farthest:
                    place = k - 1
                    while place and distances[place - 1] > distance:
                        distances[place], labels[place] = distances[place - 1], labels[place - 1]
                        place -= 1
                    distances[place], labels[place] = distance, y[other]
                    farthest = distances[k - 1]
        for label in labels:
            if label >= 0:
                votes[label] += 1
        wrong += votes.argmax() != y[row]
    return wrong


class NeighbourError:
    """One matrix product serves every fold: a row's neighbours are sought outside its own."""

    def __init__(self, X: Floats, y: Ints, fold_of: Ints, k: int) -> None:
        order = np.argsort(fold_of, kind="stable")
        # Centred on a value of the data, so that whole numbers stay whole and their ties exact.
        centre = np.quantile(X, 0.5, axis=0, method="lower")
        self._by_feature = np.ascontiguousarray((X[order] - centre).T)
        edges = np.searchsorted(fold_of[order], np.arange(fold_of.max() + 2))
        self._layout = y[order], fold_of[order], edges, min(k, len(y))

    def __call__(self, mask: Bools) -> float:
        kept = self._by_feature.compress(mask, axis=0)
        return _mistakes(kept.T @ kept, *self._layout) / kept.shape[1]
