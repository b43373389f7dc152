"""Fidelities between blocks of states, straight from their lanes.

Next to BLAS this saves turning the states into rows, and the three matrices that would be combined
afterwards. Every entry is summed in one fixed order, so it does not depend on the threads or on
the other rows.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from qbench.arrays import Floats, Ints
from qbench.backends.native.lanes import WIDTH, Vector
from qbench.jit import compiled
from qbench.resources import allowance, in_threads

_CHUNK = 128  # amplitudes at a time, so that two blocks' stay in the first-level cache
_TILE = 16  # blocks on a tile's side, whose chunks stay in the second
_PRODUCTS_WORTH_A_THREAD = 1 << 16


@intrinsic
def _accumulate(typing: Any, left: Any, right: Any, start: Any, stop: Any, sums: Any) -> Any:
    """For amplitudes c + id of left's lane j and a + ib of all right's lanes, add to `sums[j]`
    the three products ac, bd and (a + b)(c − d), from which the four of an overlap follow."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lefts, rights, totals = (
            context.make_array(signature.args[i])(context, builder, arguments[i]).data
            for i in (0, 1, 4)
        )
        index = ir.IntType(64)
        # Sums must stay in registers, and only AVX-512 has room for those of every lane.
        together = WIDTH if "+avx512f" in context.codegen().magic_tuple()[2] else 1
        for first in range(0, WIDTH, together):
            places = range(3 * first * WIDTH, 3 * (first + together) * WIDTH, WIDTH)
            homes = [Vector.address(builder, totals, index(place)) for place in places]
            held = [cgutils.alloca_once_value(builder, builder.load(at, align=8)) for at in homes]
            with cgutils.for_range(builder, arguments[3], start=arguments[2]) as loop:
                base = builder.mul(loop.index, index(2 * WIDTH))
                offsets = [builder.add(base, index(k)) for k in range(2 * WIDTH)]
                a, b = (
                    Vector(builder, builder.load(Vector.address(builder, rights, at), align=8))
                    for at in offsets[::WIDTH]
                )
                for j in range(together):
                    c, d = (
                        Vector.filled(builder, builder.load(builder.gep(lefts, [at])))
                        for at in offsets[first + j :: WIDTH]
                    )
                    for k, product in enumerate((a * c, b * d, (a + b) * (c - d)), 3 * j):
                        builder.store(
                            (Vector(builder, builder.load(held[k])) + product).value, held[k]
                        )
            for home, total in zip(homes, held, strict=True):
                builder.store(builder.load(total), home, align=8)
        return context.get_dummy_value()

    return types.none(left, right, types.intp, types.intp, sums), generate


@compiled
def _block_pairs(rows: int, columns: int, symmetric: bool) -> Ints:
    """Tile by tile. Of a symmetric matrix, only the lower half."""
    pairs, count = np.empty((rows * columns, 2), np.int64), 0
    for top in range(0, rows, _TILE):
        for side in range(0, columns, _TILE):
            for i in range(top, min(top + _TILE, rows)):
                for j in range(side, min(side + _TILE, i + 1 if symmetric else columns)):
                    pairs[count, 0], pairs[count, 1] = i, j
                    count += 1
    return pairs[:count]


@compiled
def _fill(left: Floats, right: Floats, pairs: Ints, symmetric: bool, out: Floats) -> None:
    size, sums = left.shape[1], np.empty((min(_TILE**2, len(pairs)), WIDTH, 3, WIDTH))
    for first in range(0, len(pairs), _TILE**2):
        tile = pairs[first : first + _TILE**2]
        sums[:] = 0
        for start in range(0, size, _CHUNK):
            for p in range(len(tile)):
                stop = min(start + _CHUNK, size)
                _accumulate(left[tile[p, 0]], right[tile[p, 1]], start, stop, sums[p])
        for p in range(len(tile)):
            top, side = tile[p, 0] * WIDTH, tile[p, 1] * WIDTH
            for i in range(min(WIDTH, out.shape[0] - top)):
                for j in range(min(WIDTH, out.shape[1] - side)):
                    ac, bd, mixed = sums[p, i, 0, j], sums[p, i, 1, j], sums[p, i, 2, j]
                    fidelity = (ac + bd) ** 2 + (mixed - ac + bd) ** 2
                    if symmetric and top + i == side + j:
                        fidelity = 1.0
                    out[top + i, side + j] = fidelity
                    if symmetric:
                        out[side + j, top + i] = fidelity


def fidelities(left: Floats, right: Floats, shape: tuple[int, int]) -> Floats:
    """`shape` counts the rows that the blocks hold. Symmetric if `left` is `right`."""
    out, symmetric = np.empty(shape), left is right
    pairs = _block_pairs(len(left), len(right), symmetric)
    threads = min(allowance().threads, len(pairs) * left.shape[1] // _PRODUCTS_WORTH_A_THREAD)

    def fill(start: int, stop: int) -> None:
        _fill(left, right, pairs[start:stop], symmetric, out)

    in_threads(fill, len(pairs), threads=threads)
    return out
