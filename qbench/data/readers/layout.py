"""Where the table is among the first rows of a file or sheet, and how its numbers are written."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress
from math import isnan
from pathlib import Path

import numpy as np

from qbench.data.files import Options
from qbench.data.identifiers import is_sample_name
from qbench.data.table import Table
from qbench.data.words import is_number, number_of, tidy
from qbench.errors import UserError

FIRST_ROWS = 200
_CELLS_SEEN = 50_000
_ONES = str.maketrans("23456789", "1" * 8)
_RULE = re.compile(r'[\s,;|"]*+|[\s,;|"+:]*+[-=_]{3}[-=_\s,;|"+:]*+|```\w*\s*')
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    row: int
    names: list[str]


def is_comment(first_cell: str) -> bool:
    return first_cell.startswith(("#", "!")) and not first_cell[1:2].isdigit()


def is_rule(text: str) -> bool:
    """Whether it is empty but for separators, ruled lines and code fences."""
    return bool(_RULE.fullmatch(text))


def _extent(row: Sequence[str]) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell.strip()), 0)


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def _numbers_in(row: Sequence[str]) -> int:
    return sum(is_number(cell.strip()) for cell in row[:200])


def header_of(path: Path, rows: Sequence[Sequence[str]]) -> Header:
    """The first row that spans the table. Titles, comments and banners above it are passed over."""
    extents = [_extent(row) for row in rows]
    filled = [place for place, extent in enumerate(extents) if extent]
    if not filled:
        raise UserError(f"{path} is empty.")
    plain, widths = [], set()
    for place in filled:  # below a row of its own width, #A1 is an id and no comment
        if extents[place] in widths or not rows[place][0].startswith(("#", "!")):
            plain.append(place)
            widths.add(extents[place])
    plain = plain or filled
    width = max(Counter(extents[p] for p in plain).items(), key=lambda item: item[::-1])[0]
    margin = min(next(i for i, c in enumerate(rows[p]) if c.strip()) for p in plain)

    def count(place: int) -> int:
        return _filled(rows[place])

    def spans(place: int) -> bool:
        return extents[place] >= width - 1 and 2 * count(place) >= width - margin

    spanning = [place for place in plain if spans(place)] or plain
    top = spanning[0]
    # A gappy or short row is a title if a fuller row of words follows it.
    for below in spanning[1:] if not _is_unnamed_index(rows[top], width) else ():
        if _numbers_in(rows[below]) or count(below) < width - margin - 1:
            break
        if count(below) > count(top):
            top = below
    # A header may itself begin with #, but then no row of names comes after it.
    above = [place for place in filled if place < top and extents[place] >= width]
    if above and above[-1] not in plain and _numbers_in(rows[top]) > _numbers_in(rows[above[-1]]):
        top = above[0] if rows[above[0]][0].strip() == "#" else above[-1]
    names = [tidy(cell) for cell in rows[top][: extents[top]]]
    widest = max((extents[place] for place in plain if place > top), default=0)
    below_lengths = {len(rows[place]) for place in spanning if place > top}
    if widest == len(names) + 1 and min(below_lengths, default=0) > len(rows[top]):
        return Header(top, ["", *names])  # R writes no name above its row names
    return Header(top, names + [""] * (min(widest, len(rows[top])) - len(names)))


def _is_unnamed_index(row: Sequence[str], width: int) -> bool:
    """Whether a row lacks only its first name, as R and pandas write it."""
    named = _filled(row)
    return named == width - 1 and (not row[0].strip() or len(row) == named > 2)


def decimal_of(
    path: Path, names: Sequence[str], rows: Sequence[Sequence[str]], options: Options, usual: str
) -> str:
    """The mark that most cells need. `usual` is the one that goes with the file's separator."""
    if options.decimal:
        return {"point": ".", "comma": ","}[options.decimal]
    seen = names[: _CELLS_SEEN // max(1, len(rows))]
    amounts = [not (name in options.as_typed or is_sample_name(name)) for name in seen]
    text = "\0".join(chain.from_iterable(compress(row, amounts) for row in rows))
    if usual == "." and "," not in text:
        return "."
    # Cells that differ just in their digits fit the same marks, so each shape is tried once.
    cells = list(dict.fromkeys(text.split("\0")))
    shapes = "\0".join(cells).translate(_ONES).split("\0")
    counts = Counter(shape for shape in shapes if "," in shape or "." in shape)
    point, comma = (
        {shape: n for shape, n in counts.items() if not isnan(number_of(shape.strip(), mark))}
        for mark in ".,"
    )
    if point != comma:
        return "." if sum(point.values()) >= sum(comma.values()) else ","
    if open_shapes := [shape for shape in point if usual not in shape]:
        raise _ambiguous(path, cells[shapes.index(open_shapes[0])].strip())
    return usual


def _ambiguous(path: Path, cell: str) -> UserError:
    return UserError(
        f"in {path}, {cell} may mean {number_of(cell):g} or {number_of(cell, ','):g}, and no"
        " other number settles it. Set `decimal: point` or `decimal: comma`."
    )


def require_settled_mark(path: Path, table: Table, decimal: str) -> None:
    """The mark came from the first rows. If those were whole, 1,125 further down is still open."""
    other, vocabulary = "," if decimal == "." else ".", table.vocabulary
    numbers = compress(vocabulary.words, (~np.isnan(vocabulary.values)).tolist())
    marked = [word for word in numbers if "," in word or "." in word]
    settling = (decimal in word or isnan(number_of(word, other)) for word in marked)
    if marked and not any(settling) and not any((row % 1 > 0).any() for row in table.cells):
        raise _ambiguous(path, marked[0])


def without_empty_columns(table: Table) -> Table:
    """Those without a name, as a margin or a trailing separator leaves."""
    kept = [bool(name) or any(table.text(place)) for place, name in enumerate(table.columns)]
    if all(kept):
        return table
    return replace(table, columns=list(compress(table.columns, kept)), cells=table.cells[:, kept])


def without_summary(table: Table) -> Table:
    """Without a last row of totals."""
    if len(table) > 2 and table.columns:
        [last] = table.vocabulary.texts(table.cells[-1:, 0])
        if _SUMMARY.fullmatch(last) and last not in table.text(0)[:-1]:
            remark = f"The last row, {last!r}, is a summary and was left out."
            return replace(table, cells=table.cells[:-1], remarks=(*table.remarks, remark))
    return table
