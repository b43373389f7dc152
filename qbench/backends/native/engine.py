"""What the two exact engines have in common: kernel matrices in blocks, within a memory budget."""

from dataclasses import replace
from typing import Any

import numpy as np

from qbench.arrays import Floats
from qbench.backends.native.lanes import WIDTH
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost
from qbench.resources import allowance, allowing

_TILE_ROWS = 1024  # enough for BLAS to reach its peak, and few enough that temporaries stay small
_PRODUCT_BYTES = 24  # temporaries for each entry of a tile


class Engine:
    """Turns rows of angles into a batch, in any form that gives the fidelities of its rows."""

    row_bytes: int  # of one row in a batch
    workspace_bytes: int  # of one thread
    row_seconds: float  # to prepare one row
    pair_seconds: float

    def __init__(self, circuit: Circuit) -> None:
        self.circuit, self.n_angles = circuit, circuit.n_angles

    def batch(self, angles: Floats) -> Any:
        raise NotImplementedError

    def own(self, batch: Any) -> Floats:
        """The Gram matrix of a batch, which this may use up."""
        raise NotImplementedError

    def cross(self, left: Any, right: Any) -> Floats:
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
        if max(len(left), len(columns)) <= tile:
            if right is None:
                return self.own(self.batch(left))
            return self.cross(self._beside(left, len(right)), self._beside(right, len(left)))
        out = np.empty((len(left), len(columns)))
        # What is held leaves this much for the threads that prepare the next batch.
        spare = allowance().memory_bytes - memory + self.workspace_bytes + tile * self.row_bytes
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

    def _beside(self, angles: Floats, other_rows: int) -> Any:
        room = allowance()
        with allowing(replace(room, memory_bytes=room.memory_bytes - other_rows * self.row_bytes)):
            return self.batch(angles)

    def _blocking(self, left: int, right: int | None) -> tuple[int, int, int]:
        """The rows of a tile and of a panel, and the memory that they take in all."""
        columns = right or left
        fixed = self.workspace_bytes + 8 * left * columns
        fixed += 8 * self.n_angles * (left + (right or 0))
        room = (allowance().memory_bytes - fixed) // 2  # the other half is for all else in a run
        tile = min(_TILE_ROWS, max(left, columns))
        if (
            right is None
            and left == tile
            and left * (self.row_bytes + _PRODUCT_BYTES * left) <= room
        ):
            return tile, tile, fixed + left * (self.row_bytes + _PRODUCT_BYTES * left)

        def passing(tile: int) -> int:
            """A tile of rows, and what its product with a tile of columns takes."""
            rows, held = min(tile, left), min(tile, columns)
            return (3 * rows + held) * self.row_bytes // 2 + _PRODUCT_BYTES * rows * held

        while tile > 1 and passing(tile) + min(2 * tile, columns) * self.row_bytes > room:
            tile = 1 << (tile - 1).bit_length() - 1
        panel = tile * max(1, (room - passing(tile)) // (tile * self.row_bytes))
        if room - passing(tile) >= columns * self.row_bytes:
            panel = tile * -(-columns // tile)
        return tile, panel, fixed + passing(tile) + min(panel, columns) * self.row_bytes

    def _fill_panel(self, out: Floats, left: Floats, right: Floats | None, starts: range) -> None:
        tile, symmetric = starts.step, right is None
        columns = left if right is None else right
        held = {start: self.batch(columns[start : start + tile]) for start in starts}
        # Last rows first, so that a batch is used up only when nothing else needs it.
        for top in reversed(range(starts.start if symmetric else 0, len(left), tile)):
            rows, diagonal = slice(top, top + tile), symmetric and top in held
            batch = held.pop(top) if diagonal else self.batch(left[rows])
            for start, other in held.items():
                out[rows, start : start + tile] = block = self.cross(batch, other)
                if symmetric:
                    out[start : start + tile, rows] = block.T
            if diagonal:
                out[rows, rows] = self.own(batch)
            del batch
