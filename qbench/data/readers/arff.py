"""Weka's format, by liac-arff."""

from pathlib import Path

import arff
import numpy as np

from qbench.data.files import Options
from qbench.data.readers.lines import lines_of
from qbench.data.table import Table, cells_of, require_room


def read(path: Path, options: Options) -> Table:
    """ARFF, dense or sparse. A last attribute that is nominal is the label by default."""
    found = arff.load(lines_of(path), return_type=arff.DENSE_GEN)
    names, kinds = zip(*found["attributes"], strict=True)
    numeric = np.array([kind in ("NUMERIC", "REAL", "INTEGER") for kind in kinds])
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
