"""Results as Python sees them: one run's, or a summary of several."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from os.path import commonpath
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console, RenderableType

from qbench.atomic import write_atomically
from qbench.data.words import counted
from qbench.errors import UserError
from qbench.escape import as_csv
from qbench.report import diagnostics, tables
from qbench.report.analysis import Analysis
from qbench.report.features import feature_table
from qbench.report.latex import as_latex
from qbench.report.lines import Line
from qbench.report.markdown import as_markdown
from qbench.report.publish import Page
from qbench.report.stored import read_lines
from qbench.report.terminal import WIDTH, as_renderable
from qbench.runner.store import Store, require_no_foreign_tables


class _Tables:
    """Each table is a DataFrame, and `write` saves it as the CSV file of its name."""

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

    def write(self, *, report: bool = True, processes: int = 1) -> None:
        """Save the tables, and with `report` the page and its figures.

        More `processes` draw in forks of this one, which a program with busy threads should avoid.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        page = Page(self.folder, self.analysis, self.manifests)
        page.remove_if_stale()
        for name, content in self._files():
            if content is None:
                (self.folder / name).unlink(missing_ok=True)
            else:
                write_atomically(self.folder / name, content)
        if report:
            page.write(processes)

    def _files(self) -> Iterator[tuple[str, Iterable[str] | None]]:
        """None for a file that does not apply, and so must not be left from an earlier run."""
        for name in "metrics", "comparisons", "diagnostics":
            yield f"{name}.csv", as_csv(getattr(self, name))
        for name, table in ("batches", self.batches), ("features", self.features):
            yield f"{name}.csv", None if table.empty else as_csv(table)
        yield "metrics.md", as_markdown(self.analysis)
        yield "metrics.tex", as_latex(self.analysis)

    def __repr__(self) -> str:
        """What `qbench run` prints, for `print` and for a notebook."""
        text = io.StringIO()
        Console(file=text, width=WIDTH, color_system=None, force_jupyter=False).print(self)
        return text.getvalue().rstrip()

    def __rich__(self) -> RenderableType:
        return as_renderable(self.analysis)


class Results(_Tables):
    """The tables of a results folder, finished or not."""

    def __init__(self, folder: Path | str) -> None:
        store = Store(Path(folder))
        self.manifest = store.manifest()
        lines = read_lines(store, self.manifest)
        super().__init__(store.folder, self.manifest["name"], lines, [self.manifest])

    def _files(self) -> Iterator[tuple[str, Iterable[str] | None]]:
        yield from super()._files()
        yield "folds.csv", as_csv(self.folds)
        yield "search.csv", as_csv(self.search)
        parts = enumerate(tables.prediction_parts(self.lines))
        yield "predictions.csv", (as_csv(part, header=not place) for place, part in parts)


class Summary(_Tables):
    """Several runs as one, with the column `experiment` and one correction across them all."""

    def __init__(self, runs: Sequence[Results], folder: Path | str) -> None:
        if Path(folder, "run.json").exists():
            raise UserError(f"{folder} holds a run's results. Choose another folder with --out.")
        require_no_foreign_tables(Path(folder))
        paths = [run.folder.resolve() for run in runs]
        parent = commonpath([path.parent for path in paths])
        lines = [
            replace(line, place={"experiment": path.relative_to(parent).as_posix()} | line.place)
            for run, path in zip(runs, paths, strict=True)
            for line in run.lines
        ]
        name = f"Summary of {counted(len(runs), 'experiment')}"
        super().__init__(Path(folder), name, lines, [run.manifest for run in runs])
