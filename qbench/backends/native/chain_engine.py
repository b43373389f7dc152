"""The chain engine's kernels: a sweep along the qubits for each pair of rows."""

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.native import sweeps
from qbench.backends.native.dense import blocks_of
from qbench.backends.native.engine import Engine, threads_for
from qbench.backends.native.lanes import BYTES, WIDTH, allocate
from qbench.backends.native.tracks import Chain
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost
from qbench.resources import in_threads

_SECONDS_PER_ENTRY_AND_PASS = 1.2e-10  # for one pair of rows
_SECONDS_PER_PHASE = 2e-9


class ChainEngine(Engine):
    """Gates between neighbours on a line or a ring, in time proportional to the qubits."""

    def __init__(self, circuit: Circuit, chain: Chain) -> None:
        super().__init__(circuit)
        self.chain = chain
        n_qubits, n_tracks = circuit.n_qubits, chain.n_tracks
        self._entries = n_qubits * ((1 << n_tracks) + n_tracks)  # of a table
        self._length = 1 << 2 * n_tracks - 1  # of a sweep
        self._tabulating_bytes = BYTES * (self.n_angles + len(chain.edges) + self._entries)
        self._sweep_seconds = (
            n_qubits * (self._length + 2) * (n_tracks + 1) * _SECONDS_PER_ENTRY_AND_PASS
        )
        self.row_bytes = 16 * self._entries
        self.filling_bytes = BYTES * WIDTH * (self._length + 1)
        self.workspace_bytes = self._tabulating_bytes + self.filling_bytes
        self.row_seconds = (
            len(chain.edges) + (len(chain.masks) << n_tracks) / 4
        ) * _SECONDS_PER_PHASE
        sweeps_a_pair = self._length if chain.ring else 1 if chain.joined else 0.5
        self.pair_seconds = self._sweep_seconds * sweeps_a_pair

    def blocks(self, angles: Floats) -> Floats:
        count = blocks_of(len(angles))
        tables = allocate(count * self._entries).reshape(count, -1, 2, WIDTH)

        def fill(start: int, stop: int) -> None:
            room = self._tabulating_room(angles)
            for block in range(start, stop):
                sweeps.tabulate(self.chain, angles, block * WIDTH, *room, tables[block])

        seconds = len(angles) * self.row_seconds
        in_threads(fill, count, threads=threads_for(seconds, self.workspace_bytes))
        return tables

    def fill(self, left: Floats, right: Floats, tiles: Ints, out: Floats, side: int) -> None:
        vectors = allocate(WIDTH * (self._length + 1))
        sweeps.overlaps(self.chain, left, right, tiles, vectors, out, side)

    def reduced_states(self, angles: Floats) -> Floats:
        n_qubits, cost = self.circuit.n_qubits, self.reduced_states_cost(len(angles))
        sums = np.empty((blocks_of(len(angles)), 2 * n_qubits, 2, WIDTH))

        def fill(start: int, stop: int) -> None:
            room, table = self._tabulating_room(angles), allocate(self._entries)
            vectors = allocate((n_qubits + 1) * self._length // 2)
            for block in range(start, stop):
                sweeps.tabulate(self.chain, angles, block * WIDTH, *room, table)
                sweeps.reduced_states(self.chain, table, vectors, sums[block])

        in_threads(fill, len(sums), threads=threads_for(cost.seconds, cost.memory_bytes))
        return sums

    def reduced_states_cost(self, rows: int) -> Cost:
        n_qubits = self.circuit.n_qubits
        seams = self._length // 2 if self.chain.ring else 1
        return Cost(
            seconds=(rows + WIDTH) * (self.row_seconds + 2 * seams * self._sweep_seconds),
            memory_bytes=self._tabulating_bytes + BYTES * (n_qubits + 1) * self._length // 2,
            qubits=n_qubits,
        )

    def _tabulating_room(self, angles: Floats) -> tuple[Floats, Floats]:
        return allocate(angles.shape[1]), allocate(len(self.chain.edges))
