"""The cross-validated error of k nearest neighbours on a subset of the features."""

from itertools import combinations_with_replacement

import numpy as np

from qbench.arrays import Bools, Floats, Ints
from qbench.jit import compiled
from qbench.stages.distances import insert

_TILE = 256  # rows and columns of the products that are held at once, in the cache


def grouped_folds(y: Ints, groups: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """Each row's fold. Groups are shuffled and dealt in turn, a class at a time."""
    _, first_rows, group_of = np.unique(groups, return_index=True, return_inverse=True)
    order = rng.permutation(len(first_rows))
    order = order[np.argsort(y[first_rows][order], kind="stable")]
    return (np.argsort(order) % folds)[group_of]


@compiled
def _meet(
    products: Floats,
    corner: tuple[int, int],
    half_norms: Floats,
    next_fold: Ints,
    least: Floats,
    nearest: Ints,
) -> None:
    """Offer the two rows of each pair in a tile to each other, if their folds differ."""
    top, left = corner
    right = left + products.shape[1]
    limits, halves = least[left:right, -1].copy(), half_norms[left:right]
    for row in range(top, top + len(products)):
        limit, half, own = least[row, -1], half_norms[row], products[row - top]
        for t in range(max(0, next_fold[row] - left), len(own)):
            # Half the squared distance, less a term that is the same for all of a row's pairs.
            if halves[t] - own[t] < limit:
                limit = insert(least, nearest, row, halves[t] - own[t], left + t)
            if half - own[t] < limits[t]:
                limits[t] = insert(least, nearest, left + t, half - own[t], row)


@compiled
def _mistakes(nearest: Ints, y: Ints) -> int:
    votes, wrong = np.empty(y.max() + 1, np.int64), 0
    for row in range(len(y)):
        votes[:] = 0
        for other in nearest[row]:
            votes[y[other]] += other >= 0
        wrong += votes.argmax() != y[row]
    return wrong


class NeighbourError:
    """A row's neighbours are sought outside its fold. One product serves both rows of a pair."""

    def __init__(self, X: Floats, y: Ints, fold_of: Ints, k: int) -> None:
        order = np.argsort(fold_of, kind="stable")
        # Centred on a value of the data, so that whole numbers stay whole and their ties exact.
        centre = np.quantile(X, 0.5, axis=0, method="lower")
        self._by_feature = np.ascontiguousarray((X[order] - centre).T)
        self._y, self._shape = y[order], (len(y), min(k, len(y)))
        self._next_fold = np.searchsorted(fold_of[order], fold_of[order], side="right")
        # In this order every row meets the others in theirs, so that ties go to the first.
        self._corners = [
            (top, left)
            for top, left in combinations_with_replacement(range(0, len(y), _TILE), 2)
            if self._next_fold[top] < min(left + _TILE, len(y))
        ]

    def __call__(self, mask: Bools) -> float:
        kept = self._by_feature.compress(mask, axis=0)
        half_norms = np.einsum("ji,ji->i", kept, kept) / 2
        least, nearest = np.full(self._shape, np.inf), np.full(self._shape, -1)
        for top, left in self._corners:
            products = kept[:, top : top + _TILE].T @ kept[:, left : left + _TILE]
            _meet(products, (top, left), half_norms, self._next_fold, least, nearest)
        return _mistakes(nearest, self._y) / len(self._y)
