"""A small ReLU network on one flat vector of weights, compiled for steps of a few rows."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.jit import compiled
from qbench.parameters import Count

Hidden = Count | Sequence[Count]  # the units of one hidden layer, or of each


def layer_sizes(inputs: int, hidden: Hidden, outputs: int) -> Ints:
    return np.array([inputs, *np.atleast_1d(hidden), outputs], np.int64)


def initial_weights(sizes: Ints, rng: np.random.Generator) -> Floats:
    """Each layer's matrix of (inputs, outputs), then its biases: uniform within ±1/√inputs."""
    layers = pairwise(sizes)
    return np.concatenate([rng.uniform(-1, 1, (n + 1) * m) / np.sqrt(n) for n, m in layers])


@compiled
def forward(sizes: Ints, weights: Floats, X: Floats) -> tuple[Floats, Floats]:
    """The linear outputs, and every layer's activations side by side, for `backward`."""
    activations = np.empty((len(X), sizes.sum()))
    for row in range(len(X)):
        units, source, at = activations[row], 0, 0
        for i in range(sizes[0]):
            units[i] = X[row, i]
        for layer in range(1, len(sizes)):
            n, m = sizes[layer - 1], sizes[layer]
            totals, biases = units[source + n :], weights[at + n * m :]
            for j in range(m):
                totals[j] = biases[j]
            for i in range(n):
                unit, outgoing = units[source + i], weights[at + i * m :]
                for j in range(m):
                    totals[j] += unit * outgoing[j]
            for j in range(m if layer < len(sizes) - 1 else 0):
                totals[j] = 0.0 if totals[j] < 0 else totals[j]
            source, at = source + n, at + (n + 1) * m
    return activations[:, -sizes[-1] :].copy(), activations


@compiled
def backward(sizes: Ints, weights: Floats, activations: Floats, by_output: Floats) -> Floats:
    """The gradient by the weights, summed over the rows."""
    gradient, deltas = np.zeros(len(weights)), np.empty(activations.shape[1])
    for row in range(len(activations)):
        units, target, at = activations[row], len(deltas) - sizes[-1], len(weights)
        for j in range(sizes[-1]):
            deltas[target + j] = by_output[row, j]
        for layer in range(len(sizes) - 1, 0, -1):
            n, m = sizes[layer - 1], sizes[layer]
            source, at = target - n, at - (n + 1) * m
            after = deltas[target:]
            for j in range(m):
                gradient[at + n * m + j] += after[j]
            for i in range(n):
                unit, outgoing, total = units[source + i], gradient[at + i * m :], 0.0
                for j in range(m if unit else 0):
                    outgoing[j] += unit * after[j]
                for j in range(m if unit > 0 and layer > 1 else 0):
                    total += weights[at + i * m + j] * after[j]
                deltas[source + i] = total
            target = source
    return gradient
