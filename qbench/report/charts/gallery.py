"""Every topic, most important first, with the caption that says how to read it."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import matplotlib.style

from qbench.report.analysis import Analysis
from qbench.report.charts import circuits, curves, matrices, scores, spaces
from qbench.report.charts.base import Chart, Focus, Picture, style
from qbench.report.charts.forks import in_forks


@dataclass
class Topic:
    heading: str
    caption: str
    pictures: list[Picture] = field(default_factory=list)
    failure: str = ""


# By key: what draws it, whether it shows only the lines in focus, its heading and its caption.
# The names of one topic's charts begin with words that no other's do.
_TOPICS: dict[str, tuple[Callable[[Focus], Iterator[Chart]], bool, str, str]] = {
    "differences": (
        scores.differences,
        False,
        "Differences",
        "Each model less each baseline, with a 95% interval. A gap within the grey bar is too small"
        " for this cohort to show. A filled marker is significant after Holm's correction, and p is"
        " adjusted.",
    ),
    "metrics": (scores.ten_metrics, True, "Metrics", "Means, with 95% intervals by group."),
    "sweep": (
        scores.sweep,
        False,
        "Across the sweep",
        "Means, with 95% intervals. A point without one is averaged over the other swept keys."
        " Picking the best of these points is itself a search, so its score would be optimistic.",
    ),
    "ranking": (
        curves.ranking,
        True,
        "ROC and precision-recall curves",
        "On held-out rows, averaged over the folds, and over the classes if there are more than"
        " two. The grey line is chance, and AP is average precision.",
    ),
    "confusion": (
        matrices.confusions,
        True,
        "Confusion matrices",
        "Held-out rows, summed over the folds and averaged over any repeats. Shades and percentages"
        " are shares of the true class.",
    ),
    "search": (
        matrices.searches,
        True,
        "Grid search",
        "Each candidate's score in the search, averaged over the outer folds, with any further axis"
        " at its best. Darker is better. The frame marks the most frequent choice, and s is the"
        " value that the stage finds from its data.",
    ),
    "kernels": (
        matrices.kernels,
        True,
        "Kernel matrices",
        "Training rows of the first fold, in order of class. Dark blocks on the diagonal mean that"
        " the kernel tells the classes apart. One flat shade means that it sees little.",
    ),
    "circuits": (
        circuits.circuits,
        True,
        "Circuits",
        "As chosen in the first fold. Joined letters are one rotation about that Pauli string."
        " Sizes count one-qubit gates and CX, before routing.",
    ),
    "embeddings": (
        spaces.embeddings,
        True,
        "Embeddings",
        "Held-out rows of the first fold, on the first two principal components of each space.",
    ),
    "contours": (
        spaces.contours,
        True,
        "Decision contours",
        "The first fold's classifier, on the plane of its input's first two principal components."
        " Training rows are projected onto that plane, so some only seem to be on the wrong side.",
    ),
    "training": (
        curves.training,
        True,
        "Training",
        "The median over the folds, within their quartiles. Long curves are averaged in blocks.",
    ),
    "features": (
        spaces.features,
        True,
        "Chosen features",
        "Each fold chooses afresh from its training rows. Stability is 1 if all folds agree, and"
        " near 0 by chance. features.csv has every one.",
    ),
}


def _topic(focus: Focus, key: str) -> Topic:
    charts, focused, heading, caption = _TOPICS[key]
    swept = focus.lines[0].entry["swept"] if focus.lines else {}
    point = ", ".join(f"{name} = {value}" for name, value in swept.items())
    where = f" Shown for the sweep's first point: {point}." * bool(focused and point)
    topic, taken = Topic(heading, caption + where), set[str]()
    try:
        topic.pictures += (chart.picture(taken) for chart in charts(focus))
    except Exception as error:  # a plugin's odd record must not cost the whole report
        topic.failure = f"{type(error).__name__}: {error}"
    return topic


def draw(analysis: Analysis, processes: int = 1) -> dict[str, Topic]:
    """The topics that apply."""
    focus = Focus(analysis)
    # The warnings are of letters that a font lacks, and of contours with no boundary in view.
    with matplotlib.style.context(["default", style()]), warnings.catch_warnings(action="ignore"):
        topics = in_forks([partial(_topic, focus, key) for key in _TOPICS], processes)
    return {key: t for key, t in zip(_TOPICS, topics, strict=True) if t.pictures or t.failure}
