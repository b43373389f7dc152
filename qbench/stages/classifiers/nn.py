from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from math import ceil
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from qbench.arrays import Floats, Ints
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, NonNegative, Positive, Seed
from qbench.resources import require_memory
from qbench.stages import perceptron
from qbench.stages.base import Rows
from qbench.stages.classifiers.logits import (
    ClassWeight,
    LogitClassifier,
    row_weights,
    softmax_loss,
    weighted_targets,
)
from qbench.stages.optimizers import adam, nesterov
from qbench.stages.preprocess.scale import standardized
from qbench.stages.training import Stepped, Trained, shape_of

Layers = list[tuple[Floats, Floats]]  # the matrix and the biases of each

_OPTIMIZERS: dict[str, Any] = {"adam": partial(adam, raw_epsilon=True), "sgd": nesterov}


def _layers(sizes: Ints, flat: Floats) -> Layers:
    """Views of a vector that is laid out as a perceptron's weights are."""
    shapes = [(n + 1, m) for n, m in pairwise(sizes.tolist())]
    parts = np.split(flat, np.cumsum([n * m for n, m in shapes])[:-1])
    return [(whole[:-1], whole[-1]) for whole in map(np.reshape, parts, shapes)]


def _forward(layers: Layers, X: Floats) -> list[Floats]:
    """The inputs, each hidden layer's units, and the logits. Batches are large enough for BLAS."""
    units = [X]
    for matrix, biases in layers:
        totals = units[-1] @ matrix
        totals += biases
        units.append(totals if len(units) == len(layers) else np.maximum(totals, 0, out=totals))
    return units


def _loss(logits: Floats, targets: Floats) -> tuple[float, Floats]:
    """With its gradient by the logits. Of two classes, the first has none, which counts as 0."""
    by_class, outputs = np.zeros(targets.shape), logits.shape[1]
    by_class[-outputs:] = logits.T
    loss, gradient = softmax_loss(by_class, targets)
    return loss, gradient[-outputs:].T


def _backpropagate(
    layers: Layers, X: Floats, targets: Floats, alpha: float, slopes: Layers
) -> float:
    """Fill `slopes`, and return the penalised loss for each unit of the rows' weight."""
    *units, logits = _forward(layers, X)
    total = targets.sum()
    loss, deltas = _loss(logits, targets * (len(X) / total))
    for depth in reversed(range(len(layers))):
        matrix, (by_matrix, by_bias) = layers[depth][0], slopes[depth]
        np.matmul(units[depth].T, deltas, out=by_matrix)
        by_matrix += alpha / total * matrix
        deltas.sum(axis=0, out=by_bias)
        loss += alpha / total / 2 * np.vdot(matrix, matrix)
        if depth:
            deltas = deltas @ matrix.T
            deltas *= units[depth] > 0
    return loss


@dataclass(eq=False, repr=False)
class NN(Trained, LogitClassifier):
    """A multilayer perceptron with ReLU units, trained as scikit-learn's `MLPClassifier` is.

    Parameters
    ----------
    patience : stop after so many epochs without a better loss on held-back training rows
    validation_fraction : the share of each class that `patience` holds back
    hidden : units in each hidden layer
    alpha : the strength of the penalty on squared weights
    epochs : passes over the training rows
    learning_rate : of the optimizer
    optimizer : `adam`, or `sgd` with Nesterov's momentum
    batch_size : rows in a step
    standardize : give every input unit variance first, which a reducer or embedding does not
    class_weight : `balanced` weighs each class inversely to its rows, after any balancer
    """

    hidden: perceptron.Hidden = (32,)
    alpha: NonNegative = 0.3
    epochs: Count = 100
    learning_rate: Positive = 0.01
    optimizer: Literal["adam", "sgd"] = "adam"
    batch_size: Count = 256
    standardize: bool = True
    class_weight: ClassWeight = None
    random_state: Seed = None

    @property
    def most_steps(self) -> int:
        return self.epochs

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        features, codes = self.training_rows(X, y)
        self.forecast(shape_of(features, codes))
        scaler, inputs = standardized(features) if self.standardize else (None, features)
        self.scaler_ = scaler
        self.sizes_ = self._sizes(features.shape[1], len(self.classes_))
        train, held = self.training_sides(codes, groups, np.random.default_rng(self.random_state))

        def side(rows: Ints) -> tuple[Floats, Floats]:
            weights = row_weights(self.class_weight, codes[rows], like=codes[train])
            return inputs[rows], weighted_targets(codes[rows], len(self.classes_), weights)

        validation_loss = partial(self._validation_loss, *side(held)) if len(held) else None
        self.weights_ = self.train(partial(self._descend, *side(train)), validation_loss)
        return self

    def _descend(self, X: Floats, targets: Floats, stepped: Stepped) -> None:
        """An epoch a step, from Glorot's starting weights."""
        rng, pairs = np.random.RandomState(self.random_state), pairwise(self.sizes_)
        weights = np.concatenate(
            [rng.uniform(-1, 1, (n + 1) * m) * np.sqrt(6 / (n + m)) for n, m in pairs]
        )
        gradient, order = np.empty_like(weights), np.arange(len(X))
        layers, slopes = _layers(self.sizes_, weights), _layers(self.sizes_, gradient)
        update = _OPTIMIZERS[self.optimizer](weights, self.learning_rate)
        while True:
            batches: list[Any] = [slice(None)]
            if len(X) > self.batch_size:
                order = order[rng.permutation(len(X))]
                batches = np.split(order, range(self.batch_size, len(X), self.batch_size))
            loss = 0.0
            for batch in batches:
                rows = X[batch]
                loss += len(rows) * _backpropagate(
                    layers, rows, targets[:, batch], self.alpha, slopes
                )
                update(gradient)
            stepped(loss / len(X), weights)

    def _validation_loss(self, X: Floats, targets: Floats, weights: Floats) -> float:
        return _loss(_forward(_layers(self.sizes_, weights), X)[-1], targets)[0]

    def _sizes(self, n_features: int, n_classes: int) -> np.ndarray:
        return perceptron.layer_sizes(n_features, self.hidden, n_classes if n_classes > 2 else 1)

    def logits(self, X: Floats) -> Floats:
        inputs = self.scaler_.apply(X) if self.scaler_ else X
        return _forward(_layers(self.sizes_, self.weights_), inputs)[-1]

    def default_grid(self) -> dict[str, Any]:
        return {"alpha": [10, 1, 0.1], "hidden": [[32], [32, 16]]}

    def record(self, train: Rows, test: Rows, *, detailed: bool) -> dict[str, Any]:
        return self.curves()

    def forecast(self, shape: Shape) -> tuple[None, Cost]:
        sizes = self._sizes(shape.features, len(shape.class_counts)).tolist()
        weights = sum((n + 1) * m for n, m in pairwise(sizes))
        memory = 64 * weights + 24 * shape.rows * sum(sizes)
        require_memory(memory, f"a network of {weights:,} weights", "Lower `hidden`.")
        steps = self.epochs * ceil(shape.rows / self.batch_size)
        seconds = steps * (4e-5 + 3e-9 * weights) + self.epochs * shape.rows * weights * 1.2e-10
        return None, Cost(seconds=seconds, memory_bytes=memory)
