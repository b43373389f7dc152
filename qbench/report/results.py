"""A run's results, as Python sees them."""

from functools import cached_property
from pathlib import Path

import pandas as pd
from rich.console import RenderableType

from qbench.escape import as_csv
from qbench.report import tables
from qbench.report.markdown import as_markdown
from qbench.report.stored import read_lines
from qbench.report.terminal import as_renderable
from qbench.runner.store import Store, write_atomically


class Results:
    """The tables of a results folder, as DataFrames."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        store = Store(self.folder)
        self.manifest = store.manifest()
        self.lines = read_lines(store, self.manifest)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return tables.table(self.lines, tables.metric_rows)

    @cached_property
    def folds(self) -> pd.DataFrame:
        return tables.table(self.lines, tables.fold_rows)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return tables.table(self.lines, tables.prediction_rows)

    @cached_property
    def search(self) -> pd.DataFrame:
        return tables.table(self.lines, tables.search_rows)

    @property
    def complete(self) -> bool:
        return not any(line.missing for line in self.lines)

    def write(self) -> None:
        for name in ("metrics", "folds", "predictions", "search"):
            write_atomically(self.folder / f"{name}.csv", as_csv(getattr(self, name)))
        write_atomically(self.folder / "metrics.md", as_markdown(self.manifest["name"], self.lines))

    def __rich__(self) -> RenderableType:
        return as_renderable(self.manifest["name"], self.lines)
