"""Results as Python sees them: one run's, or a summary of several."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from os.path import commonpath
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import RenderableType

from qbench.atomic import write_atomically
from qbench.errors import UserError
from qbench.escape import as_csv
from qbench.report import diagnostics, tables
from qbench.report.analysis import Analysis
from qbench.report.features import feature_table
from qbench.report.latex import as_latex
from qbench.report.markdown import as_markdown
from qbench.report.publish import publish
from qbench.report.stored import Line, read_lines
from qbench.report.terminal import as_renderable
from qbench.runner.store import Store


class _Tables:
    """Each table is a DataFrame, and `write` saves it as the CSV file of its name."""

    written: tuple[str, ...] = ("metrics", "comparisons", "diagnostics")
    written_unless_empty: tuple[str, ...] = ("batches", "features")

    def __init__(
        self, folder: Path, name: str, lines: list[Line], manifests: list[dict[str, Any]]
    ) -> None:
        self.folder, self.lines, self.manifests = folder, lines, manifests
        self.analysis = Analysis(name, lines)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return tables.table(self.lines, tables.metric_rows)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return tables.comparisons(self.analysis.comparisons)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        return tables.verdicts(self.analysis.verdicts)

    @cached_property
    def folds(self) -> pd.DataFrame:
        return tables.table(self.lines, tables.fold_rows)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return tables.predictions(self.lines)

    @cached_property
    def search(self) -> pd.DataFrame:
        return tables.table(self.lines, tables.search_rows)

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        return tables.table(self.lines, diagnostics.diagnostic_rows)

    @cached_property
    def batches(self) -> pd.DataFrame:
        return tables.table(self.lines, diagnostics.batch_rows)

    @cached_property
    def features(self) -> pd.DataFrame:
        return feature_table(self.lines)

    @property
    def verdict(self) -> str:
        """The whole run's, in one sentence."""
        return self.analysis.headline

    @property
    def complete(self) -> bool:
        internal = (line for line in self.lines if line.cohort == "internal")
        shuffled = all(len(line.shuffled) == len(line.entry["permutations"]) for line in internal)
        return shuffled and not any(line.missing for line in self.lines)

    def write(self, *, report: bool = True) -> None:
        """Save the tables, and with `report` the page and its figures."""
        self.folder.mkdir(parents=True, exist_ok=True)
        written = hashlib.sha256()
        for name, text in self._files():
            if text is None:
                (self.folder / name).unlink(missing_ok=True)
            else:
                write_atomically(self.folder / name, text)
                written.update(text.encode())
        publish(self.folder, self.analysis, self.manifests, written.hexdigest(), drawing=report)

    def _files(self) -> Iterator[tuple[str, str | None]]:
        """None for a file that does not apply, and so must not be left from an earlier run."""
        for name in (*self.written, *self.written_unless_empty):
            table = getattr(self, name)
            applies = name in self.written or not table.empty
            yield f"{name}.csv", as_csv(table) if applies else None
        yield "metrics.md", as_markdown(self.analysis)
        yield "metrics.tex", as_latex(self.analysis)

    def __rich__(self) -> RenderableType:
        return as_renderable(self.analysis)


class Results(_Tables):
    """The tables of a results folder, finished or not."""

    written = (*_Tables.written, "folds", "predictions", "search")

    def __init__(self, folder: Path | str) -> None:
        store = Store(Path(folder))
        self.manifest = store.manifest()
        lines = read_lines(store, self.manifest)
        super().__init__(store.folder, self.manifest["name"], lines, [self.manifest])


class Summary(_Tables):
    """Several runs as one, with the column `experiment` and one correction across them all."""

    def __init__(self, runs: Sequence[Results], folder: Path | str) -> None:
        if Path(folder, "run.json").exists():
            raise UserError(f"{folder} holds a run's results. Choose another folder with --out.")
        paths = [run.folder.resolve() for run in runs]
        parent = commonpath([path.parent for path in paths])
        lines = [
            replace(line, place={"experiment": path.relative_to(parent).as_posix()} | line.place)
            for run, path in zip(runs, paths, strict=True)
            for line in run.lines
        ]
        name = f"Summary of {len(runs)} experiments"
        super().__init__(Path(folder), name, lines, [run.manifest for run in runs])
