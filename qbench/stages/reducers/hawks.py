"""Harris hawks optimisation (Heidari et al. 2019) over bit masks (Too et al. 2019)."""

from collections.abc import Callable
from dataclasses import dataclass
from math import gamma, pi, sin
from typing import Literal

import numpy as np
from scipy.special import erf, expit

from qbench.arrays import Bools, Floats

Transfer = Literal["s1", "s2", "s3", "s4", "v1", "v2", "v3", "v4"]

# A move gives the chance that a bit is set (S-shaped) or flipped (V-shaped).
TRANSFERS: dict[str, Callable[[Floats], Floats]] = {
    "s1": lambda x: expit(2 * x),
    "s2": expit,
    "s3": lambda x: expit(x / 2),
    "s4": lambda x: expit(x / 3),
    "v1": lambda x: np.abs(erf(pi**0.5 / 2 * x)),
    "v2": lambda x: np.abs(np.tanh(x)),
    "v3": lambda x: np.abs(x / np.sqrt(1 + x * x)),
    "v4": lambda x: np.abs(2 / pi * np.arctan(pi / 2 * x)),
}

_BETA = 1.5
_SIGMA = (
    gamma(1 + _BETA)
    * sin(pi * _BETA / 2)
    / (gamma((1 + _BETA) / 2) * _BETA * 2 ** ((_BETA - 1) / 2))
) ** (1 / _BETA)


def levy_steps(rng: np.random.Generator, count: int) -> Floats:
    """Mantegna's heavy-tailed steps."""
    a, b = rng.standard_normal((2, count))
    return 0.01 * _SIGMA * a / np.abs(b) ** (1 / _BETA)


def move(
    hawk: Floats, flock: Floats, rabbit: Floats, energy: float, rng: np.random.Generator
) -> tuple[Floats, bool]:
    """A hawk's next position before it is made binary, and whether it is a dive."""
    chance, r1, r2 = rng.random(3)
    if abs(energy) >= 1:
        if chance >= 0.5:  # perch by another hawk
            other = flock[rng.integers(len(flock))]
            return other - r1 * np.abs(other - 2 * r2 * hawk), False
        return rabbit - flock.mean(axis=0) - r1 * r2, False  # the bounds are 0 and 1
    jump, soft = 2 * (1 - r1), abs(energy) >= 0.5
    if chance < 0.5:
        return rabbit - energy * np.abs(
            jump * rabbit - (hawk if soft else flock.mean(axis=0))
        ), True
    if soft:
        return rabbit - hawk - energy * np.abs(jump * rabbit - hawk), False
    return rabbit - energy * np.abs(rabbit - hawk), False


@dataclass(frozen=True, kw_only=True)
class Hunt:
    """Minimises `fitness` over masks with between `fewest` and `most` bits set."""

    fitness: Callable[[Bools], float]
    fewest: int
    most: int
    transfer: Transfer
    rng: np.random.Generator

    def run(self, n_bits: int, n_hawks: int, iterations: int) -> tuple[Bools, Floats]:
        """The best mask, and the best fitness at the start and after each iteration."""
        rng = self.rng
        flock = np.array(
            [self._bounded(mask) for mask in rng.random((n_hawks, n_bits)) < 0.5], float
        )
        scores = np.array([self.fitness(hawk > 0) for hawk in flock])
        rabbit, curve = flock[scores.argmin()].copy(), [scores.min()]
        for t in range(iterations):
            for i, hawk in enumerate(flock):
                energy = 2 * rng.uniform(-1, 1) * (1 - t / iterations)
                position, dives = move(hawk, flock, rabbit, energy, rng)
                tries = [self._binary(position, hawk)]
                if dives:
                    flight = rng.random(n_bits) * levy_steps(rng, n_bits)
                    tries.append(self._binary(tries[0] + flight, hawk))
                for mask in tries:
                    score = self.fitness(mask)
                    if not dives or score <= scores[i]:
                        flock[i], scores[i] = mask, score
            if scores.min() < curve[-1]:
                rabbit = flock[scores.argmin()].copy()
            curve.append(min(curve[-1], scores.min()))
        return rabbit > 0, np.array(curve)

    def _binary(self, position: Floats, hawk: Floats) -> Bools:
        drawn = self.rng.random(len(hawk)) < TRANSFERS[self.transfer](position)
        return self._bounded(drawn if self.transfer.startswith("s") else drawn ^ (hawk > 0))

    def _bounded(self, mask: Bools) -> Bools:
        """Random bits are set or cleared until their count is allowed."""
        count = int(np.count_nonzero(mask))
        if excess := count - min(max(count, self.fewest), self.most):
            changeable = np.flatnonzero(mask == (excess > 0))
            mask[self.rng.choice(changeable, abs(excess), replace=False)] = excess < 0
        return mask
