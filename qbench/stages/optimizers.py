"""Gradient steps that update a flat vector of weights in place."""

from collections.abc import Callable
from itertools import count

import numpy as np

from qbench.arrays import Floats
from qbench.jit import compiled

Update = Callable[[Floats], None]


def sgd(weights: Floats, learning_rate: float) -> Update:
    def update(gradient: Floats) -> None:
        np.subtract(weights, learning_rate * gradient, out=weights)

    return update


def nesterov(weights: Floats, learning_rate: float) -> Update:
    """With a momentum of 0.9."""
    velocity = np.zeros(len(weights))

    def update(gradient: Floats) -> None:
        velocity[:] = 0.9 * velocity - learning_rate * gradient
        np.add(weights, 0.9 * velocity - learning_rate * gradient, out=weights)

    return update


def adam(weights: Floats, learning_rate: float, *, raw_epsilon: bool = False) -> Update:
    """Kingma and Ba 2015, with their constants. scikit-learn adds ε to the raw second moment."""
    moments, steps = np.zeros((2, len(weights))), count(1)
    return lambda gradient: _adam(
        weights, gradient, moments, float(learning_rate), next(steps), raw_epsilon
    )


@compiled
def _adam(
    weights: Floats, gradient: Floats, moments: Floats, rate: float, step: int, raw_epsilon: bool
) -> None:
    mean_bias, square_bias = 1 - 0.9**step, 1 - 0.999**step
    epsilon = 1e-8 / np.sqrt(square_bias) if raw_epsilon else 1e-8
    for i in range(len(weights)):
        mean = moments[0, i] = 0.9 * moments[0, i] + 0.1 * gradient[i]
        square = moments[1, i] = 0.999 * moments[1, i] + 0.001 * gradient[i] ** 2
        weights[i] -= rate * mean / mean_bias / (np.sqrt(square / square_bias) + epsilon)


OPTIMIZERS = {"adam": adam, "sgd": sgd}
