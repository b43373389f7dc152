"""From measured bits to classes, and the cross-entropy that a variational network minimises."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.base import Network
from qbench.stages.classifiers.logits import softmax_loss

_LEAST_PROBABILITY = 1e-12
_GAIN = 10.0  # so that the readout's weights need move no further than the angles do


def outcomes_of(parities: Sequence[Sequence[int]], n_qubits: int, n_classes: int) -> Ints:
    """Each basis state's outcome: a number modulo the classes, its bit j the j-th parity."""
    basis = np.arange(1 << n_qubits)
    number = np.zeros(len(basis), np.int64)
    for bit, qubits in enumerate(parities):
        ones = np.bitwise_count(basis & sum(1 << qubit for qubit in qubits))
        number |= (ones & 1).astype(np.int64) << bit
    return number % n_classes


def initial_readout(n_outcomes: int, n_classes: int) -> Floats:
    """A row for each class but the first: a bias, then a scale for each outcome but the first."""
    return np.eye(n_classes, n_outcomes)[1:].ravel()


def read(readout: Floats, probabilities: Floats) -> Floats:
    """Logits of shape (classes, rows). With no trained weights, the outcomes are the classes."""
    if not len(readout):
        return np.log(np.maximum(probabilities.T, _LEAST_PROBABILITY))
    matrix = readout.reshape(-1, probabilities.shape[1])
    logits = np.zeros((len(matrix) + 1, len(probabilities)))
    logits[1:] = _GAIN * matrix @ _terms(probabilities)
    return logits


def _terms(probabilities: Floats) -> Floats:
    terms = np.subtract(probabilities.T, 1 / probabilities.shape[1], order="C")
    terms[0] = 1 / probabilities.shape[1]
    return terms


@dataclass(frozen=True)
class CrossEntropy:
    """The loss on a network's rows. Weights are the ansatz's angles, then any of the readout."""

    network: Network
    n_angles: int
    targets: Floats  # as from `weighted_targets`
    batches: Iterator[Ints] | None = None

    def loss(self, weights: Floats) -> float:
        probabilities = self.network.probabilities(weights[: self.n_angles])
        return softmax_loss(read(weights[self.n_angles :], probabilities), self.targets)[0]

    def loss_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        angles, readout = weights[: self.n_angles], weights[self.n_angles :]
        rows = next(self.batches) if self.batches else None
        probabilities, pullback = self.network.differentiate(angles, rows)
        targets = self.targets if rows is None else self.targets[:, rows]
        loss, by_logit = softmax_loss(read(readout, probabilities), targets)
        if not len(readout):
            return loss, pullback(by_logit.T / np.maximum(probabilities, _LEAST_PROBABILITY))
        by_logit = _GAIN * by_logit[1:]
        by_probability = by_logit.T @ readout.reshape(len(by_logit), -1)
        by_probability[:, 0] = 0
        by_readout = by_logit @ _terms(probabilities).T
        return loss, np.concatenate([pullback(by_probability), by_readout.ravel()])


def shuffled_batches(rows: int, size: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Batches without end, of `size` rows each, from one shuffle after another."""
    while True:
        yield from rng.permutation(rows)[: rows - rows % size].reshape(-1, size)
