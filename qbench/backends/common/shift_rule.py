"""Exact gradients from values alone: df/dθ = (f(θ + π/2) − f(θ − π/2)) / 2 for each gate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.base import Network
from qbench.backends.common.circuits import unshared
from qbench.circuits.circuit import Circuit


class ShiftRule:
    """Gates that share a column are shifted one at a time, so `self.circuit` parts them."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit, self._n_angles = unshared(circuit), circuit.n_angles
        self._columns = [column for layer in circuit.layers for column in layer.columns]
        self.n_variants = 1 + 2 * len(self._columns)

    def variants(self, angles: Floats) -> Floats:
        """For each row in turn: its angles as they are, then each one raised, then each lowered."""
        step = np.pi / 2 * np.eye(len(self._columns))
        shifts = np.vstack([np.zeros(len(step)), step, -step])
        return (angles[:, None, self._columns] + shifts).reshape(len(angles) * len(shifts), -1)

    def gradient(self, values: Floats) -> Floats:
        """From values of shape (rows, variants) to gradients of shape (rows, original columns)."""
        raised, lowered = np.split(values[:, 1:], 2, axis=1)
        gradient = np.zeros((len(values), self._n_angles))
        np.add.at(gradient.T, self._columns, (raised - lowered).T / 2)
        return gradient


@dataclass(eq=False)
class ShiftedNetwork(Network):
    """`chances(ansatz, variants of its angles, rows)` has the shape (rows, variants, outcomes)."""

    ansatz: Circuit
    chances: Callable[[Circuit, Floats, Ints | None], Floats]

    def probabilities(self, weights: Floats, rows: Ints | None = None) -> Floats:
        return self.chances(self.ansatz, weights[None], rows)[:, 0]

    def differentiate(
        self, weights: Floats, rows: Ints | None = None
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        rule = ShiftRule(self.ansatz)
        chances = self.chances(rule.circuit, rule.variants(weights[None]), rows)

        def pullback(by_chance: Floats) -> Floats:
            return rule.gradient(np.einsum("rvo,ro->v", chances, by_chance)[None])[0]

        return chances[:, 0], pullback
