from dataclasses import dataclass
from math import log2, sqrt
from typing import Annotated, Any, Literal, Self

import numpy as np
from annotated_types import Gt, Le
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from qbench.arrays import Floats, Ints
from qbench.errors import UserError
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Seed
from qbench.resources import allowance, in_threads, require_memory
from qbench.stages.classifiers.logits import ClassWeight, row_weights
from qbench.stages.classifiers.votes import VotingClassifier

_ROWS_AT_ONCE = 1024
_FEWEST_CELLS_FOR_THREADS = 2000  # below it, a tree's time is spent in Python


@dataclass(eq=False, repr=False)
class RandomForest(VotingClassifier):
    """A random forest (Breiman 2001), grown by scikit-learn and kept as arrays.

    Parameters
    ----------
    n_estimators : trees
    max_features : the share of the features that a split may choose from, or `sqrt` or `log2`
    min_samples_leaf : the fewest rows in a leaf
    max_depth : the most splits from root to leaf
    class_weight : `balanced` weighs each class inversely to its rows, after any balancer
    """

    n_estimators: Count = 200
    max_features: Annotated[float, Gt(0), Le(1)] | Literal["sqrt", "log2"] = "sqrt"
    min_samples_leaf: Count = 1
    max_depth: Count | None = None
    class_weight: ClassWeight = None
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, codes = self.training_rows(X, y)
        trees: list[Any] = [None] * self.n_estimators
        seeds = np.random.RandomState(self.random_state).randint(2**31 - 1, size=len(trees))
        single = np.asfortranarray(features, np.float32)  # a split reads one feature at a time
        if not np.isfinite(single).all():
            raise UserError("trees work in single precision, which ends at 3e38. Use `standard`.")

        def grow(start: int, stop: int) -> None:
            trees[start:stop] = self._grown(single, codes, seeds[start:stop])

        worth_threads = len(codes) * self._tried(features.shape[1]) > _FEWEST_CELLS_FOR_THREADS
        in_threads(grow, len(seeds), threads=allowance().threads if worth_threads else 1)
        counts = [tree.node_count for tree in trees]
        self.roots_ = np.cumsum([0, *counts[:-1]])
        self.depth_ = max(tree.max_depth for tree in trees)
        left, right, feature, self.thresholds_, shares = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold", "value")
        )
        # A leaf leads to itself, so that all trees can be descended in step.
        children = np.array([left, right]) + self.roots_.repeat(counts)
        self.children_ = np.where(left < 0, np.arange(len(left)), children)
        self.features_, self.shares_ = np.maximum(feature, 0), shares[:, 0]
        return self

    @config_context(assume_finite=True, skip_parameter_validation=True)
    def _grown(self, X: Floats, codes: Ints, seeds: Ints) -> list[Any]:
        """`RandomForestClassifier`'s trees, without its costly copying of an estimator for each."""
        rows, rng, trees = len(codes), np.random.RandomState(), []
        chances = row_weights(self.class_weight, codes) / rows if self.class_weight else None
        grower = DecisionTreeClassifier(
            max_features=self._tried(X.shape[1]),
            min_samples_leaf=self.min_samples_leaf,
            max_depth=self.max_depth,
            random_state=rng,
        )
        for seed in seeds:
            rng.seed(seed)
            drawn = np.bincount(rng.choice(rows, rows, p=chances), minlength=rows)
            rng.seed(seed)
            trees.append(grower.fit(X, codes, sample_weight=drawn, check_input=False).tree_)
        return trees

    def predict_proba(self, X: ArrayLike) -> Floats:
        # The trees were grown in single precision.
        features = self.new_features(X).astype(np.float32)
        parts = np.split(features, range(_ROWS_AT_ONCE, len(features), _ROWS_AT_ONCE))
        return np.concatenate([self._mean_leaf(part) for part in parts])

    def _mean_leaf(self, X: Floats) -> Floats:
        nodes = np.tile(self.roots_, (len(X), 1))
        for _ in range(self.depth_):
            right = np.take_along_axis(X, self.features_[nodes], 1) > self.thresholds_[nodes]
            nodes = self.children_[right.astype(int), nodes]
        return self.shares_[nodes].mean(axis=1)

    def _tried(self, n_features: int) -> int:
        if isinstance(self.max_features, str):
            return max(1, int({"sqrt": sqrt, "log2": log2}[self.max_features](n_features)))
        return max(1, int(self.max_features * n_features))

    def default_grid(self) -> dict[str, Any]:
        return {"min_samples_leaf": [10, 3, 1], "max_features": ["sqrt", 0.3]}

    def forecast(self, shape: Shape) -> tuple[None, Cost]:
        memory = self.n_estimators * (2000 + 100 * shape.rows) + 12 * shape.rows * shape.features
        require_memory(memory, f"a forest of {self.n_estimators:,} trees", "Lower `n_estimators`.")
        splitting = shape.rows * log2(shape.rows) * self._tried(shape.features)
        seconds = self.n_estimators * (2.5e-4 + 4e-8 * splitting)
        return None, Cost(seconds=seconds, memory_bytes=memory)
