import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold, train_test_split

from qbench.evaluation.protocol import Protocol
from qbench.evaluation.splits import hold_out, k_fold, outer_splits


@st.composite
def cohorts(draw):
    """Each class is in five groups or more. Some groups hold two classes."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    per_class = draw(st.lists(st.integers(5, 30), min_size=2, max_size=4))
    label_of = np.repeat(np.arange(len(per_class)), per_class)
    groups = np.repeat(
        np.arange(len(label_of)), rng.integers(1, draw(st.integers(2, 5)), len(label_of))
    )
    mixed = rng.choice(len(label_of), draw(st.integers(0, 4)))
    y = np.r_[label_of[groups], rng.integers(0, len(per_class), len(mixed))]
    return y, np.r_[groups, mixed]


@given(cohorts(), st.integers(2, 5), st.integers(0, 100))
def test_folds_partition_the_rows_and_keep_groups_whole(cohort, folds, seed):
    y, groups = cohort
    splits = k_fold(y, groups, folds, seed, stratify=True)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))
    for train, test in splits:
        assert len(train) + len(test) == len(y)
        assert not set(groups[train]) & set(groups[test])
        assert set(y[test]) == set(y[train]) == set(y)
        gap = np.bincount(y[test]) - np.bincount(y) / folds
        assert np.abs(gap).max() <= np.bincount(groups).max()


@given(cohorts(), st.sampled_from([0.25, 0.3333, 0.5]), st.booleans())
def test_a_holdout_keeps_groups_whole_and_its_size(cohort, share, stratify):
    y, groups = cohort
    train, test = hold_out(y, groups, share, 0, stratify=stratify)
    assert not set(groups[train]) & set(groups[test])
    assert abs(len(test) - share * len(y)) <= (y.max() + 1) * np.bincount(groups).max() / 2


def test_without_groups_the_splits_are_scikit_learns():
    y, rows = np.repeat([0, 1], [20, 31]), np.arange(51)
    protocol = Protocol(holdout=0.3333, stratify=False, split_seed=42)
    [(train, test)] = outer_splits(y, rows, protocol, 0, 0)
    theirs = train_test_split(rows, test_size=0.3333, random_state=42)
    assert [list(train), list(test)] == [list(side) for side in theirs]
    folds = StratifiedKFold(5, shuffle=True, random_state=7).split(y, y)
    assert [list(t) for _, t in outer_splits(y, rows, Protocol(), 7, 0)] == [
        list(t) for _, t in folds
    ]


def test_repeats_of_grouped_folds_differ():
    y, groups = np.repeat([0, 1], 40), np.arange(80) // 2
    first, second = (outer_splits(y, groups, Protocol(), 0, repeat) for repeat in (0, 1))
    assert not {frozenset(t) for _, t in first} & {frozenset(t) for _, t in second}
