"""What the two exact engines have in common: kernel matrices in blocks, within a memory budget."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qbench.arrays import Floats
from qbench.backends.native.dense import blocks_of
from qbench.backends.native.lanes import WIDTH
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost
from qbench.resources import allowance, allowing

_TILE_ROWS = 1024  # few enough that temporaries stay small
_PRODUCT_BYTES = 32  # temporaries for each entry of a tile


class Batch(NamedTuple):
    blocks: Floats  # a buffer of lanes for each WIDTH rows
    rows: int


class Engine:
    """Turns rows of angles into a batch, in any form that gives the fidelities of its rows."""

    row_bytes: int  # of one row in a batch
    workspace_bytes: int  # of one thread
    row_seconds: float  # to prepare one row
    pair_seconds: float

    def __init__(self, circuit: Circuit) -> None:
        self.circuit, self.n_angles = circuit, circuit.n_angles

    def batch(self, angles: Floats) -> Batch:
        raise NotImplementedError

    def between(self, left: Batch, right: Batch) -> Floats:
        """The fidelities of their rows. Of a batch with itself, only half are computed."""
        raise NotImplementedError

    def reduced_states(self, angles: Floats) -> Floats:
        """For each WIDTH rows, a buffer of lanes: ρ₁₀ of a qubit, its ρ₀₀ − ρ₁₁, then the next."""
        raise NotImplementedError

    def reduced_states_cost(self, rows: int) -> Cost:
        raise NotImplementedError

    def fidelities(self, left: Floats, right: Floats | None) -> Floats:
        """A panel of the columns' batches is held, and the rows pass it a tile at a time."""
        columns = left if right is None else right
        tile, panel, memory = self._blocking(len(left), None if right is None else len(right))
        if right is None and len(left) <= tile:
            batch = self.batch(left)
            return self.between(batch, batch)
        out = np.empty((len(left), len(columns)))
        # What is held leaves this much for the threads that prepare the next batch.
        spare = allowance().memory_bytes - memory + self.workspace_bytes
        with allowing(replace(allowance(), memory_bytes=spare)):
            for first in range(0, len(columns), panel):
                starts = range(first, min(first + panel, len(columns)), tile)
                self._fill_panel(out, left, right, starts)
        return out

    def cost(self, left: int, right: int | None) -> Cost:
        """With the least memory that would do, if the budget is less than that."""
        _, panel, memory = self._blocking(left, right)
        panels = -(-(right or left) // panel)
        prepared = left * (panels + 1) / 2 if right is None else left * panels + right
        pairs = left * (left + 1) / 2 if right is None else left * right
        seconds = (prepared + WIDTH) * self.row_seconds + pairs * self.pair_seconds
        return Cost(seconds=seconds, memory_bytes=memory, qubits=self.circuit.n_qubits)

    def _blocking(self, left: int, right: int | None) -> tuple[int, int, int]:
        """The rows of a tile and of a panel, and the memory that they take in all."""
        columns = right or left
        fixed = self.workspace_bytes + 8 * (left * columns + self.n_angles * (left + (right or 0)))
        room = (allowance().memory_bytes - fixed) // 2  # the other half is for all else in a run

        def needed(tile: int, panel: int) -> int:
            rows, others = min(tile, left), min(tile, columns)
            passing = 0 if right is None and left <= tile else rows
            held = WIDTH * (blocks_of(passing) + blocks_of(min(panel, columns)))
            return held * self.row_bytes + _PRODUCT_BYTES * rows * others

        tile = _TILE_ROWS
        while tile > WIDTH and needed(tile, 2 * tile) > room:
            tile //= 2
        panel = tile * (1 + max(0, room - needed(tile, tile)) // (tile * self.row_bytes))
        return tile, panel, fixed + needed(tile, panel)

    def _fill_panel(self, out: Floats, left: Floats, right: Floats | None, starts: range) -> None:
        tile, symmetric = starts.step, right is None
        columns = left if right is None else right
        held = {start: self.batch(columns[start : start + tile]) for start in starts}
        for top in range(starts.start if symmetric else 0, len(left), tile):
            rows = slice(top, top + tile)
            batch = held[top] if symmetric and top in held else self.batch(left[rows])
            for start in (start for start in held if start <= top or not symmetric):
                out[rows, start : start + tile] = block = self.between(batch, held[start])
                if symmetric:
                    out[start : start + tile, rows] = block.T
            del batch
