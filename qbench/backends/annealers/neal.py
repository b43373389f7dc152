from typing import TYPE_CHECKING, Any

from qbench.backends.annealers.base import DimodAnnealer, cooling
from qbench.forecast import Cost
from qbench.parameters import Count

if TYPE_CHECKING:
    import dimod


def thermal_settings(sweeps: int, beta: float = 1.0) -> dict[str, Any]:
    """What makes neal sample. With its defaults it ends far colder, and returns ground states."""
    return {
        "beta_schedule_type": "custom",
        "beta_schedule": beta * cooling(sweeps),
        # Metropolis steps in a fixed order flip a weakly held unit back and forth in lockstep.
        # The order stays fixed: a layer at a time mixes twice as fast as units drawn at random.
        "proposal_acceptance_criteria": "Gibbs",
    }


class Neal(DimodAnnealer):
    """D-Wave's simulated annealer, held at temperature 1 when it samples. No quantum effects.

    Parameters
    ----------
    sweeps : sweeps over all units in each read of a Boltzmann machine
    minimising_sweeps : the same for a QUBO
    """

    label = "neal (simulated annealing)"

    def __init__(self, sweeps: Count = 100, minimising_sweeps: Count = 200) -> None:
        self.sweeps = sweeps
        self.minimising_sweeps = minimising_sweeps

    def thermal(self, bqm: "dimod.BQM", reads: int, seed: int) -> "dimod.SampleSet":
        from neal import Neal

        return Neal().sample(bqm, num_reads=reads, seed=seed, **thermal_settings(self.sweeps))

    def annealed(self, bqm: "dimod.BQM", reads: int, seed: int) -> "dimod.SampleSet":
        from neal import Neal

        return Neal().sample(bqm, num_reads=reads, seed=seed, num_sweeps=self.minimising_sweeps)

    def sample_cost(self, visible: int, hidden: int, reads: int) -> Cost:
        return _cost(visible + hidden, visible * hidden, reads, self.sweeps)

    def minimise_cost(self, variables: int, reads: int) -> Cost:
        return _cost(variables, variables**2 // 2, reads, self.minimising_sweeps)


def _cost(units: int, couplers: int, reads: int, sweeps: int) -> Cost:
    seconds = 4e-4 + 1e-7 * couplers + reads * sweeps * (1.2e-8 * units + 5e-10 * couplers)
    return Cost(seconds=seconds, memory_bytes=200 * couplers + 32 * reads * units + 24 * sweeps)
