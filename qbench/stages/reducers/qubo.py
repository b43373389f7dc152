from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from annotated_types import Le

from qbench.arrays import Bools, Floats, Ints
from qbench.backends.annealers.base import new_annealer
from qbench.errors import UserError
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Seed
from qbench.stages.reducers.information import Bins, binned, information
from qbench.stages.reducers.ranking import RankingSelector

_BISECTIONS = 16
_LEAST_CANDIDATES = 30
_MOST_CANDIDATES = 1000
_NO_INFORMATION = 1e-8


def selection_qubo(relevance: Floats, redundancy: Floats, alpha: float) -> Floats:
    """Q, whose xᵀQx counts each pair twice. A feature with no information is never worth taking."""
    qubo = (1 - alpha) * redundancy
    np.fill_diagonal(qubo, -alpha * relevance)
    useless = np.flatnonzero(alpha * relevance < _NO_INFORMATION)
    qubo[useless, useless] = np.abs(qubo).max() or 1.0
    return qubo


@dataclass(eq=False, repr=False)
class QUBO(RankingSelector):
    """Keep features that tell much of the label and little of each other (Mücke et al. 2023).

    An annealer minimises xᵀQx, with Q_ii = −α I(X_i; Y) and Q_ij = (1 − α) I(X_i; X_j), and α is
    bisected until `n_features` remain. If no α leaves just that many, the nearest set is trimmed or
    filled by I(X_i; Y).

    Parameters
    ----------
    n_features : how many to keep
    candidates : the most informative features that enter the QUBO; if unset, three times
        `n_features` and at least 30
    bins : each feature is cut into this many bins, of equally many training rows
    reads : anneals for each α
    backend : the annealer
    """

    backend_kind = "annealer"

    candidates: Annotated[Count, Le(_MOST_CANDIDATES)] | None = None
    bins: Bins = 10
    reads: Count = 20
    backend: Any = "native"
    random_state: Seed = None

    def rate(self, X: Floats, y: Ints) -> Floats:
        """I(X_i; Y), raised above all others for the chosen features. A copy of another has −1."""
        codes = binned(X, self.bins)
        scores = information(codes, y).copy()
        pool = self._pool(codes, scores)
        pooled = codes[:, pool]
        redundancy = np.array([information(pooled, column) for column in pooled.T])
        scores[pool[self._bisect(scores[pool], redundancy)]] += 1 + scores.max()
        return scores

    def _pool(self, codes: Ints, scores: Floats) -> Ints:
        """The candidates. Copies are marked in `scores`, or they would win over weak features."""
        pool: dict[bytes, int] = {}
        for feature in np.argsort(-scores, kind="stable"):
            if len(pool) == self._pool_size():
                break
            # Naming each bin by its first row makes equal all columns that group the rows alike.
            _, firsts, bin_of = np.unique(codes[:, feature], return_index=True, return_inverse=True)
            if pool.setdefault(firsts[bin_of].tobytes(), feature) != feature:
                scores[feature] = -1
        return np.array(list(pool.values()))

    def _pool_size(self) -> int:
        size = self.candidates or min(_MOST_CANDIDATES, max(_LEAST_CANDIDATES, 3 * self.n_features))
        if size < self.n_features:
            raise UserError(
                f"n_features is {self.n_features}, but the QUBO has only {size} candidates."
                f" `candidates` can be up to {_MOST_CANDIDATES}.",
                key=("n_features",),
            )
        return size

    def _bisect(self, relevance: Floats, redundancy: Floats) -> Bools:
        self.alpha_ = 1.0
        nearest = np.ones(len(relevance), bool)
        if len(relevance) <= self.n_features:
            return nearest
        annealer = new_annealer(self.backend)
        rng = np.random.default_rng(self.random_state)
        low, high = 0.0, 1.0
        for _ in range(_BISECTIONS):
            alpha = (low + high) / 2
            kept = annealer.minimise(selection_qubo(relevance, redundancy, alpha), self.reads, rng)
            excess = kept.sum() - self.n_features
            if abs(excess) <= abs(nearest.sum() - self.n_features):
                nearest, self.alpha_ = kept, alpha
            if not excess:
                break
            low, high = (low, alpha) if excess > 0 else (alpha, high)
        else:
            self.notes_.append(
                "no α left just n_features, so the nearest set was trimmed or filled"
            )
        self.notes_ += sorted(annealer.notes)
        return nearest

    def rating_cost(self, shape: Shape) -> Cost:
        size, cells = min(self._pool_size(), shape.features), shape.rows * shape.features
        seconds = 1e-8 * cells + size * (1e-4 + 1e-8 * size * (shape.rows + self.bins**2))
        annealing = new_annealer(self.backend).minimise_cost(size, self.reads)
        return Cost(seconds=seconds, memory_bytes=16 * cells) + annealing * _BISECTIONS
