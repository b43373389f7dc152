"""The quantum kernel as a plain function of two matrices."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import ArrayLike

from qbench import registry
from qbench.arrays import Floats
from qbench.backends.base import Backend
from qbench.circuits.feature_map import FeatureMap, build_feature_map
from qbench.circuits.layouts import Entanglement
from qbench.circuits.pauli import DataMap, Paulis, Reps
from qbench.errors import UserError
from qbench.forecast import Cost
from qbench.kernels.projected import projected_kernel
from qbench.parameters import Positive, Seed, checked
from qbench.resources import require_memory

KernelKind = Literal["fidelity", "projected"]
Shots = Annotated[int, Ge(1), Le(10**12)] | None

_SECONDS_PER_DRAW = 6e-8
_SECONDS_PER_CUBED_ROW = 1.5e-10  # of an eigendecomposition
_FEWER_ROWS = "Use fewer rows: `dataset.sample`."


def _matrix(rows: ArrayLike) -> Floats:
    matrix = np.ascontiguousarray(np.atleast_2d(rows), dtype=np.float64)
    if matrix.ndim != 2 or not matrix.size:
        raise UserError(f"a kernel needs rows of features, not an array of shape {matrix.shape}.")
    if not np.isfinite(matrix).all():
        raise UserError("a kernel needs finite numbers, and its input holds NaN or infinity.")
    return matrix


def _without_negative_eigenvalues(gram: Floats) -> Floats:
    """The nearest positive semi-definite matrix, in the Frobenius norm."""
    values, vectors = np.linalg.eigh(gram)
    negative = vectors[:, values < 0] * np.sqrt(-values[values < 0])
    gram += negative @ negative.T
    return gram


@dataclass(frozen=True)
class QuantumKernel:
    """K(x, y) = |⟨ψ(x)|ψ(y)⟩|², where a feature map prepares ψ. Inputs are used as given.

    Parameters
    ----------
    feature_map : a registered map's name, a mapping with `name` and its options, a FeatureMap, or
        a Qiskit circuit
    reps : repetitions of the map
    entanglement : which qubits the map joins; `none` drops every gate that joins any
    paulis : the strings of the `pauli` map
    data_map : how a pair of features becomes an angle: Π(π − x), or exp(−gamma (x_j − x_k)²)
    gamma : the width of the `gaussian` data map
    backend : a registered backend's name, a mapping with `name` and its options, or a Backend
    kernel : `projected` is exp(−projected_gamma Σ_q ‖ρ_q(x) − ρ_q(y)‖²), over one-qubit states
    projected_gamma : the projected kernel's coefficient
    shots : measurements behind each estimate; exact if unset
    random_state : the seed of the shots
    """

    feature_map: Any = "zz"
    reps: Reps = 2
    entanglement: Entanglement = "full"
    paulis: Paulis | None = None
    data_map: DataMap = "product"
    gamma: Positive = 1.0
    backend: Any = "native"
    kernel: KernelKind = "fidelity"
    projected_gamma: Positive = 1.0
    shots: Shots = None
    random_state: Seed = None

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            object.__setattr__(self, name, checked(QuantumKernel, name, value))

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

    def simulated(self) -> "QuantumKernel":
        """The same kernel, exact and free of charge."""
        return replace(self, backend="native", shots=None)

    def __call__(self, X: ArrayLike, Y: ArrayLike | None = None) -> Floats:
        """The matrix of shape (rows of X, rows of Y).

        Without Y it is X's Gram matrix: symmetric and, even if estimated, positive semi-definite.
        """
        matrix = self.measured(X, Y)
        is_gram = Y is None or Y is X
        return _without_negative_eigenvalues(matrix) if is_gram and self.is_estimated else matrix

    @property
    def is_estimated(self) -> bool:
        """Whether entries carry errors of their own, which give a Gram matrix negative parts."""
        return self.kernel == "fidelity" and bool(self.shots or not self._backend().exact)

    def measured(self, X: ArrayLike, Y: ArrayLike | None = None) -> Floats:
        """The same matrix, before any repair."""
        left = _matrix(X)
        right = None if Y is None or Y is X else _matrix(Y)
        if right is not None and right.shape[1] != left.shape[1]:
            raise UserError(f"X has {left.shape[1]} features, and Y has {right.shape[1]}.")
        self.cost(left.shape[1], len(left), None if right is None else len(right))
        if self.kernel == "fidelity":
            return self._fidelities(left, right)
        vectors = self.bloch_vectors(left)
        others = vectors if right is None else self.bloch_vectors(right)
        return projected_kernel(vectors, others, self.projected_gamma)

    def bloch_vectors(self, X: ArrayLike) -> Floats:
        """⟨X⟩, ⟨Y⟩ and ⟨Z⟩ of each qubit in each row's state, of shape (rows, qubits, 3)."""
        rows, backend = _matrix(X), self._backend()
        encoding = self.encoding(rows.shape[1])
        work = encoding.circuit, encoding.angles(rows)
        if self.shots:
            return backend.sampled_bloch_vectors(*work, self.shots, self.random_state)
        return backend.bloch_vectors(*work)

    def cost(self, n_features: int, rows: int, other_rows: int | None = None) -> Cost:
        """What one call on so many rows needs. Raises UserError if it cannot be made."""
        encoding, backend = self.encoding(n_features), self._backend()
        circuit = encoding.circuit
        if not circuit.n_angles:
            raise UserError(
                f"on {n_features} feature(s), no gate of the map depends on a row, so all rows"
                " would look alike. Give it one-qubit gates, as with Z among `paulis`."
            )
        entries = rows * (other_rows or rows)
        work = f"a kernel matrix of {rows:,} × {other_rows or rows:,}"
        require_memory(8 * entries, work, _FEWER_ROWS)
        if self.kernel == "projected":
            seconds = entries * (5e-9 + 1e-10 * circuit.n_qubits)
            states = backend.bloch_vectors_cost(circuit, rows + (other_rows or 0), self.shots)
            return states + Cost(seconds=seconds, memory_bytes=8 * entries)
        if self._known_states(encoding, backend):
            numbers = n_features * (rows + (other_rows or 0))
            seconds = entries * (2e-9 + 3e-11 * n_features) + 3e-9 * numbers
            memory = 8 * (entries + numbers)
            return Cost(seconds=seconds, memory_bytes=memory, qubits=circuit.n_qubits)
        cost = backend.fidelities_cost(circuit, rows, other_rows, self.shots)
        if self.shots:
            cost += Cost(seconds=entries * _SECONDS_PER_DRAW)
        if other_rows is None and self.is_estimated:
            require_memory(40 * entries, f"repairing {work} from shots", _FEWER_ROWS)
            cost += Cost(seconds=rows**3 * _SECONDS_PER_CUBED_ROW, memory_bytes=40 * entries)
        return cost

    def _backend(self) -> Backend:
        return registry.create("backend", self.backend)

    def _known_states(
        self, encoding: FeatureMap, backend: Backend
    ) -> Callable[[Floats], Floats] | None:
        return encoding.real_states if backend.skips_known_states and not self.shots else None

    def _fidelities(self, left: Floats, right: Floats | None) -> Floats:
        encoding, backend = self.encoding(left.shape[1]), self._backend()
        if states_of := self._known_states(encoding, backend):
            states = states_of(left)
            overlaps = states @ (states if right is None else states_of(right)).T
            return np.square(overlaps, out=overlaps)
        others = None if right is None else encoding.angles(right)
        work = encoding.circuit, encoding.angles(left), others
        if self.shots:
            return backend.sampled_fidelities(*work, self.shots, self.random_state)
        return backend.fidelities(*work)
