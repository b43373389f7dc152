"""MATLAB's files, by SciPy."""

from math import prod
from pathlib import Path

import numpy as np
from scipy import io, sparse

from qbench.data.files import Options
from qbench.data.readers.variables import flattened, table_of
from qbench.data.table import Table, require_room
from qbench.errors import UserError


def read(path: Path, options: Options) -> Table:
    """MATLAB data up to version 7: a matrix, with vectors of labels and names beside it."""
    if io.matlab.matfile_version(path)[0] == 2:
        raise UserError(f"{path} is in MATLAB's format 7.3. Save it again with `save(…, '-v7')`.")
    require_room(path, sum(prod(shape) for _, shape, _ in io.whosmat(path)))
    matrices, vectors = {}, {}
    for name, value in flattened(path.stem, io.loadmat(path, simplify_cells=True)):
        values = value.toarray() if sparse.issparse(value) else np.asarray(value)
        if values.ndim == 2 and values.size:
            matrices[name] = Table.of_matrix(values, None)
        elif values.ndim == 1 and len(values) > 1:
            vectors[name] = values
    return table_of(path, matrices, vectors, options)
