"""What the two exact engines have in common: kernel matrices in blocks, within a memory budget."""

from dataclasses import replace

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.native.dense import blocks_of
from qbench.backends.native.lanes import WIDTH
from qbench.backends.native.tiles import mirror, tiles_of
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost
from qbench.resources import allowance, allowing, in_threads

_BATCH_ROWS = 1024  # few enough that an interrupt is soon noticed
_SECONDS_WORTH_A_THREAD = 1.5e-4


def threads_for(seconds: float, bytes_each: float) -> int:
    room = allowance()
    return int(
        min(room.threads, seconds / _SECONDS_WORTH_A_THREAD, room.memory_bytes / 4 / bytes_each)
    )


class Engine:
    """Turns rows of angles into blocks, in any form that gives the fidelities of their rows."""

    row_bytes: int  # of one row in a block
    workspace_bytes: int  # of one thread
    filling_bytes = 1  # the part of that which `fill` needs
    row_seconds: float  # to prepare one row
    pair_seconds: float

    def __init__(self, circuit: Circuit) -> None:
        self.circuit, self.n_angles = circuit, circuit.n_angles

    def blocks(self, angles: Floats) -> Floats:
        """A buffer of lanes for each WIDTH rows."""
        raise NotImplementedError

    def fill(self, left: Floats, right: Floats, tiles: Ints, out: Floats, side: int) -> None:
        """Put the fidelities between blocks in these tiles, counted from `out[0, side]`."""
        raise NotImplementedError

    def reduced_states(self, angles: Floats) -> Floats:
        """For each WIDTH rows, a buffer of lanes: ρ₁₀ of a qubit, its ρ₀₀ − ρ₁₁, then the next."""
        raise NotImplementedError

    def reduced_states_cost(self, rows: int) -> Cost:
        raise NotImplementedError

    def fidelities(self, left: Floats, right: Floats | None) -> Floats:
        """A panel of the columns' batches is held, and the rows pass it a batch at a time."""
        columns = len(left if right is None else right)
        batch, panel, memory = self._blocking(len(left), None if right is None else columns)
        out = np.empty((len(left), columns))
        # What is held leaves this much for the threads that prepare the next batch.
        spare = allowance().memory_bytes - memory + self.workspace_bytes
        with allowing(replace(allowance(), memory_bytes=spare)):
            for first in range(0, columns, panel):
                self._fill_panel(out, left, right, range(first, min(first + panel, columns), batch))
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
        """The rows of a batch and of a panel, and the memory that they take in all."""
        columns = right or left
        fixed = self.workspace_bytes + 8 * (left * columns + self.n_angles * (left + (right or 0)))
        room = (allowance().memory_bytes - fixed) // 2  # the other half is for all else in a run

        def needed(batch: int, panel: int) -> int:
            passing = 0 if right is None and left <= panel else min(batch, left)
            return WIDTH * (blocks_of(passing) + blocks_of(min(panel, columns))) * self.row_bytes

        batch = _BATCH_ROWS
        while batch > WIDTH and needed(batch, 2 * batch) > room:
            batch //= 2
        panel = batch * (1 + max(0, room - needed(batch, batch)) // (batch * self.row_bytes))
        return batch, panel, fixed + needed(batch, panel)

    def _fill_panel(self, out: Floats, left: Floats, right: Floats | None, sides: range) -> None:
        batch, symmetric = sides.step, right is None
        columns = left if right is None else right
        held = {side: self.blocks(columns[side : side + batch]) for side in sides}
        for top in range(sides.start if symmetric else 0, len(left), batch):
            rows = held[top] if symmetric and top in held else self.blocks(left[top : top + batch])
            for side in (side for side in held if side <= top or not symmetric):
                self._fill_batch(out, rows, held[side], top, side, symmetric)
            del rows

    def _fill_batch(
        self, out: Floats, rows: Floats, columns: Floats, top: int, side: int, symmetric: bool
    ) -> None:
        tiles = tiles_of(len(rows), len(columns), rows is columns)

        def fill(start: int, stop: int) -> None:
            self.fill(rows, columns, tiles[start:stop], out[top:], side)
            if symmetric:
                mirror(out, tiles[start:stop], top, side)

        seconds = len(tiles) * WIDTH**2 * self.pair_seconds
        in_threads(fill, len(tiles), threads=threads_for(seconds, self.filling_bytes))
