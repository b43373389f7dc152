"""An ansatz as passes over a state, with long runs of gates on two qubits fused into blocks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from operator import xor
from typing import Self

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.native.lanes import WIDTH
from qbench.backends.native.network_passes import BLOCK, Passes, Settings, rotate, unrotate
from qbench.circuits.circuit import Circuit, Gate

_AXES = ("X", "Y", "Z")
_ROTATIONS_PER_BLOCK = 4  # that take as long as a block
_FEWEST_QUBITS = 5  # on fewer, making the blocks' matrices takes longer than they save
_IDENTITY = np.stack([np.eye(4, WIDTH), np.zeros((4, WIDTH))], axis=1)


def _runs(gates: Iterator[Gate]) -> Iterator[tuple[list[int], list[Gate]]]:
    """Consecutive gates on at most two qubits, with those qubits."""
    qubits: list[int] = []
    run: list[Gate] = []
    for gate in gates:
        if len({*qubits, *gate.qubits}) > 2:
            yield qubits, run
            qubits, run = [], []
        qubits += [qubit for qubit in gate.qubits if qubit not in qubits]
        run.append(gate)
    yield qubits, run


class _Builder:
    def __init__(self, n_qubits: int) -> None:
        self.flips = [1 << qubit for qubit in range(n_qubits)]
        self._gates: list[list[int]] = []
        self._moves: list[list[int]] = []

    def add_pass(self, kind: int, which: int, qubits: Sequence[int]) -> None:
        others = [flip for qubit, flip in enumerate(self.flips) if qubit not in qubits]
        self._gates.append([kind, which, *(self.flips[qubit] for qubit in qubits), 0][:4])
        self._moves.append([*accumulate(others, xor), *[0] * len(qubits)])

    def add(self, gates: Iterable[Gate]) -> Self:
        for name, qubits, column in gates:
            if name == "cx":
                self.flips[qubits[0]] ^= self.flips[qubits[1]]
            elif name in _AXES and column is not None:
                self.add_pass(_AXES.index(name), column, qubits)
            else:
                raise ValueError(f"an ansatz holds one-qubit rotations and CX gates, not {name!r}.")
        return self

    def passes(self) -> Passes:
        return Passes(np.array(self._gates, np.int64), np.array(self._moves, np.int64))


class Plan:
    def __init__(self, ansatz: Circuit) -> None:
        builder = _Builder(ansatz.n_qubits)
        blocks: dict[tuple[Gate, ...], int] = {}
        for qubits, run in _runs(ansatz.gates()):
            long = sum(gate.name != "cx" for gate in run) > _ROTATIONS_PER_BLOCK
            if long and len(qubits) == 2 and ansatz.n_qubits >= _FEWEST_QUBITS:
                block = tuple(g._replace(qubits=tuple(map(qubits.index, g.qubits))) for g in run)
                builder.add_pass(BLOCK, blocks.setdefault(block, len(blocks)), qubits)
                # As everywhere, the block's CX gates only relabel.
                run = [gate for gate in run if gate.name == "cx"]
            builder.add(run)
        self.passes, self._flips = builder.passes(), builder.flips
        self._blocks = [_Builder(2).add(block).passes() for block in blocks]
        self.n_slopes = ansatz.n_angles + 16 * len(blocks)
        fused = int((self.passes.gates[:, 0] == BLOCK).sum())
        self.work = len(self.passes.gates) + fused * (_ROTATIONS_PER_BLOCK - 1)  # in rotations

    def places(self) -> Ints:
        """Where each basis state's amplitude lies at the end."""
        places = np.zeros(1, np.int64)
        for flip in self._flips:
            places = np.concatenate([places, places ^ flip])
        return places

    def settings(self, weights: Floats) -> Settings:
        """A block's matrix is what its gates make of the four basis states."""
        matrices = np.zeros((8 * len(self._blocks), 2, WIDTH))
        settings = Settings(np.cos(weights / 2), np.sin(weights / 2), matrices)
        for block, (matrix, inverse) in zip(
            self._blocks, matrices.reshape(-1, 2, 4, 2, WIDTH), strict=True
        ):
            matrix[:] = _IDENTITY
            rotate(block, settings, matrix)
            inverse[..., :4] = matrix[..., :4].T * [[1], [-1]]
        return settings

    def gradient(self, settings: Settings, slopes: Floats) -> Floats:
        """By the weights, from the two parts of `unrotate`'s gradient, summed over all rows."""
        n_weights = len(settings.sines)
        gradient = slopes[:n_weights, 0]
        for which, block in enumerate(self._blocks):
            matrix = settings.matrices[8 * which :][:4].copy()
            costate, by_column = np.zeros((4, 2, WIDTH)), np.zeros((n_weights, 2, WIDTH))
            costate[..., :4] = slopes[n_weights + 16 * which :][:16].reshape(4, 4, 2).mT
            unrotate(block, settings, matrix, costate, by_column)
            gradient += by_column[:, 0].sum(axis=1)
        return gradient


plan_of = lru_cache(maxsize=16)(Plan)
