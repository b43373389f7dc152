"""A feature map, an ansatz and a readout, trained together: what QNN and QCNN share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from qbench import registry
from qbench.arrays import Floats, Ints
from qbench.backends.base import Backend, Network
from qbench.backends.common.sampled_network import sampled_network, sampled_network_cost
from qbench.backends.shots import SHOTS_OF_A_DEVICE, multinomial, sampled_rows
from qbench.circuits.circuit import Circuit
from qbench.errors import UserError
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Positive
from qbench.stages.base import Rows
from qbench.stages.classifiers.logits import (
    ClassWeight,
    LogitClassifier,
    row_weights,
    weighted_targets,
)
from qbench.stages.classifiers.readout import (
    CrossEntropy,
    initial_readout,
    outcomes_of,
    read,
    shuffled_batches,
)
from qbench.stages.encoding import EncodingStage
from qbench.stages.minimize import Optimizer, evaluations, minimize
from qbench.stages.optimizers import OPTIMIZERS
from qbench.stages.trained_map import adopt_trained_map
from qbench.stages.training import Trained, shape_of

_USUAL_STEPS = {"lbfgs": 100, "cobyla": 200, "adam": 500, "sgd": 1000, "spsa": 1000}
_SECONDS_PER_STEP = {"cobyla": 1e-3, "lbfgs": 1e-4}  # spent outside the circuit

SHARED_PARAMETERS = """\
trained_readout : learn a scale and a bias between the outcomes and the softmax
optimizer : `lbfgs`, `adam` and `sgd` use gradients; `cobyla` and `spsa` only the loss. `auto` is
    `lbfgs`, or `adam` where training takes shots
steps : the most steps; for `lbfgs` and `cobyla`, evaluations of the loss. If unset, 100 for
    `lbfgs`, 200 for `cobyla`, 500 for `adam`, and else 1000
learning_rate : of `adam`, `sgd` and `spsa`
batch_size : rows in a step of `adam` or `sgd`; `none` takes all
patience : stop after so many steps without a better loss on held-back training rows
validation_fraction : the share of each class that `patience` holds back
class_weight : `balanced` weighs each class inversely to its rows, after any balancer
feature_map : the circuit that encodes a row; `trained` takes the embedding's
reps : repetitions of the map
entanglement : which qubits the map joins
paulis : the strings of the `pauli` map
data_map : how a pair of features becomes an angle: Π(π − x), or exp(−gamma (x_j − x_k)²)
gamma : the width of the `gaussian` data map; `scale` is 1 / (features × variance)
scale : `minmax` scales each feature, `common` all by one factor, and `none` not at all
bandwidth : `auto` finds the factor that gives `kernel_median`, or is 1 with `scale: none`
kernel_median : the median fidelity between training rows that `auto` aims at; 0.9 if unset
shots : measurements of each simulated circuit, in training too; exact if unset
backend : runs the circuits
train_backend : runs those of training, if it should differ from `backend`
"""


@dataclass(eq=False, repr=False)
class VariationalClassifier(Trained, EncodingStage, LogitClassifier):
    default_median = 0.9

    trained_readout: bool = True
    optimizer: Literal["auto", Optimizer] = "auto"
    steps: Count | None = None
    learning_rate: Positive = 0.02
    batch_size: Count | None = 32
    class_weight: ClassWeight = None

    @property
    def _trainer(self) -> Backend:
        return registry.create("backend", self.train_backend or self.backend)

    @property
    def _optimizer(self) -> Optimizer:
        if self.optimizer != "auto":
            return self.optimizer
        # Shot noise ends a line search long before the loss is low.
        return "adam" if self.shots or getattr(self._trainer, "shots", None) else "lbfgs"

    @property
    def most_steps(self) -> int:
        return self.steps or _USUAL_STEPS[self._optimizer]

    def ansatz_circuit(self, n_qubits: int) -> Circuit:
        raise NotImplementedError

    def parities(self, n_qubits: int, n_bits: int) -> Sequence[Sequence[int]]:
        """For each bit of the outcome, the qubits whose parity it is."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        features, codes = self.training_rows(X, y)
        self.forecast(shape_of(features, codes))
        rng, inputs = np.random.default_rng(self.random_state), self.fit_inputs(features)
        ansatz, n_classes = self.circuits(inputs.shape[1])["ansatz"], len(self.classes_)
        start = rng.random(ansatz.n_angles)
        if self.trained_readout:
            n_outcomes = min(n_classes, 1 << ansatz.n_qubits)
            start = np.append(start, initial_readout(n_outcomes, n_classes))
        train, validation = self.training_sides(codes, groups, rng)

        def loss_on(rows: Ints) -> CrossEntropy:
            exact = partial(self.network, inputs[rows], self._trainer)
            network = sampled_network(exact, ansatz, self.shots, rng) if self.shots else exact()
            weights = row_weights(self.class_weight, codes[rows], like=codes[train])
            targets = weighted_targets(codes[rows], n_classes, weights)
            return CrossEntropy(network, ansatz.n_angles, targets)

        objective = loss_on(train)
        if (size := self._rows_per_step(len(train))) < len(train):
            objective = replace(objective, batches=shuffled_batches(len(train), size, rng))
        weights = self.train(
            partial(minimize, self._optimizer, objective, start, self.learning_rate, rng),
            loss_on(validation).loss if len(validation) else None,
        )
        self.weights_, self.readout_ = np.split(weights, [ansatz.n_angles])
        return self

    def logits(self, X: Floats) -> Floats:
        inputs = self.inputs(X)
        probabilities = self.network(inputs, self.backend).probabilities(self.weights_)
        if self.shots:
            probabilities = sampled_rows(probabilities, inputs, self.shots, self.seed_, multinomial)
        return read(self.readout_, probabilities).T

    def network(self, inputs: Floats, backend: Any, ansatz: Circuit | None = None) -> Network:
        encoding = self.encoding(inputs.shape[1])
        n_qubits, n_classes = encoding.circuit.n_qubits, len(self.classes_)
        parities = self.parities(n_qubits, min(n_qubits, (n_classes - 1).bit_length()))
        return registry.create("backend", backend).network(
            encoding.circuit,
            encoding.angles(inputs),
            ansatz or self.ansatz_circuit(n_qubits),
            outcomes_of(parities, n_qubits, n_classes),
        )

    def circuits(self, n_features: int) -> dict[str, Circuit]:
        circuit = self.encoding(n_features).circuit
        return {"feature_map": circuit, "ansatz": self.ansatz_circuit(circuit.n_qubits)}

    def link(self, before: Sequence[Any], after: Sequence[Any]) -> None:
        adopt_trained_map(self, before)

    def default_grid(self) -> dict[str, Any]:
        # Narrower than a kernel's: a few layers cannot undo what a wide map scrambles.
        return {name: [0.97, 0.9, 0.6] for name in self.bandwidth_grid()}

    def record(self, train: Rows, test: Rows, *, detailed: bool) -> dict[str, Any]:
        return self.curves()

    def _rows_per_step(self, rows: int) -> int:
        return min(rows, self.batch_size or rows) if self._optimizer in OPTIMIZERS else rows

    def forecast(self, shape: Shape) -> tuple[None, Cost]:
        encoding, ansatz = self.circuits(shape.features).values()
        n_classes, n_qubits = len(shape.class_counts), ansatz.n_qubits
        if n_classes > 1 << n_qubits and not self.trained_readout:
            raise UserError(
                f"{n_classes} classes need {(n_classes - 1).bit_length()} qubits, and there are"
                f" {n_qubits}. Keep more features, or set `trained_readout: true`.",
                key=("trained_readout",),
            )
        if self.shots and any(device.remote for device in self.devices()):
            raise UserError(SHOTS_OF_A_DEVICE, key=("shots",))
        price = partial(self._trainer.network_cost, encoding, ansatz)
        if self.shots:
            price = partial(sampled_network_cost, self._trainer, encoding, ansatz)
        calls, gradient = evaluations(self._optimizer, self.most_steps)
        # Every row's state is held, however few a step takes.
        cost = price(shape.rows, gradient=False) * 0
        cost += price(self._rows_per_step(shape.rows), gradient=gradient) * calls
        cost += self.bandwidth_cost(shape)
        if self.patience:
            held = max(n_classes, round(shape.rows * self.validation_fraction))
            cost += price(held, gradient=False) * self.most_checks
        if shape.test_rows:
            scorer = registry.create("backend", self.backend)
            cost += scorer.network_cost(encoding, ansatz, shape.test_rows, gradient=False)
        return None, cost + Cost(
            seconds=2e-3 + calls * _SECONDS_PER_STEP.get(self._optimizer, 5e-5)
        )
