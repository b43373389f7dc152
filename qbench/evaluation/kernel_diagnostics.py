"""What a training kernel matrix says about the classifier that is built on it."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import pdist, squareform

from qbench.arrays import Floats, Ints

USUAL_SHOTS = 1024
_RIDGE = 1e-3
_WIDTHS = (0.0625, 0.25, 1, 4, 16, 64)  # of the RBF kernels, in units of 1 / (features × variance)


def concentration(gram: Floats, shots: int | None = None) -> dict[str, float]:
    """Of the entries off the diagonal. `zero_share` would read 0 if measured with `shots`."""
    entries = squareform(gram, checks=False)
    found = {"mean": entries.mean(), "median": np.median(entries), "variance": entries.var()}
    if shots:
        # Raising to a power is slow where it underflows, and those entries add nothing.
        small = entries[entries < 40 / shots].clip(0, 1)
        found["zero_share"] = ((1 - small) ** shots).sum() / len(entries)
    return found


def alignment(gram: Floats, y: Ints) -> float:
    """The cosine between the kernel and yyᵀ, with y = ±1 divided by its side's size.

    More than two classes give the mean over each against the rest.
    """
    sides = y == np.unique(y)[:, None]
    sizes = sides.sum(axis=1, keepdims=True)
    targets = np.where(sides, 1 / sizes, -1 / (len(y) - sizes))
    agreement = np.vecdot(targets @ gram, targets) / np.vecdot(targets, targets)
    return float(agreement.mean() / np.linalg.norm(gram))


def classical_kernels(X: Floats) -> Iterator[Floats]:
    centred = X - X.mean(axis=0)
    yield centred @ centred.T
    distances = squareform(pdist(centred, "sqeuclidean")) / centred.var(axis=0).sum()
    yield from (np.exp(-width * distances) for width in _WIDTHS)


def _spectrum(gram: Floats) -> tuple[Floats, Floats]:
    """With the trace scaled to the number of rows."""
    values, vectors = np.linalg.eigh(gram)
    values = values.clip(0)
    return values / values.mean(), vectors


def geometric_difference(quantum: Floats, classical: Iterator[Floats]) -> float:
    """The least √‖√K_Q √K_C (K_C + λ)⁻² √K_C √K_Q‖₂ over the K_C (Huang et al. 2021)."""
    values, vectors = _spectrum(quantum)
    root, norms = vectors * np.sqrt(values), []
    for values, vectors in map(_spectrum, classical):
        half = (vectors * (np.sqrt(values) / (values + _RIDGE))).T @ root
        norms.append(np.linalg.eigvalsh(half.T @ half)[-1])
    return float(np.sqrt(min(norms)))
