"""A restricted Boltzmann machine as one matrix, and what can be computed from it exactly.

The energy of visible units v and hidden units h, each 0 or 1, is −vᵀ M h. Unit 0 of both layers is
always 1, so column 0 of M holds the visible biases and row 0 the hidden ones.

With a transverse field Γ, each unit is a spin under −Γ σˣ too. Formulas for that case are those of
the bound-based training of Amin et al. 2018, and at Γ = 0 they are the classical ones.
"""

from typing import TYPE_CHECKING

import numpy as np

from qbench.arrays import Floats

if TYPE_CHECKING:
    import dimod


def as_bqm(machine: Floats) -> "dimod.BinaryQuadraticModel":
    """The model whose variables are 0, 1, …: first the visible units, then the hidden ones."""
    import dimod

    weights = machine[1:, 1:]
    visible, hidden = np.divmod(np.arange(weights.size), weights.shape[1])
    linear = -np.concatenate([machine[1:, 0], machine[0, 1:]])
    quadratic = visible, hidden + len(weights), -weights.ravel()
    return dimod.BinaryQuadraticModel.from_numpy_vectors(linear, quadratic, 0.0, "BINARY")


def hidden_means(machine: Floats, visible: Floats, transverse_field: float = 0.0) -> Floats:
    """⟨h⟩ for each row of visible units. Given the transposed machine, ⟨v⟩ for hidden ones."""
    # By tanh and in place: numpy vectorises it, unlike scipy's sigmoid.
    means = visible @ machine
    means *= 0.5
    if transverse_field:
        gaps = np.hypot(means, transverse_field)
        means *= np.tanh(gaps) / gaps
    else:
        np.tanh(means, out=means)
    means += 1
    means *= 0.5
    means[..., 0] = 1
    return means


def free_energy(machine: Floats, visible: Floats, transverse_field: float = 0.0) -> Floats:
    """−log of the trace of exp(−E) over the hidden units, for each row of visible ones."""
    fields = visible @ machine
    halves = fields[..., 1:] / 2
    gaps = np.hypot(halves, transverse_field) if transverse_field else np.abs(halves)
    return -fields[..., 0] - (halves + gaps + np.log1p(np.exp(-2 * gaps))).sum(axis=-1)


def gradient(
    machine: Floats, batch: Floats, samples: tuple[Floats, Floats], transverse_field: float = 0.0
) -> Floats:
    """⟨vhᵀ⟩ over the batch less that over the samples: the log-likelihood's slope."""
    visible, hidden = samples
    slope = batch.T @ hidden_means(machine, batch, transverse_field)
    slope /= len(batch)
    # Sums of zeros and ones are exact, so the order of the samples cannot matter.
    slope -= visible.T @ hidden / len(visible)
    return slope
