"""The native simulator's normal form, run as whole-batch array operations in any namespace `xp`.

It uses only what CuPy and the array API standard have in common. Nearly all of its arithmetic is
matrix products, which is what a GPU does best.
"""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
from scipy.linalg import hadamard

from qbench.backends.native.normal_form import CNOTS, DIAGONAL, HADAMARDS, Term, normal_form
from qbench.circuits.circuit import Circuit

Array = Any  # of the namespace, on its device
_QUBITS_PER_BLOCK = 5


class _Hadamards:
    """A few qubits at a time, each block as one small matrix."""

    def __init__(self, xp: Any, n_qubits: int, qubits: tuple[int, ...]) -> None:
        self._xp, self._blocks = xp, []
        for low in range(0, n_qubits, _QUBITS_PER_BLOCK):
            span = range(low, min(n_qubits, low + _QUBITS_PER_BLOCK))
            if not set(span).isdisjoint(qubits):
                factors = [hadamard(2) / np.sqrt(2) if q in qubits else np.eye(2) for q in span]
                matrix = reduce(np.kron, reversed(factors)).astype(complex)
                self._blocks.append((low, xp.asarray(matrix)))

    def apply(self, states: Array, undo: bool) -> Array:
        shape, reshape = states.shape, self._xp.reshape
        for low, matrix in self._blocks:
            size = matrix.shape[0]
            if low:
                states = matrix @ reshape(states, (-1, size, 1 << low))
            else:
                states = reshape(states, (-1, size)) @ matrix
        return reshape(states, shape)


class _CXNetwork:
    def __init__(self, xp: Any, n_qubits: int, pairs: tuple[tuple[int, int], ...]) -> None:
        images = np.arange(1 << n_qubits)
        for control, target in pairs:
            images ^= (images >> control & 1) << target
        self._xp, self._sources = xp, (xp.asarray(np.argsort(images)), xp.asarray(images))

    def apply(self, states: Array, undo: bool) -> Array:
        return self._xp.take(states, self._sources[undo], axis=1)


class _Diagonal:
    """A term's sign at a basis state is a product of signs from the state's high and low bits."""

    def __init__(self, xp: Any, n_qubits: int, n_angles: int, terms: tuple[Term, ...]) -> None:
        masks = np.array([sum(1 << qubit for qubit in term.qubits) for term in terms])

        def signs(low: int, high: int) -> Array:
            common = np.arange(1 << high - low)[:, None] << low & masks
            return xp.asarray(1.0 - 2.0 * (np.bitwise_count(common) & 1))

        self._xp = xp
        self._high, self._low = signs(n_qubits // 2, n_qubits), signs(0, n_qubits // 2)
        columns = np.array([term.column for term in terms])
        self._sources = xp.asarray((np.arange(n_angles)[:, None] == columns).astype(float))
        self._constants = xp.asarray(np.array([term.constant for term in terms]))

    def factors(self, angles: Array, undo: bool) -> Array:
        xp, by_term = self._xp, angles @ self._sources + self._constants
        phases = (by_term[:, None, :] * self._high) @ self._low.T
        return xp.exp(xp.reshape(phases, (angles.shape[0], -1)) * (0.5j if undo else -0.5j))

    def gradient(self, overlaps: Array) -> Array:
        """By the angles, from each basis state's Im(conj(λ) ψ)."""
        xp = self._xp
        grid = xp.reshape(overlaps, (-1, self._high.shape[0], self._low.shape[0]))
        return xp.sum((grid @ self._low) * self._high, axis=1) @ self._sources.T


class Engine:
    """States are (rows, 2^n). Angles have a row for each state, or one row for all."""

    def __init__(self, xp: Any, circuit: Circuit) -> None:
        self._xp, self._n_qubits = xp, circuit.n_qubits
        n, steps = circuit.n_qubits, normal_form(circuit)
        builders: dict[int, Any] = {
            HADAMARDS: lambda members: _Hadamards(xp, n, members),
            DIAGONAL: lambda members: _Diagonal(xp, n, circuit.n_angles, members),
            CNOTS: lambda members: _CXNetwork(xp, n, members),
        }
        built = {step: builders[step.kind](step.members) for step in set(steps)}
        self._steps = [built[step] for step in steps]

    def _with_factors(self, angles: Array, undo: bool) -> Iterator[tuple[Any, Array]]:
        """Each step, and a diagonal's factors, which serve its next repetition too."""
        latest = factors = None
        for step in self._steps[::-1] if undo else self._steps:
            if isinstance(step, _Diagonal) and step is not latest:
                latest, factors = step, step.factors(angles, undo)
            yield step, factors

    def prepare(self, angles: Array) -> Array:
        xp = self._xp
        states = xp.zeros((angles.shape[0], 1 << self._n_qubits), dtype=xp.complex128)
        states[:, 0] = 1
        return self.evolve(states, angles)

    def evolve(self, states: Array, angles: Array) -> Array:
        for step, factors in self._with_factors(angles, undo=False):
            states = states * factors if isinstance(step, _Diagonal) else step.apply(states, False)
        return states

    def backpropagate(self, states: Array, costates: Array, angles: Array) -> Array:
        """The adjoint method: each row's d(2 Re⟨λ|ψ⟩)/dθ, from the final ψ and the costate λ."""
        xp = self._xp
        gradient = xp.zeros((states.shape[0], angles.shape[1]), dtype=xp.float64)
        for step, factors in self._with_factors(angles, undo=True):
            if isinstance(step, _Diagonal):
                gradient += step.gradient(xp.imag(xp.conj(costates) * states))
                states, costates = states * factors, costates * factors
            else:
                states, costates = step.apply(states, True), step.apply(costates, True)
        return gradient
