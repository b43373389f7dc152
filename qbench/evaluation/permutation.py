"""Labels for a permutation test: shuffled as far as the cohort's structure allows."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from qbench.arrays import Ints


def permuted_labels(y: Ints, groups: Ints, batches: Sequence[str] | None, seed: int) -> Ints:
    """Labels that keep whatever the groups and batches alone would reveal.

    Groups of one class exchange labels whole, with groups from the same batches. In a group of
    several classes, such as a patient's tumour and normal tissue, rows of one batch exchange them.
    """
    sites = np.unique(np.zeros(len(y)) if batches is None else batches, return_inverse=True)[1]
    order = np.argsort(groups, kind="stable")
    exchangeable: dict[object, list[Ints]] = defaultdict(list)
    for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        if len(set(y[rows].tolist())) == 1:
            exchangeable[frozenset(sites[rows].tolist())].append(rows)
        else:
            for row in rows:
                exchangeable[groups[row], sites[row]].append(np.array([row]))
    rng, shuffled = np.random.default_rng(seed), y.copy()
    for units in exchangeable.values():
        labels = rng.permutation([y[rows[0]] for rows in units])
        shuffled[np.concatenate(units)] = labels.repeat([len(rows) for rows in units])
    return shuffled
