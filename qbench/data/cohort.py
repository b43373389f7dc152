"""Samples in rows, with their ids and annotations, before any column is given a role."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from qbench.arrays import Ints
from qbench.data.dataset import Finding
from qbench.data.table import Table
from qbench.data.words import distinct, id_key, tidy, unified
from qbench.errors import UserError, unknown


class Columns:
    """Finds a name as it is written, or else as the only one that differs just in spelling."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._exact = {name: place for place, name in enumerate(names)}

    @cached_property
    def _respelt(self) -> dict[str, int]:
        places: dict[str, int] = {}
        for place, key in enumerate(map(id_key, self.names)):
            places[key] = -1 if key in places else place
        return places

    def place(self, name: str) -> int:
        """Or −1."""
        place = self._exact.get(name)
        return self._respelt.get(id_key(tidy(name)), -1) if place is None else place

    def places(self, names: Sequence[str]) -> Ints:
        """No column stands for two names."""
        places = np.array([self.place(name) for name in names], int)
        exact = np.array([name in self._exact for name in names], bool)
        claims = np.bincount(places + 1, minlength=1)[places + 1]
        return np.where(exact | (claims == 1), places, -1)


@dataclass(frozen=True, kw_only=True, eq=False)
class Cohort:
    """Columns are numbered through the table and then through the notes."""

    source: str
    table: Table
    notes: Table
    ids: list[str] | None
    id_name: str | None = None
    rows: Ints  # each sample's place in the file, from 1
    disputed: dict[str, str] = field(default_factory=dict)  # a column, and a sample it is unsure of
    repeated_names: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def columns(self) -> Columns:
        return Columns(distinct(self.table.columns + self.notes.columns))

    @cached_property
    def samples(self) -> list[str]:
        """The ids, or else the rows' numbers."""
        if self.ids is None:
            return list(map(str, self.rows.tolist()))
        return [name or str(row) for name, row in zip(self.ids, self.rows.tolist(), strict=True)]

    def find(self, name: str, *key: str | int) -> int:
        """A column's place. `key` is the setting that names it."""
        if (place := self.columns.place(name)) < 0:
            hint = unknown("column", name, self.columns.names)
            raise UserError(f"{self.source}: {hint}", key=key)
        return place

    def holder(self, place: int) -> tuple[Table, int]:
        width = len(self.table.columns)
        if place < width:
            return self.table, place
        if sample := self.disputed.get(name := self.notes.columns[place - width]):
            raise UserError(
                f"the annotations have several rows for {sample!r}, which differ in {name!r}."
                " Keep one row for each sample."
            )
        return self.notes, place - width

    def text(self, place: int) -> list[str]:
        table, column = self.holder(place)
        return table.text(column)

    def values(self, name: str, missing: Collection[str], *key: str | int) -> list[str]:
        """A column as categories. The ids go by the name `id` if no column does."""
        if name.lower() in ("id", "sample") and self.columns.place(name) < 0 and self.ids:
            return self.ids
        return unified(self.text(self.find(name, *key)), missing)

    def take(self, rows: Ints, *findings: Finding) -> "Cohort":
        if len(rows) == len(self) and not findings:
            return self
        return replace(
            self,
            table=self.table.take(rows),
            notes=self.notes.take(rows),
            ids=self.ids and [self.ids[row] for row in rows.tolist()],
            rows=self.rows[rows],
            findings=self.findings + findings,
        )
