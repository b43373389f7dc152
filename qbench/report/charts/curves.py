"""ROC and precision-recall curves, and the course of training."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from qbench.arrays import Bools, Floats, Ints
from qbench.report.charts.base import (
    COLOURS,
    GREY,
    Chart,
    Focus,
    in_cohort,
    names,
    plain,
)
from qbench.report.lines import Line

_STEPS = np.linspace(0, 1, 401)
_DASHES = ("-", (0, (4, 1.2)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)))
_MOST_POINTS = 50
_MOST_FITS = 50


def _problems(line: Line) -> Iterator[tuple[Bools, Floats]]:
    """Each fit's rows as one class against the rest. Scores of two fits share no scale."""
    for fit in [part.predictions for parts in line.scored() for part in parts][:_MOST_FITS]:
        columns = {1: fit.scores} if fit.n_classes == 2 else dict(enumerate(fit.scores.T))
        for label, scores in columns.items():
            if 0 < (positive := fit.truth == label).sum() < len(positive):
                yield positive, scores


def mean_roc(line: Line) -> tuple[Floats, Floats]:
    """The true positive rate at each false positive rate, averaged over the fits."""
    rates = [np.interp(_STEPS, *roc_curve(*problem)[:2]) for problem in _problems(line)]
    return np.append(0, _STEPS), np.append(0, np.mean(rates, axis=0))


def mean_precision(line: Line) -> tuple[Floats, Floats]:
    """The precision on first reaching each recall, averaged over the fits."""
    found = []
    for problem in _problems(line):
        precision, recall = (values[-2::-1] for values in precision_recall_curve(*problem)[:2])
        found.append(precision[recall.searchsorted(_STEPS[1:] - 1e-9)])
    return _STEPS[1:], np.mean(found, axis=0)


def ranking(focus: Focus) -> Iterator[Chart]:
    for section in focus.sections:
        if not (lines := [line for line in section if line.defined["auc"]]):
            continue
        cohort, size = in_cohort(lines[0]), (4.2, 3.3)
        roc = Chart(f"roc{cohort}", f"ROC{cohort}", lines, size)
        recall = Chart(f"precision recall{cohort}", f"Precision and recall{cohort}", lines, size)
        entries: dict[Chart, list[tuple[Any, str]]] = {roc: [], recall: []}
        for index, line in enumerate(lines):
            pen = {"color": focus.look(line)["color"], "linestyle": _DASHES[index % len(_DASHES)]}
            model, (x, precision) = plain(line.model, 24), mean_precision(line)
            (drawn,) = roc.axes.plot(*mean_roc(line), **pen)
            entries[roc].append((drawn, f"{model}, AUC {line.means['auc']:.2f}"))
            (drawn,) = recall.axes.plot(x, precision, **pen)
            entries[recall].append((drawn, f"{model}, AP {precision.mean():.2f}"))
        chance = np.mean([positive.mean() for positive, _ in _problems(lines[0])])
        roc.axes.set(xlabel="False positive rate", ylabel="True positive rate")
        recall.axes.set(xlabel="Recall", ylabel="Precision")
        for chart, ends in (roc, [0, 1]), (recall, [chance, chance]):
            chart.axes.plot([0, 1], ends, color=GREY, linewidth=0.6, zorder=0)
            chart.axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.02))
            chart.legend(entries[chart])
            yield chart


def _histories(line: Line) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """For each stage that iterates, its curves in each fit."""
    keys = "loss_curve", "convergence", "validation_curve", "validation_steps"
    stages = defaultdict(list)
    for fit in line.fits[:_MOST_FITS]:
        for place, record in enumerate(fit.records):
            if curves := {key: record[key] for key in keys if len(record.get(key, ()))}:
                stages[place, record["stage"]].append(curves)
    return ((stage, fits) for (_, stage), fits in stages.items())


def _band(chart: Chart, curves: Sequence[tuple[Ints, Floats]], colour: str) -> Any:
    """The median over the fits that ran so long, within their quartiles."""
    at = defaultdict(list)
    block = ceil(max(len(values) for _, values in curves) / _MOST_POINTS)
    for steps, values in curves:
        starts = np.arange(0, len(values), block)
        means = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))
        for step, mean in zip(steps[starts].tolist(), means.tolist(), strict=True):
            at[step].append(mean)
    x = sorted(at)
    low, middle, high = np.transpose([np.quantile(at[step], [0.25, 0.5, 0.75]) for step in x])
    chart.axes.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)
    return chart.axes.plot(x, middle, color=colour, marker="o" if len(x) == 1 else "")[0]


def training(focus: Focus) -> Iterator[Chart]:
    for lines, (stage, fits) in focus.distinct(_histories):
        title = f"{names(lines)}: {stage}"
        chart, entries = Chart(f"training {lines[0].model} {stage}", title, lines, (4.2, 2.2)), []
        searching = "convergence" in fits[0]
        # A search's curve begins with its starting population.
        main, first = ("convergence", 0) if searching else ("loss_curve", 1)
        curves = [(np.arange(len(fit[main])) + first, fit[main]) for fit in fits if main in fit]
        entries.append((_band(chart, curves, COLOURS[0]), "training"))
        if checked := [fit for fit in fits if "validation_steps" in fit]:
            curves = [(np.array(f["validation_steps"]), f["validation_curve"]) for f in checked]
            chart.legend([*entries, (_band(chart, curves, COLOURS[1]), "validation")])
        chart.axes.set(xlabel="Iteration", ylabel="Best fitness" if searching else "Loss")
        chart.axes.grid(axis="y")
        yield chart
