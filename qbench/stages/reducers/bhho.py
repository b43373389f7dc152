from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, Self

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_consistent_length

from qbench.arrays import Bools
from qbench.errors import UserError
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Probability, Seed
from qbench.resources import require_memory
from qbench.stages.base import Rows
from qbench.stages.reducers.hawks import Hunt, Transfer
from qbench.stages.reducers.neighbour_error import NeighbourError, grouped_folds
from qbench.stages.reducers.selector import Selector

_NEEDS = ("n_components", "n_features", "min_features")
_TRIES_PER_MOVE = 1.4  # a dive tries two masks
_MASKS_KEPT = 256  # among few features, the swarm keeps coming back to the same masks


@dataclass(eq=False, repr=False)
class BHHO(Selector):
    """Binary Harris hawks: a swarm's search for the features that suit nearest neighbours.

    Too et al. 2019, as Houssein et al. use it. It minimises α × error + (1 − α) × the share of
    features kept. The error is cross-validated within the training rows, with groups kept whole.
    The best fitness at the start and after each iteration is left in `convergence_`.

    Parameters
    ----------
    n_features : how many to keep; if unset, the search decides
    min_features : the fewest to keep; raised to what a later reducer needs
    n_hawks : masks in the swarm
    iterations : moves of each hawk
    transfer : a move's chance of setting a bit (s1 to s4) or of flipping it (v1 to v4)
    alpha : the weight α of the error
    n_neighbors : of the classifier that judges a mask
    folds : of the validation within the training rows
    """

    n_features: Count | None = None
    min_features: Count = 1
    n_hawks: Annotated[int, Ge(2), Le(10_000)] = 10
    iterations: Annotated[int, Ge(1), Le(1_000_000)] = 100
    transfer: Transfer = "v2"
    alpha: Probability = 0.99
    n_neighbors: Count = 5
    folds: Annotated[int, Ge(2)] = 5
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        features, codes = self.training_rows(X, y)
        check_consistent_length(codes, groups)
        rows, width = features.shape
        fewest = self._fewest(rows, width)
        rng = np.random.default_rng(self.random_state)
        members = np.arange(rows) if groups is None else np.asarray(groups)
        fold_of = grouped_folds(codes, members, min(self.folds, rows), rng)
        if not fold_of.any():
            raise UserError("BHHO validates on other groups, and all rows are of one group.")
        # A constant feature takes part only if the others are too few.
        constant = np.ptp(features, axis=0) == 0
        searched = np.sort(np.argsort(constant, kind="stable")[: max(fewest, np.sum(~constant))])
        error = NeighbourError(features[:, searched], codes, fold_of, self.n_neighbors)

        @lru_cache(_MASKS_KEPT)
        def known_fitness(bits: bytes) -> float:
            mask = np.frombuffer(bits, bool)
            return self.alpha * error(mask) + (1 - self.alpha) * np.count_nonzero(mask) / width

        def fitness(mask: Bools) -> float:
            return known_fitness(mask.tobytes())

        most = fewest if self.n_features else width
        hunt = Hunt(fitness=fitness, fewest=fewest, most=most, transfer=self.transfer, rng=rng)
        self.support_ = np.zeros(width, bool)
        self.support_[searched], self.convergence_ = hunt.run(
            len(searched), self.n_hawks, self.iterations
        )
        return self

    def link(self, before: Sequence[Any], after: Sequence[Any]) -> None:
        needs = (getattr(stage, name, None) for stage in (self, *after) for name in _NEEDS)
        self.min_features = max(need for need in needs if isinstance(need, int))

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        """The width is the least that it may keep, so that only what must fail is refused."""
        rows, width = shape.rows, shape.features
        fewest = self._fewest(rows, width)
        each = 3e-5 + 2e-8 * width + 1e-6 * rows + rows * rows * (5e-10 + 1e-12 * width)
        seconds = each * _TRIES_PER_MOVE * self.n_hawks * self.iterations
        cost = Cost(seconds=seconds, memory_bytes=self._memory_bytes(rows, width))
        return replace(shape, features=fewest), cost

    def record(self, train: Rows, test: Rows, *, detailed: bool) -> dict[str, Any]:
        return {"convergence": self.convergence_}

    def _memory_bytes(self, rows: int, width: int) -> int:
        return _MASKS_KEPT * width + 8 * (
            rows * min(rows, self.n_neighbors) * 2 + 3 * rows * width + 2 * self.n_hawks * width
        )

    def _fewest(self, rows: int, width: int) -> int:
        """How many features every mask has at least. Refuses what cannot be done."""
        work, remedy = f"BHHO on {rows:,} rows", "Use fewer rows (`dataset.sample`) or hawks."
        require_memory(self._memory_bytes(rows, width), work, remedy)
        fewest = max(self.min_features, self.n_features or 1)
        if fewest > width:
            raise UserError(
                f"it must keep {fewest} features, for its own settings or a later reducer's, but"
                f" gets only {width} feature(s). Ask for at most {width}."
            )
        return fewest
