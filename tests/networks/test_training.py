"""Early stopping and failed training, which NQE and the three networks share."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbench import NQE, QCNN, QNN
from qbench.stages.base import SYNTHETIC
from qbench.stages.classifiers.logits import row_weights
from qbench.stages.classifiers.nn import NN
from qbench.stages.training import validation_split

LONG = [(NQE, "steps"), (QNN, "steps"), (QCNN, "steps"), (NN, "epochs")]


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(SYNTHETIC, 12)), min_size=2, max_size=80),
    st.floats(0.01, 0.99),
    st.integers(0, 100),
)
def test_validation_rows_are_real_and_in_whole_groups(rows, fraction, seed):
    codes, groups = np.array(rows).T
    train, held = validation_split(codes, groups, fraction, np.random.default_rng(seed))
    assert sorted([*train, *held]) == list(range(len(rows)))
    assert set(groups[held]).isdisjoint([*groups[train], SYNTHETIC])
    assert set(codes[train]) == set(codes)
    assert set(codes[held]) in (set(codes), set())


def test_validation_rows_are_weighed_like_balanced_training_rows():
    weights = row_weights(None, np.array([0, 0, 0, 1]), like=np.array([0, 1] * 5))
    np.testing.assert_allclose(weights, [2 / 3, 2 / 3, 2 / 3, 2])


def test_each_class_gives_its_share():
    codes = np.repeat([0, 1], [100, 20])
    _, held = validation_split(codes, None, 0.2, np.random.default_rng(0))
    assert np.bincount(codes[held]).tolist() == [20, 4]


@pytest.mark.parametrize(("make", "length"), LONG)
def test_early_stopping_ends_on_noise_with_the_best_weights(make, length):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 4)), np.arange(60) % 2
    stopped = make(**{length: 3000}, patience=4, random_state=0).fit(X, y)
    best = stopped.validation_steps_[stopped.validation_curve_.argmin()]
    assert len(stopped.loss_curve_) == best + 4 < 3000
    assert set(stopped.curves()) == {"loss_curve", "validation_curve", "validation_steps"}
    if make is not NQE:  # whose validation pairs depend on how many training pairs were drawn
        cut_short = make(**{length: int(best)}, patience=4, random_state=0).fit(X, y)
        np.testing.assert_array_equal(stopped.weights_, cut_short.weights_)


@pytest.mark.parametrize(("make", "length"), LONG)
def test_a_class_of_one_group_trains_to_the_end_and_says_so(make, length):
    X, y = np.random.default_rng(0).normal(size=(12, 2)), np.repeat([0, 1], [9, 3])
    model = make(**{length: 8}, patience=1, random_state=0).fit(X, y, groups=np.arange(12) // 3)
    assert len(model.loss_curve_) == 8
    assert model.notes_ == ["too few rows of a class to stop early"]


@pytest.mark.parametrize(
    ("name", "stages"),
    [
        ("nqe", "embedding: {name: nqe, optimizer: sgd, learning_rate: 1e300}, classifier: knn"),
        ("qnn", "classifier: {name: qnn, optimizer: sgd, learning_rate: 1e308, grid: {}}"),
        ("nn", "classifier: {name: nn, optimizer: sgd, learning_rate: 1e300, grid: {}}"),
    ],
)
def test_a_loss_that_becomes_nan_fails_its_fold_by_name(name, stages, cli, cohort, config, workdir):
    cohort()
    path = config(f"""
        dataset: {{path: cohort.csv, label: y}}
        evaluation: {{folds: 2, inner_folds: 2}}
        models:
          Sound: {{classifier: majority}}
          Diverging: {{{stages}}}
    """)
    result = cli("run", path, "--jobs", 1)
    assert result.exit_code == 1
    assert f"{name}: FloatingPointError: the loss became NaN" in " ".join(result.output.split())
    predictions = (workdir / "results/experiment/predictions.csv").read_text()
    assert "Sound" in predictions
    assert "Diverging" not in predictions
