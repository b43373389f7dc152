"""`metrics.tex`: the ten-metric table for a manuscript. It needs booktabs and graphicx."""

from collections.abc import Iterable, Iterator
from math import nan

from qbench.escape import for_terminal
from qbench.evaluation.metrics import METRICS
from qbench.report.analysis import Analysis
from qbench.report.lines import Line
from qbench.report.remarks import label
from qbench.report.wording import figure

# A table that is taller than its page loses its last rows. These suit the article class.
_PAGE_ROWS, _CAPTION_WIDTH = 42, 70
_FEWEST_ROWS = 12
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma"
    " sigma tau upsilon phi chi psi omega"
)
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {chr(ord("α") + i): f"$\\{name}$" for i, name in enumerate(_GREEK.split()) if name != "-"}
    | {letter: f"$\\{name}$" for letter, name in zip("ΓΔΘΛΞΠΣΦΨΩ", _CAPITALS.split(), strict=True)}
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
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "≈": r"$\approx$",
        "√": r"$\surd$",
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


def _body(lines: list[Line]) -> Iterator[str]:
    for before, line in zip([None, *lines], lines, strict=False):
        if before is None or before.place != line.place:
            yield r"\midrule"
            if line.place:
                heading = for_latex(line.heading)
                yield rf"\multicolumn{{{len(METRICS) + 1}}}{{l}}{{\emph{{{heading}}}}} \\"
        yield from _rows(line)


def _pages(lines: list[Line], most_rows: int) -> Iterator[list[Line]]:
    page: list[Line] = []
    for line in lines:
        if len(list(_body([*page, line]))) > most_rows:
            yield page
            page = []
        page.append(line)
    yield page


def _table(lines: list[Line], caption: str) -> Iterator[str]:
    yield from (r"\begin{table*}[tp]", r"\centering\small\setlength{\tabcolsep}{3pt}")
    yield rf"\caption{{{caption}}}"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield from (rf"\begin{{tabular}}{{l{'r' * len(METRICS)}}}", r"\toprule")
    yield _row("Model", map(str.upper, METRICS))
    yield from _body(lines)
    yield from (r"\bottomrule", r"\end{tabular}}", r"\end{table*}")


def as_latex(analysis: Analysis) -> str:
    lines = [line for section in analysis.sections for line in section]
    backends = dict.fromkeys(name for line in lines for name in line.backends)
    notes = [f"Run on {'; '.join(backends)}."] * bool(backends)
    notes += [remark.text for remark in analysis.remarks if remark.warning]
    caption = for_latex(" ".join([*analysis.preamble, analysis.headline, *notes]))
    rows = [r"% Needs \usepackage{booktabs,graphicx}; for other scripts than Latin, XeLaTeX."]
    room = max(_PAGE_ROWS - len(caption) // _CAPTION_WIDTH, _FEWEST_ROWS)
    for number, page in enumerate(_pages(lines, room)):
        # LaTeX holds only a few tables that wait for their place.
        rows += [r"\clearpage"] * (number % 10 == 9)
        rows += _table(page, caption)
    return "\n".join(rows) + "\n"
