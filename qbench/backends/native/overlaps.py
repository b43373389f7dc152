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
from qbench.backends.native.tiles import GROUP, first_group
from qbench.jit import compiled

_CHUNK = 128  # amplitudes at a time, so that two blocks' stay in the first-level cache


def _prefetch(builder: Any, address: Any) -> None:
    """Into the second-level cache. The address need not be valid."""
    read, second_level, data = (cgutils.int32_t(flag) for flag in (0, 2, 1))
    values = [address, read, second_level, data]
    kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch"), values)


@intrinsic
def _accumulate(
    typing: Any, left: Any, right: Any, start: Any, stop: Any, sums: Any, ahead: Any
) -> Any:
    """For amplitudes c + id of left's lane j and a + ib of all right's lanes, add to `sums[j]`
    the three products ac, bd and (a + b)(c − d), from which the four of an overlap follow.

    With each amplitude, one more number of each side is fetched, from the offsets in `ahead` on.
    """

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
                if first == 0:
                    done = builder.sub(loop.index, arguments[2])
                    for side, numbers in enumerate((lefts, rights)):
                        offset = builder.add(builder.extract_value(arguments[5], side), done)
                        _prefetch(builder, builder.gep(numbers, [offset]))
                base = builder.mul(loop.index, index(2 * WIDTH))
                offsets = [builder.add(base, index(k)) for k in range(2 * WIDTH)]
                a, b = (
                    Vector(builder, builder.load(Vector.address(builder, rights, at), align=8))
                    for at in offsets[::WIDTH]
                )
                for j in range(together):
                    # Unfenced, c − d becomes a scalar and a shuffle, which delays the products.
                    c, d = (
                        Vector.filled(builder, builder.load(builder.gep(lefts, [at]))).fenced()
                        for at in offsets[first + j :: WIDTH]
                    )
                    for k, product in enumerate((a * c, b * d, (a + b) * (c - d)), 3 * j):
                        builder.store(
                            (Vector(builder, builder.load(held[k])) + product).value, held[k]
                        )
            for home, total in zip(homes, held, strict=True):
                builder.store(builder.load(total), home, align=8)
        return context.get_dummy_value()

    return types.none(left, right, types.intp, types.intp, sums, ahead), generate


@compiled
def _write(sums: Floats, out: Floats, top: int, side: int) -> None:
    for i in range(min(WIDTH, out.shape[0] - top)):
        for j in range(min(WIDTH, out.shape[1] - side)):
            ac, bd, mixed = sums[i, 0, j], sums[i, 1, j], sums[i, 2, j]
            # Unsigned, so that the index is not checked for counting from the end.
            out[top + i, np.uint64(side + j)] = (ac + bd) ** 2 + (mixed - ac + bd) ** 2


@compiled
def fill(size: int, left: Floats, right: Floats, tiles: Ints, out: Floats, side: int) -> None:
    """Fill these tiles, counted from `out[0, side]`, from states of `size` amplitudes."""
    sums = np.empty((min(GROUP**2, len(tiles)), WIDTH, 3, WIDTH))
    while len(tiles):
        group = first_group(tiles)
        tiles = tiles[len(group) :]
        sums[: len(group)] = 0
        for start in range(0, size, _CHUNK):
            stop = min(start + _CHUNK, size)
            for t in range(len(group)):
                i, j = group[t, 0], group[t, 1]
                # A block's GROUP tiles each fetch a part of its next chunk, so that none waits.
                ahead = 2 * WIDTH * stop + j % GROUP * _CHUNK, 2 * WIDTH * stop + i % GROUP * _CHUNK
                _accumulate(left[i], right[j], start, stop, sums[t], ahead)
        for t in range(len(group)):
            _write(sums[t], out, group[t, 0] * WIDTH, side + group[t, 1] * WIDTH)
