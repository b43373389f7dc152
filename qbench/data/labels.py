"""Which rows take part, and the class of each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qbench.arrays import Ints
from qbench.data.cohort import Cohort
from qbench.data.dataset import Finding
from qbench.data.spec import DatasetSpec
from qbench.data.words import counted, label_key, number_of, unified
from qbench.errors import UserError, listing, unknown

MOST_CLASSES = 100
_OBVIOUS = ({"0", "1"}, {"false", "true"})


@dataclass(frozen=True)
class Labelled:
    cohort: Cohort
    spec: DatasetSpec
    column: int
    labels: list[str]

    def take(self, rows: Ints, *findings: Finding) -> "Labelled":
        cohort = self.cohort.take(rows, *findings)
        return Labelled(cohort, self.spec, self.column, [self.labels[row] for row in rows.tolist()])


def tally(labels: Sequence[str]) -> str:
    return listing(f"{label} ({count:,})" for label, count in Counter(labels).most_common())


def _spelling(what: str, wanted: str, present: set[str], *key: str | int) -> str:
    """The value in the file that the user means."""
    by_key = {label_key(value): value for value in sorted(present - {""})}
    if label_key(wanted) not in by_key:
        raise UserError(unknown(what, wanted, by_key.values()), key=key)
    return by_key[label_key(wanted)]


def filtered(cohort: Cohort, spec: DatasetSpec) -> Cohort:
    kept = np.ones(len(cohort), bool)
    for name, wanted in (spec.where or {}).items():
        values = cohort.values(name, spec.missing, "where", name)
        allowed = {_spelling(f"{name} value", one, set(values), "where", name) for one in wanted}
        kept &= [value in allowed for value in values]
    if not kept.any():
        raise UserError("no row meets every condition of `where`.", key=("where",))
    text = f"`where` keeps {kept.sum():,} of {len(kept):,} rows."
    return cohort.take(np.flatnonzero(kept), *[Finding(code="where", text=text)] * bool(spec.where))


def _subset(labels: Sequence[str], size: int, seed: int) -> Ints:
    """Each class in proportion, with the spare places going to the largest remainders."""
    y = np.unique(labels, return_inverse=True)[1]
    shares = np.bincount(y) * size / len(y)
    counts = shares.astype(int)
    counts[np.argsort(counts - shares, kind="stable")[: size - counts.sum()]] += 1
    order = np.random.default_rng(seed).permutation(len(y))
    return np.sort(np.concatenate([order[y[order] == k][:n] for k, n in enumerate(counts)]))


def labelled(cohort: Cohort, spec: DatasetSpec, *, every_class: bool = True) -> Labelled:
    """The rows that `where`, `classes` and `sample` keep. A test cohort may lack some classes."""
    if (name := spec.label or cohort.table.label) is None:
        raise UserError(
            f"`label` must name the column of classes. `qbench init {cohort.source}` lists some."
        )
    column = cohort.find(name, "label")
    cohort = filtered(cohort, spec)
    typed = cohort.text(column)
    labels, findings = unified(typed, spec.missing), []
    if merged := sorted((a, b) for a, b in set(zip(typed, labels, strict=True)) if b and a != b):
        text = (
            f"Spellings of one label are merged: {listing(f'{a!r} as {b!r}' for a, b in merged)}."
        )
        findings.append(Finding(code="spellings", text=text))
    if blank := labels.count(""):
        text = f"Left out for want of a label: {counted(blank, 'row')}."
        findings.append(Finding(code="unlabelled", text=text))
    if spec.classes:
        present, class_of = set(labels), dict[str, str]()
        for new, members in spec.classes.items():
            for member in members:
                if every_class or label_key(member) in map(label_key, present):
                    old = _spelling("label", member, present, "classes")
                    if class_of.setdefault(old, new) != new:
                        raise UserError(f"{old!r} is in two classes.", key=("classes",))
        if others := [label for label in labels if label and label not in class_of]:
            findings.append(Finding(code="classes", text=f"`classes` leaves out {tally(others)}."))
        labels = [class_of.get(label, "") for label in labels]
    if not any(labels):
        raise UserError(f"no row of {cohort.source} has a label in {name!r}.", key=("label",))
    rows = np.flatnonzero(np.array(labels, object))
    if spec.sample and spec.sample < len(rows):
        text = f"`sample` keeps {spec.sample:,} of {len(rows):,} rows."
        findings.append(Finding(code="sample", text=text))
        rows = rows[_subset([labels[row] for row in rows], spec.sample, spec.sample_seed)]
    return Labelled(cohort, spec, column, labels).take(rows, *findings)


def _in_order(label: str) -> tuple[float, str]:
    return float(np.nan_to_num(number_of(label), nan=np.inf)), label_key(label)


def obvious_positive(classes: set[str]) -> str | None:
    by_key = {label_key(label): label for label in classes}
    return next((by_key[max(pair)] for pair in _OBVIOUS if by_key.keys() == pair), None)


def classes_of(labels: Sequence[str], positive: str | None) -> tuple[str, ...]:
    """In order. Of two, the positive one is last."""
    present = set(labels)
    if len(present) < 2:
        raise UserError(
            f"there is one class only: {tally(labels)}. A classifier needs two. Check `label`,"
            " `classes` and `where`.",
            key=("label",),
        )
    if len(present) > MOST_CLASSES:
        raise UserError(
            f"the label has {len(present):,} different values, and the limit is {MOST_CLASSES}"
            " classes. Is it a measurement or an id?",
            key=("label",),
        )
    positive = positive and _spelling("label", positive, present, "positive")
    if len(present) > 2:
        if positive:
            raise UserError(
                f"`positive` is for two classes, and there are {len(present)}: {tally(labels)}."
                " Keep two with `classes`, or leave `positive` out.",
                key=("positive",),
            )
        return tuple(sorted(present, key=_in_order))
    if not (positive := positive or obvious_positive(present)):
        raise UserError(
            f"which class is the positive one, the one to detect? Set `positive` to one of:"
            f" {tally(labels)}.",
            key=("label",),
        )
    return (*(present - {positive}), positive)
