"""Euclidean distances and nearest rows, from matrix products."""

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.jit import compiled
from qbench.stages.sharing import shared


@shared
def centred(X: Floats) -> tuple[Floats, Floats]:
    """The mean row, and the rows less it."""
    mean = X.mean(axis=0)
    return mean, X - mean


def squared_lengths(X: Floats) -> Floats:
    return np.einsum("ij,ij->i", X, X)


def squared_distances(X: Floats, Y: Floats) -> Floats:
    """Of centred rows: far from the origin, the terms would cancel to rounding noise."""
    squares = X @ Y.T
    _from_products(squares, squared_lengths(X), squared_lengths(Y))
    return squares


@compiled
def _from_products(products: Floats, left: Floats, right: Floats) -> None:
    for i in range(len(left)):
        for j in range(len(right)):
            products[i, j] = max(left[i] - 2 * products[i, j] + right[j], 0.0)


@compiled
def insert(least: Floats, whose: Ints, row: int, value: float, other: int) -> float:
    """Put a value into a row of rising ones, behind its equals, and return the new last."""
    place = least.shape[1] - 1
    while place and least[row, place - 1] > value:
        least[row, place], whose[row, place] = least[row, place - 1], whose[row, place - 1]
        place -= 1
    least[row, place], whose[row, place] = value, other
    return least[row, -1]
