"""Fitting a problem to a D-Wave processor: its sparse graph, and its ranges."""

from collections.abc import Mapping, Sequence
from typing import Any

import dimod
import minorminer
import numpy as np
from dwave.embedding import EmbeddedStructure

from qbench.arrays import Ints
from qbench.errors import UserError

_SEARCH_SECONDS = 60


class Embedding:
    """A chain of qubits for each of the variables 0, 1, …, for all problems with one graph."""

    def __init__(self, bqm: dimod.BQM, couplers: Sequence[tuple[int, int]]) -> None:
        # Seeded, so that a fit that is begun again sends the same jobs.
        chains = minorminer.find_embedding(
            list(bqm.quadratic), couplers, random_seed=0, timeout=_SEARCH_SECONDS
        )
        if not chains:
            raise UserError(
                f"{bqm.num_variables} variables with {bqm.num_interactions:,} couplings do not fit"
                " the processor. Keep fewer features, hidden units or candidates."
            )
        self._structure = EmbeddedStructure(couplers, chains)
        self._chains = [chains[variable] for variable in range(len(chains))]

    def embed(self, spins: dimod.BQM, chain_strength: float | None) -> dimod.BQM:
        """With no `chain_strength`, D-Wave's own rule sets it from the couplings."""
        return self._structure.embed_bqm(spins, chain_strength=chain_strength)

    def read(self, states: Ints) -> tuple[Ints, float]:
        """The variables, from states of the qubits in rising order, and the share of broken chains.

        A chain's first qubit speaks for it. D-Wave's majority vote gives every tie to +1, which
        would bias the samples.
        """
        qubits = np.sort(np.concatenate(self._chains))
        chains = [states[:, qubits.searchsorted(chain)] for chain in self._chains]
        broken = np.mean([(chain != chain[:, :1]).any(axis=1) for chain in chains])
        return np.column_stack([chain[:, 0] for chain in chains]), float(broken)


def require_in_range(
    problem: dimod.BQM, settings: Mapping[str, Any], properties: Mapping[str, Any]
) -> None:
    """Refuse a job that the device would fail."""
    values = {key: [settings[key]] for key in ("num_reads", "annealing_time") if key in settings}
    if not settings["auto_scale"]:
        values |= {
            "h": list(problem.linear.values()),
            "extended_j" if "extended_j_range" in properties else "j": [
                *problem.quadratic.values()
            ],
            "per_qubit_coupling": [sum(problem.adj[qubit].values()) for qubit in problem.variables],
        }
    for name, found in values.items():
        low, high = properties.get(f"{name}_range", (-np.inf, np.inf))
        if outside := [value for value in found if not low <= value <= high]:
            remedy = " Lower `learning_rate`, `epochs` or `chain_strength`." * (
                name not in settings
            )
            raise UserError(
                f"{outside[0]:.4g} is outside the device's {name}_range of {low:g} to {high:g}, so"
                f" the job was not sent.{remedy}"
            )
