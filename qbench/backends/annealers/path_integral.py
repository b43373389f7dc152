from typing import TYPE_CHECKING, Annotated

import numpy as np
from annotated_types import Le

from qbench.arrays import Floats
from qbench.backends.annealers.base import DimodAnnealer, cooling
from qbench.forecast import Cost
from qbench.parameters import Count, NonNegative

if TYPE_CHECKING:
    import dimod

_COLDEST = 30.0  # the problem's median bias, over the temperature, when minimising


class PathIntegral(DimodAnnealer):
    """Simulated quantum annealing, by path-integral Monte Carlo under a transverse field.

    Samples are measurements of the thermal state of H = E − Γ Σ σˣ, so `qbm` becomes the
    bound-based quantum Boltzmann machine of Amin et al. 2018. For a QUBO the field falls to zero.

    Parameters
    ----------
    transverse_field : Γ, in units of the temperature; 0 is classical
    sweeps : sweeps over all units in each read of a Boltzmann machine
    minimising_sweeps : the same for a QUBO
    """

    label = "path_integral (simulated quantum annealing)"

    def __init__(
        self,
        transverse_field: Annotated[NonNegative, Le(100)] = 0.5,
        sweeps: Count = 50,
        minimising_sweeps: Count = 200,
    ) -> None:
        self.transverse_field = transverse_field
        self.sweeps = sweeps
        self.minimising_sweeps = minimising_sweeps

    def thermal(self, bqm: "dimod.BQM", reads: int, seed: int) -> "dimod.SampleSet":
        transverse = np.full(self.sweeps, self.transverse_field)
        return _run(bqm, reads, seed, cooling(self.sweeps), transverse)

    def annealed(self, bqm: "dimod.BQM", reads: int, seed: int) -> "dimod.SampleSet":
        linear, quadratic = list(bqm.linear.values()), list(bqm.quadratic.values())
        # The diagonal sets the scale of the choices that matter: larger couplings only forbid.
        scale = np.abs(np.median(linear)) or np.abs(linear + quadratic).max() or 1.0
        problem = np.geomspace(0.1, _COLDEST, self.minimising_sweeps) / scale
        return _run(bqm, reads, seed, problem, np.linspace(1, 0, self.minimising_sweeps))

    def sample_cost(self, visible: int, hidden: int, reads: int) -> Cost:
        return self._cost(visible + hidden, visible * hidden, reads, self.sweeps)

    def minimise_cost(self, variables: int, reads: int) -> Cost:
        return self._cost(variables, variables**2 // 2, reads, self.minimising_sweeps)

    def _cost(self, units: int, couplers: int, reads: int, sweeps: int) -> Cost:
        sweep = (6e-8 * units + 2e-8 * couplers) * (1 + self.transverse_field)
        memory = 200 * couplers + 64 * reads * units + 24 * sweeps
        return Cost(seconds=5e-4 + reads * sweeps * sweep, memory_bytes=memory)


def _run(
    bqm: "dimod.BQM", reads: int, seed: int, problem: Floats, transverse: Floats
) -> "dimod.SampleSet":
    from dwave.samplers import PathIntegralAnnealingSampler

    return PathIntegralAnnealingSampler().sample(
        bqm,
        num_reads=reads,
        seed=seed,
        beta_schedule_type="custom",
        Hp_field=problem,
        Hd_field=transverse,
    )
