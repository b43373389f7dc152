import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.spatial.distance import cdist
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from qbench import run
from qbench.errors import UserError
from qbench.stages.reducers.bhho import BHHO
from qbench.stages.reducers.hawks import TRANSFERS, Hunt, levy_steps, move
from qbench.stages.reducers.neighbour_error import NeighbourError, grouped_folds
from qbench.stages.reducers.pca import PCA


def planted(rows, genes, seed, shift=1.2):
    """The first five genes differ between the classes."""
    y = np.arange(rows) % 2
    X = np.random.default_rng(seed).normal(size=(rows, genes))
    X[:, :5] += shift * y[:, None]
    return X, y


def quick(**options):
    return BHHO(**{"iterations": 10, "random_state": 0} | options)


@given(st.integers(0, 999), st.integers(2, 4), st.integers(1, 7), st.integers(2, 6))
def test_the_error_equals_scikit_learns(seed, n_classes, k, folds):
    rng = np.random.default_rng(seed)
    X, y, groups = (
        rng.normal(1e6, 1, (40, 30)),
        rng.integers(n_classes, size=40),
        np.arange(40) // 2,
    )
    mask, fold_of = rng.permutation(30) <= seed % 30, grouped_folds(y, groups, folds, rng)
    judge = KNeighborsClassifier(k, algorithm="kd_tree")
    predicted = cross_val_predict(judge, X[:, mask], y, cv=PredefinedSplit(fold_of))
    assert NeighbourError(X, y, fold_of, k)(mask) == np.mean(predicted != y)


@pytest.mark.parametrize("folds", [2, 7])
def test_many_rows_with_ties_go_to_the_first_in_order_of_folds(folds):
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(700, 6)).astype(float), rng.integers(3, size=700)
    fold_of = np.sort(rng.integers(folds, size=700))
    distances = np.where(fold_of == fold_of[:, None], np.inf, cdist(X, X))
    votes = np.eye(3)[y[distances.argsort(kind="stable")[:, :5]]].sum(axis=1)
    assert NeighbourError(X, y, fold_of, 5)(np.ones(6, bool)) == np.mean(votes.argmax(1) != y)


def test_folds_keep_groups_whole_and_classes_even():
    groups = np.repeat(np.arange(30) * 7, 3)
    y = (groups < 70).astype(int)
    fold_of = grouped_folds(y, groups, 5, np.random.default_rng(0))
    assert not np.ptp(fold_of.reshape(30, 3), axis=1).any()
    assert np.bincount(fold_of[y == 1]).tolist() == [6] * 5
    assert np.bincount(fold_of[y == 0]).tolist() == [12] * 5


def test_near_copies_of_a_patient_do_not_vouch_for_each_other():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(20), 6)
    X, y = rng.normal(size=(20, 50))[groups] + rng.normal(0, 0.01, (120, 50)), groups % 2
    assert quick().fit(X, y).convergence_[0] < 0.02
    assert quick().fit(X, y, groups=groups).convergence_[0] > 0.2


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("s1", 1 / (1 + math.exp(1.6))),
        ("s2", 1 / (1 + math.exp(0.8))),
        ("s3", 1 / (1 + math.exp(0.4))),
        ("s4", 1 / (1 + math.exp(0.8 / 3))),
        ("v1", math.erf(0.4 * math.sqrt(math.pi))),
        ("v2", math.tanh(0.8)),
        ("v3", 0.8 / math.sqrt(1.64)),
        ("v4", math.atan(0.4 * math.pi) * 2 / math.pi),
    ],
)
def test_transfer_functions(name, expected):
    assert TRANSFERS[name](np.array(-0.8)) == pytest.approx(expected)
    selector = quick(transfer=name).fit(*planted(30, 40, 0))
    assert selector.convergence_[-1] <= selector.convergence_[0]


class Scripted:
    """A generator whose uniform draws are `chance`, 0.25 and 0.6, and whose hawk is the last."""

    def __init__(self, chance):
        self.random = lambda count: (chance, 0.25, 0.6)
        self.integers = lambda count: count - 1


@pytest.mark.parametrize(
    ("energy", "chance", "expected", "dives"),
    [
        (1.5, 0.7, [-0.3, 0.75, -0.3], False),  # X_rand − r₁ |X_rand − 2 r₂ X|
        (-1.0, 0.2, [0.35, 0.35, -0.65], False),  # R − M − r₃ r₄
        (0.8, 0.7, [-0.4, -0.2, -1.8], False),  # R − X − E |JR − X|, with J = 1.5
        (-0.4, 0.7, [1.0, 1.4, 0.4], False),  # R − E |R − X|
        (0.8, 0.2, [0.6, -0.2, -0.8], True),  # R − E |JR − X|
        (0.4, 0.2, [0.6, 0.6, -0.2], True),  # R − E |JR − M|
    ],
)
def test_each_move_against_its_equation(energy, chance, expected, dives):
    flock, rabbit = np.array([[1.0, 0, 1], [0, 1, 0]]), np.array([1.0, 1, 0])
    position, dived = move(flock[0], flock, rabbit, energy, Scripted(chance))
    assert (position, dived) == (pytest.approx(expected), dives)


def test_levy_steps_have_mantegnas_tail():
    steps = np.abs(levy_steps(np.random.default_rng(0), 400_000))
    for size in (0.005, 0.1):
        beyond = integrate.quad(
            lambda b, t=size / 0.006966: 4 * stats.norm.pdf(b) * stats.norm.sf(t * b ** (2 / 3)),
            0,
            9,
        )
        assert np.mean(steps > size) == pytest.approx(beyond[0], rel=0.05)


def test_the_curve_falls_and_ends_at_the_best_mask_ever_tried():
    target, seen = np.arange(40) % 3 == 0, []

    def fitness(mask):
        seen.append(np.mean(mask != target))
        return seen[-1]

    hunt = Hunt(fitness=fitness, fewest=1, most=40, transfer="v2", rng=np.random.default_rng(0))
    best, curve = hunt.run(40, 10, 60)
    assert len(curve) == 61
    assert (np.diff(curve) <= 0).all()
    assert curve[0] > curve[-1] == min(seen) == np.mean(best != target)
    assert len(seen) > 10 * 61 + 100  # dives try a second mask


def test_planted_genes_beat_all_genes_and_as_many_random_masks():
    accuracies = []
    for seed in range(8):
        (X, y), (fresh, truth) = planted(60, 200, seed), planted(400, 200, 100 + seed)
        selector, rng = BHHO(random_state=seed).fit(X, y), np.random.default_rng(seed)
        error = NeighbourError(X, y, grouped_folds(y, np.arange(60), 5, rng), 5)
        # The search tries about 1,400 masks. Random ones get its start's density, and its end's.
        rivals = [
            min(rng.random((1500, 200)) < share, key=lambda m: 0.99 * error(m) + 0.01 * m.mean())
            for share in (0.5, selector.support_.mean())
        ]
        accuracies.append(
            [
                KNeighborsClassifier().fit(X[:, mask], y).score(fresh[:, mask], truth)
                for mask in (selector.support_, np.ones(200, bool), *rivals)
            ]
        )
    ours, everything, random, random_of_like_size = np.mean(accuracies, axis=0)
    assert ours > max(everything, random, random_of_like_size) + 0.03


def test_it_keeps_what_the_next_reducer_needs():
    X, y = planted(40, 30, 0, shift=9)
    assert quick().fit(X, y).support_.sum() < 12
    selector = quick()
    selector.link([], [PCA(12)])
    assert PCA(12).fit_transform(selector.fit_transform(X, y)).shape == (40, 12)
    with pytest.raises(UserError, match="must keep 12 features"):
        selector.fit(X[:, :11], y)


@pytest.mark.parametrize("count", [1, 7, 30])
def test_a_fixed_number_of_features(count):
    assert quick(n_features=count).fit(*planted(40, 30, 0)).support_.sum() == count


def test_constant_features_come_last():
    X, y = planted(30, 12, 0)
    X[:, ::2] = 3
    assert quick(n_features=6).fit(X, y).support_.tolist() == [False, True] * 6
    assert quick(n_features=8).fit(X, y).support_[1::2].all()


def test_the_seed_decides_the_selection():
    first, again, other = (
        quick(random_state=s).fit(*planted(30, 80, 0)).support_ for s in (1, 1, 2)
    )
    assert first.tolist() == again.tolist() != other.tolist()


def test_on_noise_the_whole_pipeline_scores_at_chance(cohort, config):
    scores = []
    for seed in range(4):
        cohort(counts=(36, 24), features=200, shift=0, seed=seed)
        path = config("""
            dataset: {path: cohort.csv, label: y}
            reducer: [{name: bhho, iterations: 40}, {name: pca, n_components: 20}]
            balancer: smote
            classifier: {name: qsvc, reps: 3, entanglement: linear, grid: {}}
        """)
        scores.append(run(path, jobs=1).metrics["auc"].item())
    assert np.mean(scores) == pytest.approx(0.5, abs=0.1)
