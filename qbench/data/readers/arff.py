"""Weka's format, by liac-arff."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import arff
import numpy as np

from qbench.data.files import Options
from qbench.data.readers.lines import lines_of
from qbench.data.table import Table, cells_of, require_room
from qbench.errors import UserError

_INTEGER = re.compile(r"^(\s*@attribute\s.*\s)integer\s*$", re.IGNORECASE)


def read(path: Path, options: Options) -> Table:
    """ARFF, dense or sparse. A last attribute that is nominal is the label by default."""
    number = 0

    def lines() -> Iterator[str]:
        nonlocal number
        for number, line in lines_of(path):  # noqa: B007
            # To Weka `integer` is just `numeric`, where the library would cut 1.5 down to 1.
            yield _INTEGER.sub(r"\1numeric", line)

    try:
        return _table(path, arff.load(lines(), return_type=arff.DENSE_GEN))
    except arff.ArffException as error:  # which knows no data line's number, and fails on a %
        cause = (error.message or "").replace("%d", str(number))
        raise UserError(f"cannot read {path} as arff: {cause[:300]}") from None


def _table(path: Path, found: dict[str, Any]) -> Table:
    names, kinds = zip(*found["attributes"], strict=True)
    numeric = np.array([kind in ("NUMERIC", "REAL") for kind in kinds])
    numbers, words = [], []
    for row in found["data"]:
        values = np.array(row, object)
        numbers.append(values[numeric].astype(float))
        words.append(values[~numeric])
        require_room(path, len(numbers) * len(names))
    label = names[-1] if isinstance(kinds[-1], list) else None
    table = Table(columns=list(names), cells=np.empty((len(numbers), len(names))), label=label)
    if numbers:
        table.cells[:, numeric] = numbers
        table.cells[:, ~numeric] = cells_of(np.array(words), table.vocabulary)
    return table
