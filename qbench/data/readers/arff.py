"""Weka's format.

SciPy reads neither strings nor sparse rows, and liac-arff hangs on a list of levels with a typo.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from qbench.data.files import Options
from qbench.data.readers.cells import QUOTED_SEPARATOR, Dialect, cells_of_lines
from qbench.data.readers.lines import Numbered, lines_of
from qbench.data.table import Table
from qbench.data.words import BLANKS, tidy
from qbench.errors import UserError, listing

_TOKEN = re.compile(r"""(['"])((?:\\.|(?!\1).)*+)\1|([^\s,{}%'"]++)|%.*|([{}]|['"].*)""")
_SPECIAL = " \t'\"{%"
_NUMERIC = ("numeric", "real", "integer")


@dataclass(frozen=True)
class _Attribute:
    name: str
    numeric: bool
    levels: list[str]


def _tokens(line: str) -> tuple[list[str], str]:
    """The values, and the line's shape: a dot for each value, among braces or an open quote."""
    found = [token for token in _TOKEN.findall(line) if any(token)]
    values = [
        bare or re.sub(r"\\(\W)", r"\1", quoted) for _, quoted, bare, mark in found if not mark
    ]
    return values, "".join(mark or "." for *_, mark in found)


def _attributes(path: Path, lines: Numbered) -> Iterator[_Attribute]:
    for number, line in lines:
        values, shape = _tokens(line)
        match [value.lower() for value in values[:3]]:
            case [] | ["@relation", *_]:
                continue
            case ["@data"]:
                return
            case ["@attribute", _, _] if re.fullmatch(r"\.\.\{\.+\}", shape):
                yield _Attribute(tidy(values[1]), False, values[2:])
            case ["@attribute", _, kind] if kind in (*_NUMERIC, "string", "date"):
                yield _Attribute(tidy(values[1]), kind in _NUMERIC, [])
            case _:
                raise UserError(
                    f"{path}, line {number}: expected @data, or @attribute with a name and then"
                    " numeric, string, date or {levels}. A name with a space needs quotation marks."
                )


def _records(path: Path, lines: Numbered, attributes: list[_Attribute]) -> Iterator[str]:
    """Each row as cells between commas."""
    omitted = {str(place): (own.levels or ["0"])[0] for place, own in enumerate(attributes)}
    for number, line in lines:
        line = line.strip()
        if line and not any(mark in line for mark in _SPECIAL):
            sound = line.count(",") + 1 == len(attributes)
        else:
            values, shape = _tokens(line)
            if not shape:
                continue
            if sparse := re.fullmatch(r"\{(?:\.\.)*+\}", shape):
                values = [*(omitted | dict(zip(values[::2], values[1::2], strict=True))).values()]
            sound = len(values) == len(attributes) and bool(sparse or len(shape) == len(values))
            line = ",".join(value.replace(",", QUOTED_SEPARATOR) for value in values)
        if not sound:
            raise UserError(
                f"{path}, line {number}: this is no row of the {len(attributes):,} attributes. A"
                " value with a space, a comma or a % needs quotation marks."
            )
        yield line


def read(path: Path, options: Options) -> Table:
    """ARFF, dense or sparse. A last attribute that is nominal is the label by default."""
    lines = lines_of(path)
    if not (attributes := list(_attributes(path, lines))):
        raise UserError(f"{path} is no ARFF file: it declares no @attribute.")
    dialect = Dialect(",", ".", np.array([not own.numeric for own in attributes]))
    cells, vocabulary = cells_of_lines(path, _records(path, lines, attributes), dialect)
    for own, column in zip(attributes, cells.T, strict=True):
        declared = set(map(tidy, own.levels))
        if declared and (others := set(vocabulary.texts(column)) - declared - BLANKS):
            raise UserError(
                f"{path}: {own.name!r} holds {listing(sorted(others))}, which is not among its"
                f" levels: {listing(own.levels)}."
            )
    label = attributes[-1].name if attributes[-1].levels else None
    names = [own.name for own in attributes]
    return Table(columns=names, cells=cells, vocabulary=vocabulary, label=label)
