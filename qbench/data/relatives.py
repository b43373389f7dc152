"""Groups over both cohorts at once, and what the audit says of them."""

from collections.abc import Sequence

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.data import groups as grouping
from qbench.data.dataset import Finding
from qbench.data.labels import Labelled
from qbench.data.pictures import lookalikes
from qbench.data.spec import DatasetSpec, Grouping
from qbench.data.words import counted
from qbench.errors import UserError, listing

_EXAMPLES = 3


def _counts_from_start(keys: Sequence[str]) -> bool:
    """Ids 1, 2, 3 … in two files are two files' row numbers."""
    return all(key.isdigit() for key in keys) and not {"0", "1"}.isdisjoint(keys)


def _joined(keys: Sequence[Sequence[str]], *, one_file: bool) -> Ints:
    apart = not one_file and all(map(_counts_from_start, keys))
    return grouping.numbered(
        [key and (side * apart, key) for side, own in enumerate(keys) for key in own]
    )


class Relatives:
    """The training cohort comes first in `sides`, and then any test cohort."""

    def __init__(self, sides: Sequence[tuple[Labelled, DatasetSpec]]) -> None:
        self._sides, (self._train, self._spec) = sides, sides[0]
        self._samples = [sample for side, _ in sides for sample in side.cohort.samples]
        self._groupings = [self._grouping(side, spec) for side, spec in sides]
        self.column = self._groupings[0] and self._groupings[0].column

    @staticmethod
    def _grouping(side: Labelled, spec: DatasetSpec) -> Grouping | None:
        if spec.group and not spec.ungrouped:
            return spec.group
        place = grouping.patient_column(side.cohort, side.column)
        return None if place is None else Grouping(column=side.cohort.columns.names[place])

    def _by_name(self) -> list[Ints]:
        by_column = [
            grouping.group_keys(side.cohort, spec, group) if group else [""] * len(side.labels)
            for (side, spec), group in zip(self._sides, self._groupings, strict=True)
        ]
        by_id = [grouping.id_keys(side.cohort) for side, _ in self._sides]
        one_file = len({(spec.path, spec.table) for _, spec in self._sides}) == 1
        # A column that the user names as the patient means the same in both cohorts.
        named = self._spec.group is not None
        return [_joined(by_column, one_file=one_file or named), _joined(by_id, one_file=one_file)]

    def _examples(self, first: Ints, rows: Ints) -> str:
        named = ([self._samples[first[row]], self._samples[row]] for row in rows[:_EXAMPLES])
        pairs = [" = ".join(dict.fromkeys(pair)) for pair in named]
        return listing(pairs) + ", …" * (len(rows) > _EXAMPLES)

    def _about_copies(self, first: Ints, y: Ints, what: str, code: str) -> list[Finding]:
        repeats = np.flatnonzero(first != np.arange(len(first)))
        if not len(repeats):
            return []
        ungrouped = self._spec.ungrouped
        fate = (
            "With `group: none` they can straddle a split."
            if ungrouped
            else "Each stays with its original."
        )
        text = f"{what}: {len(repeats):,} ({self._examples(first, repeats)}). {fate}"
        findings = [Finding(code=code, text=text, warning=ungrouped)]
        if len(clashes := repeats[y[repeats] != y[first[repeats]]]):
            text = (
                f"The same sample has conflicting labels in {counted(len(clashes), 'case')}"
                f" ({self._examples(first, clashes)}). All are kept, so some must be scored wrong."
            )
            findings.append(Finding(code="conflicting_labels", text=text, warning=True))
        return findings

    def _copies(
        self, parts: Sequence[Floats], y: Ints, columns: Ints
    ) -> tuple[Ints, list[Finding]]:
        count, rows = len(parts[0]), np.arange(len(y))
        if not len(columns):
            return rows, []
        first, what = grouping.copies(parts, columns), "Rows that repeat another"
        if self._train.cohort.table.image_size:
            alike = lookalikes(np.vstack([X[:, columns] for X in parts]))
            first = grouping.numbered((grouping.merged([first, alike], len(y)) + 1).tolist())
            what = "Images that repeat another, perhaps resized or saved anew"
        elif grouping.alike_by_chance(parts[0], columns, first[:count]):
            text = "With so few values, rows are identical by chance. Those are not grouped."
            return rows, [Finding(code="coincidences", text=text)]
        return first, self._about_copies(first[:count], y, what, "duplicates")

    def grouped(
        self, parts: Sequence[Floats], codes: Sequence[Ints], columns: Ints
    ) -> tuple[list[Ints], Ints, list[Finding]]:
        """Each side's groups, the training rows that may stay, and findings."""
        y, count = np.concatenate(codes), len(codes[0])
        by_column, by_id = self._by_name()
        first, findings = self._copies(parts, y, columns)
        same_id = grouping.numbered(self._train.cohort.ids or [""] * count)
        same_id = np.where(first[:count] == first[same_id], np.arange(count), same_id)
        if self._train.cohort.id_name != self.column or self.column is None:
            findings += self._about_copies(
                same_id, y, "Rows with an earlier row's id", "repeated_ids"
            )
        groups = grouping.merged([by_column, by_id, first], len(y))
        causes = {
            f"by {self.column!r}": by_column,
            "by patient or sample id": by_id,
            "as copies": first,
        }
        used = [name for name, link in causes.items() if (link[:count] != np.arange(count)).any()]
        if used and not self._spec.ungrouped:
            total = counted(len(np.unique(groups[:count])), "group")
            text = f"The rows form {total} ({', '.join(used)}), and no split divides a group."
            findings.insert(0, Finding(code="groups", text=text))
        elif used and used != ["as copies"]:
            text = (
                "Some patients have several rows, and with `group: none` they can straddle a split."
            )
            findings.append(Finding(code="ungrouped", text=text, warning=True))
        shared = np.isin(groups[:count], groups[count:])
        if shared.any():
            findings.append(self._about_overlap(groups, shared, codes[0]))
        if self._spec.ungrouped:
            return [np.arange(len(own)) for own in codes], np.arange(count), findings
        return [groups[:count], groups[count:]], np.flatnonzero(~shared), findings

    def _about_overlap(self, groups: Ints, shared: np.ndarray, y: Ints) -> Finding:
        count, (train, test) = len(shared), (side.cohort.source for side, _ in self._sides)
        theirs = count + np.flatnonzero(np.isin(groups[count:], groups[:count]))
        examples = self._examples(grouping.numbered((groups + 1).tolist()), theirs)
        text = (
            f"The cohorts overlap: {counted(len(theirs), 'row')} of {test} and {shared.sum():,} of"
            f" {train} are the same patients or copies ({examples})."
        )
        if self._spec.ungrouped:
            text += " With `group: none` they stay in training, so the external scores leak."
            return Finding(code="shared_patients", text=text, warning=True)
        if len(np.unique(y[~shared])) < len(np.unique(y)):
            raise UserError(
                f"{text} Without them, training lacks a class. If equal ids are different people,"
                " set `id: none` under `test`.",
                key=("test",),
            )
        return Finding(code="shared_patients", text=f"{text} They are left out of training.")
