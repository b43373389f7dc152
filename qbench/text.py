"""Bytes to text, for files that people wrote or saved."""

import codecs
import io
from json import detect_encoding
from pathlib import Path
from typing import Any

from qbench.errors import UserError
from qbench.resources import readable_bytes


def _as_western(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("qbench.western", _as_western)


def decoded(file: io.BufferedReader) -> io.TextIOWrapper:
    """UTF-8, -16 or -32, with Windows-1252 for any other byte, however late in the file it comes.

    Detectors that guess from letter frequencies take tables for other scripts, or for no text.
    """
    return io.TextIOWrapper(file, detect_encoding(file.peek(4)), "qbench.western")


def read_text(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            text = decoded(file).read(most_bytes + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}.") from None
    if len(text) > most_bytes:
        raise UserError(f"{path} is larger than the limit of {readable_bytes(most_bytes)}.")
    if "\0" in text:
        raise UserError(f"{path} is not a text file.")
    return text
