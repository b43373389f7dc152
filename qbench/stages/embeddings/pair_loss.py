"""NQE's loss: the mean over pairs of rows of (similarity − [same class])²."""

from collections.abc import Callable

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.base import PairFidelities
from qbench.circuits.feature_map import FeatureMap
from qbench.jit import compiled
from qbench.stages import perceptron

PairLoss = Callable[[Floats, Floats, Floats], tuple[float, Floats]]


def circuit_similarity(encoding: FeatureMap, pair_fidelities: PairFidelities) -> PairFidelities:
    """The fidelity of each pair of consecutive outputs, and its gradient by them."""

    def similarity(outputs: Floats) -> tuple[Floats, Floats]:
        fidelities, by_angle = pair_fidelities(encoding.angles(outputs))
        return fidelities, encoding.pullback(outputs, by_angle)

    return similarity


def rbf_similarity(outputs: Floats) -> tuple[Floats, Floats]:
    """The same for exp(−‖u − u′‖²). It needs no width: the network learns the scale."""
    gaps = outputs[::2] - outputs[1::2]
    similarities = np.exp(-np.einsum("ij,ij->i", gaps, gaps))
    slopes = 2 * similarities[:, None] * gaps
    return similarities, np.hstack([-slopes, slopes]).reshape(outputs.shape)


@compiled
def _squared_error(similarities: Floats, targets: Floats, slopes: Floats) -> tuple[float, Floats]:
    """The loss, and its gradient by the outputs. Compiled, as numpy's calls would cost more."""
    loss, by_output = 0.0, np.empty(slopes.shape)
    for row in range(len(slopes)):
        error = similarities[row // 2] - targets[row // 2]
        loss += error * error / len(slopes)
        for column in range(slopes.shape[1]):
            by_output[row, column] = slopes[row, column] * (error * (2 / len(targets)))
    return loss, by_output


def pair_loss(sizes: Ints, similarity: PairFidelities) -> PairLoss:
    """The loss and its gradient, from weights, rows in consecutive pairs, and their targets."""

    def evaluate(weights: Floats, rows: Floats, targets: Floats) -> tuple[float, Floats]:
        outputs, activations = perceptron.forward(sizes, weights, rows)
        similarities, slopes = similarity(outputs)
        loss, by_output = _squared_error(similarities, targets, slopes)
        return loss, perceptron.backward(sizes, weights, activations, by_output)

    return evaluate
