"""The words around the ten-metric table, wherever it is shown."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isnan

from qbench.data.words import counted
from qbench.report.diagnostics import grid_edges
from qbench.report.lines import Line
from qbench.report.wording import in_words, metric_name, p_value

_MOST_PREAMBLE = 8
_SAME_ROWS = (
    "On one test set, or under leave-one-out, ± is between fits that score the same rows."
    " metrics.csv has the intervals."
)


@dataclass(frozen=True)
class Remark:
    text: str
    warning: bool = False


def label(line: Line) -> str:
    """The model's name, with whatever makes its numbers less than they seem."""
    return line.model + " (LEAK)" * bool(line.entry["leaks"]) + " (partial)" * bool(line.missing)


def cohort_sentence(line: Line) -> str:
    data = line.dataset
    classes = [f"{c} ({n:,})" for c, n in zip(data["classes"], data["class_counts"], strict=True)]
    n_groups = len(set(data["groups"]))
    groups = f" in {n_groups:,} groups" if n_groups < len(data["groups"]) else ""
    labels = f"Classes, macro-averaged: {in_words(classes)}"
    if len(classes) == 2:
        labels = f"Positive class: {classes[1]}; negative: {classes[0]}"
    cohort = "External cohort" if line.cohort == "external" else "Data"
    return f"{cohort}: {data['name']}, {len(data['samples']):,} rows{groups}. {labels}."


def scheme(line: Line) -> str:
    protocol = line.entry["evaluation"]
    text = f"{protocol['folds']}-fold cross-validation"
    if line.entry["pooled"]:
        text = "leave-one-out, with predictions pooled over the folds"
    elif protocol["holdout"]:
        text = "one held-out test set"
    if protocol["repeats"] > 1:
        text += f", repeated {protocol['repeats']} times"
    if protocol["restarts"] > 1:
        text += f", with {protocol['restarts']} restarts"
    return text


def one_for_each_dataset(lines: Sequence[Line]) -> list[Line]:
    return list({id(line.dataset): line for line in lines}.values())


def preamble(lines: Sequence[Line]) -> list[str]:
    cohorts = list(dict.fromkeys(map(cohort_sentence, one_for_each_dataset(lines))))
    if len(cohorts) > _MOST_PREAMBLE:
        cohorts = [f"Data: {len(cohorts):,} cohorts, whose classes are in metrics.csv."]
    schemes = in_words(list(dict.fromkeys(map(scheme, lines))))
    spread = ": mean ± SD" * any(len(line.measurements) > 1 for line in lines)
    return [*cohorts, f"Scored by {schemes}{spread}."]


def _facts(line: Line) -> Iterator[Remark]:
    if leaks := "; ".join(line.entry["leaks"]):
        yield Remark(f"LEAK: {leaks}. These scores are not to be trusted.", True)
    for backend in line.backends:
        yield Remark(f"ran on {backend}.")
    if not isnan(p := line.permutation_p):
        metric, shuffles = metric_name(line.entry["select_by"]), len(line.shuffled)
        yield Remark(f"{metric} against {counted(shuffles, 'label shuffle')}, {p_value(p)}.")
    for failure in dict.fromkeys((r["stage"], r["failed"]) for r in line.recorded("failed")):
        yield Remark("a diagnostic of {} failed, which changes no score ({}).".format(*failure))


def _tallies(lines: Sequence[Line]) -> Iterator[Remark]:
    """Of one model, summed over the sweep."""
    tasks, outcomes = sum(line.n_tasks for line in lines), [o for x in lines for o in x.outcomes]
    for cause, count in Counter(cause for line in lines for cause in line.missing).items():
        yield Remark(f"{count:,} of {tasks:,} folds are missing: {cause}", True)
    if constant := sum(line.constant_fits for line in lines):
        finals = sum(len(line.fits) for line in lines)
        yield Remark(f"predicted one class for every row in {constant:,} of {finals:,} folds.")
    if edges := grid_edges(lines):
        remedy = "Give it a wider `grid`; `qbench list classifiers` shows the defaults."
        yield Remark(f"best on the edge of its grid ({', '.join(edges)}). {remedy}")
    fits, notes = sum(o["fits"] for o in outcomes), Counter[str]()
    for outcome in outcomes:
        notes.update(outcome["notes"])
    for note, count in notes.items():
        yield Remark(f"{note} ({count:,} of {fits:,} fits).")
    if gaps := "; ".join(_undefined(lines)):
        yield Remark(f"undefined, so left out of the mean: {gaps}.")


def _undefined(lines: Sequence[Line]) -> Iterator[str]:
    total, alike = sum(len(line.measurements) for line in lines), defaultdict(list)
    for (name, label), count in sum((line.undefined for line in lines), Counter()).items():
        alike[label, count].append(name.upper())
    for (label, count), names in alike.items():
        of_class = f" of class {label}" * bool(label)
        yield f"{in_words(names)}{of_class} in {count:,} of {counted(total, 'fold')}"


def _subject(holding: Sequence[Line], total: int) -> str:
    if len(holding) == total:
        return holding[0].model
    where = holding[0].heading if len(holding) == 1 else f"{len(holding):,} of {total:,} rows"
    return f"{holding[0].model} ({where})"


def caveats(lines: Sequence[Line]) -> list[str]:
    return list(dict.fromkeys(line.dataset["caveat"] for line in lines if line.dataset["caveat"]))


def remarks(lines: Sequence[Line]) -> list[Remark]:
    """What a reader of the table must know, each said once, warnings last."""
    models: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        models[line.model].append(line)
    subjects = defaultdict(list)
    for model, own in models.items():
        holding = defaultdict(list)
        for line in own:
            for remark in _facts(line):
                holding[remark].append(line)
        for remark, where in holding.items():
            subjects[remark].append(_subject(where, len(own)))
        for remark in _tallies(own):
            subjects[remark].append(model)
    found = [Remark(f"{', '.join(who)}: {r.text}", r.warning) for r, who in subjects.items()]
    if any(len(x.measurements) > 1 and (x.pooled or x.n_tasks == 1) for x in lines):
        found.append(Remark(_SAME_ROWS))
    several = len({line.dataset["name"] for line in lines if line.cohort == "internal"}) > 1
    for line in lines:
        texts = [*(f["text"] for f in line.audit() if f["warning"]), *caveats([line])]
        found += [Remark(f"{line.dataset['name']}: " * several + text, True) for text in texts]
    return sorted(dict.fromkeys(found), key=lambda remark: remark.warning)
