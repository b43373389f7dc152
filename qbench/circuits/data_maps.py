"""The angle θ_S = 2 φ_S of each subset S of the features, and its gradient. φ_j is always x_j.

Compiled, because NQE calls both a thousand times a fit on a few rows.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.jit import compiled

AnglesAndPullback = tuple[Callable[[Floats], Floats], Callable[[Floats, Floats], Floats]]


def padded(subsets: list[tuple[int, ...]]) -> Ints:
    """A row a subset: its size, then its members."""
    table = np.zeros((len(subsets), 1 + max(map(len, subsets), default=1)), np.int64)
    for row, subset in zip(table, subsets, strict=True):
        row[: 1 + len(subset)] = len(subset), *subset
    return table


def _angles(formula: Any, arguments: tuple[Any, ...], X: Floats) -> Floats:
    """Symbols, from which an exported circuit gets its expressions, pass through plain Python."""
    if X.dtype == object:
        return formula.py_func(*arguments, X)
    return formula(*arguments, X.astype(np.float64, copy=False))


def product_map(subsets: Ints) -> AnglesAndPullback:
    """Qiskit's default: φ_S = Π (π − x_j)."""
    return partial(_angles, _product_angles, (subsets,)), partial(_product_pullback, subsets)


def gaussian_map(subsets: Ints, gamma: float) -> AnglesAndPullback:
    """Astuti et al.'s: φ_jk = exp(−γ (x_j − x_k)²). A larger subset sums over its pairs."""
    arguments = subsets, float(gamma)
    return partial(_angles, _gaussian_angles, arguments), partial(_gaussian_pullback, *arguments)


@compiled
def _product_angles(subsets: Ints, X: Floats) -> Floats:
    angles = np.empty((len(X), len(subsets)), X.dtype)
    for row in range(len(X)):
        for column in range(len(subsets)):
            size, phi = subsets[column, 0], 1.0
            for j in range(1, size + 1):
                phi *= np.pi - X[row, subsets[column, j]]
            angles[row, column] = 2 * (phi if size > 1 else X[row, subsets[column, 1]])
    return angles


@compiled
def _product_pullback(subsets: Ints, X: Floats, by_angle: Floats) -> Floats:
    by_feature = np.zeros(X.shape)
    for row in range(len(X)):
        for column in range(len(subsets)):
            size = subsets[column, 0]
            for j in range(1, size + 1):
                slope = -2.0 if size > 1 else 2.0
                for k in range(1, size + 1):
                    if k != j:
                        slope *= np.pi - X[row, subsets[column, k]]
                by_feature[row, subsets[column, j]] += slope * by_angle[row, column]
    return by_feature


@compiled
def _gaussian_angles(subsets: Ints, gamma: float, X: Floats) -> Floats:
    angles = np.empty((len(X), len(subsets)), X.dtype)
    for row in range(len(X)):
        for column in range(len(subsets)):
            size, spread = subsets[column, 0], 0.0
            for j in range(2, size + 1):
                for k in range(1, j):
                    spread += (X[row, subsets[column, j]] - X[row, subsets[column, k]]) ** 2
            phi = np.exp(-gamma * spread) if size > 1 else X[row, subsets[column, 1]]
            angles[row, column] = 2 * phi
    return angles


@compiled
def _gaussian_pullback(subsets: Ints, gamma: float, X: Floats, by_angle: Floats) -> Floats:
    angles = _gaussian_angles(subsets, gamma, X)
    by_feature = np.zeros(X.shape)
    for row in range(len(X)):
        for column in range(len(subsets)):
            size = subsets[column, 0]
            for j in range(1, size + 1):
                slope = 0.0 if size > 1 else 2.0
                for k in range(1, size + 1):
                    gap = X[row, subsets[column, j]] - X[row, subsets[column, k]]
                    slope -= 2 * gamma * gap * angles[row, column]
                by_feature[row, subsets[column, j]] += slope * by_angle[row, column]
    return by_feature
