"""From a path to a Table, by the reader that the file's ending names."""

import bz2
import gzip
import io
import lzma
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import IO, Any

from qbench import registry
from qbench.data.table import Table
from qbench.errors import UserError, listing, unknown
from qbench.resources import readable_bytes

MOST_EXPANSION = 300
_FREE_BYTES = 2_000_000
_COMPRESSED_ENDINGS = (".gz", ".bz2", ".xz", ".zip")
_OPENERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d": bz2.open, rb"\xfd7zXZ": lzma.open}


@dataclass(frozen=True, kw_only=True)
class Options:
    """The `dataset` keys that a reader may need."""

    table: str | None = None
    decimal: str | None = None
    image_size: int = 64
    as_typed: frozenset[str] = frozenset()  # columns of names, in which 1.10 is not 1.1
    annotating: bool = False  # the file is wanted for what it says about the samples


def require_modest_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > _FREE_BYTES + MOST_EXPANSION * packed:
        raise UserError(
            f"{path} expands from {readable_bytes(packed)} to {readable_bytes(unpacked)} or more,"
            f" and the limit is {MOST_EXPANSION} times. If it really is data, unpack it first."
        )


class _Metered(io.RawIOBase):
    def __init__(self, path: Path, packed: IO[bytes], unpacked: IO[bytes]) -> None:
        self._path, self._packed, self._unpacked, self._count = path, packed, unpacked, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._unpacked.read(len(buffer))
        buffer[: len(content)] = content
        self._count += len(content)
        require_modest_expansion(self._path, self._packed.tell(), self._count)
        return len(content)


def _only_member(path: Path, archive: zipfile.ZipFile) -> str:
    names = [n for n in archive.namelist() if not n.endswith("/") and not n.startswith("__MACOSX")]
    if "[Content_Types].xml" in names:
        raise UserError(f"{path} is an Excel workbook. End its name with .xlsx.")
    if len(names) != 1:
        raise UserError(f"{path} holds {len(names)} files: {listing(names)}. Unpack it first.")
    return names[0]


@contextmanager
def unpacked(path: Path) -> Iterator["io.BufferedReader[Any]"]:
    """A file's bytes, decompressed if its first bytes say so."""
    with ExitStack() as stack:
        file = stack.enter_context(io.BufferedReader(io.FileIO(path), 1 << 18))
        start, inner = file.peek(8), None
        if start.startswith(b"PK\x03\x04"):
            archive = stack.enter_context(zipfile.ZipFile(file))
            inner = stack.enter_context(archive.open(_only_member(path, archive)))
        for magic, opener in _OPENERS.items():
            if re.match(magic, start):
                inner = stack.enter_context(opener(file))
        yield file if inner is None else io.BufferedReader(_Metered(path, file, inner), 1 << 18)


def plain_name(path: Path) -> Path:
    """Without the ending of a compressed file."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED_ENDINGS else path


def chosen_table(path: Path, wanted: str | None, likely: list[str], every: list[str]) -> str:
    """The sheet or variable that `table` names, or else the only likely one."""
    if wanted is not None and wanted not in every:
        raise UserError(f"{path}: {unknown('table', wanted, every)}", key=("table",))
    if wanted is None and len(likely) != 1:
        choose = f"several tables: {listing(likely)}. Choose one with `table`"
        raise UserError(f"{path} holds {choose if likely else 'no table'}.")
    return wanted or likely[0]


def read_table(path: Path, options: Options) -> Table:
    """A reader takes a path and Options, and returns a Table or a DataFrame."""
    ending = plain_name(path).suffix.lower().removeprefix(".")
    kind = ending if ending in registry.entries("reader") else "text"
    try:
        if not path.exists():
            near = get_close_matches(path.name, [file.name for file in path.parent.glob("*")], 1)
            hint = f" Did you mean {near[0]!r}?" if near else ""
            raise UserError(f"there is no file {path}.{hint}")
        reader = registry.load("reader", "folder" if path.is_dir() else kind)
        with warnings.catch_warnings(action="ignore"):  # of old layouts, which still read well
            found = reader(path, options)
        table = found if isinstance(found, Table) else Table.of_frame(found)
    except UserError:
        raise
    except Exception as error:  # each library has its own ways to fail on a damaged file
        cause = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
        raise UserError(f"cannot read {path} as {kind}: {cause.splitlines()[0][:300]}") from error
    if not table.cells.size:
        raise UserError(f"{path} has no rows of data.")
    return table
