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


def adam(weights: Floats, learning_rate: float) -> Update:
    """Kingma and Ba 2015, with their constants."""
    moments, steps = np.zeros((2, len(weights))), count(1)
    return lambda gradient: _adam(weights, gradient, moments, float(learning_rate), next(steps))


@compiled
def _adam(weights: Floats, gradient: Floats, moments: Floats, rate: float, step: int) -> None:
    mean_bias, square_bias = 1 - 0.9**step, 1 - 0.999**step
    for i in range(len(weights)):
        mean = moments[0, i] = 0.9 * moments[0, i] + 0.1 * gradient[i]
        square = moments[1, i] = 0.999 * moments[1, i] + 0.001 * gradient[i] ** 2
        weights[i] -= rate * mean / mean_bias / (np.sqrt(square / square_bias) + 1e-8)


OPTIMIZERS = {"adam": adam, "sgd": sgd}
