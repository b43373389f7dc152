"""What all charts share: the lines in focus, sizes, colours, and saving."""

import io
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from qbench.digest import digest
from qbench.escape import for_terminal
from qbench.report.analysis import Analysis
from qbench.report.charts.fonts import give_fonts, usual_families
from qbench.report.lines import Line
from qbench.report.remarks import caveats
from qbench.report.wording import in_words, shortened

Pen = dict[str, Any]  # options for a call to matplotlib

INK, GREY, FAINT, ALARM = "#1c2430", "#66707c", "#e4e7eb", "#a63a00"
# Okabe and Ito's colours, without the yellow that fades on white. Markers repeat what they say.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#8c8c8c")
MARKERS = "osD^vPp<h>*"
BLUES = LinearSegmentedColormap.from_list("blues", ["#f7fafc", "#a9cde6", "#2a86bd", "#073a63"])
LARGE, SMALL = (4.2, 2.9), (2.6, 2.5)  # inches
MOST_MODELS = MOST_TICKS = 12
_DPI = 300


def style() -> dict[str, Any]:
    return {
        "font.family": usual_families(),
        "font.sans-serif": ["DejaVu Sans"],
        "font.size": 9,
        "text.parse_math": False,  # a label such as $x_$ stays text
        "svg.fonttype": "none",
        "svg.hashsalt": "qbench",
        "image.interpolation": "none",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": FAINT,
        "lines.linewidth": 1.5,
        "lines.markersize": 4.5,
        "legend.frameon": False,
        "legend.handletextpad": 0.4,
        "legend.columnspacing": 1.2,
        **dict.fromkeys(["text.color", "axes.labelcolor"], INK),
        **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], GREY),
        **dict.fromkeys(["xtick.labelcolor", "ytick.labelcolor"], INK),
        **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 8),
        **dict.fromkeys(["axes.linewidth", "xtick.major.width", "ytick.major.width"], 0.6),
        **dict.fromkeys(["xtick.major.size", "ytick.major.size"], 2.5),
    }


def plain(text: object, most: int = 30) -> str:
    """A user's text on one line, short enough for a chart, and with nothing that XML forbids."""
    return shortened(for_terminal(" ".join(str(text).split())), most)


def look(index: int) -> Pen:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


@dataclass(frozen=True)
class Focus:
    """The whole analysis, and the few lines that get pictures of their own."""

    analysis: Analysis

    @cached_property
    def sections(self) -> list[list[Line]]:
        """The first sweep point's cohorts. The best-scoring point would flatter its pictures."""
        found = [[line for line in lines if line.fits] for lines in self.analysis.sections]
        found = [lines[:MOST_MODELS] for lines in found if lines]
        if not found or "experiment" in found[0][0].place:
            return []
        return [lines for lines in found if lines[0].entry["swept"] == found[0][0].entry["swept"]]

    @property
    def lines(self) -> list[Line]:
        return self.sections[0] if self.sections else []

    @cached_property
    def models(self) -> list[str]:
        return list(dict.fromkeys(line.model for line in self.analysis.lines))

    def look(self, line: Line) -> Pen:
        return look(self.models.index(line.model))

    def distinct(
        self, found_in: Callable[[Line], Iterable[Any]]
    ) -> Iterator[tuple[list[Line], Any]]:
        """Whatever `found_in` yields, once each, with the lines that share it."""
        sharing, values = defaultdict(list), {}
        for line in self.lines:
            for value in found_in(line):
                sharing[key := digest(value)].append(line)
                values[key] = value
        return ((list(dict.fromkeys(lines)), values[key]) for key, lines in sharing.items())


@dataclass(frozen=True)
class Picture:
    name: str  # of its files
    description: str
    width: float  # in inches
    height: float  # without a footer that the page has no need to repeat
    svg: bytes
    png: bytes
    lacking: set[str]  # letters that no font has, which the PNG shows as boxes


class Chart:
    """One panel, which is one file. It carries the warnings of the lines that it shows."""

    def __init__(
        self, name: str, title: str, lines: Sequence[Line], size: tuple[float, float] = LARGE
    ) -> None:
        self.name, self.title = name, title
        width, height = size
        alarms = ["LEAK: not to be trusted."] * any(line.entry["leaks"] for line in lines)
        alarms += ["Unfinished."] * any(line.missing for line in lines)
        notes = [plain(caveat, 300) for caveat in caveats(lines)[:2]]
        footer = textwrap.wrap(" ".join(alarms + notes), int(width * 22))
        heading = textwrap.wrap(plain(title, 100), int(width * 12))[:3]
        self._foot = 0.11 * len(footer) + 0.06 * bool(footer)  # inches under the axes' share
        self._spare = 0 if alarms else self._foot
        height += self._foot + 0.16 * (len(heading) - 1)
        self.figure = Figure(figsize=(width, height), layout="constrained")
        pen: Pen = {"size": 6.5, "color": ALARM if alarms else GREY}
        self.figure.text(
            0.05, 0.05, "\n".join(footer), transform=self.figure.dpi_scale_trans, **pen
        )
        self.axes: Axes = self.figure.subplots()
        self.figure.suptitle("\n".join(heading), x=0.05 / width, ha="left", size=10, weight="bold")

    def legend(self, entries: Sequence[tuple[Any, str]]) -> None:
        """Under the axes, where it can hide nothing. The figure grows to make room."""
        handles, labels = zip(*entries, strict=True)
        width, height = self.figure.get_size_inches()
        rows = ceil(len(labels) / max(1, int(width * 16) // (max(map(len, labels)) + 5)))
        self.figure.legend(
            handles,
            labels,
            ncols=ceil(len(labels) / rows),
            loc="lower center",
            borderaxespad=0,
            bbox_to_anchor=(width / 2, self._foot + 0.03),
            bbox_transform=self.figure.dpi_scale_trans,
        )
        added = 0.08 + 0.175 * rows
        self._foot += added
        self.figure.set_figheight(height + added)

    def columns(self, labels: Sequence[str]) -> None:
        """Name the positions 0, 1, … along the x axis: slanted or thinned out if they crowd."""
        step = ceil(len(labels) / MOST_TICKS)
        width = self.figure.get_figwidth()
        shown = [plain(label, int(width * 5)) for label in labels[::step]]
        crowded = len(shown) * (max(map(len, shown)) + 1) > 18 * (width - 1.1)
        slant: Pen = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
        self.axes.set_xticks(range(0, len(labels), step), shown, **slant)

    def picture(self, taken: set[str]) -> Picture:
        """Drawn, under a file name that is safe and not yet `taken`."""
        stem = re.sub("[^a-z0-9]+", "-", self.name.lower())[:60].strip("-")
        names = (stem if n == 1 else f"{stem}-{n}" for n in range(1, len(taken) + 2))
        taken.add(name := next(name for name in names if name not in taken))
        width, height = self.figure.get_size_inches()
        foot, lacking = self._foot / height, give_fonts(self.figure)
        # Laid out once, here: each `savefig` would else draw everything twice.
        ConstrainedLayoutEngine(rect=(0, foot, 1, 1 - foot)).execute(self.figure)
        self.figure.set_layout_engine(None)
        svg, png = io.BytesIO(), io.BytesIO()
        self.figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": "qbench"})
        self.figure.savefig(png, format="png", dpi=_DPI, pil_kwargs={"compress_level": 2})
        return Picture(
            name, self.title, width, height - self._spare, svg.getvalue(), png.getvalue(), lacking
        )


def names(lines: Iterable[Line]) -> str:
    return in_words([plain(line.model) for line in lines])


def in_cohort(line: Line) -> str:
    return f", {line.cohort} cohort" * ("cohort" in line.place)
