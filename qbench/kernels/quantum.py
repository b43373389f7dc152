"""The quantum kernel as a plain function of two matrices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qbench import registry
from qbench.arrays import Floats
from qbench.circuits.feature_map import FeatureMap, build_feature_map
from qbench.circuits.layouts import Entanglement
from qbench.circuits.pauli import DataMap, Paulis, Reps
from qbench.errors import UserError
from qbench.forecast import Cost
from qbench.parameters import Positive, checked


def _matrix(rows: ArrayLike) -> Floats:
    matrix = np.ascontiguousarray(np.atleast_2d(rows), dtype=np.float64)
    if matrix.ndim != 2 or not matrix.size:
        raise UserError(f"a kernel needs rows of features, not an array of shape {matrix.shape}.")
    if not np.isfinite(matrix).all():
        raise UserError("a kernel needs finite numbers, and its input holds NaN or infinity.")
    return matrix


@dataclass(frozen=True)
class QuantumKernel:
    """K(x, y) = |⟨ψ(x)|ψ(y)⟩|², where a feature map prepares ψ. Inputs are used as given.

    Parameters
    ----------
    feature_map : a registered map's name, a mapping with `name` and its options, or a FeatureMap
    reps : repetitions of the map
    entanglement : which qubits the map joins
    paulis : the strings of the `pauli` map
    data_map : how a pair of features becomes an angle: Π(π − x), or exp(−gamma (x_j − x_k)²)
    gamma : the width of the `gaussian` data map
    backend : a registered backend's name, a mapping with `name` and its options, or a Backend
    """

    feature_map: Any = "zz"
    reps: Reps = 2
    entanglement: Entanglement = "full"
    paulis: Paulis | None = None
    data_map: DataMap = "product"
    gamma: Positive = 1.0
    backend: Any = "native"

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            checked(QuantumKernel, name, value)
        if self.paulis is not None and self.feature_map in ("z", "zz"):
            raise UserError(f"paulis needs `feature_map: pauli`, not {self.feature_map!r}.")

    def encoding(self, n_features: int) -> FeatureMap:
        """The feature map for rows of this width."""
        return build_feature_map(
            self.feature_map,
            n_features,
            reps=self.reps,
            entanglement=self.entanglement,
            paulis=self.paulis,
            data_map=self.data_map,
            gamma=self.gamma if self.data_map == "gaussian" else None,
        )

    def __call__(self, X: ArrayLike, Y: ArrayLike | None = None) -> Floats:
        """The matrix of shape (rows of X, rows of Y). Y defaults to X."""
        left = _matrix(X)
        encoding = self.encoding(left.shape[1])
        backend = registry.create("backend", self.backend)
        if Y is None or Y is X:
            return backend.fidelities(encoding.circuit, encoding.angles(left))
        right = _matrix(Y)
        if right.shape[1] != left.shape[1]:
            raise UserError(f"X has {left.shape[1]} features, and Y has {right.shape[1]}.")
        return backend.fidelities(encoding.circuit, encoding.angles(left), encoding.angles(right))

    def cost(self, n_features: int, rows: int, other_rows: int | None = None) -> Cost:
        """What one call on so many rows needs. Raises UserError if it cannot be made."""
        backend = registry.create("backend", self.backend)
        return backend.fidelities_cost(self.encoding(n_features).circuit, rows, other_rows)
