"""Lines of separated text to cells, by Arrow.

A block of lines is split into one long array and converted in one call. So the time depends on the
number of cells alone, where a reader that works by column is slow on 60,000 of them. In a large
file, Arrow gets only the cells that `short_decimals` leaves.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qbench.arrays import Bools, Floats, Ints
from qbench.data.table import Vocabulary, require_room
from qbench.resources import allowance

QUOTED_SEPARATOR = "\x1f"  # stands for a separator inside a cell
_BLOCK_CHARACTERS = 1 << 20
_LONGEST_EXACT = 1e15
_PLAIN = r"^-?((0|[1-9][0-9]*)(\{0}[0-9]*)?|\{0}[0-9]+)([eE][-+]?[0-9]+)?$"

Block = tuple[Floats, Ints, Ints, list[str]]  # numbers; where words are, which, and the words


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str
    as_typed: Bools  # of each column: whether its numbers keep their spelling


def _only(cells: pa.Array, kept: Bools) -> pa.Array:
    valid = pa.py_buffer(np.packbits(kept, bitorder="little"))
    return pa.Array.from_buffers(cells.type, len(cells), [valid, *cells.buffers()[1:]])


def _look_numeric(cells: pa.Array) -> Bools:
    """By their first and last bytes. 007 and +1 are kept as typed, since they may be labels."""
    offsets = np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1)
    content = np.frombuffer(cells.buffers()[2], np.uint8)
    if not len(content):
        return np.zeros(len(cells), bool)
    starts, lengths = offsets[:-1].astype(np.intp), np.diff(offsets)
    first, second = (content.take(starts + step, mode="clip") for step in (0, 1))
    last = content.take(starts + lengths - 1, mode="clip")
    padded = (first == ord("0")) & (second - ord("0") < 10) & (lengths > 1)
    opens = (first - ord("0") < 10) | (first == ord("-"))
    return opens & (last - ord("0") < 10) & (lengths > 0) & ~padded


def _numbers(cells: pa.Array, wanted: Bools, decimal: str) -> pa.Array:
    if decimal == ".":
        likely = _look_numeric(cells) & wanted
        with suppress(pa.ArrowInvalid):  # as for a date, which begins and ends like a number
            if 2 * likely.sum() >= wanted.sum():
                return _only(cells, likely).cast(pa.float64())
    cells = pc.ascii_trim_whitespace(cells)
    plain = pc.match_substring_regex(cells, _PLAIN.format(decimal)).to_numpy(zero_copy_only=False)
    return _only(pc.replace_substring(cells, ",", "."), plain & wanted).cast(pa.float64())


def _first_pass(
    lines: list[str], wanted: Bools, dialect: Dialect, numbers: Floats
) -> tuple[Ints, pa.Array]:
    """May fill in some of the numbers. Gives the places and text of the other cells."""
    separator = dialect.separator
    worth_compiling = sum(map(len, lines)) > _BLOCK_CHARACTERS // 2
    if not (worth_compiling and separator in "\t;,| " and separator != dialect.decimal):
        return np.arange(len(numbers)), pc.split_pattern(
            pa.array(lines, pa.string()), separator
        ).values
    from qbench.data.readers.short_decimals import scan

    content = np.frombuffer(separator.join([*lines, ""]).encode(), np.uint8)
    places, *text = scan(content, ord(separator), ord(dialect.decimal), wanted, numbers)
    return places, pa.StringArray.from_buffers(len(places), *map(pa.py_buffer, text))


def _block(lines: list[str], dialect: Dialect, numbers: Floats) -> Block:
    wanted = np.tile(~dialect.as_typed, len(lines))
    places, cells = _first_pass(lines, wanted, dialect, numbers)
    parsed = _numbers(cells, wanted[places], dialect.decimal).to_numpy(zero_copy_only=False)
    numbers[places] = parsed
    worded = np.flatnonzero(~(np.abs(parsed) < _LONGEST_EXACT))
    words = cells.take(worded).dictionary_encode()
    typed = pc.replace_substring(words.dictionary, QUOTED_SEPARATOR, dialect.separator)
    return numbers, places[worded], words.indices.to_numpy(), typed.to_pylist()


def _batches(lines: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        if (size := size + len(line) + 1) > _BLOCK_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class _Store:
    """Hands out room for each block, in one piece of memory if the guess at the total holds."""

    def __init__(self, expected: int) -> None:
        self._first = self._spare = np.empty(2 * expected)  # pages cost nothing until they are used
        self._rooms: list[Floats] = []
        self.size = 0

    def room(self, count: int) -> Floats:
        self.size += count
        if count > len(self._spare):
            self._spare = np.empty(self.size)
        room, self._spare = np.split(self._spare, [count])
        self._rooms.append(room)
        return room

    def whole(self) -> Floats:
        fits = self.size <= len(self._first)
        return self._first[: self.size] if fits else np.concatenate(self._rooms)


def _blocks(lines: Iterable[str], dialect: Dialect, store: _Store) -> Iterator[Block]:
    threads, waiting = allowance().threads, deque[Future[Block]]()
    with ThreadPoolExecutor(threads) as pool:
        for batch in _batches(lines):
            room = store.room(len(batch) * len(dialect.as_typed))
            waiting.append(pool.submit(_block, batch, dialect, room))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def cells_of_lines(
    path: Path, lines: Iterable[str], dialect: Dialect, expected: int = 0
) -> tuple[Floats, Vocabulary]:
    """Each line must have a cell for every column. `expected` is a guess at the total."""
    vocabulary, store = Vocabulary(), _Store(expected)
    for numbers, places, which, words in _blocks(lines, dialect, store):
        numbers[places] = vocabulary.cells(words, dialect.decimal)[which]
        require_room(path, store.size + 8 * len(vocabulary.words))
    return store.whole().reshape(-1, len(dialect.as_typed)), vocabulary
