"""Circuit diagrams."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from qbench.report.charts.base import GREY, INK, Chart, Focus, names
from qbench.report.lines import Line

_MOST_COLUMNS = 28
_PITCH = 0.29  # inches between wires, and between columns
_FILLS = {"h": "#e4e7eb", "single": "#cfe5f4", "joint": "#f9dcc4"}

Placed = tuple[int, str, Sequence[int]]


def columns_of(gates: Sequence[tuple[str, Sequence[int]]], n_qubits: int) -> Iterator[Placed]:
    """Each gate in the first column that is free on every wire that it crosses."""
    free = [0] * n_qubits
    for (before, _), (name, qubits) in pairwise([("h", ()), *gates]):
        if name == "h" != before:  # a repetition begins
            free = [max(free)] * n_qubits
        crossed = slice(min(qubits), max(qubits) + 1)
        column = max(free[crossed])
        free[crossed] = [column + 1] * len(free[crossed])
        yield column, name, qubits


def _draw(axes: Axes, placed: Sequence[Placed]) -> None:
    marks: dict[str, list[tuple[int, int]]] = {key: [] for key in (*_FILLS, "control", "target")}
    for column, name, qubits in placed:
        if name == "cx":
            marks["control"].append((column, qubits[0]))
            marks["target"].append((column, qubits[1]))
            continue
        kind = "h" if name == "h" else "single" if len(qubits) == 1 else "joint"
        for letter, qubit in zip(name, qubits, strict=True):
            marks[kind].append((column, qubit))
            text = {"h": "H", "single": f"R{letter.lower()}", "joint": letter}[kind]
            axes.text(column, qubit, text, ha="center", va="center_baseline", size=7.5, zorder=4)
    spans = [(column, min(qubits), max(qubits)) for column, _, qubits in placed]
    axes.vlines(*np.transpose(spans), color=INK, linewidth=0.9, zorder=2)
    pens: dict[str, dict[str, Any]] = {
        kind: {"marker": "s", "ms": 14.5, "mfc": fill, "mec": GREY} for kind, fill in _FILLS.items()
    }
    pens["control"] = {"marker": "o", "ms": 4.5, "color": INK}
    pens["target"] = {"marker": "o", "ms": 10, "mfc": "white", "mec": INK}
    for kind, points in marks.items():
        axes.plot(*np.reshape(points, (-1, 2)).T, ls="none", mew=0.6, zorder=3, **pens[kind])
    axes.plot(*np.reshape(marks["target"], (-1, 2)).T, "+", ms=10, mew=0.8, color=INK, zorder=4)


def _circuits(line: Line) -> Iterator[tuple[str, dict[str, Any]]]:
    for record in line.recorded("circuits"):
        stage = record["stage"]
        owner = f" of {stage}" * (stage != line.entry["stages"][-1]["name"])
        for role, circuit in record["circuits"].items():
            yield role.replace("_", " ") + owner, circuit


def circuits(focus: Focus) -> Iterator[Chart]:
    for lines, (role, circuit) in focus.distinct(_circuits):
        if not circuit["drawn"]:
            continue
        wires = 1 + max(max(qubits) for _, qubits in circuit["drawn"])
        placed = [one for one in columns_of(circuit["drawn"], wires) if one[0] < _MOST_COLUMNS]
        length = 1 + max(column for column, _, _ in placed)
        cut = not circuit["whole"] or len(placed) < len(circuit["drawn"])
        title = f"{names(lines)}: {role}"
        columns = max(length + cut, 13)
        size = 0.45 + _PITCH * columns, 0.6 + _PITCH * wires
        chart = Chart(f"circuit {lines[0].model} {role}", title, [], size)
        axes = chart.axes
        axes.hlines(range(wires), -0.7, length - 0.3, color=GREY, linewidth=0.7, zorder=1)
        _draw(axes, placed)
        for wire in range(wires) if cut else ():
            axes.text(length - 0.15, wire, "···", va="center_baseline", color=GREY)
        axes.set_yticks(range(wires), [f"q{wire}" for wire in range(wires)])
        axes.set(xticks=[], xlim=(-0.7, columns - 0.3), ylim=(wires - 0.5, -0.5))
        sizes = (
            "{qubits:,} qubits, depth {depth:,}, {gates:,} gates of which {two_qubit_gates:,} CX"
        )
        shown = ". Its beginning is drawn." if cut else ""
        axes.set_xlabel(sizes.format_map(circuit) + shown, loc="left", size=7.5, color=GREY)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
        yield chart
