"""A simulated network with a device's shot noise, in its outputs and in its gradients."""

from collections.abc import Callable
from functools import cache

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.base import Backend, Network
from qbench.backends.common.shift_rule import ShiftedNetwork, ShiftRule
from qbench.backends.shots import multinomial
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost

_SECONDS_PER_DRAW = 2e-7


def sampled_network(
    exact: Callable[[Circuit], Network], ansatz: Circuit, shots: int, rng: np.random.Generator
) -> Network:
    """`exact` gives the network for an ansatz. Every shifted circuit gets `shots` of its own."""
    exact = cache(exact)

    def chances(circuit: Circuit, variants: Floats, rows: Ints | None) -> Floats:
        each = [exact(circuit).probabilities(variant, rows) for variant in variants]
        return multinomial(np.stack(each, axis=1), shots, rng)

    return ShiftedNetwork(ansatz, chances)


def sampled_network_cost(
    backend: Backend, encoding: Circuit, ansatz: Circuit, rows: int, *, gradient: bool
) -> Cost:
    one = backend.network_cost(encoding, ansatz, rows, gradient=False)
    variants = ShiftRule(ansatz).n_variants if gradient else 1
    return (one + Cost(seconds=rows * _SECONDS_PER_DRAW)) * variants
