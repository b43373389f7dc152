"""Delimited text, as programs write it and as people save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile
from pathlib import Path

import numpy as np

from qbench.data.files import Options
from qbench.data.readers.cells import QUOTED_SEPARATOR, Dialect, cells_of_lines
from qbench.data.readers.layout import (
    FIRST_ROWS,
    decimal_of,
    header_of,
    is_comment,
    is_rule,
    require_settled_mark,
    without_empty_columns,
    without_summary,
)
from qbench.data.readers.lines import Numbered, lines_of
from qbench.data.table import Table, require_room
from qbench.errors import UserError

_SEPARATORS = "\t;,| "  # the earlier wins a tie, as between semicolons and decimal commas
_CHARACTERS_SEEN = 1_000_000


def _split(lines: Iterator[str] | Sequence[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: Sequence[str]) -> str:
    """The one under which most lines have the same number of cells.

    csv.Sniffer is misled by titles and decimal commas. CleverCSV takes seconds on wide lines, and
    errs if they are cut short.
    """
    if told := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):
        return told[1]
    lines = list(dropwhile(is_comment, lines)) or lines

    def agreement(separator: str) -> float:
        if not any(separator in line for line in lines):
            return 0
        trimmed_lines = [line.strip(" \n") for line in lines]
        try:
            widths = Counter(len(row) for row in _split(trimmed_lines, separator))
        except csv.Error:  # a cell as long as a whole line
            return 0
        width, count = max(widths.items(), key=lambda item: item[::-1])
        short_header = width > 2 and widths[width - 1] > 0  # as R writes it
        share = (count + short_header / 2) / widths.total()  # a quoted cell may span lines
        # Spaces also occur within cells, so they must be clearly the best.
        return share * (width > 1) * (0.6 if separator == " " else 1)

    return max(_SEPARATORS, key=agreement)


def _unquoted(path: Path, lines: Numbered, separator: str) -> Numbered:
    """Records that can be split at every separator."""
    edge = re.escape(separator)
    needless = re.compile(rf'(?:[^"]*+(?<![^{edge}])"[^"{edge}]*+"(?![^{edge}\n]))*+[^"]*+')
    for number, line in lines:
        if separator == " ":
            line = line.strip(" \n") + "\n"
        elif '"' not in line:
            yield number, line.removesuffix("\n")
            continue
        elif needless.fullmatch(line, 0, line.rfind('"') + 2):  # as R puts around every word
            yield number, line.replace('"', "").removesuffix("\n")
            continue
        # Mostly just a row's description is quoted, and the numbers after it need no second look.
        cut = line.find(separator, line.rfind('"'))
        if cut < 0 or separator == " " or line.count('"', 0, cut) % 2:
            cut = len(line)
        more = chain([line[:cut]], (text for _, text in lines) if cut == len(line) else (), ["\0"])
        try:
            cells = next(_split(more, separator))
        except csv.Error:
            cells = ["\0"]
        if cells and cells[-1].endswith("\0"):
            raise UserError(f"{path}, line {number}: a quotation mark is never closed.")
        if (joined := separator.join(cells)).count(separator) >= len(cells):
            joined = separator.join(cell.replace(separator, QUOTED_SEPARATOR) for cell in cells)
        yield number, joined + line[cut:].removesuffix("\n")


def _even(path: Path, records: Numbered, separator: str, width: int) -> Iterator[str]:
    """Records of `width` cells. Comments are skipped, and so are notes below the table."""
    note = None
    for number, record in records:
        count = record.count(separator) + 1
        if count == width and not note and record[-1:].isalnum():
            yield record  # as nearly all are
            continue
        if count > width:
            kept, *extra = record.rsplit(separator, count - width)
            if not "".join(extra).strip():
                record, count = kept, width
        if is_rule(record) or (count != width and is_comment(record)):
            continue
        if count == 1 < width and " " in record.strip():
            note = note or (number, count)
        elif note or count != width:
            number, count = note or (number, count)
            cause = (
                f"A cell that holds {separator!r} needs quotation marks."
                if count > width
                else "Is the file cut short, or a cell left out?"
            )
            raise UserError(
                f"{path}, line {number}: the header has {width} cells and this has {count}. {cause}"
            )
        else:
            yield record


def _first(lines: Numbered) -> list[tuple[int, str]]:
    """Enough lines to show the layout. Empty ones at the very top are dropped."""
    first, size = [], 0
    for number, line in dropwhile(lambda numbered: is_rule(numbered[1]), lines):
        first.append((number, line))
        size += len(line)
        if len(first) >= FIRST_ROWS or (size > _CHARACTERS_SEEN and len(first) > 8):
            break
    return first


def table_of(path: Path, lines: Numbered, options: Options, separator: str | None = None) -> Table:
    if not (opening := _first(lines)):
        raise UserError(f"{path} is empty.")
    separator = separator or _separator([line for _, line in opening if not is_rule(line)])
    typical = max((line for _, line in opening[-3:]), key=len)
    expected = path.stat().st_size * (typical.count(separator) + 1) // (len(typical) + 1)
    require_room(path, expected)
    records = _unquoted(path, chain(opening[opening[0][1].startswith("sep=") :], lines), separator)
    first = _first(record for record in records if not is_rule(record[1]))
    rows = [record.split(separator) for _, record in first]
    header = header_of(path, rows)
    names = [name.replace(QUOTED_SEPARATOR, separator) for name in header.names]
    below = rows[header.row + 1 :]
    if any(QUOTED_SEPARATOR in record for _, record in first):
        below = [[cell.replace(QUOTED_SEPARATOR, separator) for cell in row] for row in below]
    usual = "," if separator == ";" else "."
    decimal = decimal_of(path, names, below, options, usual)
    body = _even(path, chain(first[header.row + 1 :], records), separator, len(names))
    as_typed = np.array([name in options.as_typed for name in names])
    as_typed[0] = True  # it may hold ids, such as 1.10
    cells, vocabulary = cells_of_lines(path, body, Dialect(separator, decimal, as_typed), expected)
    table = without_empty_columns(Table(columns=names, cells=cells, vocabulary=vocabulary))
    if not options.decimal:
        require_settled_mark(path, table, decimal)
    return table


def read(path: Path, options: Options) -> Table:
    """Delimited text, compressed or not: CSV, TSV, and GEO, Xena and cBioPortal matrices."""
    lines = lines_of(path)
    opening = _first(lines)
    if any(line.startswith(("!Series_", "!Sample_")) for _, line in opening):
        from qbench.data.readers.geo import series_of

        return series_of(path, chain(opening, lines), options)
    return without_summary(table_of(path, chain(opening, lines), options))
