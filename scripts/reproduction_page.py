"""Print docs/reproduction.md from the results' metrics.csv files. `make reproduce` runs this.

The words are in reproduction_page.md.jinja. An argument names another parent of the results.
"""

import sys
from functools import cache, partial
from pathlib import Path

import jinja2
import pandas as pd

from qbench.evaluation.metrics import LOWER_IS_BETTER, TEN
from qbench.evaluation.significance import NEGLIGIBLE

HERE = Path(__file__).parent
RESULTS = HERE.parent / "results"


class Table:
    """One config's metrics.csv."""

    def __init__(self, parent, stem):
        self.stem = stem
        path = parent / stem / "metrics.csv"
        if not path.exists():
            raise SystemExit(f"{path} is missing. Run `make reproduce`.")
        # The second column holds the swept value or the cohort, if the run has either.
        self.frame = pd.read_csv(path, converters={1: str})
        if self.frame["folds_missing"].any():
            raise SystemExit(f"{path} is of an unfinished run.")
        if "leaked" in self.frame and not stem.endswith("_published"):
            raise SystemExit(f"{path} is of a run that leaks, and would be shown as leak-free.")

    def rows(self, model):
        return self.frame[self.frame["model"] == model]

    def row(self, model, point=None):
        rows = self.rows(model)
        if point is not None:
            rows = rows[rows.iloc[:, 1] == str(point)]
        if len(rows) != 1:
            raise SystemExit(f"{self.stem} has {len(rows)} rows for {model} at {point}, not one.")
        return rows.iloc[0]

    def metrics_won(self, model, rival, point=None):
        """In how many of the ten metrics each has the better value."""
        ours, theirs = self.row(model, point), self.row(rival, point)
        gains = [(ours[m] - theirs[m]) * (-1 if m in LOWER_IS_BETTER else 1) for m in TEN]
        return sum(g > NEGLIGIBLE for g in gains), sum(g < -NEGLIGIBLE for g in gains)


def figure(value, decimals=2):
    # Adding zero turns a rounded −0.0 into 0.0.
    return f"{round(value, decimals) + 0.0:.{decimals}f}".replace("-", "−")


def shown(row, *columns, decimals=2):
    return " / ".join(figure(row[column], decimals) for column in columns)


def with_interval(row, metric):
    low, high = (figure(row[f"{metric}_{end}"]) for end in ("low", "high"))
    return f"{figure(row[metric])} ({low} to {high})"


def span(values):
    return f"{figure(min(values))} to {figure(max(values))}"


def tally(counts):
    """Cases in which the first model wins more metrics than the second, as many, and fewer."""
    leads = [won - lost for won, lost in counts]
    return sum(lead > 0 for lead in leads), leads.count(0), sum(lead < 0 for lead in leads)


def page(parent=RESULTS):
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = figure, shown, with_interval, span, tally
    environment.filters |= {function.__name__: function for function in filters}
    template = environment.get_template("reproduction_page.md.jinja")
    return template.render(table=cache(partial(Table, parent)))


if __name__ == "__main__":
    print(page(*map(Path, sys.argv[1:])))
