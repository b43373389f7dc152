from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from qbench import registry
from qbench.arrays import Floats, Ints
from qbench.backends.base import Backend, Device
from qbench.backends.common.sampled_pairs import sampled_pairs, sampled_pairs_cost
from qbench.backends.shots import SHOTS_OF_A_DEVICE
from qbench.circuits.circuit import Circuit
from qbench.circuits.feature_map import FeatureMap, build_feature_map
from qbench.circuits.layouts import Entanglement
from qbench.circuits.pauli import Paulis, Reps
from qbench.errors import UserError
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Positive, Seed
from qbench.resources import require_memory
from qbench.stages import perceptron
from qbench.stages.base import SYNTHETIC, Rows, Stage
from qbench.stages.embeddings.pair_loss import (
    PairLoss,
    circuit_similarity,
    pair_loss,
    rbf_similarity,
)
from qbench.stages.embeddings.separation import MOST_QUBITS, trace_distance
from qbench.stages.minimize import descend
from qbench.stages.training import Trained, shape_of
from qbench.stages.unit_scale import Scale, UnitScale

_MOST_DEFAULT_UNITS = 64
_VALIDATION_PAIRS = 256
_PAULI_MAPS = {"z": ["Z"], "zz": ["Z", "ZZ"], "pauli": ["Z", "ZZ"]}


@dataclass(eq=False, repr=False)
class NQE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Trained, Stage):
    """Neural quantum embedding (Hur et al. 2024, as Astuti et al. 2025 use it).

    A ReLU network u = g(x) is trained so that the states ψ(u) of one class coincide and those of
    different classes are orthogonal. The loss is the mean over pairs of rows of
    (|⟨ψ(u)|ψ(u′)⟩|² − [same class])². `transform` returns u.

    Parameters
    ----------
    steps : gradient steps
    patience : stop after so many steps without a better loss on held-back training rows
    validation_fraction : the share of each class that `patience` holds back
    pairs : pairs of rows in a step
    learning_rate : of the optimizer
    max_gradient : a longer gradient is cut to this length, so that `sgd` cannot run away
    optimizer : `adam`, or the study's `sgd`
    sampling : `balanced` draws every class equally often; the study has `uniform`
    hidden : units in each hidden layer; `none` is two layers of twice the inputs, at most 64
    n_components : features that the map takes, which for a Pauli map are its qubits; `none` is
        as many as the inputs
    output : u holds the map's `features`, or one value for each of its `angles`
    kernel : `quantum`, or `rbf` for the classical twin, with exp(−‖u − u′‖²) as the fidelity
    feature_map : the circuit that prepares ψ
    reps : repetitions of the map
    entanglement : which qubits the map joins
    paulis : the strings of the `pauli` map
    scale : how inputs are brought into [0, 1]
    shots : measurements of each simulated circuit; exact if unset
    backend : runs the circuits, all of which belong to training
    train_backend : takes the place of `backend`, if set
    """

    steps: Count = 1000
    pairs: Count = 10
    learning_rate: Positive = 0.01
    max_gradient: Positive | None = None
    optimizer: Literal["adam", "sgd"] = "adam"
    sampling: Literal["balanced", "uniform"] = "balanced"
    hidden: perceptron.Hidden | None = None
    n_components: Count | None = None
    output: Literal["features", "angles"] = "features"
    kernel: Literal["quantum", "rbf"] = "quantum"
    feature_map: Any = "zz"
    reps: Reps = 3
    entanglement: Entanglement = "circular"
    paulis: Paulis | None = None
    scale: Scale = "minmax"
    shots: Count | None = None
    backend: Any = "native"
    train_backend: Any = None
    random_state: Seed = None

    @property
    def most_steps(self) -> int:
        return self.steps

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        features, codes = self.training_rows(X, y)
        self.forecast(shape_of(features, codes))
        rng = np.random.default_rng(self.random_state)
        self.scaler_ = UnitScale(self.scale)
        scaled = self.scaler_.fit_transform(features)
        self.sizes_ = self._sizes(features.shape[1])
        self.initial_weights_ = perceptron.initial_weights(self.sizes_, rng)
        train, validation = self.training_sides(codes, groups, rng)
        batches = zip(*self._pairs(train, codes, self.steps, self.pairs, rng), strict=True)
        evaluate = self.objective(rng)

        def on_next_batch(weights: Floats) -> tuple[float, Floats]:
            rows, targets = next(batches)
            loss, gradient = evaluate(weights, scaled[rows], targets)
            if self.max_gradient and (length := np.linalg.norm(gradient)) > self.max_gradient:
                gradient *= self.max_gradient / length
            return loss, gradient

        validation_loss = None
        if len(validation):
            (held,), (wanted,) = self._pairs(validation, codes, 1, _VALIDATION_PAIRS, rng)
            validation_loss = lambda weights: evaluate(weights, scaled[held], wanted)[0]  # noqa: E731
        start = self.initial_weights_.copy()
        optimize = partial(descend, self.optimizer, on_next_batch, start, self.learning_rate)
        self.weights_ = self.train(optimize, validation_loss)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        features = self.new_features(X)
        return perceptron.forward(self.sizes_, self.weights_, self.scaler_.apply(features))[0]

    def objective(self, rng: np.random.Generator | None = None) -> PairLoss:
        """The loss and its gradient, from weights, rows in consecutive pairs, and their targets."""
        if self.kernel == "rbf":
            return pair_loss(self.sizes_, rbf_similarity)
        encoding, backend = self.encoding(self.n_features_in_), self._backend()
        if self.shots:
            pairs = sampled_pairs(backend, encoding.circuit, self.shots, np.random.default_rng(rng))
        else:
            pairs = backend.pair_fidelities(encoding.circuit)
        return pair_loss(self.sizes_, circuit_similarity(encoding, pairs))

    def encoding(self, n_features: int) -> FeatureMap:
        """The map that takes the network's output, for input rows of this width."""
        options = self._map(self.output)
        return build_feature_map(options.pop("feature_map"), self._outputs(n_features), **options)

    def trained_circuit(self) -> dict[str, Any]:
        """The parameters with which a classifier runs this stage's circuit on its output."""
        if self.kernel == "rbf":
            raise UserError("`feature_map: trained` needs a circuit, and `kernel: rbf` has none.")
        return self._map(self.output) | {"data_map": "product"}

    def _map(self, output: str) -> dict[str, Any]:
        options = {k: getattr(self, k) for k in ("feature_map", "reps", "entanglement", "paulis")}
        if output == "features":
            return options
        if self.feature_map not in list(_PAULI_MAPS):
            raise UserError("`output: angles` needs the feature map z, zz or pauli, by its name.")
        paulis = self.paulis or _PAULI_MAPS[self.feature_map]
        return options | {"feature_map": "per_gate", "paulis": paulis}

    def _plain_encoding(self, n_features: int) -> FeatureMap:
        options = self._map("features")
        return build_feature_map(options.pop("feature_map"), n_features, **options)

    def _outputs(self, n_features: int) -> int:
        width = self.n_components or n_features
        return width if self.output == "features" else self._plain_encoding(width).circuit.n_angles

    def _sizes(self, n_features: int) -> Ints:
        hidden = (
            [min(2 * n_features, _MOST_DEFAULT_UNITS)] * 2 if self.hidden is None else self.hidden
        )
        return perceptron.layer_sizes(n_features, hidden, self._outputs(n_features))

    def _pairs(
        self, rows: Ints, codes: Ints, steps: int, pairs: int, rng: np.random.Generator
    ) -> tuple[Ints, Floats]:
        """For each step, some of `rows` in consecutive pairs, and which pairs are of one class."""
        own = codes[rows]
        chances = 1 / np.bincount(own)[own] if self.sampling == "balanced" else np.ones(len(own))
        drawn = rng.choice(rows, (steps, 2 * pairs), p=chances / chances.sum())
        return drawn, (codes[drawn[:, ::2]] == codes[drawn[:, 1::2]]).astype(float)

    def _backend(self) -> Backend:
        return registry.create("backend", self.train_backend or self.backend)

    def devices(self) -> list[Device]:
        return [] if self.kernel == "rbf" else [self._backend().with_shots(self.shots)]

    def circuits(self, n_features: int) -> dict[str, Circuit]:
        return {} if self.kernel == "rbf" else {"feature_map": self.encoding(n_features).circuit}

    def record(self, train: Rows, test: Rows, *, detailed: bool) -> dict[str, Any]:
        record, n = self.curves(), self.n_features_in_
        if detailed:
            before, after = self.scaler_.apply(test.X), self.transform(test.X)
            record["embedding"] = {"before": before, "after": after, "y": test.y}
        if any(circuit.n_qubits > MOST_QUBITS for circuit in self.circuits(n).values()):
            return record
        trained = plain = None
        if self.kernel == "quantum":
            trained = self.encoding(n)
            plain = self._plain_encoding(n) if self.n_components in (None, n) else trained
        distances = record["trace_distance"] = {}
        for side, given in ("train", train), ("test", test):
            rows = given[np.flatnonzero(given.origins != SYNTHETIC)]
            before, after = self.scaler_.apply(rows.X), self.transform(rows.X)
            if self.n_components not in (None, n):  # the map cannot take such rows as they are
                before = perceptron.forward(self.sizes_, self.initial_weights_, before)[0]
            distances[f"{side}_before"] = trace_distance(plain, before, rows.y)
            distances[f"{side}_after"] = trace_distance(trained, after, rows.y)
        return record

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        sizes = self._sizes(shape.features).tolist()
        weights = sum((n + 1) * m for n, m in pairwise(sizes))
        memory = 40 * weights + 64 * self.steps * self.pairs
        memory += 8 * sum(sizes) * (2 * self.pairs + shape.rows)
        require_memory(
            memory,
            f"training {weights:,} weights on {self.steps * self.pairs:,} pairs",
            "Add a reducer, or lower `hidden`, `steps` or `pairs`.",
        )

        if self.shots and any(device.remote for device in self.devices()):
            raise UserError(SHOTS_OF_A_DEVICE, key=("shots",))

        def price(pairs: int) -> Cost:
            network = Cost(seconds=2e-5 + 3e-9 * weights * pairs, memory_bytes=memory)
            for circuit in self.circuits(shape.features).values():
                if self.shots:
                    network += sampled_pairs_cost(self._backend(), circuit, pairs)
                else:
                    network += self._backend().pair_fidelities_cost(circuit, pairs)
            return network

        cost = price(self.pairs) * self.steps
        if self.patience:
            cost += price(_VALIDATION_PAIRS) * self.most_checks
        return replace(shape, features=sizes[-1]), cost

    @property
    def _n_features_out(self) -> int:
        return int(self.sizes_[-1])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
