"""Groups over both cohorts at once, and what the audit says of them."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from qbench.arrays import Bools, Floats, Ints
from qbench.data.annotations import patient_of
from qbench.data.dataset import Finding
from qbench.data.groups import alike_by_chance, copies, group_keys, grouping_of, linked, merged
from qbench.data.labels import Labelled
from qbench.data.pictures import lookalikes
from qbench.data.words import counted
from qbench.errors import UserError

_EXAMPLES = 2


def _counts_from_start(keys: Sequence[str]) -> bool:
    return all(key.isdigit() for key in keys) and not {"0", "1"}.isdisjoint(keys)


def _across(keys: Sequence[Sequence[str]], *, comparable: bool) -> Ints:
    """Two files that each count 1, 2, 3 … do not mean the same patients by that."""
    if not comparable and all(map(_counts_from_start, keys)):
        return linked([(side, key) for side, own in enumerate(keys) for key in own])
    return linked(list(chain(*keys)))


def _repeats(link: Ints) -> Ints:
    return np.flatnonzero(link != np.arange(len(link)))


class Relatives:
    """Rows are numbered through the training cohort, and then through any test cohort."""

    def __init__(self, sides: Sequence[Labelled]) -> None:
        self._sides, self._train, self._count = sides, sides[0].cohort, len(sides[0].labels)
        self._ungrouped = sides[0].spec.ungrouped
        self._samples = list(chain(*(side.cohort.samples for side in sides)))
        self._groupings = [grouping_of(side.cohort, side.spec, side.column) for side in sides]
        if sides[-1].spec.ungrouped and not self._ungrouped:
            self._groupings[-1] = None
        self.column = self._groupings[0].column if self._groupings[0] else None
        self.findings: list[Finding] = []

    def _named_links(self) -> dict[str, Ints]:
        by_column, by_id = [], []
        for side, group in zip(self._sides, self._groupings, strict=True):
            nothing = [""] * len(side.labels)
            by_column.append(group_keys(side.cohort, side.spec, group) if group else nothing)
            ids = None if side.cohort.table.image_size else side.cohort.ids  # just file names
            by_id.append(list(map(patient_of, ids)) if ids else nothing)
        if self.column and not self._ungrouped and (blank := by_column[0].count("")):
            text = (
                f"{self.column!r} is blank in {counted(blank, 'row')}. A split may part such a row"
                " from its patient's others, so fill it in, as below merged cells."
            )
            self._note("blank_groups", text, warning=True)
        one_file = len({(side.spec.path, side.spec.table) for side in self._sides}) == 1
        told, own = self._sides[0].spec.group, self._groupings[0]
        guessed = own and own.pattern and not (told and told.pattern)
        cause = f"by {self.column!r}" + " without its last letter" * bool(guessed)
        return {
            cause: _across(by_column, comparable=one_file or told is not None),
            "by their ids": _across(by_id, comparable=one_file),
        }

    def _examples(self, link: Ints, rows: Ints) -> str:
        named = ([self._samples[link[row]], self._samples[row]] for row in rows[:_EXAMPLES])
        pairs = [" = ".join(dict.fromkeys(pair)) for pair in named]
        return "; ".join(pairs) + "; …" * (len(rows) > _EXAMPLES)

    def _note(self, code: str, text: str, *, warning: bool = False) -> None:
        self.findings.append(Finding(code=code, text=text, warning=warning))

    def _copies(self, parts: Sequence[Floats], columns: Ints) -> Ints:
        first, what = copies(parts, columns), "Rows that repeat another"
        if self._train.table.image_size:
            distinct = np.flatnonzero(first == np.arange(len(first)))
            pixels, alike = np.vstack([X[:, columns] for X in parts]), first.copy()
            alike[distinct] = distinct[lookalikes(pixels[distinct])]
            first, what = merged([alike]), "Images that repeat another, or nearly"
        elif alike_by_chance(parts[0], columns, first[: self._count]):
            self._note("chance", "With so few values, rows match by chance. They are not grouped.")
            return np.arange(len(first))
        if len(repeats := _repeats(first[: self._count])):
            self._note(
                "duplicates", f"{what}: {len(repeats):,} ({self._examples(first, repeats)})."
            )
        return first

    def _note_conflicts(self, first: Ints, y: Ints) -> None:
        ids_are_samples = self._train.ids and (self._train.id_name or "") != self.column
        same_id = linked(self._train.ids if self._train.ids and ids_are_samples else [""] * len(y))
        same_id = np.r_[same_id[: self._count], self._count : len(y)]
        original = np.where(y != y[first], first, same_id)
        if len(clashes := np.flatnonzero(y != y[original])):
            text = (
                f"The same sample has conflicting labels in {counted(len(clashes), 'case')}"
                f" ({self._examples(original, clashes)}). Each row keeps its label."
            )
            self._note("conflicting_labels", text, warning=True)

    def _shared(self, groups: Ints, y: Ints) -> Bools:
        """The training rows that have a relative in the test cohort."""
        ours, theirs = np.split(groups, [self._count])
        if not (shared := np.isin(ours, theirs)).any():
            return shared
        rows = self._count + np.flatnonzero(theirs < self._count)
        text = (
            f"The cohorts overlap: {counted(len(rows), 'row')} of {self._sides[1].cohort.source}"
            f" and {shared.sum():,} of {self._train.source} are the same patients or copies"
            f" ({self._examples(groups, rows)})."
        )
        if self._ungrouped:
            fate = "With `group: none` they stay in training, so the external scores leak."
            self._note("shared_patients", f"{text} {fate}", warning=True)
            return np.zeros_like(shared)
        if len(np.unique(y[: self._count][~shared])) < len(np.unique(y[: self._count])):
            raise UserError(
                f"{text} Without them, training lacks a class. If equal ids are different people,"
                " set `id: none` and `group: none` under `test`.",
                key=("test",),
            )
        self._note("shared_patients", f"{text} They are left out of training.")
        return shared

    def grouped(self, parts: Sequence[Floats], y: Ints, columns: Ints) -> tuple[Ints, Ints]:
        """Every row's group, and the training rows that may stay. `columns` are the features."""
        links = self._named_links() | {"as copies": self._copies(parts, columns)}
        self._note_conflicts(links["as copies"], y)
        groups = merged(list(links.values()))
        kept = np.flatnonzero(~self._shared(groups, y))
        causes = ", ".join(name for name, link in links.items() if (link[kept] != kept).any())
        if causes and self._ungrouped:
            text = f"Some rows belong together ({causes}), but `group: none` lets splits part them."
            self._note("ungrouped", text, warning=True)
        elif causes:
            total = counted(len(np.unique(groups[kept])), "group")
            self._note("groups", f"The rows form {total} ({causes}), which no split divides.")
        return np.arange(len(y)) if self._ungrouped else groups, kept
