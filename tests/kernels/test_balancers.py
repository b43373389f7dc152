import imblearn
import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from sklearn import svm

from qbench import QSVC
from qbench.errors import UserError
from qbench.forecast import Shape
from qbench.stages.balancers.adasyn import ADASYN
from qbench.stages.balancers.random import RandomOver, RandomUnder
from qbench.stages.balancers.smote import SMOTE, BorderlineSMOTE

SYNTHESISERS = [SMOTE, BorderlineSMOTE, ADASYN]
OVER = [*SYNTHESISERS, RandomOver]


def classes(*counts, shift=1.0):
    y = np.repeat(np.arange(len(counts)), counts)
    return np.random.default_rng(0).normal(size=(len(y), 3)) + shift * y[:, None], y


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (SMOTE, imblearn.over_sampling.SMOTE),
        (BorderlineSMOTE, imblearn.over_sampling.BorderlineSMOTE),
        (RandomOver, imblearn.over_sampling.RandomOverSampler),
        (RandomUnder, imblearn.under_sampling.RandomUnderSampler),
    ],
)
def test_rows_equal_the_librarys(ours, theirs):
    X, y = classes(40, 12)
    made, expected = (kind(random_state=3).fit_resample(X, y) for kind in (ours, theirs))
    np.testing.assert_array_equal(made[0], expected[0])
    np.testing.assert_array_equal(made[1], expected[1])


def test_adasyn_keeps_the_librarys_rows_up_to_rounding():
    X, y = classes(60, 15)
    made, expected = (
        set(map(tuple, kind(random_state=3).fit_resample(X, y)[0]))
        for kind in (ADASYN, imblearn.over_sampling.ADASYN)
    )
    assert len(made) == 120
    assert made <= expected or expected <= made


@pytest.mark.parametrize(
    ("kinds", "goal", "expected"),
    [
        (OVER, {}, (40, 40, 40)),
        (OVER, {"ratio": 0.5}, (40, 20, 25)),
        (OVER, {"ratio": 0.1}, (40, 10, 25)),
        (OVER, {"count": 30}, (40, 30, 30)),
        (OVER, {"count": 50}, (50, 50, 50)),
        ([RandomUnder], {}, (10, 10, 10)),
        ([RandomUnder], {"ratio": 0.5}, (20, 10, 20)),
        ([RandomUnder], {"count": 30}, (30, 10, 25)),
    ],
)
def test_counts_meet_the_goal_and_the_forecast(kinds, goal, expected):
    X, y = classes(40, 10, 25)
    shape = Shape(class_counts=(40, 10, 25), features=3, test_rows=5)
    for kind in kinds:
        sampler = kind(random_state=0, **goal)
        assert tuple(np.bincount(sampler.fit_resample(X, y)[1])) == expected
        assert sampler.forecast(shape)[0].class_counts == expected


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"ratio": 0.5, "count": 9}, "not both"),
        ({"ratio": 2}, "ratio should be"),
        ({"count": 10**30}, "Lower `count`"),
    ],
)
def test_bad_goals_are_refused(goal, message):
    with pytest.raises(UserError, match=message):
        SMOTE(**goal).fit_resample(*classes(9, 5))


@pytest.mark.parametrize("kind", SYNTHESISERS)
@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
def test_integer_counts_are_not_truncated(kind, container):
    X, y = classes(30, 10)
    counts = container((X * 10).astype(int))
    made = np.asarray(kind(random_state=0).fit_resample(counts, y)[0])[40:]
    assert np.mean(made != made.round()) > 0.8


@pytest.mark.parametrize(
    ("kind", "counts", "shift", "note"),
    [
        (SMOTE, (20, 4), 1, "used 3 neighbours"),
        (BorderlineSMOTE, (5, 2), 1, "used 1 neighbour"),
        (ADASYN, (20, 1), 1, "copied the only row"),
        (ADASYN, (30, 10), 50, "no row had a neighbour of another class"),
        (ADASYN, (26, 25), 1, "rounded to zero"),
        (BorderlineSMOTE, (30, 12), 50, "no row was at the border"),
    ],
)
def test_awkward_classes_are_balanced_with_a_note(kind, counts, shift, note):
    sampler = kind(random_state=0)
    _, y = sampler.fit_resample(*classes(*counts, shift=shift))
    assert np.bincount(y).tolist() == [counts[0]] * 2
    assert note in " ".join(sampler.notes_)


def test_class_weights_come_from_the_counts_after_resampling():
    X, y = classes(40, 10)
    sampler = SMOTE(ratio=0.5, random_state=0)
    ours = make_pipeline(sampler, QSVC(class_weight="balanced", scale="none")).fit(X / 9, y)
    resampled, labels = sampler.fit_resample(X / 9, y)
    kernel = ours[-1].quantum_kernel(1.0)
    weights = {0: 30 / 40, 1: 30 / 20}
    theirs = svm.SVC(kernel=kernel, class_weight=weights, shrinking=False).fit(resampled, labels)
    np.testing.assert_allclose(
        ours.decision_function(X / 9), theirs.decision_function(X / 9), atol=1e-6
    )


def test_seven_minority_rows_run_nested_and_say_so(cohort, config, cli):
    cohort(counts=(40, 7))
    path = config("""
        dataset: {path: cohort.csv, label: y}
        balancer: smote
        classifier: {name: svc, gamma: 0.3, grid: {C: [1, 10]}}
    """)
    result = cli("run", path, "--jobs", 1)
    assert result.exit_code == 0
    assert "smote: used 3 neighbours" in result.output
