"""Any circuit as three kinds of step: Hadamards, a diagonal phase, and a network of CX gates.

A Pauli rotation is a change of basis around a rotation about Z. Changes of basis that meet on a
qubit are merged, and every gate joins the earliest step that it can, so that a repetition of `zz`
becomes one step of Hadamards and one diagonal.
"""

from collections import defaultdict
from functools import cache, lru_cache, reduce
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from qbench.circuits.circuit import Circuit

HADAMARDS, DIAGONAL, CNOTS = range(3)

# Words of H and S gates, in the order applied.
_INTO_Z = {"X": "h", "Y": "sssh", "Z": ""}
_OUT_OF_Z = {"X": "h", "Y": "hs", "Z": ""}
_MATRICES = {"h": np.array([[1, 1], [1, -1]]) / np.sqrt(2), "s": np.diag([1, 1j])}


class Term(NamedTuple):
    """exp(−iθ Z…Z/2) on `qubits`. θ is `constant`, plus the angle in `column` unless that is −1."""

    qubits: tuple[int, ...]
    column: int
    constant: float


class Step(NamedTuple):
    kind: int
    members: tuple[Any, ...]  # sorted qubits, sorted Terms, or (control, target) pairs in order


def _matrix(word: str) -> np.ndarray:
    return reduce(lambda done, letter: _MATRICES[letter] @ done, word, np.eye(2))


@cache
def _shortest(word: str) -> tuple[int, ...]:
    """The same one-qubit Clifford gate as powers of S with the fewest Hadamards between them."""
    target = _matrix(word)
    return next(
        powers
        for hadamards in range(3)
        for powers in product(range(4), repeat=hadamards + 1)
        if abs(np.vdot(target, _matrix("h".join("s" * power for power in powers)))) > 1.99
    )


@lru_cache(maxsize=64)
def normal_form(circuit: Circuit) -> tuple[Step, ...]:
    slots: dict[int, list[Any]] = defaultdict(list)  # slot n holds a step of kind n % 3
    last_slot = [0] * circuit.n_qubits
    pending = [""] * circuit.n_qubits

    def place(kind: int, qubits: tuple[int, ...], member: Any) -> None:
        earliest = max(last_slot[qubit] for qubit in qubits)
        slot = earliest + (kind - earliest) % 3
        slots[slot].append(member)
        for qubit in qubits:
            last_slot[qubit] = slot

    def settle(qubit: int, word_before_next: str = "", word_after_next: str = "") -> None:
        for position, power in enumerate(_shortest(pending[qubit] + word_before_next)):
            if position:
                place(HADAMARDS, (qubit,), qubit)
            if power:
                place(DIAGONAL, (qubit,), Term((qubit,), -1, power * np.pi / 2))
        pending[qubit] = word_after_next

    for name, qubits, column in circuit.gates():
        if name == "h":
            pending[qubits[0]] += "h"
        elif column is None:
            for qubit in qubits:
                settle(qubit)
            place(CNOTS, qubits, qubits)
        else:
            for qubit, letter in zip(qubits, name, strict=True):
                settle(qubit, _INTO_Z[letter], _OUT_OF_Z[letter])
            place(DIAGONAL, qubits, Term(tuple(sorted(qubits)), column, 0.0))
    for qubit in range(circuit.n_qubits):
        settle(qubit)
    return tuple(
        Step(slot % 3, tuple(members if slot % 3 == CNOTS else sorted(members)))
        for slot, members in sorted(slots.items())
    )
