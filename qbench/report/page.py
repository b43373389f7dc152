"""`report.html`: one page that needs no network and runs no script."""

import html
import re
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from qbench.escape import for_terminal
from qbench.report import sheets
from qbench.report.analysis import Analysis
from qbench.report.charts.gallery import Topic
from qbench.report.methods import methods
from qbench.report.remarks import one_for_each_dataset

_MOST_FINDINGS = 6
_MOST_REMARKS = 200


class _AsWritten(yaml.SafeDumper):
    """A stored config holds its numbers as the text that was typed, which needs no quotes."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        typed_number = kind is yaml.ScalarNode and re.fullmatch(r"[-\d.e]+|true|false", value)
        return self.DEFAULT_SCALAR_TAG if typed_number else super().resolve(kind, value, implicit)


def _with_code(text: str) -> str:
    """As HTML, with a key that a message quotes in backticks set as code."""
    return re.sub(r"`([\w .:=-]+)`", r"<code>\1</code>", html.escape(text))


def _audit(analysis: Analysis) -> list[dict[str, Any]]:
    datasets = (line.dataset for line in one_for_each_dataset(analysis.lines))
    found = {finding["text"]: finding for data in datasets for finding in data["findings"]}
    return sorted(found.values(), key=lambda finding: not finding["warning"])


def as_page(
    analysis: Analysis, manifests: Sequence[dict[str, Any]], topics: dict[str, Topic]
) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "base64": lambda content: b64encode(content).decode(),
        "code": _with_code,
        "minus": lambda text: re.sub(r"(?<= )-(?=\d\.\d)", "−", text),
        "yaml": lambda config: yaml.dump(
            config, None, _AsWritten, sort_keys=False, allow_unicode=True
        ),
    }
    lines = [line for section in analysis.sections for line in section]
    diagnostics, meanings = sheets.diagnostics(lines)
    single = len(manifests) == 1 and "experiment" not in lines[0].place
    page = environment.get_template("page.html").render(
        analysis=analysis,
        manifests=manifests,
        single=single,
        topics=topics,
        findings=analysis.findings(_MOST_FINDINGS),
        warnings=[remark.text for remark in analysis.remarks if remark.warning][:_MOST_REMARKS],
        notes=[remark.text for remark in analysis.remarks if not remark.warning][:_MOST_REMARKS],
        metrics=sheets.metrics(lines),
        comparisons=sheets.comparisons(analysis.comparisons),
        diagnostics=diagnostics,
        meanings=meanings,
        batches=sheets.batches(lines),
        pipelines=sheets.pipelines(analysis.sections[0]),
        lacking=sorted({c for t in topics.values() for each in t.pictures for c in each.lacking}),
        audit=_audit(analysis),
        methods=methods(analysis, manifests[0]["versions"]) if single else [],
    )
    # Control characters in a label could reorder the text around it.
    return for_terminal(page)
