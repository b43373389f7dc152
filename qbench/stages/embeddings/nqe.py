from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from qbench import registry
from qbench.arrays import Floats, Ints
from qbench.backends.base import Backend
from qbench.circuits.feature_map import FeatureMap, build_feature_map
from qbench.circuits.layouts import Entanglement
from qbench.circuits.pauli import Reps
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Positive, Seed
from qbench.stages import perceptron
from qbench.stages.base import Stage
from qbench.stages.optimizers import OPTIMIZERS
from qbench.stages.unit_scale import Scale, UnitScale


@dataclass(eq=False, repr=False)
class NQE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Stage):
    """Neural quantum embedding (Hur et al. 2024, as Astuti et al. 2025 use it).

    A network u = g(x) of shape n, 2n, 2n, n is trained so that the states ψ(u) of one class
    coincide and those of different classes are orthogonal. The loss is the mean over pairs of rows
    of (|⟨ψ(u)|ψ(u′)⟩|² − [same class])². `transform` returns u.

    Parameters
    ----------
    steps : gradient steps
    pairs : pairs of rows in a step
    learning_rate : of the optimizer
    optimizer : the study has `sgd`
    sampling : `balanced` draws every class equally often; the study has `uniform`
    feature_map : the circuit that prepares ψ
    reps : repetitions of the map
    entanglement : which qubits the map joins
    scale : how inputs are brought into [0, 1]
    """

    steps: Count = 1000
    pairs: Count = 10
    learning_rate: Positive = 0.01
    optimizer: Literal["adam", "sgd"] = "adam"
    sampling: Literal["balanced", "uniform"] = "balanced"
    feature_map: Any = "zz"
    reps: Reps = 3
    entanglement: Entanglement = "circular"
    scale: Scale = "minmax"
    backend: Any = "native"
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, codes = self.training_rows(X, y)
        rng, n = np.random.default_rng(self.random_state), features.shape[1]
        self.scaler_ = UnitScale(self.scale)
        scaled = self.scaler_.fit_transform(features)
        self.sizes_ = np.array([n, 2 * n, 2 * n, n])
        self.weights_ = perceptron.initial_weights(self.sizes_, rng)
        drawn = self._draw_pairs(codes, rng)
        same_class = (codes[drawn[:, ::2]] == codes[drawn[:, 1::2]]).astype(float)
        loss_and_gradient = self.objective()
        update = OPTIMIZERS[self.optimizer](self.weights_, self.learning_rate)
        self.loss_curve_ = np.empty(self.steps)
        for step in range(self.steps):
            loss, gradient = loss_and_gradient(self.weights_, scaled[drawn[step]], same_class[step])
            self.loss_curve_[step] = loss
            update(gradient)
        if not np.isfinite(self.weights_).all():
            raise FloatingPointError("the loss became NaN. Lower learning_rate.")
        return self

    def transform(self, X: ArrayLike) -> Floats:
        features = self.new_features(X)
        return perceptron.forward(self.sizes_, self.weights_, self.scaler_.apply(features))[0]

    def objective(self) -> Callable[[Floats, Floats, Floats], tuple[float, Floats]]:
        """The loss and its gradient, from weights, rows in consecutive pairs, and their targets."""
        sizes, encoding = self.sizes_, self.encoding(int(self.sizes_[-1]))
        pair_fidelities = self._backend().pair_fidelities(encoding.circuit)

        def evaluate(weights: Floats, rows: Floats, targets: Floats) -> tuple[float, Floats]:
            outputs, activations = perceptron.forward(sizes, weights, rows)
            fidelities, by_angle = pair_fidelities(encoding.angles(outputs))
            errors = fidelities - targets
            by_output = encoding.pullback(outputs, by_angle)
            by_output *= (errors * (2 / len(errors))).repeat(2)[:, None]
            gradient = perceptron.backward(sizes, weights, activations, by_output)
            return errors.dot(errors) / len(errors), gradient

        return evaluate

    def encoding(self, n_features: int) -> FeatureMap:
        return build_feature_map(
            self.feature_map, n_features, reps=self.reps, entanglement=self.entanglement
        )

    def trained_circuit(self) -> dict[str, Any]:
        """The parameters with which a classifier runs this stage's circuit on its output."""
        return {name: getattr(self, name) for name in ("feature_map", "reps", "entanglement")}

    def _draw_pairs(self, codes: Ints, rng: np.random.Generator) -> Ints:
        chances = 1 / np.bincount(codes)[codes] if self.sampling == "balanced" else codes * 0 + 1
        return rng.choice(len(codes), (self.steps, 2 * self.pairs), p=chances / chances.sum())

    def _backend(self) -> Backend:
        return registry.create("backend", self.backend)

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        step = self._backend().pair_fidelities_cost(
            self.encoding(shape.features).circuit, self.pairs
        )
        return shape, replace(step, seconds=step.seconds + 2e-5) * self.steps

    @property
    def _n_features_out(self) -> int:
        return int(self.sizes_[-1])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
