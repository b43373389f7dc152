"""Stratified splits that keep each group on one side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from qbench.arrays import Floats, Ints
from qbench.digest import derived_seed
from qbench.evaluation.protocol import Protocol
from qbench.stages.base import SYNTHETIC

Split = tuple[Ints, Ints]  # training rows, scored rows


@dataclass(frozen=True, order=True)
class Fold:
    """One outer fit. That of the `external` cohort trains on every row of the dataset."""

    repeat: int
    index: int
    cohort: Literal["internal", "external"] = "internal"


@dataclass(frozen=True)
class _EachPartOut(Sequence[Split]):
    """Made on demand: as a list, the splits of leave-one-out would take rows² of memory."""

    parts: Ints  # of each row
    size: int

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int) -> Split:  # type: ignore[override]
        scored = self.parts == range(self.size)[index]
        return np.flatnonzero(~scored), np.flatnonzero(scored)


def _numbered(groups: Ints) -> Ints:
    """Groups as 0, 1, …, with each synthetic row in a group of its own."""
    apart = np.where(groups == SYNTHETIC, groups.max() + 1 + np.arange(len(groups)), groups)
    return np.unique(apart, return_inverse=True)[1]


def _deal(y: Ints, groups: Ints, shares: Floats, seed: int) -> Ints:
    """Each row's part, such that every part holds near its share of every class.

    Groups are shuffled, and each then joins the part where its classes are furthest behind. Groups
    of a rare class and large groups go first, because later ones can make up for them.
    """
    members = np.zeros((groups.max() + 1, y.max() + 1))
    np.add.at(members, (groups, y), 1)
    members /= np.maximum(members.sum(axis=0), 1)
    order = np.random.default_rng(seed).permutation(len(members))
    order = order[np.argsort(-members[order].max(axis=1), kind="stable")]
    filled = np.zeros((len(shares), members.shape[1]))
    part_of = np.empty(len(members), int)
    for group in order:
        own = members[group]
        # The small second term sends a tie to the emptier part.
        load = ((filled + own / 2) * (own + 1e-6 * own.max())).sum(axis=1) / shares
        part_of[group] = part = load.argmin()
        filled[part] += own
    return part_of[groups]


def k_fold(
    y: Ints, groups: Ints, folds: int | str, seed: int, *, stratify: bool
) -> Sequence[Split]:
    groups = _numbered(groups)
    strata, n_groups = y if stratify else np.zeros_like(y), groups.max() + 1
    if isinstance(folds, str) or folds == n_groups:
        parts, folds = groups, n_groups
    elif n_groups == len(y) and np.bincount(strata).min() >= folds:
        splitter = (StratifiedKFold if stratify else KFold)(folds, shuffle=True, random_state=seed)
        return list(splitter.split(y, y))
    else:
        parts = _deal(strata, groups, np.ones(folds), seed)
    return _EachPartOut(parts, int(folds))


def hold_out(y: Ints, groups: Ints, share: float, seed: int, *, stratify: bool) -> Split:
    """Set aside a count or a fraction of the rows. Without groups it is `train_test_split`."""
    groups = _numbered(groups)
    if groups.max() + 1 == len(y):
        train, test = train_test_split(
            np.arange(len(y)), test_size=share, random_state=seed, stratify=y if stratify else None
        )
        return train, test
    fraction = share if share < 1 else share / len(y)
    parts = _deal(y * stratify, groups, np.array([1 - fraction, fraction]), seed)
    return np.flatnonzero(parts == 0), np.flatnonzero(parts == 1)


def _split_seed(protocol: Protocol, seed: int) -> int:
    return seed if protocol.split_seed is None else protocol.split_seed


def outer_splits(
    y: Ints, groups: Ints, protocol: Protocol, seed: int, repeat: int
) -> Sequence[Split]:
    # The first repeat uses the seed itself, so that it can be checked against scikit-learn.
    seed = _split_seed(protocol, seed)
    seed = derived_seed(seed, repeat) if repeat else seed
    if protocol.holdout:
        return [hold_out(y, groups, protocol.holdout, seed, stratify=protocol.stratify)]
    return k_fold(y, groups, protocol.folds, seed, stratify=protocol.stratify)


def inner_splits(
    y: Ints, groups: Ints, protocol: Protocol, seed: int, fold: Fold
) -> Sequence[Split]:
    """Splits of one outer fold's training rows. They are always stratified."""
    seed = derived_seed(_split_seed(protocol, seed), repr(fold))
    if protocol.validation:
        return [hold_out(y, groups, protocol.validation, seed, stratify=True)]
    return k_fold(y, groups, protocol.inner_folds, seed, stratify=True)


def leaves_one_out(splits: Sequence[Split], groups: Ints) -> bool:
    """Whether each split scores a single group, so that metrics must be pooled over them."""
    return len(splits) > 1 and len(splits) == int(_numbered(groups).max()) + 1
