"""A first pass over large files that splits them and reads cells such as -7.3051 at once."""

import numpy as np

from qbench.arrays import Bools, Floats, Ints
from qbench.jit import compiled

# Up to 15 digits are an exact integer, and one division by an exact power of ten rounds rightly.
_POWERS = 10.0 ** np.arange(16)
_ZERO, _NINE, _MINUS = b"09-"


@compiled
def scan(
    content: Ints, separator: int, mark: int, wanted: Bools
) -> tuple[Floats, Ints, Ints, Ints]:
    """The numbers, then the places of all other cells, and those cells' offsets and bytes.

    Every cell of `content` ends in the separator. `wanted` has an entry for each.
    """
    numbers, places = np.empty(len(wanted)), np.empty(len(wanted), np.int64)
    offsets, others = np.empty(len(wanted) + 1, np.int32), np.empty(len(content), np.uint8)
    at = left = offsets[0] = 0
    for cell in range(len(wanted)):
        start = at
        at = first = start + (content[start] == _MINUS)
        whole = decimals = 0
        while _ZERO <= content[at] <= _NINE:
            whole, at = 10 * whole + content[at] - _ZERO, at + 1
        leading = at - first
        if content[at] == mark and _ZERO <= content[at + 1] <= _NINE:
            at += 1
            while _ZERO <= content[at] <= _NINE:
                whole, decimals, at = 10 * whole + content[at] - _ZERO, decimals + 1, at + 1
        plain = leading == 1 or (leading > 1 and content[first] != _ZERO)
        if wanted[cell] and plain and content[at] == separator and leading + decimals <= 15:
            value = whole / _POWERS[decimals]
            numbers[cell] = -value if first > start else value
        else:
            at, filled = start, offsets[left]
            while content[at] != separator:
                others[filled], filled, at = content[at], filled + 1, at + 1
            places[left], offsets[left + 1], left = cell, filled, left + 1
        at += 1
    return numbers, places[:left], offsets[: left + 1], others
