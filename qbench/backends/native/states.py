"""Batches of state vectors, and their fidelities through BLAS."""

import numpy as np

from qbench.arrays import Floats
from qbench.backends.native.dense import Workspace, blocks_of, prepare, workspace
from qbench.backends.native.lanes import BYTES, WIDTH, broadcast, conjugate, gather, load, store
from qbench.backends.native.program import Program
from qbench.jit import compiled
from qbench.resources import allowance, in_threads

_AMPLITUDES_WORTH_A_THREAD = 1 << 16
_TILE = 64
_ROWS_WORTH_A_COPY = 80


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


@compiled
def _combine_symmetric(sums: Floats, cross: Floats) -> Floats:
    for top in range(0, len(sums), _TILE):
        for left in range(0, top + 1, _TILE):
            for i in range(top, min(top + _TILE, len(sums))):
                for j in range(left, min(left + _TILE, i)):
                    real = sums[i, j] - cross[i, j] - cross[j, i]
                    imaginary = cross[i, j] - cross[j, i]
                    sums[i, j] = sums[j, i] = real * real + imaginary * imaginary
                sums[i, i] = 1.0
    return sums


def own_fidelities(batch: Floats) -> Floats:
    """The Gram matrix of a batch of states, which is overwritten.

    With states A + iB, P = ABᵀ and C = A + B, the overlaps are (CCᵀ − P − Pᵀ) + i(P − Pᵀ): one
    product and a half, where a Hermitian rank-k update costs two.
    """
    real, imaginary = batch
    cross = real @ imaginary.T
    real += imaginary
    return _combine_symmetric(real @ real.T, cross)


def cross_fidelities(left: Floats, right: Floats) -> Floats:
    """Fidelities between two batches of states, from three real products in place of four."""
    if (rows := left.shape[1]) < _ROWS_WORTH_A_COPY:  # reading `right` then takes most of the time
        parts = left.reshape(2 * rows, -1) @ right.reshape(-1, right.shape[2]).T
        (aa, ab), (ba, bb) = parts.reshape(2, rows, 2, -1).swapaxes(1, 2)
        return np.square(aa + bb) + np.square(ab - ba)
    both_real, both_imaginary = left[0] @ right[0].T, left[1] @ right[1].T
    imaginary = (left[0] + left[1]) @ (right[0] - right[1]).T
    imaginary -= both_real
    imaginary += both_imaginary
    both_real += both_imaginary
    both_real *= both_real
    imaginary *= imaginary
    return np.add(both_real, imaginary, out=both_real)
