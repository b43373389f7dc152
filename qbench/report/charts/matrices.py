"""Charts that are grids of cells: confusion matrices, searches and kernels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
from matplotlib.patches import Rectangle

from qbench.arrays import Floats
from qbench.evaluation.metrics import confusion, defined_mean
from qbench.evaluation.observations import SHADES
from qbench.report.charts.base import (
    BLUES,
    COLOURS,
    INK,
    MOST_TICKS,
    SMALL,
    Chart,
    Focus,
    in_cohort,
    plain,
)
from qbench.report.diagnostics import magnitude
from qbench.report.lines import Line, direction, pooled
from qbench.report.wording import figure, metric_name, setting

_MOST_WRITTEN = 8  # cells along a side that still have room for their numbers


def _cells(chart: Chart, shades: Floats, texts: Sequence[Sequence[str]]) -> None:
    """`shades` run from 0 to 1."""
    axes = chart.axes
    edges = (np.arange(n + 1) - 0.5 for n in shades.shape[::-1])
    axes.pcolormesh(*edges, shades, cmap=BLUES, vmin=0, vmax=1, edgecolor="white", linewidth=0.5)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    if (side := max(shades.shape)) <= _MOST_WRITTEN:
        for (row, column), shade in np.ndenumerate(shades):
            pen = {"color": "white" if shade > 0.58 else INK, "size": min(9, 11 - 0.7 * side)}
            axes.text(column, row, texts[row][column], ha="center", va="center", **pen)


def _ticks(chart: Chart, rows: Sequence[str], columns: Sequence[str]) -> None:
    step = ceil(len(rows) / MOST_TICKS)
    chart.axes.set_yticks(range(0, len(rows), step), [plain(row, 13) for row in rows[::step]])
    chart.columns(columns)


def confusions(focus: Focus) -> Iterator[Chart]:
    for line in (line for lines in focus.sections for line in lines):
        counts = confusion(pooled(line.fits))
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        texts = [
            [
                f"{round(n / len(line.passes), 1):g}" + f"\n{share:.0%}" * (len(counts) < 5)
                for n, share in zip(*row, strict=True)
            ]
            for row in zip(counts, shares, strict=True)
        ]
        title = f"{plain(line.model)}{in_cohort(line)}"
        chart = Chart(f"confusion {title}", title, [line], (SMALL[0], 2.2))
        _cells(chart, shares, texts)
        _ticks(chart, line.dataset["classes"], line.dataset["classes"])
        chart.axes.set(xlabel="Predicted", ylabel="True")
        yield chart


def _axes_of(line: Line) -> dict[str, list[str]]:
    """The two longest axes of the grid."""
    tried = [own["candidate"] for own in line.outcomes[0]["search"][: line.n_candidates]]
    axes = {}
    for key in tried[0]:
        values = list({setting(candidate[key]): candidate[key] for candidate in tried}.values())
        if all(map(magnitude, values)):
            values.sort(key=lambda value: magnitude(value) or (0, 0))
        axes[key] = list(map(setting, values))
    longest = sorted(axes, key=lambda key: -len(axes[key]))[:2]
    return {key: axes[key] for key in longest}


def _search_scores(line: Line, axes: dict[str, list[str]]) -> Floats:
    """The mean inner score of each cell, with other axes at their best."""
    metric, scores = line.entry["select_by"], defaultdict(list)
    for outcome in line.outcomes:
        for tried in outcome["search"][: line.n_candidates]:
            candidate = tuple((key, setting(value)) for key, value in tried["candidate"].items())
            scores[candidate].append(tried["metrics"][metric])
    table = np.full([len(values) for values in axes.values()], np.nan)
    better = np.fmax if direction(metric) > 0 else np.fmin
    for candidate, own in scores.items():
        cell = tuple(values.index(dict(candidate)[key]) for key, values in axes.items())
        table[cell] = better(table[cell], defined_mean(own))
    return np.atleast_2d(table.T)


def searches(focus: Focus) -> Iterator[Chart]:
    grids = {line: _axes_of(line) for line in focus.lines if line.outcomes[0]["search"]}
    tables = {line: _search_scores(line, axes) for line, axes in grids.items()}
    for line, table in tables.items():
        metric, axes = line.entry["select_by"], grids[line]
        alike = np.concatenate(
            [own.ravel() for other, own in tables.items() if other.entry["select_by"] == metric]
        )
        # One scale for all models, which a few hopeless candidates must not flatten.
        worst, best = np.nanquantile(direction(metric) * alike, [0.1, 1])
        shades = (direction(metric) * table - worst) / max(best - worst, 0.02)
        title = f"{plain(line.model)}: {metric_name(metric)}"
        chart = Chart(
            f"search {line.model}", title, [line], (SMALL[0], 2.2 if len(axes) > 1 else 1.3)
        )
        _cells(chart, shades, [[figure(value) for value in row] for row in table])
        (across, columns), (down, rows) = [*axes.items(), ("", [""])][:2]
        _ticks(chart, rows, columns)
        xlabel, ylabel = (plain(key.removeprefix("classifier."), 26) for key in (across, down))
        chart.axes.set(xlabel=xlabel, ylabel=ylabel)
        chosen = Counter(
            (setting(o["chosen"][across]), setting(o["chosen"].get(down, "")))
            for o in line.outcomes
        )
        ((column, row), _), *_ = chosen.most_common()
        if column in columns and row in rows:
            corner = columns.index(column) - 0.5, rows.index(row) - 0.5
            frame = Rectangle(corner, 1, 1, fill=False, ec=COLOURS[4], lw=2, clip_on=False)
            chart.axes.add_patch(frame)
        yield chart


def kernels(focus: Focus) -> Iterator[Chart]:
    for line in focus.lines:
        for record in line.recorded("kernel_picture")[:1]:
            stored = record["kernel_picture"]
            (low, high), y = stored["range"], np.array(stored["y"])
            chart = Chart(f"kernel {line.model}", plain(line.model), [line], (SMALL[0], 2.3))
            axes, entries = chart.axes, low + np.array(stored["shades"]) / SHADES * (high - low)
            image = axes.imshow(entries, cmap=BLUES, vmin=low, vmax=high, aspect="auto")
            bar = chart.figure.colorbar(
                image, ticks=[low, high], format="%.2g", aspect=24, pad=0.03
            )
            bar.outline.set_visible(False)
            present, starts, sizes = np.unique(y, return_index=True, return_counts=True)
            for edge in starts[1:] - 0.5:
                axes.axhline(edge, color="white", linewidth=1)
                axes.axvline(edge, color="white", linewidth=1)
            labels = [
                plain(line.dataset["classes"][k], max(3, n // 3))
                for k, n in zip(present, sizes, strict=True)
            ]
            middles = starts + (sizes - 1) / 2
            axes.set_xticks(middles, labels)
            axes.set_yticks(middles, labels, rotation=90, va="center")
            axes.spines[:].set_visible(False)
            axes.tick_params(length=0)
            yield chart
