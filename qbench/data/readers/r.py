"""R's own files, by rdata."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata

from qbench.data.files import Options, unpacked
from qbench.data.readers.variables import flattened, table_of
from qbench.data.table import Table, require_room, text_of

_CHUNK_BYTES = 1 << 24


def _names(array: Any, axis: int) -> list[str] | None:
    named = hasattr(array, "dims") and array.dims[axis] in array.coords
    return list(map(text_of, array.coords[array.dims[axis]].values)) if named else None


def _plain(array: Any) -> np.ndarray:
    """With R's NA as None where it is not NaN."""
    if np.ma.isMaskedArray(array):
        return np.where(np.ma.getmaskarray(array), np.array(None), array.data.astype(object))
    return np.asarray(array)


def read(path: Path, options: Options) -> Table:
    """R data: a data frame, or a matrix with vectors of labels and names beside it."""
    content = bytearray()
    with unpacked(path) as file:
        while chunk := file.read(_CHUNK_BYTES):
            content += chunk
            require_room(path, len(content) / 8)
    parsed = rdata.parser.parse_data(bytes(content))
    found = rdata.conversion.convert(parsed, default_encoding="utf_8")
    matrices, vectors = {}, {}
    for name, value in flattened(path.stem, found):
        if isinstance(value, pd.DataFrame):
            matrices[name] = Table.of_frame(value)
        elif getattr(value, "ndim", 0) == 2:
            matrices[name] = Table.of_matrix(_plain(value), _names(value, 1), ids=_names(value, 0))
        elif getattr(value, "ndim", 0) == 1 and len(value) > 1:
            vectors[name] = _plain(value)
            if options.annotating and (ids := _names(value, 0)):
                vectors["id"] = np.array(ids)
    return table_of(path, matrices, vectors, options)
