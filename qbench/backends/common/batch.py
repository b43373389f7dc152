"""The one job that every framework does: run two circuits in a row, and read all qubits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qbench.arrays import Floats, Ints
from qbench.backends.common.circuits import joined
from qbench.circuits.circuit import Circuit

Bits = NDArray[np.bool_]  # the last axis is the qubit
Readout = Callable[[Bits], Bits]
"""From readings of shape (m, qubits) to whether each of some events happened, (m, events)."""


def all_zero(bits: Bits) -> Bits:
    return np.logical_not(bits.any(axis=1, keepdims=True))


def each_bit(bits: Bits) -> Bits:
    return bits


def by_outcome(outcomes: Ints) -> Readout:
    """Event k is that the basis state s which was read has `outcomes[s] == k`."""
    events = np.arange(outcomes.max() + 1)
    return lambda bits: outcomes[bits @ (1 << np.arange(bits.shape[1]))][:, None] == events


def every_reading(n_qubits: int) -> Bits:
    states = np.arange(1 << n_qubits, dtype="<u4").view(np.uint8).reshape(-1, 4)
    return np.unpackbits(states, axis=1, count=n_qubits, bitorder="little").view(bool)


def every_pair(left: int, right: int) -> Ints:
    return np.indices((left, right)).reshape(2, -1)


def in_chunks(count: int, size: int) -> Iterator[slice]:
    size = max(1, size)
    return (slice(start, start + size) for start in range(0, count, size))


@dataclass(frozen=True, eq=False)
class Batch:
    """Run k is `first` at the angles `left[pairs[0, k]]`, then `second` at `right[pairs[1, k]]`.

    Its result is the chance of each event of `readout`, of shape (runs, events).
    """

    first: Circuit
    left: Floats
    second: Circuit
    right: Floats
    pairs: Ints
    readout: Readout
    shots: int | None = None  # for a device; None is its own default
    seed: int | None = None

    def __len__(self) -> int:
        return self.pairs.shape[1]

    @property
    def circuit(self) -> Circuit:
        return joined(self.first, self.second)

    def angles(self, per_chunk: int) -> Iterator[Floats]:
        """Those of `circuit`, so many runs at a time."""
        for chunk in in_chunks(len(self), per_chunk):
            yield np.hstack([self.left[self.pairs[0, chunk]], self.right[self.pairs[1, chunk]]])

    def chances(self, distributions: Callable[[Floats], Floats], per_chunk: int) -> Floats:
        """The result, given a function from angles to the chances of all basis states."""
        events = self.readout(every_reading(self.first.n_qubits))
        return np.concatenate([distributions(angles) @ events for angles in self.angles(per_chunk)])


@dataclass(frozen=True)
class Outline:
    """A batch's size, for pricing it: `left` and `right` count rows."""

    first: Circuit
    left: int
    second: Circuit
    right: int
    runs: int
    shots: int | None = None
