"""Match the rows of a clinical table to samples."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from qbench.arrays import Ints
from qbench.data.table import Table, holds_word
from qbench.data.words import id_key
from qbench.errors import UserError, listing

_COLUMNS_SEEN = 300
_BARCODE = re.compile(r"(tcga-\w\w-\w{4})(-\d\d)?")


def patient_of(sample: str) -> str:
    """The patient in a TCGA barcode. Any other id is its own."""
    key = id_key(sample)
    return found[1] if (found := _BARCODE.match(key)) else key


def tissue_of(sample: str) -> str:
    """`tumour` or `normal`, by the sample code in a TCGA barcode. Empty for any other id."""
    found = _BARCODE.match(id_key(sample))
    return {"0": "tumour", "1": "normal"}.get(found[2][1], "") if found and found[2] else ""


def mixed_tissues(samples: Sequence[str], labels: Sequence[object]) -> int:
    """How many normal samples stand among tumours, as when the label is their patient's.

    It is 0 if most are in a class of their own, whatever a few stray barcodes say.
    """
    if "tcga" not in "".join(samples).lower():
        return 0
    counts = Counter(zip(map(tissue_of, samples), labels, strict=True))
    normal = {label: count for (tissue, label), count in counts.items() if tissue == "normal"}
    mixed = sum(count for label, count in normal.items() if 2 * counts["tumour", label] >= count)
    return mixed if 2 * mixed > sum(normal.values()) else 0


def _rows(ids: Sequence[str], keys: Sequence[str]) -> Ints:
    """Each id's first row among `keys`, or −1. A barcode also matches its sample or its patient."""
    row_of = {id_key(key): row for row, key in reversed(list(enumerate(keys))) if key}
    for key, row in sorted(row_of.items(), key=lambda item: item[1]):
        if (found := _BARCODE.match(key)) and found[2]:
            row_of.setdefault(found[0], row)
    rows = []
    for key in map(id_key, ids):
        shorter = (found[0], found[1]) if (found := _BARCODE.match(key)) else ()
        rows.append(next((row_of[each] for each in (key, *shorter) if each in row_of), -1))
    return np.array(rows, int)


def _key_columns(table: Table) -> Iterator[list[str]]:
    """Numbers such as ages match ids by chance, so only a first column may hold them."""
    if table.ids is not None:
        yield table.ids
    worded = holds_word(table.cells[:, :_COLUMNS_SEEN]).mean(axis=0) > 0.5
    worded[0] |= table.ids is None
    for column in np.flatnonzero(worded).tolist() if len(table.columns) > 1 else ():
        yield table.text(column)


def best_match(ids: Sequence[str], table: Table) -> tuple[int, list[str]]:
    """The column that tells most of the samples apart, and how many."""
    best: tuple[int, list[str]] = (0, [])
    for keys in _key_columns(table):
        if len(set(keys)) > best[0] and (count := len(set(_rows(ids, keys)) - {-1})) > best[0]:
            best = count, keys
            if 2 * count > len(ids) and len(set(keys)) == len(keys):
                break
    return best


def _disagreements(table: Table, keys: list[str], rows: Ints) -> dict[str, str]:
    first = _rows(keys, keys)
    repeats = np.flatnonzero((first != np.arange(len(keys))) & np.isin(first, rows[rows >= 0]))
    bits = table.cells.view(np.int64)
    differ = bits[repeats] != bits[first[repeats]]
    return {
        table.columns[column]: keys[repeats[differ[:, column].argmax()]]
        for column in np.flatnonzero(differ.any(axis=0))
    }


def aligned(
    path: Path, table: Table, ids: Sequence[str] | None, keys: list[str] | None, count: int
) -> tuple[Table, dict[str, str]]:
    """A row for each of `count` samples, and the columns in which a sample's rows disagree.

    `keys` are the table's own ids, if the user has named them.
    """
    keys = keys or best_match(ids or (), table)[1]
    if keys and ids and (rows := _rows(ids, keys)).max() >= 0:
        return table.take(rows), _disagreements(table, keys, rows)
    own = table.ids or table.text(0)
    nameless = table.ids is None and 2 * len(set(own)) <= len(own)
    if nameless and not keys and len(table) == count:
        return table, {}
    if not ids:
        raise UserError(f"the samples have no ids by which to match {path}. Name them with `id`.")
    remedy = "Name the columns with `id` and `join`."
    if _rows(ids, table.columns).max() >= 0:
        remedy = "Its samples are columns: if it is the matrix, swap the two files."
    raise UserError(
        f"no row of {path} matches a sample. Samples are called {listing(ids[:3])}, and its"
        f" {len(table):,} rows {listing((keys or own)[:3])}. {remedy}"
    )
