"""The backend for a CUDA GPU."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.base import Network, PairFidelities
from qbench.backends.common.batch import in_chunks
from qbench.backends.common.extras import import_extra
from qbench.backends.common.simulating import FEWER_QUBITS, SimulatingBackend, States, mirrored
from qbench.backends.gpu.engine import Array, Engine
from qbench.circuits.circuit import Circuit
from qbench.errors import UserError
from qbench.forecast import Cost
from qbench.resources import allowance, machine, readable_bytes

_COPIES = 12  # of a block of states that are alive at once, with room to spare
_MOST_ROWS = 2048  # of a block, so that the products of two blocks take 134 MB at most

_engine = lru_cache(maxsize=8)(Engine)


@dataclass(frozen=True)
class Accelerator:
    xp: Any
    to_host: Callable[[Array], np.ndarray]
    memory_bytes: int


@cache
def _cuda() -> Accelerator:
    """With the memory that is free at first: later, CuPy's own pool would count as taken."""
    cupy = import_extra("cupy", "gpu", "the backend 'gpu'")
    try:
        free, _ = cupy.cuda.runtime.memGetInfo()
    except cupy.cuda.runtime.CUDARuntimeError as error:
        raise UserError(f"the backend 'gpu' found no GPU ({error}). Use `native`.") from None
    try:  # CuPy loads its compiler and cuBLAS only on first use
        cupy.asnumpy(cupy.exp(cupy.eye(2)) @ cupy.eye(2))
    except Exception as error:  # whose kind depends on the library and on CuPy's version
        raise UserError(
            f"CuPy cannot compute on the GPU ({error}). If CUDA 12's libraries are missing:"
            " pip install 'cupy-cuda12x[ctk]'"
        ) from None
    return Accelerator(cupy, cupy.asnumpy, free)


class GPU(SimulatingBackend):
    """Exact state vectors and their Gram product on a CUDA GPU, through CuPy."""

    label = "gpu (exact simulation)"
    seconds_per_gate = 1e-7
    seconds_per_gate_and_amplitude = 2e-11

    def accelerator(self) -> Accelerator:
        return _cuda()

    def rows_per_block(self, n_qubits: int) -> int:
        """An even number, so that a pair is never parted."""
        memory = self.accelerator().memory_bytes
        if not (pairs := memory // (2 * _COPIES * 16 << n_qubits)):
            raise UserError(
                f"{n_qubits} qubits overflow the GPU's free {readable_bytes(memory)}."
                f" {FEWER_QUBITS}"
            )
        # Workers share the GPU as they share the cores.
        return 2 * max(1, pairs * allowance().threads // machine().threads)

    def blocks(
        self, circuit: Circuit, angles: Floats, most_rows: int = sys.maxsize
    ) -> Iterator[tuple[slice, Array, Array]]:
        """Rows, with their angles and their states on the GPU."""
        xp = self.accelerator().xp
        for rows in in_chunks(len(angles), min(most_rows, self.rows_per_block(circuit.n_qubits))):
            block = xp.asarray(angles[rows])
            yield rows, block, _engine(xp, circuit).prepare(block)

    def states(self, circuit: Circuit, angles: Floats) -> States:
        to_host = self.accelerator().to_host
        return np.concatenate([to_host(states) for *_, states in self.blocks(circuit, angles)])

    def states_cost(self, circuit: Circuit, rows: int, held: int) -> Cost:
        self.rows_per_block(circuit.n_qubits)
        return super().states_cost(circuit, rows, held)

    def fidelities(self, circuit: Circuit, left: Floats, right: Floats | None = None) -> Floats:
        gpu = self.accelerator()

        def product(kets: Array, bras: Array) -> Floats:
            return gpu.to_host(gpu.xp.abs(kets @ gpu.xp.conj(bras).T) ** 2)

        matrix = np.zeros((len(left), len(left if right is None else right)))
        for rows, _, kets in self.blocks(circuit, left, _MOST_ROWS):
            others = left[: rows.start] if right is None else right
            for columns, _, bras in self.blocks(circuit, others, _MOST_ROWS):
                matrix[rows, columns] = product(kets, bras)
            if right is None:
                matrix[rows, rows] = product(kets, kets)
        return mirrored(matrix) if right is None else matrix

    def fidelities_cost(
        self, circuit: Circuit, left: int, right: int | None = None, shots: int | None = None
    ) -> Cost:
        cost = self.states_cost(circuit, left + (right or 0), 0)
        return cost + Cost(memory_bytes=cost.memory_bytes + 32 * left * (right or left))

    def pair_fidelities(self, circuit: Circuit) -> PairFidelities:
        gpu = self.accelerator()
        xp = gpu.xp

        def evaluate(angles: Floats) -> tuple[Floats, Floats]:
            fidelities, gradient = np.empty(len(angles)), np.empty(angles.shape)
            for rows, block, states in self.blocks(circuit, angles):
                partners = xp.take(states, xp.arange(states.shape[0]) ^ 1, axis=0)
                overlaps = xp.sum(xp.conj(partners) * states, axis=1)
                costates = partners * overlaps[:, None]
                fidelities[rows] = gpu.to_host(xp.abs(overlaps) ** 2)
                gradient[rows] = gpu.to_host(
                    _engine(xp, circuit).backpropagate(states, costates, block)
                )
            return fidelities[::2], gradient

        return evaluate

    def pair_fidelities_cost(self, circuit: Circuit, pairs: int) -> Cost:
        return self.states_cost(circuit, 6 * pairs, 0)

    def network(
        self, encoding: Circuit, angles: Floats, ansatz: Circuit, outcomes: Ints
    ) -> Network:
        return _Network(self, encoding, angles, ansatz, outcomes)

    def network_cost(
        self, encoding: Circuit, ansatz: Circuit, rows: int, *, gradient: bool
    ) -> Cost:
        return self.states_cost(ansatz, rows * (4 if gradient else 1), 0)


class _Network(Network):
    """The encoded states stay on the GPU if they are one block, and are else made again."""

    def __init__(
        self, backend: GPU, encoding: Circuit, angles: Floats, ansatz: Circuit, outcomes: Ints
    ) -> None:
        self._backend, self._encoding, self._angles = backend, encoding, angles
        self._gpu = backend.accelerator()
        xp = self._gpu.xp
        self._ansatz = _engine(xp, ansatz)
        self._events = xp.asarray(np.eye(outcomes.max() + 1)[outcomes])
        fits = len(angles) <= backend.rows_per_block(encoding.n_qubits)
        self._kept = next(backend.blocks(encoding, angles))[2] if fits else None

    def _finals(self, weights: Array, rows: Ints | None) -> Iterator[tuple[slice, Array]]:
        xp, chosen = self._gpu.xp, np.arange(len(self._angles)) if rows is None else rows
        if self._kept is not None:
            yield (
                slice(None),
                self._ansatz.evolve(xp.take(self._kept, xp.asarray(chosen), axis=0), weights),
            )
            return
        for block, _, states in self._backend.blocks(self._encoding, self._angles[chosen]):
            yield block, self._ansatz.evolve(states, weights)

    def probabilities(self, weights: Floats, rows: Ints | None = None) -> Floats:
        xp, to_host = self._gpu.xp, self._gpu.to_host
        finals = self._finals(xp.asarray(weights[None]), rows)
        return np.concatenate([to_host(xp.abs(states) ** 2 @ self._events) for _, states in finals])

    def differentiate(
        self, weights: Floats, rows: Ints | None = None
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        xp = self._gpu.xp
        shared = xp.asarray(weights[None].copy())

        def pullback(by_chance: Floats) -> Floats:
            gradient = np.zeros(len(weights))
            for block, states in self._finals(shared, rows):
                costates = states * (xp.asarray(by_chance[block]) @ self._events.T)
                by_row = self._ansatz.backpropagate(states, costates, shared)
                gradient += self._gpu.to_host(xp.sum(by_row, axis=0))
            return gradient

        return self.probabilities(weights, rows), pullback
