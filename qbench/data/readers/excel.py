"""Spreadsheets, by calamine."""

import re
import zipfile
from pathlib import Path

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from qbench.data.files import Options, chosen_table, require_modest_expansion
from qbench.data.readers import text
from qbench.data.readers.layout import (
    FIRST_ROWS,
    decimal_of,
    header_of,
    is_rule,
    without_empty_columns,
    without_summary,
)
from qbench.data.table import Table, Vocabulary, cells_of, require_room, text_of

_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_PYTHON_OVERHEAD = 4  # cells pass through Python objects
_MINOR_SHARE = 0.1
_SIGNATURES = (b"PK", b"\xd0\xcf")


def _require_modest(path: Path) -> None:
    """One stray cell in a far corner makes a sheet of billions."""
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        require_modest_expansion(path, path.stat().st_size, sum(m.file_size for m in members))
        for member in members:
            with archive.open(member) as file:
                if found := _EXTENT.search(file.read(4000)):
                    letters = enumerate(reversed(found[1]))
                    columns = sum((letter - 64) * 26**place for place, letter in letters)
                    require_room(path, _PYTHON_OVERHEAD * columns * int(found[2]))


def read(path: Path, options: Options) -> Table:
    """A workbook's sheet: the one that `table` names, or the only large one."""
    with path.open("rb") as file:
        # Sequencing services call their tab-separated text .xls.
        if file.read(2) not in _SIGNATURES:
            return text.read(path, options)
    if zipfile.is_zipfile(path):
        _require_modest(path)
    with CalamineWorkbook.from_path(path) as book:
        listed = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        visible = [each.name for each in listed if each.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name) for name in visible if not options.table}
        sizes = {name: sheet.height * sheet.width for name, sheet in sheets.items()}
        large = [name for name in sizes if sizes[name] > _MINOR_SHARE * max(sizes.values())]
        name = chosen_table(path, options.table, large, [each.name for each in listed])
        sheet = sheets.get(name) or book.get_sheet_by_name(name)
        require_room(path, _PYTHON_OVERHEAD * sheet.height * sheet.width)
        rows = sheet.to_python()
    rows = [row for row in rows if not all(isinstance(c, str) and is_rule(c) for c in row)]
    # The layout shows in where the numbers are, whatever their values.
    sketch = [["0" if type(c) is float else text_of(c) for c in row] for row in rows[:FIRST_ROWS]]
    top = header_of(path, sketch).row
    columns, vocabulary = list(map(text_of, rows[top])), Vocabulary()
    decimal = decimal_of(path, columns, sketch[top + 1 :], options, ".")
    cells = cells_of(
        np.array(rows[top + 1 :], object).reshape(-1, len(columns)), vocabulary, decimal
    )
    remarks = (f"The sheet {name!r} was read, as much the largest.",) * (len(sizes) > 1)
    table = Table(columns=columns, cells=cells, vocabulary=vocabulary, remarks=remarks)
    return without_summary(without_empty_columns(table))
