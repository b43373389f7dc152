"""One table from the named arrays of an R or MATLAB workspace."""

from collections.abc import Iterator
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from qbench.data.files import Options, chosen_table
from qbench.data.orientation import transposed
from qbench.data.table import Table, require_room, text_of


def flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Whatever lists and structures hold, under its own name."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from flattened(str(key), item)
    else:
        yield name, value


def dense(path: Path, value: Any) -> np.ndarray:
    if not hasattr(value, "toarray"):
        return np.asarray(value)
    require_room(path, prod(value.shape))
    if value.format in ("csr", "csc"):
        value.check_format(full_check=True)  # or a wrong index writes outside the array
    return value.toarray()


def table_of(
    path: Path, matrices: dict[str, Table], vectors: dict[str, Any], options: Options
) -> Table:
    """A matrix, with each vector that has a value for every sample as a note."""
    if vectors and not matrices:
        rows = max(map(len, vectors.values()))
        return Table.of_columns({k: v for k, v in vectors.items() if len(v) == rows}, rows)
    table = matrices[chosen_table(path, options.table, list(matrices), list(matrices))]
    rows, columns = table.cells.shape

    def repeats(length: int) -> bool:
        """Labels repeat, and the names of features hardly do."""
        return any(len(v) == length >= 2 * len(set(map(text_of, v))) for v in vectors.values())

    if table.ids is None and repeats(columns) and not repeats(rows):
        table = replace(table, ids=[f"V{row + 1}" for row in range(rows)])
    if repeats(columns) and not repeats(rows):
        table, rows, columns = transposed(table), columns, rows
    notes = {name: vector for name, vector in vectors.items() if len(vector) == rows}
    unnamed = all(name.removeprefix("V") == str(n + 1) for n, name in enumerate(table.columns))
    names = [v for v in vectors.values() if len(v) == columns != rows and isinstance(v[0], str)]
    if unnamed and names:
        table = replace(table, columns=list(map(text_of, np.asarray(names[0]))))
    return replace(table, notes=Table.of_columns(notes, rows), oriented=True) if notes else table
