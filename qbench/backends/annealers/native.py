"""The classical control."""

from typing import TYPE_CHECKING, Any

import numpy as np

from qbench.arrays import Floats
from qbench.backends.annealers.base import DimodAnnealer, cooling
from qbench.backends.annealers.exact import exact_samples
from qbench.backends.annealers.machine import hidden_means
from qbench.forecast import Cost
from qbench.jit import compiled
from qbench.parameters import Count

if TYPE_CHECKING:
    import dimod

_MOST_ENUMERATED_UNITS = 10
_MOST_ENUMERATED_VARIABLES = 12
_BURN_IN_SWEEPS = 100


def is_enumerable(machine: Floats) -> bool:
    return min(machine.shape) - 1 <= _MOST_ENUMERATED_UNITS


class Native(DimodAnnealer):
    """The classical control: exact where the problem is small, else Gibbs sampling or tabu search.

    A machine is sampled exactly if either layer has at most 10 units. A QUBO is enumerated up to 12
    variables.

    Parameters
    ----------
    sweeps : Gibbs sweeps between updates of a larger machine, whose chains persist through a fit
    """

    label = "native (classical sampler)"
    quantum = False

    def __init__(self, sweeps: Count = 5) -> None:
        self.sweeps = sweeps
        self._chains: Floats = np.empty((0, 0))

    def sample(
        self, machine: Floats, reads: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        if not is_enumerable(machine):
            return self._gibbs(machine, reads, rng)
        if machine.shape[1] > len(machine):
            return self.sample(machine.T.copy(), reads, rng)[::-1]
        return exact_samples(machine, rng.random((reads, len(machine))))

    def _gibbs(
        self, machine: Floats, reads: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        hidden, schedule = self._chains, [1.0] * self.sweeps
        if hidden.shape != (reads, machine.shape[1]):
            hidden, schedule = np.ones((reads, machine.shape[1])), cooling(_BURN_IN_SWEEPS).tolist()
        for beta in schedule:
            uniforms = rng.random((reads, sum(machine.shape)))
            visible, hidden = _sweep(machine if beta == 1 else beta * machine, hidden, uniforms)
        self._chains = hidden
        return visible, hidden

    def sample_cost(self, visible: int, hidden: int, reads: int) -> Cost:
        small, large = sorted((visible, hidden))
        exact = small <= _MOST_ENUMERATED_UNITS
        draws = 2**small + reads if exact else 2 * reads * self.sweeps
        return Cost(seconds=5e-6 + 4e-9 * draws * large, memory_bytes=48 * reads * large)

    def annealed(self, bqm: "dimod.BQM", reads: int, seed: int) -> "dimod.SampleSet":
        import dimod
        from dwave.samplers import TabuSampler

        if len(bqm) <= _MOST_ENUMERATED_VARIABLES:
            return dimod.ExactSolver().sample(bqm)
        # Bounded by steps and not by the clock, so that the result is repeatable.
        steps: dict[str, Any] = {"coefficient_z_first": 20 * len(bqm), "lower_bound_z": 0}
        steps |= {"num_restarts": 0, "timeout": None}
        return TabuSampler().sample(bqm, num_reads=reads, seed=seed, **steps)

    def minimise_cost(self, variables: int, reads: int) -> Cost:
        return Cost(seconds=2e-3 + 1e-7 * reads * variables**2, memory_bytes=64 * variables**2)


@compiled
def _sweep(machine: Floats, hidden: Floats, uniforms: Floats) -> tuple[Floats, Floats]:
    """Draw the visible layer given the hidden one, then the hidden layer given that."""
    cells, split = uniforms.reshape(-1), len(hidden) * len(machine)
    visible = _drawn(hidden_means(machine.T, hidden, 0.0), cells[:split])
    return visible, _drawn(hidden_means(machine, visible, 0.0), cells[split:])


@compiled
def _drawn(means: Floats, uniforms: Floats) -> Floats:
    cells = means.reshape(-1)
    for k in range(len(cells)):
        cells[k] = uniforms[k] < cells[k]
    return means
