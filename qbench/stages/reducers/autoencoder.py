import warnings
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning

from qbench.arrays import Floats
from qbench.errors import UserError
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, NonNegative, Seed
from qbench.resources import require_memory
from qbench.stages.base import Stage
from qbench.stages.reducers.pca import PCA


@dataclass(eq=False, repr=False)
class Autoencoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Stage):
    """The narrow middle layer of a network that learns to reproduce its input. Uses no labels.

    Jain et al. 2018 name an autoencoder as the alternative to their QCrush, which is unpublished.
    This is not QCrush. The layers are features, hidden, n_components, hidden, features, with tanh
    between them, and L-BFGS lowers the squared error.

    Parameters
    ----------
    n_components : the width of the middle layer, whose values lie in [−1, 1]
    hidden : the width of the layer on each side of it
    steps : iterations of L-BFGS
    weight_decay : the penalty on squared weights
    """

    n_components: Count = 4
    hidden: Count = 32
    steps: Count = 200
    weight_decay: NonNegative = 0.1
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        from sklearn.neural_network import MLPRegressor

        features = self.training_features(X)
        rows, width = features.shape
        self._cost(rows, width)
        self.mean_ = features.mean(axis=0)
        inputs = features - self.mean_
        # Wide rows span few dimensions. Within those the error is the same, and far cheaper.
        axes = PCA(rows).fit(features).components_.T if width > rows else None
        inputs = inputs if axes is None else inputs @ axes
        spread = inputs.std() or 1.0
        network = MLPRegressor(
            hidden_layer_sizes=(self.hidden, self.n_components, self.hidden),
            activation="tanh",
            solver="lbfgs",
            alpha=self.weight_decay,
            max_iter=self.steps,
            random_state=self.random_state,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(inputs / spread, (inputs / spread).squeeze() if rows > 1 else inputs)
        first, second = network.coefs_[:2]
        self.weights_ = [(first if axes is None else axes @ first) / spread, second]
        self.biases_ = network.intercepts_[:2]
        return self

    def transform(self, X: ArrayLike) -> Floats:
        units = self.new_features(X) - self.mean_
        for weights, biases in zip(self.weights_, self.biases_, strict=True):
            units = np.tanh(units @ weights + biases)
        return units

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        if self.n_components > shape.features:
            raise UserError(
                f"n_components is {self.n_components}, but there are only {shape.features}"
                " feature(s) to compress.",
                key=("n_components",),
            )
        return replace(shape, features=self.n_components), self._cost(shape.rows, shape.features)

    def _cost(self, rows: int, features: int) -> Cost:
        weights = 2 * self.hidden * (min(rows, features) + self.n_components)
        memory = 400 * weights + 32 * rows * (features + 2 * self.hidden)
        require_memory(memory, "the autoencoder", "Lower `hidden`, or put a selector before it.")
        step = 3e-4 + weights * (1e-7 + 3e-10 * rows) + 2e-8 * rows * self.hidden
        return Cost(seconds=self.steps * step, memory_bytes=memory)

    @property
    def _n_features_out(self) -> int:
        return len(self.biases_[-1])
