"""Parquet, by Arrow."""

from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from qbench.data.files import Options
from qbench.data.table import require_room


def read(path: Path, options: Options) -> pd.DataFrame:
    """Parquet. An index that pandas has stored gives the ids."""
    with pq.ParquetFile(path) as file:
        require_room(path, file.metadata.num_rows * file.metadata.num_columns)
        return file.read().to_pandas(integer_object_nulls=True)
