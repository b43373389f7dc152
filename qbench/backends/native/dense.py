"""The dense engine: whole state vectors, WIDTH samples at a time, forwards and in reverse."""

from typing import NamedTuple

import numpy as np

from qbench.arrays import Floats
from qbench.backends.native.lanes import WIDTH, allocate, broadcast, conjugate, load, store
from qbench.backends.native.normal_form import DIAGONAL, HADAMARDS
from qbench.backends.native.passes import clear, hadamards, permute, tabulate
from qbench.backends.native.program import Program
from qbench.jit import compiled

NO_TABLE = -1


class Workspace(NamedTuple):
    """One thread's buffers of lanes."""

    angles: Floats
    state: Floats
    table: Floats  # the phases of the latest diagonal, kept for the next repetition
    couplings: Floats


def workspace(n_qubits: int, n_angles: int, state: Floats | None = None) -> Workspace:
    size = 1 << n_qubits
    state = allocate(size) if state is None else state
    return Workspace(allocate(n_angles), state, allocate(size), allocate(n_qubits**2))


@compiled
def prepare(program: Program, work: Workspace) -> int:
    """Run the program on |0…0⟩ with `work.angles`. Returns what `evolve` does."""
    steps = program.steps
    opening = np.int64(len(steps) > 0 and steps[0, 0] == HADAMARDS)
    mask = steps[0, 1] if opening else 0
    amplitude = 1.0
    for qubit in range(program.n_qubits):
        amplitude *= 0.5**0.5 if mask >> qubit & 1 else 1.0
    for i in range(len(work.state)):
        store(work.state, i, broadcast(0.0 if i & ~mask else amplitude, 0.0))
    return evolve(program, work, opening)


@compiled
def evolve(program: Program, work: Workspace, first_step: int | np.int64) -> int:
    """Apply the program to `work.state`. Returns the diagonal that is left in `work.table`."""
    n_qubits, steps, terms, constants, moves = program
    angles, state, table, couplings = work
    tabulated = NO_TABLE
    for index in range(first_step, len(steps)):
        kind, which = steps[index, 0], steps[index, 1]
        if kind == HADAMARDS:
            hadamards(state, which)
        elif kind == DIAGONAL:
            if tabulated != which:
                tabulate(n_qubits, steps[index], terms, constants, angles, couplings, table)
                tabulated = which
            for i in range(len(state)):
                store(state, i, load(state, i) * load(table, i))
        else:
            permute(state, moves[which], np.bool_(False), table)
            tabulated = NO_TABLE
    return tabulated


@compiled
def backpropagate(
    program: Program,
    work: Workspace,
    tabulated: int,
    costate: Floats,
    overlaps: Floats,
    gradient: Floats,
) -> None:
    """The adjoint method: add d(2 Re⟨λ|ψ⟩)/dθ to the imaginary part of `gradient[column of θ]`.

    ψ is the final state, in `work.state`, and λ the `costate`; both are used up. The function being
    differentiated must not depend on ψ's global phase. `overlaps` is room for one more state.
    """
    n_qubits, steps, terms, constants, moves = program
    angles, state, table, couplings = work
    size = len(state)
    earliest = 0
    while earliest < len(steps) and steps[earliest, 0] != DIAGONAL:
        earliest += 1
    summing = False
    for index in range(len(steps) - 1, earliest - 1, -1):
        kind, which = steps[index, 0], steps[index, 1]
        if kind == HADAMARDS:
            hadamards(state, which)
            hadamards(costate, which)
            continue
        if kind != DIAGONAL:
            permute(state, moves[which], np.bool_(True), table)
            permute(costate, moves[which], np.bool_(True), table)
            tabulated = NO_TABLE
            continue
        if tabulated != which:
            tabulate(n_qubits, steps[index], terms, constants, angles, couplings, table)
            tabulated = which
        if not summing:
            clear(overlaps)
        for i in range(size):
            psi, lam, undo = load(state, i), load(costate, i), conjugate(load(table, i))
            store(overlaps, i, load(overlaps, i) + conjugate(lam) * psi)
            if index > earliest:
                store(state, i, psi * undo)
                store(costate, i, lam * undo)
        # Repetitions of one diagonal are summed, and one Walsh transform then holds every term.
        previous = index - 1
        while previous >= earliest and steps[previous, 0] != DIAGONAL:
            previous -= 1
        summing = previous >= earliest and steps[previous, 1] == which
        if not summing:
            hadamards(overlaps, size - 1)
            for term in range(which, steps[index, 2]):
                mask, column = terms[term, 0], terms[term, 3]
                if column >= 0:
                    share = load(overlaps, mask) * np.sqrt(size)
                    store(gradient, column, load(gradient, column) + share)


def blocks_of(rows: int) -> int:
    """How many times the lanes must be filled."""
    return -(-rows // WIDTH)
