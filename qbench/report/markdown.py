"""`metrics.md`."""

from collections.abc import Sequence

from qbench.escape import for_markdown
from qbench.evaluation.metrics import METRICS
from qbench.report.sections import figure, preamble, remarks, sections
from qbench.report.stored import Line
from qbench.report.tables import summary


def _row(line: Line) -> str:
    found = summary(line)
    pairs = [(figure(found[name], 3), figure(found[f"{name}_sd"], 3)) for name in METRICS]
    cells = [" ± ".join(filter(None, pair)) for pair in pairs]
    return f"| {for_markdown(line.model)} | {' | '.join(cells)} |"


def as_markdown(name: str, lines: Sequence[Line]) -> str:
    blocks = [f"# {for_markdown(name)}", for_markdown(" ".join(preamble(lines)))]
    header = f"| Model | {' | '.join(map(str.upper, METRICS))} |\n|:--|{'--:|' * len(METRICS)}"
    for section in sections(lines):
        blocks += [f"## {for_markdown(section.heading)}"] if section.heading else []
        blocks.append("\n".join([header, *map(_row, section.lines)]))
    blocks.append("\n".join(f"- {for_markdown(remark.text)}" for remark in remarks(lines)))
    return "\n\n".join(filter(None, blocks)) + "\n"
