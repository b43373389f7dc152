import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from qbench.arrays import Floats
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, NonNegative, Positive, Seed
from qbench.resources import require_memory
from qbench.stages import perceptron
from qbench.stages.base import Rows
from qbench.stages.classifiers.logits import (
    ClassWeight,
    LogitClassifier,
    cross_entropy,
    row_weights,
)
from qbench.stages.preprocess.scale import Standard
from qbench.stages.training import Stepped, Trained, shape_of


def _flat(model: MLPClassifier) -> Floats:
    return np.concatenate(
        [np.append(*layer) for layer in zip(model.coefs_, model.intercepts_, strict=True)]
    )


@contextmanager
def _failing_plainly() -> Iterator[None]:
    """scikit-learn answers Ctrl-C with a half-trained network, and blames the data for a NaN."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("error", "Training interrupted")
        try:
            yield
        except UserWarning as warning:
            raise warning.__context__ or warning from None
        except ValueError as error:
            if "non-finite" in str(error):
                raise FloatingPointError("the loss became NaN. Lower learning_rate.") from error
            raise


@dataclass(eq=False, repr=False)
class NN(Trained, LogitClassifier):
    """A multilayer perceptron with ReLU units, fitted by scikit-learn.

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
        self.scaler_ = Standard().fit(features) if self.standardize else None
        self.sizes_ = self._sizes(features.shape[1], len(self.classes_))
        inputs, rng = self._inputs(features), np.random.default_rng(self.random_state)
        train, held = self.training_sides(codes, groups, rng)
        rows = inputs[train], codes[train]
        weighting = row_weights(self.class_weight, codes[train]) if self.class_weight else None
        model = MLPClassifier(
            self.sizes_[1:-1].tolist(),
            solver=self.optimizer,
            alpha=self.alpha,
            batch_size=min(self.batch_size, len(train)),
            learning_rate_init=self.learning_rate,
            max_iter=self.epochs,
            n_iter_no_change=self.epochs,
            random_state=np.random.RandomState(self.random_state),
        )

        def at_once(stepped: Stepped) -> None:
            weights = _flat(model.fit(*rows, sample_weight=weighting))
            for loss in model.loss_curve_:
                stepped(loss, weights)

        def by_epoch(stepped: Stepped) -> None:
            while True:
                model.partial_fit(*rows, sample_weight=weighting, classes=np.unique(codes))
                stepped(model.loss_, _flat(model))

        def validation_loss(weights: Floats) -> float:
            logits = perceptron.forward(self.sizes_, weights, inputs[held])[0]
            return cross_entropy(
                logits, codes[held], row_weights(self.class_weight, codes[held], codes[train])
            )

        with _failing_plainly():
            self.weights_ = self.train(
                *(by_epoch, validation_loss) if len(held) else (at_once, None)
            )
        return self

    def _sizes(self, n_features: int, n_classes: int) -> np.ndarray:
        return perceptron.layer_sizes(n_features, self.hidden, n_classes if n_classes > 2 else 1)

    def _inputs(self, X: Floats) -> Floats:
        return np.ascontiguousarray(self.scaler_.apply(X) if self.scaler_ else X)

    def logits(self, X: Floats) -> Floats:
        return perceptron.forward(self.sizes_, self.weights_, self._inputs(X))[0]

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
        seconds = steps * (1e-4 + 1e-8 * weights) + self.epochs * shape.rows * weights * 2e-10
        return None, Cost(seconds=seconds, memory_bytes=memory)
