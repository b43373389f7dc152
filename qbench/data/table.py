"""What a reader returns: numbers and words in one matrix.

A cell that holds a word is a NaN whose spare bits give the word's place in a vocabulary. So a table
of any mixture costs eight bytes a cell, and is sliced, stacked and transposed as one array.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import count, repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from qbench.arrays import Bools, Floats, Ints
from qbench.data.words import BLANKS, number_of, spelt, tidy
from qbench.resources import require_memory

if TYPE_CHECKING:
    import pandas as pd

_BLANK_BITS = np.float64(np.nan).view(np.int64)
_LARGEST_EXACT = 2**53
_BYTES_PER_CELL = 32  # the table, the features, and room to work on them


def require_room(source: object, cells: float) -> None:
    work = f"reading {source}, with about {cells:,.0f} cells,"
    require_memory(cells * _BYTES_PER_CELL, work, "Save fewer rows or columns in the file.")


def holds_word(cells: Floats) -> Bools:
    return cells.view(np.int64) > _BLANK_BITS


def places_of(word_cells: Floats) -> Ints:
    return word_cells.view(np.int64) - _BLANK_BITS - 1


class Vocabulary:
    """Words as they were typed, each with the number that it spells, or NaN."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.values: list[float] = []
        self._places: dict[str, dict[str, int]] = {".": {}, ",": {}}  # by the decimal mark

    def cells(self, words: Iterable[str], decimal: str = ".") -> Floats:
        """A cell for each word."""
        known, typed = self._places[decimal], list(map(tidy, words))
        new = [w for w in dict.fromkeys(typed) if w not in known and w.lower() not in BLANKS]
        known.update(zip(new, count(len(self.words))))
        self.words += new
        self.values += map(number_of, new, repeat(decimal))
        places = np.fromiter(map(known.get, typed, repeat(-1)), np.int64, len(typed))
        return (places + _BLANK_BITS + 1).view(np.float64)

    def adopted(self, cells: Floats, other: "Vocabulary") -> Floats:
        """A copy of cells that used another vocabulary."""
        own = np.empty(len(other.words))
        for decimal, places in other._places.items():
            own[list(places.values())] = self.cells(places, decimal)
        cells, worded = cells.copy(), holds_word(cells)
        cells[worded] = own[places_of(cells[worded])]
        return cells

    def texts(self, cells: Floats) -> list[str]:
        bits, which = np.unique(cells.view(np.int64), return_inverse=True)
        distinct = bits.view(np.float64)
        worded = holds_word(distinct)  # words sort last
        words = map(self.words.__getitem__, places_of(distinct[worded]).tolist())
        texts = [*map(spelt, distinct[~worded].tolist()), *words]
        return np.array(texts, object)[which].tolist()


def text_of(value: Any) -> str:
    """A value from a typed format, as a person would read it."""
    if isinstance(value, str):
        return tidy(str(value))
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, date):
        timed = isinstance(value, datetime)
        return value.isoformat().removesuffix("T00:00:00" * timed)
    if isinstance(value, float | np.floating):
        return spelt(float(value))
    return "" if value is None else tidy(str(value))


def cells_of(values: Any, vocabulary: Vocabulary, decimal: str = ".") -> Floats:
    """An array of any type as cells."""
    values = np.asarray(values)
    exact = values.dtype.kind in "iu" and np.abs(values).max(initial=0) < _LARGEST_EXACT
    if exact or values.dtype.kind == "f":
        cells = values.astype(np.float64)
        cells[np.isnan(cells)] = np.nan  # R's NA is a NaN with bits of its own
        return cells
    flat = values.astype(object).ravel()
    kinds = list(map(type, flat))
    numeric_kinds = {k for k in set(kinds) if issubclass(k, float | int | np.integer)} - {bool}
    numeric = np.fromiter(map(numeric_kinds.__contains__, kinds), np.bool_, len(flat))
    cells = np.full(len(flat), np.nan)
    cells[numeric] = flat[numeric].astype(np.float64)
    inexact = numeric & ~(np.abs(cells) < _LARGEST_EXACT)  # long ids keep their digits, as words
    cells[inexact] = vocabulary.cells(map(text_of, flat[inexact]))
    cells[~numeric] = vocabulary.cells(map(text_of, flat[~numeric]), decimal)
    return cells.reshape(values.shape)


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    columns: list[str]
    cells: Floats  # (rows, columns)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    ids: list[str] | None = None  # the rows' names, in a format that keeps them apart
    notes: "Table | None" = None  # more about each row, never a feature unless it is named
    oriented: bool = False  # the format says that rows are samples
    label: str | None = None  # the column that the format marks as the class
    image_size: int | None = None
    remarks: tuple[str, ...] = ()  # what was skipped or chosen, for the audit

    @staticmethod
    def of_columns(columns: Mapping[str, Any], rows: int, **rest: Any) -> "Table":
        vocabulary, cells = Vocabulary(), np.empty((rows, len(columns)))
        for place, values in enumerate(columns.values()):
            typed = values if isinstance(values, np.ndarray) else np.array(values, object)
            cells[:, place] = cells_of(typed, vocabulary)
        return Table(columns=list(columns), cells=cells, vocabulary=vocabulary, **rest)

    @staticmethod
    def of_matrix(matrix: Any, columns: Iterable[Any] | None, **rest: Any) -> "Table":
        """Columns without names are called V1, V2, …, as in R."""
        vocabulary = Vocabulary()
        cells = cells_of(matrix, vocabulary)
        names = (f"V{n + 1}" for n in range(cells.shape[1])) if columns is None else columns
        return Table(columns=list(map(text_of, names)), cells=cells, vocabulary=vocabulary, **rest)

    @staticmethod
    def of_frame(frame: "pd.DataFrame", **rest: Any) -> "Table":
        """An index of text, or one with a name, gives the ids."""
        vocabulary, cells = Vocabulary(), np.empty(frame.shape)
        floats = np.array([dtype.kind == "f" for dtype in frame.dtypes], bool)
        block = frame.iloc[:, floats].to_numpy(np.float64, na_value=np.nan)
        cells[:, floats] = cells_of(block, vocabulary)
        for place in np.flatnonzero(~floats):
            column = frame.iloc[:, place]
            plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu"
            values = column if plain else column.astype(object).where(column.notna(), None)
            cells[:, place] = cells_of(values.to_numpy(), vocabulary)
        named = frame.index.name is not None or frame.index.dtype.kind not in "iu"
        rest = {"ids": list(map(text_of, frame.index)) if named else None} | rest
        columns = list(map(text_of, frame.columns))
        return Table(columns=columns, cells=cells, vocabulary=vocabulary, **rest)

    def __len__(self) -> int:
        return len(self.cells)

    def text(self, column: int) -> list[str]:
        return self.vocabulary.texts(self.cells[:, column])

    def take(self, rows: Ints) -> "Table":
        """Those rows. The row −1 is a blank one."""
        if np.array_equal(rows, np.arange(len(self))):
            return self
        cells = self.cells[rows]
        cells[rows < 0] = np.nan
        ids = self.ids and [self.ids[row] if row >= 0 else "" for row in rows]
        notes = None if self.notes is None else self.notes.take(rows)
        return replace(self, cells=cells, ids=ids, notes=notes)


def side_by_side(tables: Sequence[Table]) -> Table:
    vocabulary = Vocabulary()
    cells = np.hstack([vocabulary.adopted(table.cells, table.vocabulary) for table in tables])
    columns = [name for table in tables for name in table.columns]
    return Table(columns=columns, cells=cells, vocabulary=vocabulary)


def stacked(tables: Sequence[Table], columns: list[str], places: Sequence[Ints]) -> Table:
    """One table above the next. `places` gives each one's own columns, or −1 for a blank one."""
    vocabulary, parts = Vocabulary(), []
    for table, own in zip(tables, places, strict=True):
        parts.append(np.full((len(table), len(columns)), np.nan))
        parts[-1][:, own >= 0] = vocabulary.adopted(table.cells[:, own[own >= 0]], table.vocabulary)
    return Table(columns=columns, cells=np.vstack(parts), vocabulary=vocabulary)
