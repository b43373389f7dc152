"""Fidelities of pairs of states with their gradients: the inner step of NQE."""

import numpy as np

from qbench.arrays import Floats
from qbench.backends.base import PairFidelities
from qbench.backends.native.dense import Workspace, backpropagate, blocks_of, prepare, workspace
from qbench.backends.native.lanes import (
    BYTES,
    WIDTH,
    allocate,
    broadcast,
    conjugate,
    gather,
    load,
    store,
    swap_neighbours,
)
from qbench.backends.native.passes import clear
from qbench.backends.native.program import Program
from qbench.jit import compiled
from qbench.resources import allowance, in_threads

_QUBITS_WORTH_A_THREAD = 11


@compiled
def _differentiate(
    program: Program,
    work: Workspace,
    costate: Floats,
    overlaps: Floats,
    gradient: Floats,
    angles: Floats,
    start: int,
    stop: int,
    fidelities: Floats,
    by_angle: Floats,
) -> None:
    state = work.state
    for first in range(start * WIDTH, stop * WIDTH, WIDTH):
        rows = min(WIDTH, len(angles) - first)
        gather(angles, first, work.angles)
        tabulated = prepare(program, work)
        # A pair sits in neighbouring lanes. For F = |⟨φ|ψ⟩|², ψ's costate is φ ⟨φ|ψ⟩.
        overlap = broadcast(0.0, 0.0)
        for i in range(len(state)):
            overlap = overlap + conjugate(swap_neighbours(load(state, i))) * load(state, i)
        for i in range(len(state)):
            store(costate, i, swap_neighbours(load(state, i)) * overlap)
        store(overlaps, 0, conjugate(overlap) * overlap)
        for lane in range(0, rows, 2):
            fidelities[(first + lane) // 2] = overlaps[0, 0, lane]
        clear(gradient)
        backpropagate(program, work, tabulated, costate, overlaps, gradient)
        for lane in range(rows):
            for column in range(len(gradient)):
                by_angle[first + lane, column] = gradient[column, 1, lane]


def pair_workspace_bytes(n_qubits: int) -> int:
    return 4 * BYTES << n_qubits


def pair_fidelities(program: Program, n_angles: int) -> PairFidelities:
    n_qubits, room = program.n_qubits, allowance()
    threads = min(room.threads, room.memory_bytes // pair_workspace_bytes(n_qubits))
    threads = threads if n_qubits >= _QUBITS_WORTH_A_THREAD else 1
    buffers: dict[int, tuple[Workspace, Floats, Floats, Floats]] = {}

    def evaluate(angles: Floats) -> tuple[Floats, Floats]:
        fidelities, by_angle = np.empty(len(angles) // 2), np.empty(angles.shape)

        def share(start: int, stop: int) -> None:
            if start not in buffers:
                size = 1 << n_qubits
                spare = allocate(size), allocate(size), allocate(n_angles)
                buffers[start] = workspace(n_qubits, n_angles), *spare
            _differentiate(program, *buffers[start], angles, start, stop, fidelities, by_angle)

        in_threads(share, blocks_of(len(angles)), threads=threads)
        return fidelities, by_angle

    return evaluate
