"""Finite shots on an exact simulation: each chance p becomes Binomial(shots, p) / shots."""

import hashlib
from collections.abc import Callable

import numpy as np

from qbench.arrays import Floats

SHOTS_OF_A_DEVICE = (
    "a network's `shots` are for simulators. Give a remote device its own:"
    " `backend: {name: ibm, shots: 1000}`."
)

Draw = Callable[[Floats, int, np.random.Generator], Floats]


def binomial(chances: Floats, shots: int, rng: np.random.Generator) -> Floats:
    """Every chance is that of an event with measurements of its own."""
    # Rounded, or the last digit of a chance near 0, ½ or 1 would change every later draw.
    return rng.binomial(shots, chances.round(12).clip(0, 1)) / shots


def multinomial(chances: Floats, shots: int, rng: np.random.Generator) -> Floats:
    """The last axis holds the outcomes of one measurement."""
    rounded = chances.round(12).clip(0, 1)
    return rng.multinomial(shots, rounded / rounded.sum(axis=-1, keepdims=True)) / shots


def sampled_gram(gram: Floats, shots: int, seed: int | None) -> Floats:
    """Each pair is measured once, and the diagonal is not measured. Overwrites `gram`."""
    rng = np.random.default_rng(seed)
    for row in range(1, len(gram)):
        gram[row, :row] = gram[:row, row] = binomial(gram[row, :row], shots, rng)
    return gram


def sampled_rows(
    chances: Floats, angles: Floats, shots: int, seed: int | None, draw: Draw = binomial
) -> Floats:
    """A row's draws follow from the seed and its own angles, not from its place or its companions.

    Overwrites `chances`.
    """
    # Rounded, because earlier stages give a row other last digits in a batch of another size.
    for row, own in zip(chances, angles.round(6) + 0.0, strict=True):
        identity = int.from_bytes(hashlib.sha256(own.tobytes()).digest()[:16])
        rng = np.random.default_rng(None if seed is None else [seed, identity])
        row[...] = draw(row, shots, rng)
    return chances
