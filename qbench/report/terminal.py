"""The ten-metric table, in 80 columns."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from qbench.escape import for_terminal
from qbench.evaluation.metrics import METRICS
from qbench.report.sections import Section, figure, preamble, remarks, sections
from qbench.report.stored import Line
from qbench.report.tables import summary


def _text(words: str, style: str = "") -> Text:
    return Text(for_terminal(words), style)


def _table(section: Section) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0)
    table.add_column("Model ", overflow="fold")
    for name in METRICS:
        table.add_column(name.upper(), justify="right", no_wrap=True, min_width=4)
    for line in section.lines:
        found = summary(line)
        marks = " (LEAK)" * bool(line.entry["leaks"]) + " (partial)" * bool(line.missing)
        table.add_row(_text(f"{line.model}{marks} "), *(figure(found[m], 2) for m in METRICS))
        spreads = [figure(found[f"{name}_sd"], 2) for name in METRICS]
        if any(spreads):
            table.add_row("", *(sd and f"±{sd.removeprefix('0')}" for sd in spreads), style="dim")
    return table


def _parts(name: str, lines: Sequence[Line]) -> Iterator[RenderableType]:
    yield _text(name, "bold")
    yield from map(_text, preamble(lines))
    for section in sections(lines):
        yield _text(f"\n{section.heading}" if section.heading else "", "bold")
        yield _table(section)
    yield ""
    for remark in remarks(lines):
        yield _text(remark.text, "yellow" if remark.warning else "dim")


def as_renderable(name: str, lines: Sequence[Line]) -> RenderableType:
    return Group(*_parts(name, lines))
