"""Whether a table's samples are its rows or its columns."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from qbench.data.annotations import best_match
from qbench.data.table import Table, holds_word, places_of
from qbench.data.words import id_key
from qbench.errors import UserError

_ROWS_SEEN = 500
# What cBioPortal and featureCounts write between a gene's name and its values.
_ABOUT_FEATURES = {"entrez_gene_id", "locus id", "start", "end", "length"}


def row_names(table: Table) -> list[str]:
    return table.text(0) if table.ids is None else table.ids


def _describes_features(table: Table, column: int) -> bool:
    cells = table.cells[:_ROWS_SEEN, column]
    values = table.vocabulary.values
    words = sum(np.isnan(values[place]) for place in places_of(cells[holds_word(cells)]))
    mostly_words = 2 * words > (~np.isnan(cells) | holds_word(cells)).sum()
    return mostly_words or table.columns[column].lower() in _ABOUT_FEATURES


def transposed(table: Table) -> Table:
    """From features in rows. Columns that describe them, before the first sample, are left out."""
    names, start = row_names(table), int(table.ids is None)
    after = range(start, len(table.columns))
    start = next((column for column in after if not _describes_features(table, column)), start)
    if start > 1 and table.ids is None:  # a gene without a symbol goes by its other name
        names = [name or other for name, other in zip(names, table.text(1), strict=True)]
    cells = table.cells[:, start:].T
    if not cells.size:
        raise UserError("the table has names, but no values beside them.")
    return replace(table, columns=names, cells=cells, ids=table.columns[start:], oriented=True)


def _matches(names: list[str], keys: set[str]) -> int:
    return len(keys.intersection(map(id_key, names)))


def samples_are_columns(table: Table, wanted: Collection[str], annotations: list[Table]) -> bool:
    """By where the `wanted` columns are named, or else by where the annotations' samples are."""
    if not set(wanted).isdisjoint(table.columns) and len(wanted) == 1:
        return False
    keys, names = set(map(id_key, wanted)), row_names(table)
    across, down = _matches(table.columns, keys), _matches(names, keys)
    if across != down or not annotations:
        return down > across
    by_column, by_row = (
        max(best_match(ids, other)[0] for other in annotations) / len(ids)
        for ids in (table.columns[table.ids is None :] or [""], names)
    )
    lengths = {len(other) for other in annotations}
    if by_column or by_row:
        return by_column > by_row
    return len(table) not in lengths and len(table.columns) - (table.ids is None) in lengths
