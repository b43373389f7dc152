"""Selectors that score every feature and keep the best."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from qbench.arrays import Bools, Floats, Ints
from qbench.errors import UserError
from qbench.forecast import Cost, Shape
from qbench.parameters import Count
from qbench.stages.preprocess.base import column_ranges
from qbench.stages.reducers.selector import Selector
from qbench.stages.sharing import shared


@dataclass(eq=False, repr=False)
class RankingSelector(Selector):
    """Keeps the `n_features` highest `scores_`. A constant feature scores −∞.

    Ties go to the higher Fisher score. A model that uses only a few features leaves the rest tied,
    and their order in the file says nothing of their worth.
    """

    n_features: Count = 10

    def rate(self, X: Floats, y: Ints) -> Floats:
        """A score for each feature. None of those given is constant."""
        raise NotImplementedError

    def rating_cost(self, shape: Shape) -> Cost:
        cells = shape.rows * shape.features
        return Cost(seconds=5e-4 + 1e-8 * cells, memory_bytes=32 * cells)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, labels = self.training_rows(X, y)
        varies, varying = _varying(features)
        self.notes_: list[str] = []
        if varies.sum() < self.n_features:
            self.notes_.append("fewer features vary than n_features")
        self.scores_, tie_breaks = np.full((2, len(varies)), -np.inf)
        if varies.any():
            self.scores_[varies] = self.rate(varying, labels)
        least = np.sort(self.scores_)[-self.n_features :][0]
        tied = varies & (self.scores_ == least)
        tie_breaks[tied] = fisher_scores(features[:, tied], labels)
        near = np.flatnonzero(~(self.scores_ < least))
        best = near[np.lexsort((-tie_breaks[near], -self.scores_[near]))[: self.n_features]]
        if (self.scores_[best] == 0).any():
            self.notes_.append("too few features scored above 0, so Fisher scores chose the rest")
        self.support_ = np.isin(np.arange(len(varies)), best)
        return self

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        if self.n_features > shape.features:
            raise UserError(
                f"n_features is {self.n_features}, but there are only {shape.features} to choose"
                " from. Use fewer, or no selector.",
                key=("n_features",),
            )
        return replace(shape, features=self.n_features), self.rating_cost(shape)


@shared
def _varying(X: Floats) -> tuple[Bools, Floats]:
    """Which features are not constant, and those features."""
    varies = column_ranges(X)[1] > 0
    return varies, X if varies.all() else X[:, varies]


@shared
def fisher_scores(X: Floats, y: Ints) -> Floats:
    """Σ n_c (μ_c − μ)² / Σ n_c σ_c², which is infinite where every class is constant."""
    counts = np.bincount(y)
    means, within = np.empty((len(counts), X.shape[1])), np.zeros(X.shape[1])
    for label, mean in enumerate(means):
        own = X[y == label]
        own -= own.mean(axis=0, out=mean)
        within += np.einsum("ij,ij->j", own, own)
    between = counts @ np.square(means - counts @ means / len(y))
    return np.divide(between, within, out=np.full(len(within), np.inf), where=within > 0)
