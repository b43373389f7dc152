"""Whether the classes and groups can fill the folds, checked before any work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from qbench.arrays import Ints
from qbench.data.dataset import Dataset
from qbench.errors import UserError
from qbench.evaluation.model import Model
from qbench.evaluation.protocol import Protocol
from qbench.evaluation.splits import Fold, Split, inner_splits, leaves_one_out, outer_splits


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The outer splits of one dataset under one protocol."""

    folds: int
    pooled: bool  # each fold scores one group, so metrics are pooled over the folds
    fewest_rows: tuple[int, ...]  # of each class, on the smallest training side
    most_rows: tuple[int, ...]  # on the largest
    fewest_groups: tuple[int, ...]  # of each class, on any training side
    largest_group: int


def _groups_by_class(dataset: Dataset, rows: Ints) -> Ints:
    k = len(dataset.classes)
    return np.bincount(np.unique(dataset.groups[rows] * k + dataset.y[rows]) % k, minlength=k)


def _counts(dataset: Dataset) -> str:
    rows = np.bincount(dataset.y, minlength=len(dataset.classes))
    groups = _groups_by_class(dataset, np.arange(len(dataset.y)))
    return ", ".join(
        f"{label!r} has {n} rows" + (f" in {g} groups" if g < n else "")
        for label, n, g in zip(dataset.classes, rows, groups, strict=True)
    )


def _splits(dataset: Dataset, protocol: Protocol, seed: int) -> Iterator[Sequence[Split]]:
    """A repeat at a time: together they could fill the memory."""
    y, groups = dataset.y, dataset.groups
    rarest, n_groups = _groups_by_class(dataset, np.arange(len(y))).min(), len(np.unique(groups))
    if len(dataset.classes) < 2 or rarest < 2:
        raise UserError(
            f"a run needs two classes, each in two groups or more: {_counts(dataset)}.",
            key=("folds",),
        )
    if (
        not protocol.holdout
        and isinstance(protocol.folds, int)
        and rarest < protocol.folds != n_groups
    ):
        raise UserError(
            f"the classes cannot fill {protocol.folds} folds: {_counts(dataset)}. Set"
            f" `evaluation: {{folds: {rarest}, inner_folds: {max(2, rarest - 1)}}}`, or add rows.",
            key=("folds",),
        )
    try:
        for repeat in range(protocol.repeats):
            yield outer_splits(y, groups, protocol, seed, repeat)
    except ValueError as error:  # train_test_split's, which give the sizes
        raise UserError(f"the holdout does not fit: {error}", key=("holdout",)) from None


def layout_of(dataset: Dataset, protocol: Protocol, seed: int) -> Layout:
    k, rows, groups = len(dataset.classes), [], []
    scored = k
    for splits in _splits(dataset, protocol, seed):
        for train, test in splits:
            rows.append(tuple(np.bincount(dataset.y[train], minlength=k).tolist()))
            groups.append(_groups_by_class(dataset, train))
            scored = min(scored, len(np.unique(dataset.y[test])))
    fewest_groups = np.min(groups, axis=0)
    if not fewest_groups.min() or not scored or (protocol.holdout and scored < k):
        remedy = "a holdout nearer to half" if protocol.holdout else "fewer folds"
        raise UserError(
            f"a split leaves a class out of one side: {_counts(dataset)}. Use {remedy}"
            f"{', or `stratify: true`' * (not protocol.stratify)}.",
            key=("holdout" if protocol.holdout else "folds",),
        )
    return Layout(
        folds=len(splits),
        pooled=leaves_one_out(splits, dataset.groups),
        fewest_rows=min(rows, key=sum),
        most_rows=max(rows, key=sum),
        fewest_groups=tuple(fewest_groups.tolist()),
        largest_group=int(np.bincount(dataset.groups).max()),
    )


def require_inner_splits(dataset: Dataset, protocol: Protocol, layout: Layout, seed: int) -> None:
    """For a model that searches a grid."""
    rarest = min(layout.fewest_groups)
    by_folds = not protocol.validation and isinstance(protocol.inner_folds, int)
    needed = int(protocol.inner_folds) if by_folds else 2
    if rarest < needed:
        fewer = f"Set `evaluation.inner_folds: {rarest}`, or search" if rarest > 1 else "Search"
        raise UserError(
            f"the grid search needs each class in {needed} groups of an outer fold's training rows,"
            f" and one is in {rarest}: {_counts(dataset)}. {fewer} nothing with `grid: {{}}`.",
            key=("inner_folds",),
        )
    if protocol.validation and not _validation_has_every_class(dataset, protocol, seed):
        raise UserError(
            f"a validation set of {protocol.validation:g}, from {sum(layout.fewest_rows)} training"
            f" rows, leaves a class out of one side: {_counts(dataset)}. Use a share nearer to"
            " half, or `inner_folds` in its place.",
            key=("validation",),
        )


def require_rows_to_refit(models: Sequence[Model], protocol: Protocol) -> None:
    """A stage with `fit_on: each_side` is fitted on the scored rows of inner splits too."""
    if protocol.inner_folds != "loo" or protocol.validation or protocol.select_on == "test":
        return
    for model in models:
        if model.n_candidates > 1 and model.widened("each_side") > model.widened("all", "train"):
            raise UserError(
                f"`inner_folds: loo` scores too few rows for `fit_on: each_side` in {model.name}."
                " Give a number of folds, or search nothing with `grid: {}`.",
                key=("inner_folds",),
            )


def _validation_has_every_class(dataset: Dataset, protocol: Protocol, seed: int) -> bool:
    for repeat, splits in enumerate(_splits(dataset, protocol, seed)):
        for index, (train, _) in enumerate(splits):
            y, groups = dataset.y[train], dataset.groups[train]
            try:
                [sides] = inner_splits(y, groups, protocol, seed, Fold(repeat, index))
            except ValueError:  # train_test_split finds a side smaller than the number of classes
                return False
            if any(len(np.unique(y[side])) < len(dataset.classes) for side in sides):
                return False
    return True
