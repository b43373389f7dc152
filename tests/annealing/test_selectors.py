from itertools import product

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LinearRegression, lasso_path
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import scale
from xgboost import XGBClassifier

from qbench import registry
from qbench.errors import UserError
from qbench.forecast import Shape
from qbench.stages.reducers.autoencoder import Autoencoder
from qbench.stages.reducers.information import binned
from qbench.stages.reducers.qubo import QUBO

SELECTORS = ["fisher", "anova", "mutual_info", "xgboost", "lasso", "qubo"]
every_selector = pytest.mark.parametrize("name", SELECTORS)
WINE = load_wine(return_X_y=True)
MOCK = {"name": "dwave", "solver": "mock"}


def selector(name, n_features, **settings):
    seeded = {"random_state": 0} if name == "qubo" else {}
    return registry.load("reducer", name)(n_features, **seeded, **settings)


def kept(fitted):
    return fitted.get_support(indices=True).tolist()


def planted(rows=200, features=40, shifts=(1.5, 1.5, 1.5), seed=0):
    y = np.arange(rows) % 2
    X = np.random.default_rng(seed).normal(size=(rows, features))
    X[:, -len(shifts) :] += np.outer(y, shifts)
    return X, y


def test_fisher_scores_match_a_worked_example():
    # Means 1 and 6 about 4: (2 × 9 + 3 × 4) / (2 + 8).
    X, y = np.array([[0.0], [2], [4], [6], [8]]), [0, 0, 1, 1, 1]
    assert selector("fisher", 1).fit(X, y).scores_ == pytest.approx([3])


def test_anova_equals_scikit_learns():
    np.testing.assert_allclose(selector("anova", 3).fit(*WINE).scores_, f_classif(*WINE)[0])


def test_mutual_information_equals_scikit_learns_on_deciles():
    X, y = planted(features=8)
    expected = [mutual_info_score(column.argsort().argsort() // 20, y) for column in X.T]
    np.testing.assert_allclose(selector("mutual_info", 3).fit(X, y).scores_, expected, atol=1e-11)


def test_a_rare_value_has_a_bin_of_its_own():
    rare = np.arange(100) < 3
    assert [len(set(bins)) for bins in binned(np.column_stack([rare, ~rare]), 10).T] == [2, 2]


@pytest.mark.parametrize("count", [2, 5, 9])
def test_lasso_keeps_what_coordinate_descent_keeps(count):
    X, y = planted(rows=60)
    _, path, _ = lasso_path(scale(X), y - y.mean(), alphas=np.geomspace(0.5, 0.01, 2000), tol=1e-9)
    first = np.flatnonzero(np.count_nonzero(path, axis=0) == count)[0]
    assert kept(selector("lasso", count).fit(X, y)) == np.flatnonzero(path[:, first]).tolist()


def test_xgboost_keeps_the_librarys_most_important():
    trees = XGBClassifier(n_estimators=50, max_depth=3, tree_method="exact", n_jobs=1).fit(*WINE)
    gains = trees.get_booster().get_score(importance_type="total_gain")
    best = sorted(int(name[1:]) for name in sorted(gains, key=gains.get)[-4:])
    assert kept(selector("xgboost", 4).fit(*WINE)) == best


def test_features_that_the_trees_ignore_are_ranked_by_fisher_score():
    fitted = selector("xgboost", 3).fit(*planted(shifts=(2, 2, 50)))
    assert kept(fitted) == [37, 38, 39]
    assert "Fisher" in fitted.notes_[0]


@every_selector
@pytest.mark.parametrize("unit", [1, 1e-9, 1e9])
def test_planted_features_are_found_in_any_unit(name, unit):
    X, y = planted()
    assert kept(selector(name, 3).fit(X * unit, y)) == [37, 38, 39]


@every_selector
def test_a_constant_feature_ranks_last(name):
    X, y = planted(features=6)
    X[:, 0], X[:, 1] = 0.1, 0
    assert kept(selector(name, 4).fit(X, y)) == [2, 3, 4, 5]
    beyond = selector(name, 5).fit(X, y)
    assert beyond.transform(X).shape == (200, 5)
    assert "fewer features vary than n_features" in beyond.notes_
    assert selector(name, 2).fit_transform(np.ones((200, 3)), y).shape == (200, 2)


@every_selector
def test_a_feature_equal_to_the_label_ranks_first(name):
    X, y = planted()
    X[:, 7] = y
    assert kept(selector(name, 1).fit(X, y)) == [7]


@every_selector
def test_more_features_than_exist_are_refused_before_any_work(name):
    with pytest.raises(UserError, match="only 4 to choose from"):
        selector(name, 5).forecast(Shape(class_counts=(9, 9), features=4, test_rows=2))


@pytest.mark.parametrize("backend", ["native", "neal", "path_integral", MOCK], ids=str)
@pytest.mark.parametrize("count", [3, 6])
def test_qubo_finds_the_enumerated_optimum_on_12_features(backend, count):
    X, y = WINE[0][:, :12], WINE[1]
    fitted = selector("qubo", count, backend=backend, reads=100).fit(X, y)
    codes, alpha = binned(X, 10).T, fitted.alpha_
    Q = (1 - alpha) * np.array([[mutual_info_score(a, b) for a in codes] for b in codes])
    np.fill_diagonal(Q, [-alpha * mutual_info_score(column, y) for column in codes])
    states = np.array(list(product([0, 1], repeat=12)))
    assert kept(fitted) == np.flatnonzero(states[((states @ Q) * states).sum(1).argmin()]).tolist()


@pytest.mark.parametrize(("count", "blur"), [(3, 0), (3, 0.05), (10, 0)])
def test_qubo_keeps_one_of_two_copies_of_a_gene(count, blur):
    X, y = planted(shifts=(1.5, 1.5, 2.5))
    X[:, 0] = 3 - 2 * X[:, 39] + blur * X[:, 0]
    assert {0, 39} <= set(kept(selector("mutual_info", count).fit(X, y)))
    chosen = set(kept(selector("qubo", count).fit(X, y)))
    assert len(chosen) == count
    assert len(chosen & {0, 39}) == 1
    assert {37, 38} <= chosen


def test_qubo_fills_its_set_when_no_alpha_gives_enough():
    y = np.arange(16) % 2
    useless = [np.arange(16) >> bit & 1 for bit in (1, 2, 3)]
    fitted = selector("qubo", 2).fit(np.column_stack([*useless, y]), y)
    assert len(kept(fitted)) == 2 and 3 in kept(fitted)
    assert "trimmed or filled" in fitted.notes_[0]


def test_qubo_needs_enough_candidates():
    with pytest.raises(UserError, match="only 3 candidates"):
        QUBO(5, candidates=3).fit(*WINE)


def test_the_autoencoder_unrolls_a_curve_that_pca_cannot():
    along = np.linspace(-2.5, 2.5, 200)
    X = np.column_stack([np.cos(along), np.sin(along)])

    def explained(codes):
        powers = codes ** np.arange(1, 8)
        return LinearRegression().fit(powers, X).score(powers, X)

    codes = Autoencoder(1, steps=500, weight_decay=0.01, random_state=0).fit_transform(X)
    assert explained(codes) > 0.95 > explained(PCA(1).fit_transform(X))


def test_the_autoencoder_recovers_the_factors_of_new_wide_rows():
    rng = np.random.default_rng(0)
    factors = rng.uniform(-1, 1, (100, 2))
    X = 1000 * (factors @ rng.normal(size=(2, 500)) + 0.1 * rng.normal(size=(100, 500)))
    codes = Autoencoder(2, random_state=0).fit(X[:60]).transform(X[60:])
    assert LinearRegression().fit(codes, factors[60:]).score(codes, factors[60:]) > 0.9
