"""D-Wave's quantum annealers. Written against their mock, and never yet run on one."""

from functools import cached_property
from io import BytesIO
from typing import Annotated, Any, Literal

import dimod
import numpy as np
from annotated_types import Le
from dwave.samplers import SimulatedAnnealingSampler
from dwave.system import DWaveSampler
from dwave.system.temperatures import maximum_pseudolikelihood_temperature
from dwave.system.testing import MockDWaveSampler

from qbench.atomic import write_atomically
from qbench.backends.annealers.base import DimodAnnealer, states_of
from qbench.backends.annealers.embedding import Embedding, require_in_range
from qbench.backends.annealers.neal import thermal_settings
from qbench.digest import digest
from qbench.errors import UserError
from qbench.forecast import Cost
from qbench.parameters import Positive
from qbench.resources import allowance, require_approval

MOCK = "mock"
_MOCK_BETA = 2.0
_MOCK_SWEEPS = 100
_MOST_READS = 10_000
_MOST_COUPLERS = 42_000  # of the largest processors, before any go into chains
_FIRST_GUESS = 10.0  # of β; too high is safe, as it leaves the first trial hot enough to measure
_TRIAL_TEMPERATURES = (0.05, 50), (0.67, 1.5)  # plausible with the guess, then with its correction
_TRIAL_READS = 1000
_MOST_BROKEN = 0.05


class DWave(DimodAnnealer):
    """A D-Wave quantum annealer, by Leap, with the credentials of `dwave config`.

    A fit finds one embedding. To sample, `auto_scale` is off, and the energy is divided by the
    device's effective inverse temperature.

    Parameters
    ----------
    solver : a solver's name; any processor if unset; `mock` is a local simulation, and free
    beta : the effective inverse temperature; `estimate` measures it in two jobs at a fit's start
    chain_strength : the coupling that holds a unit's qubits together while sampling
    annealing_time : microseconds for each read; the device's default if unset
    """

    def __init__(
        self,
        solver: str | None = None,
        beta: Positive | Literal["estimate"] = "estimate",
        chain_strength: Annotated[Positive, Le(2)] = 1.0,
        annealing_time: Positive | None = None,
    ) -> None:
        self.solver = solver
        self.beta = beta
        self.chain_strength = chain_strength
        self.annealing_time = annealing_time
        self.remote = solver != MOCK
        device = f"hardware, {solver or 'any processor'}" if self.remote else "simulated by a mock"
        self.label = f"dwave ({device})"
        self.effective_beta = None if beta == "estimate" else beta
        if beta == "estimate":
            self.setup_cost = self._cost(0, _TRIAL_READS) * len(_TRIAL_TEMPERATURES)
        self._embeddings: dict[frozenset[Any], Embedding] = {}

    @cached_property
    def _sampler(self) -> Any:
        if self.remote:
            require_approval(self.label)  # the constructor connects
            return DWaveSampler(solver=self.solver) if self.solver else DWaveSampler()
        return MockDWaveSampler(
            topology_type="pegasus",
            topology_shape=[6],
            parameter_warnings=False,
            substitute_sampler=SimulatedAnnealingSampler(),
        )

    def thermal(self, bqm: dimod.BQM, reads: int, seed: int) -> dimod.SampleSet:
        if self.effective_beta is None:
            self.effective_beta = self._estimate_beta(bqm, seed)
        # A weight W of the machine is the coupling W / 4 between spins.
        strongest = np.abs(self._sampler.properties["j_range"]).min()
        self.largest_weight = 4 * strongest * self.effective_beta * (1 - 1e-9)
        return self._submit(bqm, reads, seed, self.effective_beta).change_vartype(bqm.vartype)

    def annealed(self, bqm: dimod.BQM, reads: int, seed: int) -> dimod.SampleSet:
        return self._submit(bqm, reads, seed, None).change_vartype(bqm.vartype)

    def _estimate_beta(self, bqm: dimod.BQM, seed: int) -> float:
        """By pseudo-likelihood, on a random problem with the same graph and so the same chains."""
        rng, beta = np.random.default_rng(seed), _FIRST_GUESS
        biases = {variable: rng.uniform(-0.5, 0.5) for variable in bqm.variables}
        couplings = {pair: rng.uniform(-0.5, 0.5) for pair in bqm.quadratic}
        trial = dimod.BQM.from_ising(biases, couplings)
        for coldest, hottest in _TRIAL_TEMPERATURES:
            samples = self._submit(trial, _TRIAL_READS, int(rng.integers(2**31)), beta)
            temperature = float(maximum_pseudolikelihood_temperature(trial, samples)[0])
            if not coldest < temperature < hottest:
                raise UserError(
                    f"the samples of {self.label} show no steady temperature, so cannot train a"
                    " Boltzmann machine. If you know its effective `beta`, set it."
                )
            beta /= temperature
        return beta

    def _submit(self, bqm: dimod.BQM, reads: int, seed: int, beta: float | None) -> dimod.SampleSet:
        """Spins, from `bqm` divided by β. With no β, the device scales it to its full range."""
        sampler, spins = self._sampler, bqm.change_vartype(dimod.SPIN, inplace=False)
        graph = frozenset(map(frozenset, spins.quadratic))
        if graph not in self._embeddings:
            self._embeddings[graph] = Embedding(spins, sampler.edgelist)
        embedding = self._embeddings[graph]
        settings: dict[str, Any] = {"num_reads": reads, "auto_scale": beta is None}
        settings |= {"annealing_time": self.annealing_time} if self.annealing_time else {}
        spins.scale(1 / (beta or 1))
        problem = embedding.embed(spins, self.chain_strength if beta else None)
        require_in_range(problem, settings, sampler.properties)
        states, broken = embedding.read(self._qubit_states(problem, settings, seed))
        if broken > _MOST_BROKEN:
            self.notes = [f"over {_MOST_BROKEN:.0%} of the chains broke in a job"]
        return dimod.SampleSet.from_samples_bqm((states, range(len(spins))), spins)

    def _qubit_states(self, problem: dimod.BQM, settings: dict[str, Any], seed: int) -> np.ndarray:
        """One job. What was paid for is kept, so that a fit that is begun again replays it."""
        if not self.remote:
            # Left as it comes, the mock descends to a local minimum and has no temperature.
            thermal = {} if settings["auto_scale"] else thermal_settings(_MOCK_SWEEPS, _MOCK_BETA)
            self._sampler.substitute_kwargs = {"seed": seed, **thermal}
            return states_of(self._sampler.sample(problem, **settings))
        folder, chip = allowance().job_folder, self._sampler.properties["chip_id"]
        name = f"dwave-{digest(chip, problem.to_serializable(), settings, seed)}.npy"
        if folder and (folder / name).exists():
            return np.load(folder / name)
        require_approval(self.label)
        states = states_of(self._sampler.sample(problem, label="qbench", **settings))
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            np.save(content := BytesIO(), states)
            write_atomically(folder / name, content.getvalue())
        return states

    def sample_cost(self, visible: int, hidden: int, reads: int) -> Cost:
        return self._cost(visible * hidden, reads)

    def minimise_cost(self, variables: int, reads: int) -> Cost:
        return self._cost(variables * (variables - 1) // 2, reads)

    def _cost(self, couplers: int, reads: int) -> Cost:
        if reads > _MOST_READS:
            raise UserError(f"reads is {reads:,}, and a D-Wave job takes at most {_MOST_READS:,}.")
        if couplers > _MOST_COUPLERS:
            raise UserError(
                f"the problem has {couplers:,} couplings, and no D-Wave processor has over"
                f" {_MOST_COUPLERS:,}. Keep fewer features."
            )
        if not self.remote:
            return Cost(seconds=3e-3 + 2e-8 * reads * _MOCK_SWEEPS * (10 + couplers))
        return Cost(seconds=0.3 + 2e-4 * reads, jobs=1, shots=reads)
