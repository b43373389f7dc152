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

_SPSA_PROBES = 10
_SPSA_PERTURBATION = 0.1


class Objective(Protocol):
    def loss(self, weights: Floats) -> float: ...

    def loss_and_gradient(self, weights: Floats) -> tuple[float, Floats]: ...


def evaluations(optimizer: Optimizer, steps: int) -> tuple[int, bool]:
    """The most calls of the objective in so many steps, and whether they ask for gradients."""
    calls = 2 * (steps + _SPSA_PROBES) if optimizer == "spsa" else steps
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
        _spsa(objective, weights, learning_rate, rng, stepped)
    elif optimizer in OPTIMIZERS:
        descend(optimizer, objective.loss_and_gradient, weights, learning_rate, stepped)
    else:
        _search(optimizer, objective, weights, stepped)


def descend(
    optimizer: str,
    loss_and_gradient: Callable[[Floats], tuple[float, Floats]],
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


def _spsa(
    objective: Objective,
    weights: Floats,
    first_move: float,
    rng: np.random.Generator,
    stepped: Stepped,
) -> None:
    """Spall 1998, with his exponents. A few probes set the gain so that weights move as asked."""

    def probe(width: float) -> tuple[float, Floats]:
        shift = width * rng.choice([-1.0, 1.0], len(weights))
        above, below = objective.loss(weights + shift), objective.loss(weights - shift)
        return (above + below) / 2, (above - below) / (2 * shift)

    slope = np.mean([abs(probe(_SPSA_PERTURBATION)[1][0]) for _ in range(_SPSA_PROBES)])
    gain = first_move / max(float(slope), 1e-10)
    for step in count(1):
        loss, gradient = probe(_SPSA_PERTURBATION / step**0.101)
        weights -= gain * ((1 + _SPSA_PROBES) / (step + _SPSA_PROBES)) ** 0.602 * gradient
        stepped(loss, weights)
