"""A text file as lines, whatever its compression, encoding and line ends."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qbench.data.files import unpacked
from qbench.errors import UserError
from qbench.resources import readable_bytes
from qbench.text import encoding_of

LONGEST_LINE = 64_000_000
_BYTES_SEEN = 1 << 18


def _as_western(error: Any) -> tuple[str, int]:
    """For a Latin-1 `µ` that comes after the part from which the encoding was found."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("qbench.western", _as_western)


def lines_of(path: Path) -> Iterator[str]:
    with unpacked(path) as file:
        start = file.read(_BYTES_SEEN)
    if len(start) == _BYTES_SEEN and b"\0" not in start:
        start = start.rstrip(bytes(range(128, 256)))  # it may end in half a character
    if not (encoding := encoding_of(start)) or start.decode(encoding).count("\0") > 8:
        raise UserError(f"{path} is not text, and its ending names no format that qbench reads.")
    with unpacked(path) as file:
        text = io.TextIOWrapper(file, encoding, "qbench.western")
        while line := text.readline(LONGEST_LINE):
            if len(line) == LONGEST_LINE:
                limit = readable_bytes(LONGEST_LINE)
                raise UserError(f"{path} has a line that is longer than the limit of {limit}.")
            yield line.removeprefix("\ufeff")
