"""Five ways to minimise a loss, behind one call."""

from collections.abc import Callable
from itertools import count
from math import inf, isfinite
from typing import Literal, Protocol

import numpy as np

from qbench.arrays import Floats
from qbench.stages.optimizers import OPTIMIZERS
from qbench.stages.training import Stepped

Optimizer = Literal["lbfgs", "adam", "sgd", "cobyla", "spsa"]
LossAndGradient = Callable[[Floats], tuple[float, Floats]]

_PERTURBATION = 0.05


class Objective(Protocol):
    def loss(self, weights: Floats) -> float: ...

    def loss_and_gradient(self, weights: Floats) -> tuple[float, Floats]: ...


def evaluations(optimizer: Optimizer, steps: int) -> tuple[int, bool]:
    """The most calls of the objective in so many steps, and whether they ask for gradients."""
    calls = 2 * steps if optimizer == "spsa" else steps
    return calls, optimizer not in ("cobyla", "spsa")


def minimize(
    optimizer: Optimizer,
    objective: Objective,
    weights: Floats,
    learning_rate: float,
    rng: np.random.Generator,
    stepped: Stepped,
) -> None:
    """Go on from `weights` until converged, or until `stepped(loss, weights)` raises."""
    if optimizer == "spsa":
        descend("adam", _spsa(objective, rng), weights, learning_rate, stepped)
    elif optimizer in OPTIMIZERS:
        descend(optimizer, objective.loss_and_gradient, weights, learning_rate, stepped)
    else:
        _search(optimizer, objective, weights, stepped)


def descend(
    optimizer: str,
    loss_and_gradient: LossAndGradient,
    weights: Floats,
    learning_rate: float,
    stepped: Stepped,
) -> None:
    update = OPTIMIZERS[optimizer](weights, learning_rate)
    while True:
        loss, gradient = loss_and_gradient(weights)
        update(gradient)
        stepped(loss, weights)


def _search(optimizer: Optimizer, objective: Objective, start: Floats, stepped: Stepped) -> None:
    """SciPy's methods. Every trial counts as a step, so that the cost is known beforehand."""
    from scipy import optimize

    least, best = inf, start

    def tried(loss: float, weights: Floats) -> float:
        nonlocal least, best
        if loss < least or not isfinite(loss):
            least, best = loss, weights.copy()
        stepped(least, best)
        return loss

    def with_gradient(weights: Floats) -> tuple[float, Floats]:
        loss, gradient = objective.loss_and_gradient(weights)
        return tried(loss, weights), gradient

    unlimited = {"maxiter": 2**31 - 1}
    if optimizer == "lbfgs":
        options = unlimited | {"maxfun": unlimited["maxiter"]}
        optimize.minimize(with_gradient, start, method="L-BFGS-B", jac=True, options=options)
    else:
        optimize.minimize(
            lambda at: tried(objective.loss(at), at), start, method="COBYLA", options=unlimited
        )


def _spsa(objective: Objective, rng: np.random.Generator) -> LossAndGradient:
    """Spall's (1992) estimate of the gradient, from the loss on either side in a random direction.

    It is paired with Adam's steps: one decaying gain for all weights learnt far less.
    """
    steps = count(1)

    def estimate(weights: Floats) -> tuple[float, Floats]:
        shift = (2 * rng.integers(2, size=len(weights)) - 1) * _PERTURBATION / next(steps) ** 0.101
        above, below = objective.loss(weights + shift), objective.loss(weights - shift)
        return (above + below) / 2, (above - below) / (2 * shift)

    return estimate
