"""A first pass over large files that splits them and reads cells such as -7.3051 at once."""

import numpy as np

from qbench.arrays import Bools, Floats, Ints
from qbench.jit import compiled

# Up to 15 digits are an exact integer, and one division by an exact power of ten rounds rightly.
_POWERS = 10.0 ** np.arange(16)
_ZERO, _NINE, _MINUS = b"09-"


@compiled
def _byte(content: Ints, at: int) -> int:
    return content[np.uintp(at)]  # unsigned, so that it is not checked for counting from the end


@compiled
def scan(
    content: Ints, separator: int, mark: int, wanted: Bools, numbers: Floats
) -> tuple[Ints, Ints, Ints]:
    """Fills in `numbers`. Gives the places of all other cells, and those cells' offsets and bytes.

    Every cell of `content` ends in the separator. `wanted` has an entry for each.
    """
    places = np.empty(len(wanted), np.int64)
    offsets, others = np.empty(len(wanted) + 1, np.int32), np.empty(len(content), np.uint8)
    at = left = offsets[0] = 0
    for cell in range(len(wanted)):
        start = at
        at = first = start + (_byte(content, start) == _MINUS)
        whole = decimals = 0
        while _ZERO <= _byte(content, at) <= _NINE:
            whole, at = 10 * whole + _byte(content, at) - _ZERO, at + 1
        leading = at - first
        if _byte(content, at) == mark and _ZERO <= _byte(content, at + 1) <= _NINE:
            at += 1
            while _ZERO <= _byte(content, at) <= _NINE:
                whole, decimals, at = 10 * whole + _byte(content, at) - _ZERO, decimals + 1, at + 1
        plain = leading == 1 or (leading > 1 and _byte(content, first) != _ZERO)
        if wanted[cell] and plain and _byte(content, at) == separator and leading + decimals <= 15:
            value = whole / _POWERS[decimals]
            numbers[cell] = -value if first > start else value
        else:
            at, filled = start, offsets[left]
            while _byte(content, at) != separator:
                others[filled], filled, at = _byte(content, at), filled + 1, at + 1
            places[left], offsets[left + 1], left = cell, filled, left + 1
        at += 1
    return places[:left], offsets[: left + 1], others
