"""What an annealer provides. Its constructor's parameters are its keys in a config."""

from collections.abc import Collection
from copy import copy
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np

from qbench import registry
from qbench.arrays import Bools, Floats, Ints
from qbench.backends.annealers.machine import as_bqm
from qbench.backends.base import Device
from qbench.forecast import Cost

if TYPE_CHECKING:
    import dimod

_SEEDS = 2**31  # D-Wave's samplers take none larger


class Annealer(Device):
    """Samples Boltzmann machines, and minimises QUBOs. One is made for each fit.

    The two are different tasks: a sampler left at its defaults minimises. Each `…_cost` method
    prices one call, and raises UserError if that call cannot work.
    """

    transverse_field = 0.0  # under which `sample` draws
    largest_weight = inf  # that `sample` can be given; known after the first call
    setup_cost = Cost()  # of what comes before a fit's first sample
    notes: Collection[str] = ()  # for the stage to pass on

    def sample(
        self, machine: Floats, reads: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Both layers' states at temperature 1, a row a read, laid out as `machine.py` says."""
        raise NotImplementedError

    def sample_cost(self, visible: int, hidden: int, reads: int) -> Cost:
        raise NotImplementedError

    def minimise(self, qubo: Floats, reads: int, rng: np.random.Generator) -> Bools:
        """The x with the least xᵀ Q x that the reads find."""
        raise NotImplementedError

    def minimise_cost(self, variables: int, reads: int) -> Cost:
        raise NotImplementedError


class DimodAnnealer(Annealer):
    """An annealer from a dimod sampler, which may order its columns and merge its reads at will."""

    def thermal(self, bqm: "dimod.BQM", reads: int, seed: int) -> "dimod.SampleSet":
        """Draws from the distribution ∝ exp(−energy)."""
        raise NotImplementedError

    def annealed(self, bqm: "dimod.BQM", reads: int, seed: int) -> "dimod.SampleSet":
        """States of low energy."""
        raise NotImplementedError

    def sample(
        self, machine: Floats, reads: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        states = states_of(self.thermal(as_bqm(machine), reads, int(rng.integers(_SEEDS))))
        visible, hidden = (np.ones((len(states), units)) for units in machine.shape)
        visible[:, 1:], hidden[:, 1:] = states[:, : len(machine) - 1], states[:, len(machine) - 1 :]
        return visible, hidden

    def minimise(self, qubo: Floats, reads: int, rng: np.random.Generator) -> Bools:
        import dimod

        # Pairs that are zero stay in, so that a device can reuse its embedding.
        pairs = np.triu_indices(len(qubo), 1)
        quadratic = *pairs, (qubo + qubo.T)[pairs]
        bqm = dimod.BQM.from_numpy_vectors(qubo.diagonal().copy(), quadratic, 0.0, dimod.BINARY)
        found = np.unique(states_of(self.annealed(bqm, reads, int(rng.integers(_SEEDS)))), axis=0)
        return found[((found @ qubo) * found).sum(axis=1).argmin()] > 0


def new_annealer(choice: Any) -> Annealer:
    """One for a fit. A ready object is copied, so that it carries nothing on to the next."""
    return copy(registry.create("annealer", choice))


def states_of(samples: "dimod.SampleSet") -> Ints:
    """A row for each read, and the columns in the order of the variables' numbers."""
    record = samples.record
    columns = np.argsort(list(samples.variables))
    return record["sample"][:, columns].repeat(record["num_occurrences"], axis=0)


def cooling(sweeps: int) -> Floats:
    """Inverse temperatures that rise to 1 over the first half of the sweeps, and stay there.

    Started cold, a read would stay in whichever mode it first fell into, however shallow.
    """
    return np.minimum(1, np.arange(2, 2 * sweeps + 1, 2) / sweeps)
