"""The page's tables, as text that the template only has to lay out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import isnan, nan
from typing import NamedTuple

from qbench.evaluation.metrics import METRICS
from qbench.report.comparisons import Comparison
from qbench.report.diagnostics import batch_rows, diagnostic_rows
from qbench.report.lines import Line
from qbench.report.remarks import label
from qbench.report.wording import figure, metric_name, p_figure, setting, signed

MOST_ROWS = 400
_DIAGNOSTICS = {
    "repeats_min": ("Worst repeat", "The lowest mean of the selection metric among the repeats."),
    "repeats_max": ("Best repeat", "The highest. The gap between the two is luck of the split."),
    "kernel_median": (
        "Kernel median",
        "Of the entries off the diagonal. Near 0 or 1, every row looks alike to the kernel.",
    ),
    "kernel_variance": ("Kernel variance", "Of the same entries. Near 0, it has concentrated."),
    "kernel_zero_share": (
        "Lost to shots",
        "The share of entries that would read 0, with the stage's shots or else 1,024.",
    ),
    "kernel_alignment": ("Alignment", "The cosine between the kernel and the labels' own."),
    "geometric_difference": (
        "Geometric difference",
        "From the nearest classical kernel. Far below √N, that kernel is likely to do as well.",
    ),
    "geometric_scale": ("√N", "For the N training rows on which that was measured."),
    "trace_distance_test_before": (
        "Trace distance before",
        "Between the classes' mean states on held-out rows, from 0 to 1, without the embedding.",
    ),
    "trace_distance_test_after": ("Trace distance after", "The same with the trained embedding."),
}


class Cell(NamedTuple):
    text: str
    below: str = ""  # in small print
    strong: bool = False


class Row(NamedTuple):
    heading: str  # of the sweep point and cohort
    name: str
    cells: list[Cell]
    quoted: bool = False  # someone else's figures


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    rows: list[Row]
    cut: bool  # whether its CSV file has more

    @staticmethod
    def of(columns: Iterable[str], rows: Iterable[Row]) -> "Sheet":
        kept = list(islice(rows, MOST_ROWS + 1))
        return Sheet(list(columns), kept[:MOST_ROWS], len(kept) > MOST_ROWS)


def _minus(text: str) -> str:
    return text.replace("-", "−")


def _range(low: str, high: str, joint: str) -> str:
    return _minus(f"{low}{joint}{high}") if low else ""


def _metric_rows(line: Line) -> Iterator[Row]:
    cells = []
    for name in METRICS:
        low, high = (figure(end).replace("0.", ".") for end in line.intervals[name])
        cells.append(Cell(_minus(figure(line.means[name])), _range(low, high, " to ")))
    yield Row(line.heading, label(line), cells)
    if line.published:
        cells = [Cell(_minus(figure(line.published.get(name, nan)))) for name in METRICS]
        yield Row(line.heading, "published", cells, quoted=True)


def metrics(lines: Sequence[Line]) -> Sheet:
    rows = (row for line in lines for row in _metric_rows(line))
    return Sheet.of(map(str.upper, METRICS), rows)


def _comparison_row(one: Comparison) -> Row:
    gap, (won, lost) = one.gap, one.metrics_won()
    texts = [
        metric_name(one.metric),
        _minus(signed(gap.difference, 3)),
        _range(signed(gap.low, 3), signed(gap.high, 3), " to "),
        p_figure(gap.p),
        p_figure(one.p_adjusted),
        figure(one.detectable, 3),
        f"{won} : {lost}" * one.decides,
        gap.test,
    ]
    name = f"{label(one.line)} − {label(one.baseline)}" + " (one class)" * (not one.counts)
    return Row(one.line.heading, name, [Cell(text, strong=one.significant) for text in texts])


def comparisons(found: Sequence[Comparison]) -> Sheet:
    columns = "Metric,Difference,95% CI,p,Adjusted p,Smallest gap,Won : lost,Test"
    return Sheet.of(columns.split(","), map(_comparison_row, found))


def diagnostics(lines: Sequence[Line]) -> tuple[Sheet, list[tuple[str, str]]]:
    """With the meaning of each column that any line has a value for."""
    found = {line: next(diagnostic_rows(line)) for line in lines[: MOST_ROWS + 1]}
    keys = [k for k in _DIAGNOSTICS if any(not isnan(row.get(k, nan)) for row in found.values())]

    def cell(key: str, value: float) -> Cell:
        vanishing = key.endswith(("variance", "median")) and 0 < value < 5e-4
        return Cell(_minus(f"{value:.0e}" if vanishing else figure(value, 3)))

    rows = (
        Row(line.heading, label(line), [cell(key, row.get(key, nan)) for key in keys])
        for line, row in found.items()
        if any(key in row for key in keys)
    )
    meanings = [_DIAGNOSTICS[key] for key in keys]
    return Sheet.of((name for name, _ in meanings), rows), meanings


def batches(lines: Sequence[Line]) -> Sheet:
    rows = (
        Row(
            ", ".join(filter(None, [label(line), line.heading])),
            row["batch"],
            [Cell(figure(row["rows"], 0)), *(Cell(_minus(figure(row[m]))) for m in METRICS)],
        )
        for line in lines
        for row in batch_rows(line)
    )
    return Sheet.of(["Rows", *map(str.upper, METRICS)], rows)


def pipelines(lines: Sequence[Line]) -> Sheet:
    def cells(stage: dict) -> list[Cell]:
        fixed = {k: v for k, v in stage["parameters"].items() if v is not None}
        fixed |= {"fit_on": stage["fit_on"]} if stage["fit_on"] != "fold" else {}
        parts = (part.items() for part in (fixed, stage["grid"]))
        return [Cell("; ".join(f"{k}: {setting(v)}" for k, v in part)) for part in parts]

    rows = (Row(x.model, stage["name"], cells(stage)) for x in lines for stage in x.entry["stages"])
    return Sheet.of(["Fixed", "Searched"], rows)
