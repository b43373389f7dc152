"""A text file as lines, whatever its compression, encoding and line ends."""

import codecs
import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from qbench.data.files import unpacked
from qbench.errors import UserError
from qbench.resources import readable_bytes
from qbench.text import encoding_of

LONGEST_LINE = 64_000_000
_BYTES_SEEN = 1 << 18
_EMPTY_LINES_KEPT = 10  # in a row, since a quoted cell may hold some


def _as_western(error: Any) -> tuple[str, int]:
    """For a Latin-1 `µ` that comes after the part from which the encoding was found."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("qbench.western", _as_western)


def lines_of(path: Path) -> Iterator[tuple[int, str]]:
    """Each line with its number. A long run of empty lines is cut short."""
    with unpacked(path) as file:
        start = file.read(_BYTES_SEEN)
    if len(start) == _BYTES_SEEN and b"\0" not in start:
        start = start.rstrip(bytes(range(128, 256)))  # it may end in half a character
    if not (encoding := encoding_of(start)) or start.decode(encoding).count("\0") > 8:
        raise UserError(
            f"{path} is not text. Any other format must be unpacked, and have one of the endings"
            " in `qbench list readers`."
        )
    with unpacked(path) as file:
        text, empty = io.TextIOWrapper(file, encoding, "qbench.western"), 0
        for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE), ""), 1):
            if (empty := empty + 1 if line == "\n" else 0) > _EMPTY_LINES_KEPT:
                continue
            if len(line) == LONGEST_LINE:
                limit = readable_bytes(LONGEST_LINE)
                raise UserError(f"{path} has a line that is longer than the limit of {limit}.")
            yield number, line.removeprefix("\ufeff")
