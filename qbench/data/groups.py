"""Which rows belong together, and so must stay on one side of every split.

A link is an array that ties each row to another row, or to itself.
"""

import re
from collections.abc import Hashable, Sequence

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.data.cohort import Cohort
from qbench.data.identifiers import FEWEST_IDS, is_patient_name
from qbench.data.spec import DatasetSpec, Grouping
from qbench.data.words import id_key
from qbench.digest import digest
from qbench.errors import UserError

_COLUMNS_SEEN = 300
_NARROW = 40
_LETTERED = r"(.*\d)[-_ ]?[A-Za-z]$"  # as 212A and 212B, a patient's tumour and normal tissue


def linked(keys: Sequence[Hashable]) -> Ints:
    """Each row's first row with the same key. An empty key ties its row to no other."""
    if not any(keys) or len(set(keys)) == len(keys):
        return np.arange(len(keys))
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(key, row) if key else row for row, key in enumerate(keys)])


def merged(links: Sequence[Ints]) -> Ints:
    """Each row's first row among all that the links connect it to."""
    rows = np.arange(len(links[0]))
    if all((link == rows).all() for link in links):
        return rows
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges = np.tile(rows, len(links)), np.concatenate(links)
    graph = coo_array((np.ones(len(edges[0])), edges), shape=(len(rows), len(rows)))
    groups = connected_components(graph, directed=False)[1]
    return np.unique(groups, return_index=True)[1][groups]


def _patient_column(cohort: Cohort, label: int) -> Grouping | None:
    width, names = len(cohort.table.columns), cohort.columns.names
    for place in [*range(min(width, _COLUMNS_SEEN)), *range(width, len(names))]:
        named = is_patient_name(names[place]) and names[place] not in cohort.disputed
        if named and place != label and len(set(cohort.text(place))) >= FEWEST_IDS:
            return Grouping(column=names[place], pattern=None)
    return None


def grouping_of(cohort: Cohort, spec: DatasetSpec, label: int) -> Grouping | None:
    """The user's, or a column whose name says that it holds patients."""
    group = _patient_column(cohort, label) if spec.ungrouped or not spec.group else spec.group
    if group and not group.pattern:
        values = [value for value in cohort.values(group.column, spec.missing, "group") if value]
        stems = [found[1] for value in values if (found := re.match(_LETTERED, value))]
        if len(set(values)) == len(values) == len(stems) > len(set(stems)) >= FEWEST_IDS:
            return Grouping(column=group.column, pattern=_LETTERED)
    return group


def group_keys(cohort: Cohort, spec: DatasetSpec, group: Grouping) -> list[str]:
    values = cohort.values(group.column, spec.missing, "group")
    pattern, keys = re.compile(group.pattern or ".*"), {}
    for value in set(values) - {""}:
        if found := pattern.search(value):
            keys[value] = "\0".join(part or "" for part in found.groups() or [found[0]])
    if group.pattern and not keys:
        example = next(filter(None, values), "")
        raise UserError(
            f"the pattern {group.pattern!r} matches no value of {group.column!r}, such as"
            f" {example!r}.",
            key=("group", "pattern"),
        )
    return [id_key(keys.get(value, value)) for value in values]


def _comparable(values: Floats) -> Floats:
    return np.nan_to_num(values, nan=np.inf) + 0.0  # adding zero makes −0 into 0


def copies(parts: Sequence[Floats], columns: Ints) -> Ints:
    """Each row's first identical row, through all the parts."""
    # A few columns tell nearly all rows apart, so that only the rest are compared in full.
    few = columns[:: max(1, len(columns) // _NARROW)]
    rows = np.ascontiguousarray(_comparable(np.vstack([X[:, few] for X in parts])))
    first = linked(rows.view(f"V{rows[0].nbytes}").ravel().tolist())
    if len(few) == len(columns) or (first == np.arange(len(first))).all():
        return first
    suspects = zip(np.bincount(first)[first] > 1, (row for X in parts for row in X), strict=True)
    return linked([like and digest(_comparable(row[columns])) for like, row in suspects])


def alike_by_chance(X: Floats, columns: Ints, first: Ints) -> bool:
    """Whether the features have so few values that different patients would match this often."""
    sizes = np.bincount(first)
    if len(columns) > _NARROW or sizes.max() == 1:
        return False
    expected = len(X) * (len(X) - 1.0)
    for column in X[:, columns].T:
        counts = np.unique(column, return_counts=True)[1]
        if len(counts) == np.count_nonzero(sizes) >= FEWEST_IDS:  # a measurement
            return False
        expected *= ((counts / len(X)) ** 2).sum()
    return bool(2 * expected >= (sizes * (sizes - 1)).sum())
