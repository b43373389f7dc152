"""A restricted Boltzmann machine as one matrix, and what can be computed from it exactly.

The energy of visible units v and hidden units h, each 0 or 1, is −vᵀ M h. Unit 0 of both layers is
always 1, so column 0 of M holds the visible biases and row 0 the hidden ones.

With a transverse field Γ, each unit is a spin under −Γ σˣ too. Formulas for that case are those of
the bound-based training of Amin et al. 2018, and at Γ = 0 they are the classical ones.
"""

from math import factorial
from typing import TYPE_CHECKING

import numpy as np

from qbench.arrays import Floats
from qbench.jit import compiled

if TYPE_CHECKING:
    import dimod

_SATURATED = 40.0  # beyond which a sigmoid is within 1e-17 of 0 or 1
_SERIES = tuple(1 / factorial(k) for k in range(15, -1, -1))


def as_bqm(machine: Floats) -> "dimod.BinaryQuadraticModel":
    """The model whose variables are 0, 1, …: first the visible units, then the hidden ones."""
    import dimod

    weights = machine[1:, 1:]
    visible, hidden = np.divmod(np.arange(weights.size), weights.shape[1])
    linear = -np.concatenate([machine[1:, 0], machine[0, 1:]])
    quadratic = visible, hidden + len(weights), -weights.ravel()
    return dimod.BinaryQuadraticModel.from_numpy_vectors(linear, quadratic, 0.0, dimod.BINARY)


@compiled
def _sigmoid(x: float) -> float:
    """To 1e-14, by a series for exp(−x/64) and six squarings: a call of `exp` cannot vectorise."""
    small, power = min(max(x, -_SATURATED), _SATURATED) / -64, 0.0
    for term in _SERIES:
        power = power * small + term
    for _ in range(6):
        power *= power
    return 1 / (1 + power)


@compiled
def hidden_means(machine: Floats, visible: Floats, transverse_field: float) -> Floats:
    """⟨h⟩ for each row of visible units. Given the transposed machine, ⟨v⟩ for hidden ones."""
    means = visible @ machine
    cells = means.reshape(-1)
    if transverse_field:
        for k in range(len(cells)):
            gap = np.hypot(cells[k], 2 * transverse_field)
            cells[k] = 0.5 + 0.5 * cells[k] / gap * np.tanh(gap / 2)
    else:
        for k in range(len(cells)):
            cells[k] = _sigmoid(cells[k])
    for row in range(len(means)):
        means[row, 0] = 1
    return means


def free_energy(machine: Floats, visible: Floats, transverse_field: float = 0.0) -> Floats:
    """−log of the trace of exp(−E) over the hidden units, for each row of visible ones."""
    fields = visible @ machine
    halves = fields[..., 1:] / 2
    gaps = np.hypot(halves, transverse_field) if transverse_field else np.abs(halves)
    return -fields[..., 0] - (halves + gaps + np.log1p(np.exp(-2 * gaps))).sum(axis=-1)


@compiled
def ascend(
    machine: Floats,
    batch: Floats,
    samples: tuple[Floats, Floats],
    transverse_field: float,
    rate: float,
) -> None:
    """Add `rate` times the log-likelihood's slope: ⟨vhᵀ⟩ of the batch less that of the samples."""
    visible, hidden = samples
    clamped = batch.T @ hidden_means(machine, batch, transverse_field)
    # Sums of zeros and ones are exact, so the order of the samples cannot matter.
    free = visible.T @ hidden
    up, down = rate / len(batch), rate / len(visible)
    for i in range(machine.shape[0]):
        for j in range(machine.shape[1]):
            machine[i, j] += up * clamped[i, j] - down * free[i, j]
