"""Simulated fidelities of pairs with a device's shot noise, in their values and gradients."""

import numpy as np

from qbench.arrays import Floats
from qbench.backends.base import Backend, PairFidelities
from qbench.backends.common.shift_rule import ShiftRule
from qbench.backends.shots import binomial
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost

_SECONDS_PER_ROW = 1e-4  # for the call and its draws


def sampled_pairs(
    backend: Backend, circuit: Circuit, shots: int, rng: np.random.Generator
) -> PairFidelities:
    """Each shifted circuit of a row meets the row's partner as it is, with `shots` of its own."""
    rule = ShiftRule(circuit)

    def evaluate(angles: Floats) -> tuple[Floats, Floats]:
        variants = np.split(rule.variants(angles), len(angles))
        chances = [
            backend.fidelities(rule.circuit, variants[row ^ 1][:1], own)[0]
            for row, own in enumerate(variants)
        ]
        values = binomial(np.array(chances), shots, rng)
        return values[:, 0].reshape(-1, 2).mean(axis=1), rule.gradient(values)

    return evaluate


def sampled_pairs_cost(backend: Backend, circuit: Circuit, pairs: int) -> Cost:
    rule = ShiftRule(circuit)
    row = backend.fidelities_cost(rule.circuit, 1, rule.n_variants)
    return (row + Cost(seconds=_SECONDS_PER_ROW)) * (2 * pairs)
