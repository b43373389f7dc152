"""GenePattern's matrix of genes by samples."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

from qbench.data.files import Options, plain_name, read_table
from qbench.data.readers.lines import lines_of
from qbench.data.readers.text import table_of
from qbench.data.table import Table, side_by_side
from qbench.errors import UserError

_OPENING = re.compile(r"\s*#1\.(2(\s+\d{1,9}){2}|3(\s+\d{1,9}){4})\s*")


def _classes_beside(path: Path, samples: int) -> Table | None:
    """The CLS file whose name is the longest start of this one's."""
    stem = plain_name(path).stem
    beside = [file for file in path.parent.glob("*.cls") if stem.startswith(file.stem)]
    if not beside:
        return None
    nearest = max(beside, key=lambda file: len(file.stem))
    found = replace(
        read_table(nearest, Options()), remarks=(f"`class` comes from {nearest.name}.",)
    )
    return found if len(found) == samples else None


def read(path: Path, options: Options) -> Table:
    """GCT 1.2 or 1.3, with the classes of a CLS file of the same name beside it."""
    lines = lines_of(path)
    opening = "".join(line for _, line in islice(lines, 2))
    if not _OPENING.fullmatch(opening):
        raise UserError(f"{path} is no GCT file, which begins with #1.2 or #1.3 and then its size.")
    sizes = opening.split()[1:]
    genes, samples, about_genes, about_samples = [*map(int, sizes), 1, 0][:4]
    table = table_of(path, lines, options, "\t")
    rows, columns = len(table) - about_samples, len(table.columns) - 1 - about_genes
    if (rows, columns) != (genes, samples):
        raise UserError(
            f"{path} announces {genes:,} genes and {samples:,} samples, but has {rows:,} and"
            f" {columns:,}."
        )
    names, cells = table.text(0), table.cells[:, 1 + about_genes :].T
    notes = replace(table, columns=names[:about_samples], cells=cells[:, :about_samples])
    classes = _classes_beside(path, samples)
    return replace(
        table,
        columns=names[about_samples:],
        cells=cells[:, about_samples:],
        ids=table.columns[1 + about_genes :],
        notes=side_by_side([notes, classes]) if classes else notes,
        oriented=True,
        remarks=classes.remarks if classes else (),
        label=classes.label if classes else None,
    )
