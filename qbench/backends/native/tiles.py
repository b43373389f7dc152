"""A kernel matrix as tiles of WIDTH × WIDTH entries, one for a block of rows and one of columns."""

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.native.lanes import WIDTH
from qbench.jit import compiled

GROUP = 16  # tiles on the side of a square whose blocks are kept in the second-level cache


@compiled
def tiles_of(rows: int, columns: int, lower_only: bool) -> Ints:
    """Each tile's block of rows and block of columns, group by group."""
    tiles, count = np.empty((rows * columns, 2), np.int64), 0
    for top in range(0, rows, GROUP):
        for side in range(0, columns, GROUP):
            for i in range(top, min(top + GROUP, rows)):
                for j in range(side, min(side + GROUP, i + 1 if lower_only else columns)):
                    tiles[count, 0], tiles[count, 1] = i, j
                    count += 1
    return tiles[:count]


@compiled
def first_group(tiles: Ints) -> Ints:
    top, side = tiles[0, 0] // GROUP, tiles[0, 1] // GROUP
    for count in range(len(tiles)):
        if tiles[count, 0] // GROUP != top or tiles[count, 1] // GROUP != side:
            return tiles[:count]
    return tiles


@compiled
def mirror(gram: Floats, tiles: Ints, top: int, side: int) -> None:
    """Copy these tiles, counted from `gram[top, side]`, across a diagonal of ones."""
    for t in range(len(tiles)):
        first_row, first_column = top + tiles[t, 0] * WIDTH, side + tiles[t, 1] * WIDTH
        stop = min(first_row + WIDTH, len(gram))
        for column in range(first_column, min(first_column + WIDTH, stop)):
            for row in range(max(first_row, column), stop):
                # Unsigned, so that no index is checked for counting from the end.
                i, j = np.uint64(row), np.uint64(column)
                gram[j, i] = gram[i, j] if i != j else 1.0
