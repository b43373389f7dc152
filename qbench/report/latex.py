"""`metrics.tex`: the ten-metric table for a manuscript. It needs the booktabs package."""

from collections.abc import Iterable, Iterator
from math import nan

from qbench.escape import for_terminal
from qbench.evaluation.metrics import METRICS
from qbench.report.analysis import Analysis
from qbench.report.remarks import label
from qbench.report.stored import Line
from qbench.report.wording import figure

_MOST_LINES = 20  # in one table, which must fit on a page
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma"
    " sigma tau upsilon phi chi psi omega"
)
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {chr(ord("α") + i): f"$\\{name}$" for i, name in enumerate(_GREEK.split()) if name != "-"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After \\ or a rule, these would be read as the command's options.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "±": r"$\pm$",
        "−": "$-$",
    }
)


def for_latex(text: str) -> str:
    return for_terminal(" ".join(text.split())).translate(_ESCAPES)


def _row(first: str, cells: Iterable[str]) -> str:
    return " & ".join([first, *(cell.replace("-", "$-$") for cell in cells)]) + r" \\"


def _rows(line: Line) -> Iterator[str]:
    yield _row(for_latex(label(line)), (figure(line.means[name]) for name in METRICS))
    if any(spreads := [figure(line.spreads[name]) for name in METRICS]):
        yield _row("", (sd and rf"{{\scriptsize$\pm${sd.removeprefix('0')}}}" for sd in spreads))
    if line.published:
        cells = (figure(line.published.get(name, nan)) for name in METRICS)
        yield _row(r"\quad\emph{published}", cells)


def _table(lines: list[Line], caption: str) -> Iterator[str]:
    yield from (r"\begin{table*}", r"\centering\small\setlength{\tabcolsep}{3pt}")
    yield rf"\caption{{{caption}}}"
    yield from (rf"\begin{{tabular}}{{l{'r' * len(METRICS)}}}", r"\toprule")
    yield _row("Model", map(str.upper, METRICS))
    for before, line in zip([None, *lines], lines, strict=False):
        if before is None or before.place != line.place:
            yield r"\midrule"
            if line.place:
                heading = for_latex(line.heading)
                yield rf"\multicolumn{{{len(METRICS) + 1}}}{{l}}{{\emph{{{heading}}}}} \\"
        yield from _rows(line)
    yield from (r"\bottomrule", r"\end{tabular}", r"\end{table*}")


def as_latex(analysis: Analysis) -> str:
    lines = [line for section in analysis.sections for line in section]
    backends = dict.fromkeys(name for line in lines for name in line.backends)
    notes = [f"Run on {'; '.join(backends)}."] * bool(backends)
    notes += [remark.text for remark in analysis.remarks if remark.warning]
    caption = for_latex(" ".join([*analysis.preamble, analysis.headline, *notes]))
    rows = [r"% Needs \usepackage{booktabs}."]
    for start in range(0, len(lines), _MOST_LINES):
        rows += _table(lines[start : start + _MOST_LINES], caption)
    return "\n".join(rows) + "\n"
