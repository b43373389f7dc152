"""A text file as lines, whatever its compression, encoding and line ends."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from qbench.data.files import unpacked
from qbench.errors import UserError
from qbench.resources import readable_bytes
from qbench.text import decoded

LONGEST_LINE = 64_000_000
_EMPTY_LINES_KEPT = 10  # in a row, since a quoted cell may hold some
_BINARY = re.compile(r'\0[^\0\s,;|"]')

Numbered = Iterator[tuple[int, str]]


def _without_padding(path: Path, number: int, line: str) -> str:
    """Fixed-width exports leave NULs after a value. Anywhere else they show a binary file."""
    if _BINARY.search(line):
        raise UserError(
            f"{path} is not text, from line {number} on. Any other format must be unpacked, and"
            " have one of the endings in `qbench list readers`."
        )
    return line.replace("\0", "")


def lines_of(path: Path) -> Numbered:
    """Each line with its number. A long run of empty lines is cut short."""
    with unpacked(path) as file:
        empty = 0
        for number, line in enumerate(iter(partial(decoded(file).readline, LONGEST_LINE), ""), 1):
            if (empty := empty + 1 if line == "\n" else 0) > _EMPTY_LINES_KEPT:
                continue
            if len(line) == LONGEST_LINE:
                limit = readable_bytes(LONGEST_LINE)
                raise UserError(f"{path} has a line that is longer than the limit of {limit}.")
            if "\0" in line:
                line = _without_padding(path, number, line)
            yield number, line.removeprefix("\ufeff")
