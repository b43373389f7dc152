"""The ten-metric table in 80 columns, and the verdict under it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import nan

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.text import Text

from qbench.data.words import counted
from qbench.escape import for_terminal
from qbench.evaluation.metrics import METRICS
from qbench.report.analysis import Analysis
from qbench.report.lines import Line
from qbench.report.remarks import label
from qbench.report.wording import figure

WIDTH = 80
_MOST_WITH_SPREADS = 24  # lines; a longer table has one row for each
_MOST_LINES = 120
_MOST_REMARKS = 12  # warnings aside
_MOST_FINDINGS = 4
_PUBLISHED = "  published"


def _name(line: Line) -> str:
    return for_terminal(label(line)).replace("\n", " ")


class _Layout:
    """Columns as roomy as the names allow. A name that is still too long gets its own row."""

    def __init__(self, names: Iterable[str]) -> None:
        longest = max(map(cell_len, ["Model", *names]))
        roomy = longest + 6 * len(METRICS) <= WIDTH
        # MCC alone may need a minus sign.
        self.cells = [6 if roomy or name == "mcc" else 5 for name in METRICS]
        self.first = min(longest, WIDTH - sum(self.cells))

    def rows(self, name: str, cells: Iterable[str], style: str = "") -> Iterator[Text]:
        if cell_len(name) > self.first:
            yield Text(name, style)
            name = ""
        numbers = "".join(f" {c}".rjust(w) for c, w in zip(cells, self.cells, strict=True))
        yield Text((set_cell_size(name, self.first) + numbers).rstrip(), style)

    def header(self) -> Iterator[Text]:
        yield from self.rows("Model", map(str.upper, METRICS), "bold")
        yield Text("─" * (self.first + sum(self.cells)), "dim")


def _table(analysis: Analysis) -> Iterator[Text]:
    lines = [line for section in analysis.sections for line in section]
    shown, brief = lines[:_MOST_LINES], len(lines) > _MOST_WITH_SPREADS
    layout = _Layout([*map(_name, shown), *(_PUBLISHED for line in shown if line.published)])
    yield from layout.header()
    for before, line in zip([None, *shown], shown, strict=False):
        if line.place and not (before and before.place == line.place):
            yield Text("\n" * bool(before and not brief) + for_terminal(line.heading), "cyan")
        yield from layout.rows(_name(line), (figure(line.means[name]) for name in METRICS))
        if not brief and any(spreads := [figure(line.spreads[name]) for name in METRICS]):
            yield from layout.rows("", (sd and f"±{sd.removeprefix('0')}" for sd in spreads), "dim")
        if line.published:
            cells = (figure(line.published.get(name, nan)) for name in METRICS)
            yield from layout.rows(_PUBLISHED, cells, "italic")
    if hidden := len(lines) - len(shown):
        yield Text(f"metrics.csv has {counted(hidden, 'more row')}.", "dim")


@dataclass(frozen=True)
class _Paragraphs:
    """With a hanging indent, and without the padding that a table would leave in a log."""

    texts: list[str]
    mark: str = ""
    style: str = ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        indent = " " * len(self.mark)
        for text in map(Text, map(for_terminal, self.texts)):
            for place, row in enumerate(text.wrap(console, options.max_width - len(indent))):
                yield Text(f"{indent if place else self.mark}{row.plain.rstrip()}", self.style)


def _parts(analysis: Analysis) -> Iterator[RenderableType]:
    yield _Paragraphs([analysis.name], style="bold")
    yield _Paragraphs(analysis.preamble)
    yield ""
    yield from _table(analysis)
    notes = [remark.text for remark in analysis.remarks if not remark.warning]
    if len(notes) > _MOST_REMARKS:
        notes[_MOST_REMARKS:] = [
            f"metrics.md has {counted(len(notes) - _MOST_REMARKS, 'more note')}."
        ]
    if notes:
        yield from ("", _Paragraphs(notes, "- ", "dim"))
    yield ""
    yield _Paragraphs([analysis.headline], style="bold")
    yield _Paragraphs(analysis.findings(_MOST_FINDINGS), "- ")
    warnings = [remark.text for remark in analysis.remarks if remark.warning]
    yield _Paragraphs(warnings, "! ", "yellow")


def as_renderable(analysis: Analysis) -> RenderableType:
    return Group(*_parts(analysis))
