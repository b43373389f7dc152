"""From a cohort's cells to numbers: the same way for training, for testing and for prediction."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from qbench.arrays import Bools, Floats, Ints
from qbench.data.cohort import Cohort
from qbench.data.table import Table, holds_word, places_of
from qbench.data.words import (
    BLANKS_AMONG_NUMBERS,
    factorised,
    folded,
    label_key,
    number_of,
    unified,
)
from qbench.errors import UserError, listing
from qbench.resources import allowance, in_threads

_CHUNK_CELLS = 1 << 17  # stays in the processor's cache
LARGEST = 1e150  # its square is still finite

Levels = Mapping[str, Sequence[str]]  # of each text column


def _as_slice(indices: Ints) -> slice | Ints:
    """Where they run without a gap, since a slice is several times quicker."""
    return slice(indices[0], indices[-1] + 1) if (np.diff(indices) == 1).all() else indices


class Numbers:
    """Reads one table's columns as numbers."""

    def __init__(self, table: Table, missing: Collection[str]) -> None:
        self._table, self._values = table, np.array(table.vocabulary.values)
        self._codes = [code for code in map(number_of, missing) if not np.isnan(code)]
        self._blanks = BLANKS_AMONG_NUMBERS | set(map(folded, missing))

    def _is_text(self, places: Ints) -> Bools:
        text, words = np.zeros(len(self._values), bool), self._table.vocabulary.words
        text[places] = np.isnan(self._values[places])
        for place in np.flatnonzero(text).tolist():
            text[place] = words[place].casefold() not in self._blanks
        return text[places]

    def of(self, cells: Floats) -> tuple[Floats, Bools]:
        """Values, with NaN for all else, and where that is text."""
        values, worded = cells.copy(), holds_word(cells)
        places, text = places_of(values[worded]), np.zeros(values.shape, bool)
        values[worded], text[worded] = self._values[places], self._is_text(places)
        text |= np.abs(values) >= LARGEST
        values[text | np.isin(values, self._codes)] = np.nan
        return values, text

    def chunks(self, columns: Ints) -> Iterator[tuple[slice, Floats, Bools | None]]:
        """As `of`, a few columns at a time. None says that nothing is NaN."""
        step = max(64, _CHUNK_CELLS // len(self._table))
        for start in range(0, len(columns), step):
            part = slice(start, start + step)
            cells = self._table.cells[:, _as_slice(columns[part])]
            plain = not self._codes and cells.min() > -LARGEST and cells.max() < LARGEST
            yield (part, cells, None) if plain else (part, *self.of(cells))


def chunks_of(
    cohort: Cohort, places: Ints, missing: Collection[str]
) -> Iterator[tuple[Ints, Floats, Bools | None]]:
    """As `Numbers.chunks`, through the table and the notes, with indices into `places`."""
    width = len(cohort.table.columns)
    for place in places[places >= width]:
        cohort.holder(place)
    for table, own, first in (
        (cohort.table, places < width, 0),
        (cohort.notes, places >= width, width),
    ):
        indices = np.flatnonzero(own)
        if len(indices):
            for part, values, text in Numbers(table, missing).chunks(places[own] - first):
                yield indices[part], values, text


def _stray(cohort: Cohort, place: int, row: int, others: int) -> UserError:
    word, name = cohort.text(place)[row], cohort.columns.names[place]
    sample = f" (sample {cohort.ids[row]!r})" if cohort.ids else ""
    more = f" The column has {others:,} more such." if others else ""
    return UserError(
        f"{cohort.source}, data row {cohort.rows[row]}{sample}, column {name!r}: {word[:60]!r} is"
        f" not a usable number.{more} Mend the cell, list the word under `missing`, or list the"
        " column under `drop` or `categorical`."
    )


def indicators(column: str, levels: Sequence[str]) -> dict[str, str]:
    """The features that stand for a text column, and the level that each marks."""
    return {f"{column}={level}": level for level in levels[len(levels) == 2 :]}


@dataclass(frozen=True)
class Encoding:
    features: Sequence[str]
    levels: Levels
    missing: Collection[str] = ()

    def sources(self) -> list[str]:
        """The column behind each feature."""
        made = {f: name for name, own in self.levels.items() for f in indicators(name, own)}
        return [made.get(feature, feature) for feature in self.features]

    def _places(self, cohort: Cohort) -> Ints:
        sources = self.sources()
        names = list(dict.fromkeys(sources))
        places = cohort.columns.places(names)
        if lacking := [name for name, place in zip(names, places, strict=True) if place < 0]:
            raise UserError(
                f"{cohort.source} lacks {len(lacking):,} of the {len(names):,} columns that the"
                f" model needs: {listing(map(repr, lacking))}."
            )
        place_of = dict(zip(names, places.tolist(), strict=True))
        return np.array([place_of[name] for name in sources], int)

    def require_same_order(self, cohort: Cohort) -> None:
        """Columns of one name are told apart by their order alone."""
        own = self._places(cohort)
        own = own[own < len(cohort.table.columns)]
        needed = set(self.features)
        repeated = [n for n in cohort.repeated_names if n in needed or f"{n} (2)" in needed]
        if repeated and (np.diff(own) < 0).any():
            raise UserError(
                f"{cohort.source} has its columns in another order, and several are called"
                f" {listing(map(repr, repeated))}. Name the repeats as in '{repeated[0]} (2)'."
            )

    def matrix(self, cohort: Cohort) -> Floats:
        places, sources = self._places(cohort), self.sources()
        X = np.empty((len(cohort), len(places)))
        numeric = np.flatnonzero([name not in self.levels for name in sources])

        def copy(start: int, stop: int) -> None:
            share = numeric[start:stop]
            for indices, values, text in chunks_of(cohort, places[share], self.missing):
                own = share[indices]
                if text is not None and text.any():
                    row, column = np.argwhere(text)[0]
                    raise _stray(cohort, places[own[column]], row, text[:, column].sum() - 1)
                X[:, _as_slice(own)] = values

        in_threads(copy, len(numeric), threads=min(allowance().threads, X.size >> 22))
        index_of = {feature: index for index, feature in enumerate(self.features)}
        for name in self.levels.keys() & set(sources):
            levels = [label_key(level) for level in self.levels[name]]
            typed = unified(cohort.text(cohort.find(name)), self.missing)
            distinct, which = factorised(typed)
            keys = np.array(list(map(label_key, distinct)))[which]
            known = np.isin(keys, levels)
            if (new := ~known & (keys != "")).sum() > max(1, known.sum()):
                raise UserError(
                    f"{cohort.source}: the column {name!r} holds {listing(np.unique(keys[new]))},"
                    f" where the training rows have {listing(self.levels[name])}."
                )
            for feature, level in indicators(name, self.levels[name]).items():
                if feature in index_of:
                    X[:, index_of[feature]] = np.where(known, keys == label_key(level), np.nan)
        return X
