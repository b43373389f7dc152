"""Comparing a run's `metrics.csv` with an expected one."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from qbench.errors import UserError
from qbench.evaluation.metrics import METRICS
from qbench.text import read_text

Table = list[dict[str, str]]
_LARGEST_BYTES = 200_000_000
_ROUNDING = 1e-12  # 0.52 − 0.50 is a little over 0.02


def read_metrics(path: Path) -> Table:
    reader = csv.DictReader(io.StringIO(read_text(path, _LARGEST_BYTES), newline=""), restval="")
    try:
        rows = list(reader)
    except csv.Error as error:
        raise UserError(f"{path} is not a CSV file: {error}.") from None
    if not rows or "model" not in rows[0] or not rows[0].keys() & set(METRICS):
        raise UserError(f"{path} is no metrics.csv: it needs a row, with `model` and a metric.")
    if repeated := [name for name, n in Counter(reader.fieldnames or ()).items() if n > 1]:
        raise UserError(f"{path} has more than one column named {repeated[0]!r}.")
    if any(None in row for row in rows):
        raise UserError(f"{path} has a row with more cells than its header.")
    return rows


def _agree(expected: str, found: str, tolerance: float) -> bool:
    try:
        return expected == found or abs(float(expected) - float(found)) <= tolerance + _ROUNDING
    except ValueError:
        return False


def differences(expected: Table, found: Table, tolerance: float) -> Iterator[str]:
    """A sentence for each. Rows are matched by name, and only expected columns are compared."""
    columns = list(found[0])
    naming = columns[: columns.index("positive")]

    def name(row: dict[str, str]) -> str:
        return ", ".join([row["model"], *(f"{key} = {row.get(key, '')}" for key in naming[1:])])

    ours = {name(row): row for row in found}
    yield from (f"the column {key} is gone" for key in expected[0] if key not in columns)
    for row in expected:
        if (own := ours.get(name(row))) is None:
            yield f"{name(row)}: the row is gone"
            continue
        for key, cell in row.items():
            if key in own and not _agree(cell, own[key], tolerance):
                yield f"{name(row)}: {key} is {own[key] or 'empty'}, expected {cell or 'empty'}"
    named = set(map(name, expected))
    yield from (f"{each}: the row is new" for each in ours if each not in named)
