"""What the evidence supports, in a sentence for each challenger and one for the whole run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from typing import Literal

from qbench.data.words import counted
from qbench.evaluation.significance import NEGLIGIBLE
from qbench.report.comparisons import Comparison, is_baseline
from qbench.report.lines import Line
from qbench.report.wording import figure, in_words, metric_name, p_value, signed

Finding = Literal["better", "worse", "no detectable difference", "no verdict"]


@dataclass(frozen=True, eq=False)
class Verdict:
    """On one model at one sweep point, in one cohort."""

    line: Line
    finding: Finding
    comparison: Comparison | None = None  # the one that settles it
    rivals: int = 0  # the baselines that count
    reason: str = ""  # why there is no verdict

    @property
    def claim(self) -> str:
        model = self.line.model
        if not self.comparison:
            return f"No verdict on {model}: {self.reason}"
        rival, others = self.comparison.baseline.model, self.rivals > 1
        if self.finding == "better" and others:
            return f"{model} is better than all {self.rivals} baselines, of which {rival} is best"
        if self.finding == "no detectable difference":
            return f"No detectable difference between {model} and {rival}"
        return f"{model} is {self.finding} than {rival}"

    @property
    def evidence(self) -> str:
        if not (one := self.comparison):
            return ""
        gap, decimals = one.gap, 3 if NEGLIGIBLE < abs(one.gap.difference) < 0.0095 else 2
        details = [f"{'adjusted ' * (one.family > 1)}{p_value(one.p_adjusted)}"]
        if not isnan(gap.low):
            details.insert(0, f"95% CI {signed(gap.low, decimals)} to {signed(gap.high, decimals)}")
        text = (
            f"{metric_name(one.metric)} {signed(gap.difference, decimals)} ({', '.join(details)})"
        )
        # Past 1, even a perfect model could not be told from one that guesses.
        if one.detectable > 1 and one.metric != "log_loss" and not one.significant:
            text += "; too few folds or rows for any gap to show"
        elif not isnan(one.detectable):
            size = figure(one.detectable, 3 if one.detectable < 0.0095 else 2)
            text += f"; smallest detectable gap {size}"
        return f"{text}."

    @property
    def sentence(self) -> str:
        return f"{self.claim}: {self.evidence}" if self.comparison else f"{self.claim}."


def _judge(line: Line, comparisons: Sequence[Comparison]) -> Verdict:
    counting = [one for one in comparisons if one.counts]
    untested = next((metric_name(one.metric) for one in counting if isnan(one.gap.p)), "")
    obstacles = {
        "no baseline was run; add a classical model under `models`": not comparisons,
        "some folds are missing": line.missing or any(one.baseline.missing for one in comparisons),
        "every baseline predicts one class": not counting,
        f"too few folds or groups give a defined {untested} to test it": untested,
    }
    if reason := next((reason for reason, holds in obstacles.items() if holds), ""):
        return Verdict(line, "no verdict", reason=reason)
    lost = [one for one in counting if one.significant and one.gain < 0]
    undecided = [one for one in counting if not one.significant]
    finding: Finding = "worse" if lost else "no detectable difference" if undecided else "better"
    hardest = min(lost or undecided or counting, key=lambda one: one.gain)
    return Verdict(line, finding, hardest, len(counting))


def verdicts(lines: Sequence[Line], comparisons: Sequence[Comparison]) -> list[Verdict]:
    deciding: dict[Line, list[Comparison]] = defaultdict(list)
    for one in comparisons:
        deciding[one.line] += [one] * one.decides
    leaking = {line.place.get("experiment") for line in lines if line.entry["leaks"]}
    shifted = {id(x.entry) for x in lines if any(f["code"] == "shift" for f in x.audit())}
    found = []
    for line in lines:
        if is_baseline(line):
            continue
        if line.place.get("experiment") in leaking:
            found.append(Verdict(line, "no verdict", reason="the run leaks"))
        elif any(id(x.entry) in shifted for x in (line, *(c.baseline for c in deciding[line]))):
            found.append(Verdict(line, "no verdict", reason="the cohorts are on different scales"))
        else:
            found.append(_judge(line, deciding[line]))
    return found


def by_interest(found: Sequence[Verdict]) -> list[Verdict]:
    """Wins first, then the nearest to one."""

    def rank(verdict: Verdict) -> tuple[int, float]:
        order = ["better", "no detectable difference", "worse", "no verdict"]
        one = verdict.comparison
        return order.index(verdict.finding), -one.gain if one else 0

    return sorted(found, key=rank)


def headline(found: Sequence[Verdict]) -> str:
    """The answer, in one sentence."""
    if not found:
        return "No verdict: no model is on the quantum side."
    judged = [verdict for verdict in found if verdict.comparison]
    if not judged:
        return f"No verdict: {'; '.join(dict.fromkeys(verdict.reason for verdict in found))}."
    if len(found) == 1:
        return f"{found[0].claim}."
    places = len({verdict.line.heading for verdict in found})
    tally = Counter(verdict.finding for verdict in found)
    rivals = {verdict.comparison.baseline.model for verdict in judged if verdict.comparison}
    only = len(rivals) == 1 and all(verdict.rivals == 1 for verdict in judged)
    rival = rivals.pop() if only else ""

    def who(finding: Finding) -> str:
        own = [verdict.line for verdict in found if verdict.finding == finding]
        names = list(dict.fromkeys(line.model for line in own))
        return f"{in_words(names)} {'is' if len(names) == 1 else 'are'}"

    def where(finding: Finding) -> str:
        return f" in {tally[finding]:,} of {counted(len(found), 'case')}" * (places > 1)

    parts = []
    if tally["better"]:
        parts.append(f"{who('better')} better than {rival or 'every baseline'}{where('better')}")
    if tally["worse"]:
        parts.append(f"{who('worse')} worse than {rival or 'a baseline'}{where('worse')}")
    if not parts:
        parts.append(f"no detectable difference from {rival or 'the baselines'}")
    if unjudged := tally["no verdict"]:
        parts.append(f"no verdict on {unjudged:,} of {counted(len(found), 'case')}")
    text = "; ".join(parts)
    if tally["better"]:
        return f"{text}."
    quantum = all(verdict.line.entry["quantum"] for verdict in found)
    return f"No {'quantum ' * quantum}advantage shown: {text}."
