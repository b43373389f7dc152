"""Charts of how the models scored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import isnan, nan

import numpy as np
from matplotlib.lines import Line2D

from qbench.evaluation.metrics import LOWER_IS_BETTER, METRICS, defined_mean
from qbench.report.charts.base import (
    GREY,
    LARGE,
    MOST_MODELS,
    Chart,
    Focus,
    Pen,
    in_cohort,
    plain,
)
from qbench.report.comparisons import Comparison, criterion
from qbench.report.lines import Line
from qbench.report.wording import metric_name, p_value

_MOST_GAPS = 16
_MOST_KEYS = 4


def _pair(one: Comparison) -> str:
    place = ", ".join(one.line.place.values())
    pair = f"{plain(one.line.model, 20)} − {plain(one.baseline.model, 16)}"
    return plain(f"{pair} ({place})" if place else pair, 52)


def _forest(focus: Focus, metric: str, shown: Sequence[Comparison], total: int) -> Chart:
    title = f"Difference in {metric_name(metric)}"
    title += f": the {len(shown)} best of {total:,}" * (total > len(shown))
    lines = [line for one in shown for line in (one.line, one.baseline)]
    chart = Chart(f"difference {metric}", title, lines, (LARGE[0], 0.85 + 0.42 * len(shown)))
    axes, across = chart.axes, chart.axes.get_yaxis_transform()
    reach = np.nanmax(
        [abs(v) for one in shown for v in (one.gap.low, one.gap.high, one.gain, 0.01)]
    )
    for row, one in enumerate(shown):
        gap, look = one.gap, focus.look(one.line)
        if not isnan(one.detectable):
            axes.barh(row, 2 * one.detectable, 0.36, -one.detectable, color="#eceff2", zorder=0)
        axes.plot([gap.low, gap.high], [row, row], color=look["color"], linewidth=2)
        face = look["color"] if one.significant else "white"
        axes.plot(gap.difference, row, **look, markersize=6, markeredgewidth=1.4, mfc=face)
        backed: Pen = {"transform": across, "size": 8, "bbox": {"fc": "white", "lw": 0, "pad": 0.5}}
        axes.text(0, row - 0.31, _pair(one), **backed)
        if not isnan(one.p_adjusted):
            axes.text(1, row - 0.31, p_value(one.p_adjusted), ha="right", color=GREY, **backed)
    axes.axvline(0, color=GREY, linewidth=0.7, zorder=1)
    reach = min(1.5 * reach, np.nanmax([reach, *(one.detectable for one in shown)])) * 1.08
    axes.set(xlim=(-reach, reach), ylim=(len(shown) - 0.55, -0.7), yticks=[])
    axes.spines["left"].set_visible(False)
    sides = ["baseline", "challenger"][:: -1 if metric in LOWER_IS_BETTER else 1]
    axes.set_xlabel(f"← {sides[0]} better\u2003\u2003\u2003{sides[1]} better →", color=GREY, size=8)
    return chart


def differences(focus: Focus) -> Iterator[Chart]:
    by_metric = defaultdict(list)
    for one in focus.analysis.comparisons:
        if one.counts and (one.decides or one.metric == "auc") and not isnan(one.gap.difference):
            by_metric[one.metric].append(one)
    for metric, family in by_metric.items():
        best = set(sorted(family, key=lambda one: -one.gain)[:_MOST_GAPS])
        yield _forest(focus, metric, [one for one in family if one in best], len(family))


def _cross(lines: Sequence[Line], metrics: Sequence[str]) -> list[tuple[Line2D, str]]:
    """The legend's entry for published figures, if any are drawn."""
    drawn = any(metric in line.published for line in lines for metric in metrics)
    return [(Line2D([], [], marker="x", color=GREY, linestyle="none"), "published")] * drawn


def ten_metrics(focus: Focus) -> Iterator[Chart]:
    for lines in focus.sections:
        for name, metrics in (
            ("Higher", [metric for metric in METRICS if metric not in LOWER_IS_BETTER]),
            ("Lower", [metric for metric in METRICS if metric in LOWER_IS_BETTER]),
        ):
            title = f"{name} is better{in_cohort(lines[0])}"
            chart, entries = Chart(f"metrics {title}", title, lines), []
            axes, places = chart.axes, np.arange(len(metrics))
            for index, line in enumerate(lines):
                x = places + (index - (len(lines) - 1) / 2) * min(0.16, 0.7 / len(lines))
                look = focus.look(line)
                low, high = np.transpose([line.intervals[metric] for metric in metrics])
                axes.vlines(x, low, high, color=look["color"], linewidth=1.1)
                means = [line.means[metric] for metric in metrics]
                (dots,) = axes.plot(x, means, **look, linestyle="none", markersize=3.8)
                entries.append((dots, plain(line.model)))
                published = [line.published.get(metric, nan) for metric in metrics]
                axes.plot(x, published, "x", color=look["color"])
            entries += _cross(lines, metrics)
            axes.set_xticks(places, [metric.upper() for metric in metrics])
            axes.set_xlim(-0.5, len(metrics) - 0.5)
            axes.grid(axis="y")
            chart.legend(entries)
            yield chart


def _trend(focus: Focus, lines: Sequence[Line], key: str, metric: str) -> Chart:
    title = f"{metric_name(metric)} by {key}{in_cohort(lines[0])}"
    chart, entries = Chart(f"sweep {title}", title, lines), []
    values = list(dict.fromkeys(line.place[key] for line in lines))
    numeric = all(value.replace(".", "", 1).isdecimal() for value in values) and key != "seed"
    cells: dict[str, dict[str, list[Line]]] = defaultdict(lambda: defaultdict(list))
    for line in lines:
        cells[line.model][line.place[key]].append(line)
    axes, models = chart.axes, list(cells)[:MOST_MODELS]
    for index, model in enumerate(models):
        own = [cells[model][value] for value in values]
        x = np.arange(len(values)) + (index - (len(models) - 1) / 2) * min(0.1, 0.6 / len(models))
        look = focus.look(next(cell for cell in own if cell)[0])
        means = [defined_mean([line.means[metric] for line in cell]) for cell in own]
        size, alpha = (4.5, 0.6) if len(values) < 30 else (2, 0.12)
        (drawn,) = axes.plot(x, means, **look, linestyle="-" if numeric else "none", ms=size)
        entries.append((drawn, plain(model)))
        single = [c[0].intervals.get(metric) if len(c) == 1 else None for c in own]
        low, high = np.transpose([ends or (nan, nan) for ends in single])
        axes.vlines(x, low, high, color=look["color"], linewidth=1, alpha=alpha)
        published = [defined_mean([line.published.get(metric, nan) for line in c]) for c in own]
        axes.plot(x, published, "x", color=look["color"])
    entries += _cross(lines, [metric])
    chart.columns(values)
    axes.set(ylabel=metric_name(metric), xlim=(-0.5, len(values) - 0.5))
    axes.grid(axis="y")
    chart.legend(entries)
    return chart


def sweep(focus: Focus) -> Iterator[Chart]:
    for cohort in ("internal", "external"):
        lines = [line for line in focus.analysis.lines if line.cohort == cohort and line.fits]
        keys = [key for key in lines[0].place if key != "cohort"] if lines else []
        keys = [key for key in keys if len({line.place.get(key) for line in lines}) > 1]
        # Experiments differ in more than any key that they happen to share.
        for key in keys[: 1 if "experiment" in keys else _MOST_KEYS]:
            for metric in dict.fromkeys([criterion(lines), "auc"]):
                yield _trend(focus, lines, key, metric)
