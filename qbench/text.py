"""Bytes to text, for files that people wrote or saved."""

from pathlib import Path

from charset_normalizer import from_bytes

from qbench.errors import UserError
from qbench.resources import readable_bytes

# What editors and spreadsheets write. A wider choice would turn `µ` into some other script.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def encoding_of(content: bytes) -> str | None:
    """The codec that reads `content`, or None if it is not text."""
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    # Bytes that are valid UTF-8 are UTF-8, however unusual its characters, unless they are UTF-16.
    if b"\0" not in content and any("utf_8" in each.could_be_from_charset for each in readings):
        return "utf_8_sig"
    best = readings.best()
    return None if best is None else best.encoding


def read_text(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}.") from None
    if len(content) > most_bytes:
        raise UserError(f"{path} is larger than the limit of {readable_bytes(most_bytes)}.")
    if not (encoding := encoding_of(content)):
        raise UserError(f"{path} is not a text file.")
    return content.decode(encoding)
