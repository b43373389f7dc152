import numpy as np
import pytest
from sklearn import decomposition, svm
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import MinMaxScaler, scale

from qbench import QSVC, QuantumKernel
from qbench.stages.classifiers.gram_svm import GramSVM
from qbench.stages.classifiers.smo import solve
from qbench.stages.classifiers.svc import SVC
from qbench.stages.reducers.pca import PCA

CANCER, WINE = load_breast_cancer(return_X_y=True), load_wine(return_X_y=True)


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("data", [CANCER, WINE], ids=["two classes", "three classes"])
def test_svc_equals_scikit_learns(data, kernel, class_weight):
    X, y = scale(data[0])[:, :4], np.array(list("abc"))[data[1]]
    options = {"kernel": kernel, "C": 3, "class_weight": class_weight}
    ours = SVC(**options).fit(X[::2], y[::2])
    theirs = svm.SVC(**options, break_ties=True).fit(X[::2], y[::2])
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=5e-3)
    assert list(ours.predict(X)) == list(theirs.predict(X))


def _overlapping(rows, n_classes):
    y = np.arange(rows) % (n_classes + 1) % n_classes
    return rbf_kernel(np.random.default_rng(rows).normal(size=(rows, 3)) + 0.7 * y[:, None]), y


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("C", [1e-3, 1, 20])
@pytest.mark.parametrize(("rows", "n_classes"), [(3, 2), (70, 2), (90, 4)])
def test_the_solver_finds_libsvms_support_and_margins(rows, n_classes, C, class_weight):
    gram, y = _overlapping(rows, n_classes)
    ours = GramSVM(C, class_weight).fit(gram, y)
    theirs = svm.SVC(kernel="precomputed", C=C, class_weight=class_weight, shrinking=False)
    expected = theirs.fit(gram, y).decision_function(gram)
    np.testing.assert_allclose(ours.decision_function(gram), expected, atol=5e-3)
    assert ours.support_.tolist() == sorted(theirs.support_)


@pytest.mark.parametrize("C", [100, 1e4])
def test_a_long_solution_meets_libsvms_tolerance_on_every_row(C):
    gram, y = _overlapping(400, 2)
    gram, signs = gram.astype(np.float32).astype(float), 2.0 * y - 1
    weights, _, steps = solve(gram, np.arange(400), C * signs, 10**7)
    residuals, alphas = signs - gram @ weights, weights * signs
    can_rise, can_fall = (np.where(y == side, alphas < C, alphas > 0) for side in (1, 0))
    assert steps > 5000
    assert residuals[can_rise].max() - residuals[can_fall].min() < 1.001e-3
    assert 0 <= alphas.min() <= alphas.max() <= C and abs(weights.sum()) < 1e-9 * C


def test_copies_of_a_row_in_both_classes_and_an_indefinite_kernel_are_solved():
    X, y = np.tile(scale(CANCER[0])[:30, :4], (2, 1)), np.arange(60) % 7 < 3
    for kernel in "rbf", "sigmoid":
        expected = svm.SVC(kernel=kernel, shrinking=False).fit(X, y).decision_function(X)
        np.testing.assert_allclose(
            SVC(kernel=kernel).fit(X, y).decision_function(X), expected, atol=5e-3
        )


def test_qsvc_is_an_svm_on_the_scaled_kernel():
    X, y = CANCER[0][:150, :3], CANCER[1][:150]
    gram = QuantumKernel()(0.3 * MinMaxScaler().fit_transform(X))
    expected = svm.SVC(kernel="precomputed", C=10).fit(gram, y).decision_function(gram)
    np.testing.assert_allclose(
        QSVC(bandwidth=0.3, C=10).fit(X, y).decision_function(X), expected, atol=5e-3
    )


@pytest.mark.parametrize("median", [0.3, 0.6, 0.9])
@pytest.mark.parametrize("width", [5, 10])
def test_the_automatic_bandwidth_gives_the_median_asked_for(width, median):
    X, y = CANCER[0][:300, :width], CANCER[1][:300]
    gram = QSVC(kernel_median=median).fit(X, y).kernel_.transform(X)
    assert np.median(gram[np.triu_indices(len(X), 1)]) == pytest.approx(median, abs=0.06)


def test_units_companions_and_far_rows_do_not_mislead_qsvc():
    X, y = CANCER[0][:120, :3], CANCER[1][:120]
    model = QSVC().fit(X[:100], y[:100])
    scores = model.decision_function(X[100:])
    rescaled = QSVC().fit(1000 * X[:100], y[:100]).decision_function(1000 * X[100:])
    np.testing.assert_allclose(rescaled, scores, atol=1e-6)
    np.testing.assert_allclose(model.decision_function(X[100:101]), scores[:1], atol=1e-12)
    beyond = X[:100].max(axis=0) * np.linspace(1, 50, 40)[:, None]
    np.testing.assert_allclose(
        model.decision_function(beyond), model.decision_function(beyond[:1])[0]
    )


@pytest.mark.parametrize("shape", [(60, 8), (12, 300)])
def test_pca_equals_scikit_learns(shape):
    X, Y = np.random.default_rng(0).normal(size=(2, *shape))
    expected = decomposition.PCA(5, svd_solver="full").fit(X).transform(Y)
    np.testing.assert_allclose(PCA(5).fit(X).transform(Y), expected, atol=1e-10)


def test_a_component_beyond_the_rank_is_zero():
    X = np.random.default_rng(0).normal(size=(4, 30))
    assert not PCA(4).fit_transform(X)[:, 3].any()
