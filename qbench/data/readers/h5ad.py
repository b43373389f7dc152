"""AnnData's files."""

from pathlib import Path

import anndata
import h5py

from qbench.data.files import Options, chosen_table
from qbench.data.readers.variables import dense
from qbench.data.table import Table, require_room


def read(path: Path, options: Options) -> Table:
    """AnnData: `X`, or the layer that `table` names, with `obs` as annotations."""
    with h5py.File(path) as file:
        if (stored := file.get("X")) is not None:
            rows, columns = stored.attrs.get("shape", getattr(stored, "shape", (0, 0)))
            require_room(path, int(rows) * int(columns))
    found = anndata.read_h5ad(path)
    layers = {"X": found.X, **found.layers, **({"raw": found.raw.X} if found.raw else {})}
    name = chosen_table(path, options.table, ["X"], list(layers))
    return Table.of_matrix(
        dense(path, layers[name]),
        found.raw.var_names if name == "raw" else found.var_names,
        ids=list(found.obs_names),
        notes=Table.of_frame(found.obs),
        oriented=True,
    )
