"""`metrics.md`."""

from collections.abc import Iterable, Iterator
from math import nan

from qbench.escape import for_markdown
from qbench.evaluation.metrics import METRICS
from qbench.report.analysis import Analysis
from qbench.report.lines import Line
from qbench.report.remarks import label
from qbench.report.wording import figure, with_spread

_MOST_FINDINGS = 50


def _rows(line: Line) -> Iterator[list[str]]:
    cells = (with_spread(line.means[name], line.spreads[name], 3) for name in METRICS)
    yield [for_markdown(label(line)), *cells]
    if line.published:
        cells = (figure(line.published.get(name, nan), 3) for name in METRICS)
        yield [f"*{for_markdown(line.model)}, published*", *cells]


def _bullets(texts: Iterable[str]) -> str:
    return "\n".join(f"- {for_markdown(text)}" for text in texts)


def as_markdown(analysis: Analysis) -> str:
    blocks = [f"# {for_markdown(analysis.name)}", for_markdown(" ".join(analysis.preamble))]
    header = f"| Model | {' | '.join(map(str.upper, METRICS))} |\n|:--|{'--:|' * len(METRICS)}"
    for lines in analysis.sections:
        blocks += [f"## {for_markdown(lines[0].heading)}"] if lines[0].place else []
        rows = (f"| {' | '.join(cells)} |" for line in lines for cells in _rows(line))
        blocks.append("\n".join([header, *rows]))
    blocks += [
        _bullets(remark.text for remark in analysis.remarks),
        f"**{for_markdown(analysis.headline)}**",
        _bullets(analysis.findings(_MOST_FINDINGS)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"
