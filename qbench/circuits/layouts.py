"""Which qubits an entangling gate joins, and in what order: Qiskit's six layouts, and none."""

from itertools import combinations
from math import comb
from typing import Literal

from qbench.errors import UserError

Entanglement = Literal["full", "linear", "reverse_linear", "circular", "pairwise", "sca", "none"]

_MOST_BLOCKS = 100_000


def blocks(
    entanglement: Entanglement, n_qubits: int, size: int, repetition: int = 0
) -> tuple[tuple[int, ...], ...]:
    """Tuples of `size` qubits. There are none where `size` exceeds the qubits."""
    line = tuple(tuple(range(start, start + size)) for start in range(n_qubits - size + 1))
    if size == 1 or not line:
        return line
    match entanglement:
        case "none":
            return ()
        case "linear":
            return line
        case "reverse_linear":
            return line[::-1]
        case "pairwise":
            if size > 2:
                raise UserError(f"pairwise entanglement joins two qubits at a time, not {size}.")
            return line[::2] + line[1::2]
        case "full":
            if comb(n_qubits, size) > _MOST_BLOCKS:
                raise UserError(
                    f"full entanglement of {n_qubits:,} qubits takes {comb(n_qubits, size):,} gates"
                    f" a layer, and a state of 2^{n_qubits + 4} bytes of memory. Add a reducer,"
                    " such as `reducer: {name: pca, n_components: 8}`, or set"
                    " `entanglement: linear`."
                )
            return tuple(combinations(range(n_qubits), size))
        case "circular" | "sca":
            starts = range(1 - size, 0) if n_qubits > size else ()
            seam = tuple(tuple((start + i) % n_qubits for i in range(size)) for start in starts)
            ring = seam + line
            if entanglement == "circular":
                return ring
            shift = repetition % len(ring)
            ring = ring[-shift:] + ring[:-shift]
            return tuple(block[::-1] for block in ring) if repetition % 2 else ring
    raise UserError(f"unknown entanglement {entanglement!r}.")
