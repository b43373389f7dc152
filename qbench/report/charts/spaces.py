"""Charts of what the models see: embeddings, decision contours and chosen features."""

from collections.abc import Iterator

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.ticker import PercentFormatter

from qbench.arrays import Floats, Ints
from qbench.evaluation.observations import SHADES, principal_plane
from qbench.report.charts.base import COLOURS, INK, SMALL, Chart, Focus, look, names, plain
from qbench.report.features import feature_table
from qbench.report.lines import Line

_LEANING = LinearSegmentedColormap.from_list("leaning", ["#9cc7e4", "#fbfbfb", "#f2b98f"])
_MOST_FEATURES = 15
_MOST_POINTS = 600
_MOST_CLASSES = 10  # in a legend


def _scatter(chart: Chart, line: Line, points: Floats, y: Ints) -> None:
    entries, size = [], 26 if len(y) < 80 else 11
    for label in np.unique(y):
        across, up = points[y == label].T
        dots = chart.axes.scatter(across, up, s=size, ec="white", lw=0.3, **look(label))
        entries.append((dots, plain(line.dataset["classes"][label], 14)))
    chart.axes.set(xticks=[], yticks=[], xlabel="Component 1", ylabel="Component 2")
    chart.legend(entries[:_MOST_CLASSES])


def embeddings(focus: Focus) -> Iterator[Chart]:
    def found_in(line: Line) -> list[dict]:
        return [{key: r[key] for key in ("stage", "embedding")} for r in line.recorded("embedding")]

    for lines, record in focus.distinct(found_in):
        y = np.array(record["embedding"]["y"][:_MOST_POINTS])
        for when in ("before", "after") if len(y) > 2 else ():
            X = np.array(record["embedding"][when][:_MOST_POINTS])
            X = np.pad(X - X.mean(axis=0), [(0, 0), (0, 1)])  # one feature still makes a plane
            title = f"{names(lines)}: {when} {record['stage']}"
            chart = Chart(f"embedding {lines[0].model} {when}", title, lines, (4.2, 2.5))
            _scatter(chart, lines[0], X @ principal_plane(X).T, y)
            yield chart


def contours(focus: Focus) -> Iterator[Chart]:
    for line in focus.lines:
        for record in line.recorded("contour")[:1]:
            stored = {key: np.array(value) for key, value in record["contour"].items()}
            chart = Chart(f"contour {line.model}", plain(line.model), [line], (SMALL[0], 2.3))
            axes, plane, values = chart.axes, stored["axes"], stored["values"]
            if len(line.dataset["classes"]) == 2:
                levels = np.linspace(-SHADES, SHADES, 13)
                axes.contourf(*plane, values, levels, cmap=_LEANING)
                axes.contour(*plane, values, [0], colors=INK, linewidths=0.8)
            else:
                for label in np.unique(values):
                    tint = to_rgba(look(label)["color"], 0.2)
                    axes.contourf(*plane, values == label, [0.5, 1.5], colors=[tint])
            _scatter(chart, line, stored["points"], stored["y"])
            axes.set(xlim=plane[0, [0, -1]], ylim=plane[1, [0, -1]])
            yield chart


def features(focus: Focus) -> Iterator[Chart]:
    def found_in(line: Line) -> list[list[dict]]:
        table = feature_table([line]).drop(columns="model")
        selectors = [] if table.empty else table.groupby("selector", sort=False)
        return [own.to_dict("records") for _, own in selectors]

    for lines, rows in focus.distinct(found_in):
        shown, selector = rows[:_MOST_FEATURES], rows[0]["selector"]
        size = 4.2, 0.85 + 0.17 * len(shown)
        title = f"{names(lines)}: {selector}"
        chart = Chart(f"features {lines[0].model} {selector}", title, lines, size)
        axes, places = chart.axes, range(len(shown))
        axes.barh(places, [row["frequency"] for row in shown], 0.68, color=COLOURS[0])
        axes.set_yticks(places, [plain(row["feature"], 22) for row in shown])
        stability = rows[0]["stability"]
        agreement = "" if np.isnan(stability) else f"; stability {stability:z.2f}"
        xlabel = f"Folds that chose it ({len(rows):,} ever chosen{agreement})"
        axes.set(xlim=(0, 1), ylim=(len(shown) - 0.4, -0.6))
        axes.set_xlabel(xlabel, size=8)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")
        yield chart
