"""Preprocessing steps, against scikit-learn and by hand."""

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from qbench.stages.preprocess.cpm import CountsPerMillion
from qbench.stages.preprocess.impute import Impute
from qbench.stages.preprocess.log import Log
from qbench.stages.preprocess.rank import Rank
from qbench.stages.preprocess.scale import MinMax, Standard

BLANK = np.nan


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Impute(), SimpleImputer(strategy="median")),
        (Impute("zero"), SimpleImputer(strategy="constant", fill_value=0)),
        (Standard(), StandardScaler()),
        (MinMax(), MinMaxScaler()),
    ],
)
def test_steps_equal_scikit_learns(ours, theirs):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((40, 6)) < 0.2, BLANK, rng.normal(5, 3, (40, 6)))
    np.testing.assert_allclose(
        ours.fit(X[:30]).transform(X[30:]), theirs.fit(X[:30]).transform(X[30:])
    )


def test_a_column_that_is_blank_or_constant_in_training_stays_in_place():
    train, new = np.array([[BLANK, 2, 1], [BLANK, 2, 3]]), np.array([[5.0, 9, 3]])
    impute = Impute().fit(train)
    assert Standard().fit(impute.transform(train)).transform(new).tolist() == [[0, 0, 1]]


def test_log_is_finite_for_zeros_and_negatives():
    assert Log().fit_transform([[0, 3, -7]]).tolist() == [[0, 2, -3]]


def test_cpm_scales_each_row_alone():
    scaled = CountsPerMillion().fit_transform([[1, 3, BLANK], [0, 0, 0], [10, 20, 20]])
    np.testing.assert_allclose(scaled, [[25e4, 75e4, BLANK], [0, 0, 0], [2e5, 4e5, 4e5]])


def test_ranks_ignore_any_rising_change_of_scale():
    X = np.array([[5, 1, 5, 9], [BLANK, 7, BLANK, 2]])
    expected = [[0.5, 0.125, 0.5, 0.875], [BLANK, 0.75, BLANK, 0.25]]
    for version in X, np.log(X), X * [[1000], [0.1]] - 3:
        np.testing.assert_allclose(Rank().fit_transform(version), expected)
