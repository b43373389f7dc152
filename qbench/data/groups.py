"""Which rows belong together, and so must stay on one side of every split."""

import re
from collections.abc import Hashable, Sequence
from hashlib import blake2b

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.data.annotations import patient_of
from qbench.data.cohort import Cohort
from qbench.data.identifiers import is_patient_name
from qbench.data.spec import DatasetSpec, Grouping
from qbench.data.words import id_key, unified
from qbench.errors import UserError

_COLUMNS_SEEN = 300
_FEWEST_PATIENTS = 6
_NARROW = 40

Keys = Sequence[Hashable]  # one for each row; an empty one ties its row to no other


def numbered(keys: Keys) -> Ints:
    """Each row's first row with the same key."""
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(key, row) if key else row for row, key in enumerate(keys)])


def merged(links: Sequence[Ints], count: int) -> Ints:
    """Groups 0, 1, … in order of appearance, from arrays that tie each row to another."""
    rows = np.arange(count)
    links = [link for link in links if (link != rows).any()]
    if not links:
        return rows
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges = np.tile(rows, len(links)), np.concatenate(links)
    graph = coo_array((np.ones(len(edges[0])), edges), shape=(count, count))
    return connected_components(graph, directed=False)[1].astype(int)


def patient_column(cohort: Cohort, label: int) -> int | None:
    """A column whose name and values say that it holds patients."""
    width = len(cohort.table.columns)
    names = cohort.columns.names
    for place in [*range(min(width, _COLUMNS_SEEN)), *range(width, len(names))]:
        free = place != label and names[place] not in cohort.disputed
        if (
            free
            and is_patient_name(names[place])
            and len(set(cohort.text(place))) >= _FEWEST_PATIENTS
        ):
            return place
    return None


def group_keys(cohort: Cohort, spec: DatasetSpec, group: Grouping) -> list[str]:
    values = cohort.values(group.column, spec.missing, "group")
    if group.pattern is None:
        return [id_key(value) for value in values]
    pattern, keys = re.compile(group.pattern), {}
    for value in set(values) - {""}:
        if found := pattern.match(value) or pattern.search(value):
            keys[value] = "\0".join(part or "" for part in found.groups() or [found[0]])
    if not keys:
        example = next(filter(None, values), "")
        raise UserError(
            f"the pattern {group.pattern!r} matches no value of {group.column!r}, such as"
            f" {example!r}.",
            key=("group", "pattern"),
        )
    return [id_key(keys.get(value, value)) for value in values]


def id_keys(cohort: Cohort) -> list[str]:
    return [patient_of(sample) for sample in unified(cohort.ids or [""] * len(cohort))]


def _row_keys(X: Floats) -> list[bytes]:
    # Adding zero makes −0 equal to 0.
    return [blake2b(np.nan_to_num(row, nan=np.inf) + 0.0, digest_size=16).digest() for row in X]


def copies(parts: Sequence[Floats], columns: Ints) -> Ints:
    """Each row's first identical row, through all the parts."""
    # A few columns tell nearly all rows apart, so that only the rest are compared in full.
    few = columns[:: max(1, len(columns) // _NARROW)]
    glimpse = np.nan_to_num(np.vstack([X[:, few] for X in parts]), nan=np.inf) + 0.0
    first = numbered([row.tobytes() for row in glimpse])
    if len(few) == len(columns):
        return first
    rows = [row for X in parts for row in X]
    suspect = np.bincount(first)[first] > 1
    return numbered(
        [s and _row_keys(row[None, columns])[0] for s, row in zip(suspect, rows, strict=True)]
    )


def alike_by_chance(X: Floats, columns: Ints, first: Ints) -> bool:
    """Whether the features have so few values that different patients would match this often."""
    if len(columns) > _NARROW:
        return False
    sizes = np.bincount(first)
    originals = X[first == np.arange(len(first))][:, columns]
    chance = len(X) * (len(X) - 1) / 2
    for column in originals.T:
        counts = np.unique(column, return_counts=True)[1]
        if counts.max() == 1 and len(column) > _FEWEST_PATIENTS:
            return False
    for column in X[:, columns].T:
        chance *= ((np.unique(column, return_counts=True)[1] / len(X)) ** 2).sum()
    return bool(2 * chance >= (sizes * (sizes - 1) / 2).sum() > 0)
