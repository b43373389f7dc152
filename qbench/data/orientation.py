"""Whether a table's samples are its rows or its columns."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from qbench.data.annotations import best_match
from qbench.data.encoding import Numbers
from qbench.data.table import Table
from qbench.data.words import id_key
from qbench.errors import UserError, listing

_ROWS_SEEN = 500
_COLUMNS_SEEN = 300
# What cBioPortal and featureCounts write between a gene's name and its values.
_ABOUT_FEATURES = {"entrez_gene_id", "locus id", "start", "end", "length"}


def row_names(table: Table) -> list[str]:
    return table.text(0) if table.ids is None else table.ids


def _describing(table: Table, start: int) -> int:
    """How many columns from `start` on describe the features, by their names or their words."""
    own = slice(start, start + _COLUMNS_SEEN)
    values, text = Numbers(table, ()).of(table.cells[:_ROWS_SEEN, own])
    numeric = ~np.isnan(values)
    worded = text[numeric.any(axis=1)].sum(axis=0) > numeric.sum(axis=0)  # not in a row of labels
    named = np.array([name.lower() in _ABOUT_FEATURES for name in table.columns[own]], bool)
    return int(next(iter(np.flatnonzero(~(worded | named))), 0))


def transposed(table: Table) -> Table:
    """From features in rows. Columns that describe them, before the first sample, are left out."""
    names, start = row_names(table), int(table.ids is None)
    start += _describing(table, start)
    if start > 1 and table.ids is None:  # a gene without a symbol goes by its other name
        names = [name or other for name, other in zip(names, table.text(1), strict=True)]
    cells = table.cells[:, start:].T
    if not cells.size:
        raise UserError("the table has names, but no values beside them.")
    if about := table.columns[table.ids is None : start]:
        remark = f"Columns left out since they describe the features: {listing(about)}."
        table = replace(table, remarks=(*table.remarks, remark))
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

    def matched(ids: list[str]) -> tuple[float, int]:
        count = max(best_match(ids, other)[0] for other in annotations)
        return count / max(1, len(ids)), count

    by_column, by_row = matched(table.columns[table.ids is None :]), matched(names)
    if any(by_column + by_row):
        return by_column > by_row
    lengths = {len(other) for other in annotations}
    return len(table) not in lengths and len(table.columns) - (table.ids is None) in lengths
