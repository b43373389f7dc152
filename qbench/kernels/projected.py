"""The projected quantum kernel of Huang et al. 2021: exp(−γ Σ_q ‖ρ_q(x) − ρ_q(y)‖²)."""

import numpy as np

from qbench.arrays import Floats


def projected_kernel(left: Floats, right: Floats, gamma: float) -> Floats:
    """From Bloch vectors of shape (rows, qubits, 3).

    The squared Frobenius distance of two qubits' states is half that of their Bloch vectors.
    """
    centre = right.mean(axis=0)  # near states would otherwise cancel in the expansion below
    a = (left - centre).reshape(len(left), -1)
    b = a if right is left else (right - centre).reshape(len(right), -1)
    exponent = a @ b.T
    half_norms = np.einsum("ij,ij->i", b, b) / 2
    for row, own in zip(exponent, np.einsum("ij,ij->i", a, a) / 2, strict=True):
        row -= own + half_norms  # summed first, which keeps a Gram matrix exactly symmetric
    exponent *= gamma
    if right is left:
        np.fill_diagonal(exponent, 0)
    return np.exp(np.minimum(exponent, 0, out=exponent), out=exponent)
