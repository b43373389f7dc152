"""Batches of state vectors, and their one-qubit reduced states."""

import numpy as np

from qbench.arrays import Floats
from qbench.backends.native.dense import Workspace, blocks_of, prepare, workspace
from qbench.backends.native.lanes import (
    BYTES,
    WIDTH,
    allocate,
    broadcast,
    conjugate,
    gather,
    load,
    store,
)
from qbench.backends.native.program import Program
from qbench.jit import compiled
from qbench.resources import allowance, in_threads

_AMPLITUDES_WORTH_A_THREAD = 1 << 16
_TILE = 64


@compiled
def _fill(
    program: Program, work: Workspace, angles: Floats, start: int, stop: int, out: Floats
) -> None:
    state, size = work.state, len(work.state)
    for first in range(start * WIDTH, stop * WIDTH, WIDTH):
        gather(angles, first, work.angles)
        prepare(program, work)
        for tile in range(0, size, _TILE):
            for lane in range(min(WIDTH, len(angles) - first)):
                for i in range(tile, min(tile + _TILE, size)):
                    out[0, first + lane, i] = state[i, 0, lane]
                    out[1, first + lane, i] = state[i, 1, lane]


def workspace_bytes(n_qubits: int) -> int:
    return 2 * BYTES << n_qubits


def _threads(n_qubits: int, rows: int, result_bytes: int) -> int:
    room = allowance()
    return min(
        room.threads,
        (rows << n_qubits) // _AMPLITUDES_WORTH_A_THREAD,
        (room.memory_bytes - result_bytes) // workspace_bytes(n_qubits),
    )


def states(program: Program, angles: Floats) -> Floats:
    """Real and imaginary parts, of shape (2, rows, 2^n). Each state's global phase is arbitrary."""
    n_qubits = program.n_qubits
    out = np.empty((2, len(angles), 1 << n_qubits))

    def fill(start: int, stop: int) -> None:
        _fill(program, workspace(n_qubits, angles.shape[1]), angles, start, stop, out)

    in_threads(fill, blocks_of(len(angles)), threads=_threads(n_qubits, len(angles), out.nbytes))
    return out


@compiled
def _fill_lanes(program: Program, work: Workspace, angles: Floats, start: int, out: Floats) -> None:
    for block in range(len(out)):
        gather(angles, (start + block) * WIDTH, work.angles)
        prepare(program, Workspace(work.angles, out[block], work.table, work.couplings))


def states_in_lanes(program: Program, angles: Floats) -> Floats:
    """A buffer of lanes for each WIDTH rows. Nothing is copied: each evolves where it stays."""
    n_qubits, blocks = program.n_qubits, blocks_of(len(angles))
    out = allocate(blocks << n_qubits).reshape(blocks, -1, 2, WIDTH)

    def fill(start: int, stop: int) -> None:
        work = workspace(n_qubits, angles.shape[1], state=out[start])
        _fill_lanes(program, work, angles, start, out[start:stop])

    in_threads(fill, blocks, threads=_threads(n_qubits, len(angles), out.nbytes))
    return out


@compiled
def _reduce(state: Floats, sums: Floats) -> None:
    """Put ρ₁₀ of qubit q in `sums[2q]`, and ρ₀₀ − ρ₁₁ in `sums[2q + 1]`."""
    for qubit in range(len(sums) // 2):
        coherence = z = broadcast(0.0, 0.0)
        for start in range(0, len(state), 2 << qubit):
            for i in range(start, start + (1 << qubit)):
                v0, v1 = load(state, i), load(state, i + (1 << qubit))
                coherence = coherence + v1 * conjugate(v0)
                z = z + (v0 * conjugate(v0) - v1 * conjugate(v1))
        store(sums, 2 * qubit, coherence)
        store(sums, 2 * qubit + 1, z)


@compiled
def _fill_reduced(
    program: Program, work: Workspace, angles: Floats, start: int, sums: Floats
) -> None:
    for block in range(len(sums)):
        gather(angles, (start + block) * WIDTH, work.angles)
        prepare(program, work)
        _reduce(work.state, sums[block])


def reduced_states(program: Program, angles: Floats) -> Floats:
    """What `_reduce` gives, for each WIDTH rows."""
    n_qubits = program.n_qubits
    sums = np.empty((blocks_of(len(angles)), 2 * n_qubits, 2, WIDTH))

    def fill(start: int, stop: int) -> None:
        _fill_reduced(
            program, workspace(n_qubits, angles.shape[1]), angles, start, sums[start:stop]
        )

    in_threads(fill, len(sums), threads=_threads(n_qubits, len(angles), sums.nbytes))
    return sums
