"""A GEO series matrix: lines about the samples, then probes by samples."""

import csv
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from qbench.data.files import Options
from qbench.data.orientation import transposed
from qbench.data.readers.lines import Numbered
from qbench.data.readers.text import table_of
from qbench.data.table import Table
from qbench.data.words import tidy
from qbench.errors import UserError


def _sample_notes(lines: Numbered) -> dict[str, dict[int, str]]:
    """Values by name and sample. A characteristic's name is in each cell, as lines may mix them."""
    notes: dict[str, dict[int, str]] = defaultdict(dict)
    seen = Counter[tuple[str, int]]()
    for _, line in lines:
        if line.startswith("!series_matrix_table_begin"):
            break
        if not line.startswith("!Sample_"):
            continue
        field, *cells = next(csv.reader([line], delimiter="\t"))
        field = field.removeprefix("!Sample_")
        for sample, cell in enumerate(cells):
            name, value = field, tidy(cell)
            if field.startswith("characteristics") and ":" in cell:
                name, value = (part.strip() for part in cell.split(":", 1))
                name += "" if field.endswith("ch1") else f" ({field.rpartition('_')[2]})"
            if value:
                seen[name, sample] += 1
                count = seen[name, sample]
                notes[name if count == 1 else f"{name} ({count})"][sample] = value
    return notes


def _until_end(path: Path, lines: Numbered) -> Numbered:
    for number, line in lines:
        if line.startswith("!series_matrix_table_end"):
            return
        yield number, line
    raise UserError(f"{path} stops before the end of its table. Download it again.")


def series_of(path: Path, lines: Numbered, options: Options) -> Table:
    notes = _sample_notes(lines)
    body = _until_end(path, lines)
    opening = list(islice(body, 2))
    if options.annotating:
        rows = range(1 + max((max(values) for values in notes.values()), default=-1))
        columns = {name: [values.get(s, "") for s in rows] for name, values in notes.items()}
        return Table.of_columns(columns, len(rows))
    if len(opening) < 2:
        raise UserError(
            f"{path} describes its samples, but the series has no values in it. GEO keeps those of"
            " a sequencing study in supplementary files: give one as `path`, and this file under"
            " `annotations`."
        )
    table = transposed(table_of(path, chain(opening, body), options, "\t"))
    assert table.ids is not None
    samples = {name: sample for sample, name in notes.get("geo_accession", {}).items()}
    order = [samples.get(name, -1 if samples else place) for place, name in enumerate(table.ids)]
    columns = {name: [values.get(s, "") for s in order] for name, values in notes.items()}
    return replace(table, notes=Table.of_columns(columns, len(table)))
