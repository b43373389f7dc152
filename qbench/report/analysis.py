"""What is concluded from a set of lines, for every form of the report to show."""

from dataclasses import dataclass
from functools import cached_property

from qbench.data.words import counted
from qbench.report.comparisons import Comparison, compare
from qbench.report.lines import Line, by_place
from qbench.report.remarks import Remark, preamble, remarks
from qbench.report.verdict import Verdict, by_interest, headline, verdicts


@dataclass(frozen=True, eq=False)
class Analysis:
    name: str
    lines: list[Line]

    @cached_property
    def sections(self) -> list[list[Line]]:
        return by_place(self.lines)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return compare(self.lines)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return verdicts(self.lines, self.comparisons)

    @cached_property
    def headline(self) -> str:
        if not self.verdicts and self.lines[0].entry["evaluation"]["baselines"]:
            return "No verdict: `evaluation.baselines` names every model."
        return headline(self.verdicts)

    @cached_property
    def preamble(self) -> list[str]:
        return preamble(self.lines)

    @cached_property
    def remarks(self) -> list[Remark]:
        return remarks(self.lines)

    def findings(self, most: int) -> list[str]:
        """The sentences under the headline. Of more than `most`, those nearest to a win."""
        if not any(verdict.comparison for verdict in self.verdicts):
            return []
        if len(self.verdicts) == 1:
            return [self.verdicts[0].evidence]
        hidden = len(self.verdicts) - most
        shown = by_interest(self.verdicts)[:most] if hidden > 0 else self.verdicts
        found = [f"[{v.line.heading}] " * bool(v.line.place) + v.sentence for v in shown]
        rest = f"These came out best; comparisons.csv has {counted(hidden, 'more case')}."
        return found + [rest] * (hidden > 0)
