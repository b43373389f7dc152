"""MATLAB's files, by SciPy."""

from concurrent.futures import BrokenExecutor
from math import prod
from pathlib import Path

from joblib.externals.loky import ProcessPoolExecutor
from scipy import io

from qbench.data.files import Options
from qbench.data.readers.variables import dense, flattened, table_of
from qbench.data.table import Table, require_room
from qbench.errors import UserError


def _variables(path: Path) -> dict[str, object]:
    """In a process of its own, since one wrong byte can crash SciPy's reader."""
    with ProcessPoolExecutor(
        1, env={"PYTHONFAULTHANDLER": "", "PYTHONWARNINGS": "ignore"}
    ) as apart:
        try:
            listed = apart.submit(io.whosmat, path.resolve()).result()
            require_room(path, sum(prod(shape) for _, shape, _ in listed))
            return apart.submit(io.loadmat, path.resolve(), simplify_cells=True).result()
        except BrokenExecutor:
            raise UserError(f"{path} is damaged, and crashed the reader. Save it again.") from None


def read(path: Path, options: Options) -> Table:
    """MATLAB data up to version 7: a matrix, with vectors of labels and names beside it."""
    if io.matlab.matfile_version(path)[0] == 2:
        raise UserError(f"{path} is in MATLAB's format 7.3. Save it again with `save(…, '-v7')`.")
    matrices, vectors = {}, {}
    for name, value in flattened(path.stem, _variables(path)):
        values = dense(path, value)
        if values.ndim == 2 and values.size:
            matrices[name] = Table.of_matrix(values, None)
        elif values.ndim == 1 and len(values) > 1:
            vectors[name] = values
    return table_of(path, matrices, vectors, options)
