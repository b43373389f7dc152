"""Stages as a user of scikit-learn calls them, with no config to check the parameters first."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn import config_context

from qbench import NQE, QBM, QNN, QSVC, QuantumKernel
from qbench.errors import UserError
from qbench.stages.classifiers.knn import KNN
from qbench.stages.classifiers.svc import SVC
from qbench.stages.reducers.information import binned

X = np.random.default_rng(0).uniform(0, 1, (40, 3))
y = np.where(X[:, 0] > 0.5, "tumour", "normal")


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        (QNN(trained_readout="false"), "should be False, not 'false'"),
        (QSVC(C="10"), "should be 10.0, not '10'"),
        (NQE(steps=1e2), "should be 100, not 100.0"),
        (QBM(epochs=np.float64(3)), "epochs should be 3"),
        (QSVC(feature_map={"name": "zz", "rep": 1}), "Did you mean 'reps'"),
        (QSVC(feature_map={"name": "zz", "reps": 0}), "reps should be"),
        (QSVC(feature_map={"name": "zz"}, paulis=["Z", "YY"]), "paulis needs"),
        (QSVC(feature_map="pauli", paulis=["ZZZZ"]), "no gate of the map"),
        (QSVC(feature_map="pauli", paulis=["ZZ"], entanglement="none"), "no gate of the map"),
        (QSVC(backend={"name": "aer", "depolarising": 0.1}), "Did you mean 'depolarizing'"),
        (QSVC(backend={"name": "aer", "readout": 1.5}), "readout should be"),
        (QBM(backend={"name": "neal", "sweeps": 0}), "sweeps should be"),
        (QNN(backend=None), "unknown backend 'none'"),
        (QSVC(feature_map="trained"), "trained_circuit"),
    ],
)
def test_a_parameter_that_would_be_misread_is_refused(stage, message):
    with pytest.raises(UserError, match=message):
        stage.fit(X, y)


def test_a_classifier_can_be_given_the_trained_circuit():
    nqe = NQE(steps=5, random_state=0).fit(X, y)
    U = nqe.transform(X)
    model = QSVC(**nqe.trained_circuit(), scale="none").fit(U, y)
    expected = QuantumKernel(reps=3, entanglement="circular")(U)
    np.testing.assert_allclose(model.kernel_.transform(U), expected, atol=1e-12)


def test_groups_of_another_length_are_refused():
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        QNN(patience=5).fit(X, y, groups=[1, 2])


@pytest.mark.parametrize("stage", [SVC(), QSVC(scale="none"), KNN()])
def test_changing_the_training_array_leaves_the_model_alone(stage):
    own = X.copy()
    before = stage.fit(own, y).predict(X)
    own[:] = 0
    np.testing.assert_array_equal(stage.predict(X), before)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(("width", "offset"), [(4, 7), (30, 7), (30, 1e5)])
def test_of_equally_near_rows_the_earlier_votes(width, offset, metric, weights):
    rng = np.random.default_rng(0)
    genotypes, labels = rng.integers(3, size=(300, width)) / 10 + offset, rng.integers(2, size=100)
    distances = cdist(genotypes, genotypes[:100], metric.replace("manhattan", "cityblock"))
    nearest = distances.argsort(axis=1, kind="stable")[:, :5]
    near = np.take_along_axis(distances, nearest, axis=1)
    votes = 1 / np.maximum(near, 1e-150) if weights == "distance" else None
    model = KNN(metric=metric, weights=weights).fit(genotypes[:100], labels)
    expected = np.average(labels[nearest], axis=1, weights=votes)
    np.testing.assert_allclose(model.predict_proba(genotypes)[:, 1], expected, atol=1e-9)


@pytest.mark.parametrize("rows", [1, 7, 50])
def test_bins_follow_mean_ranks(rows):
    values = np.random.default_rng(0).normal(size=(rows, 40)).round(1)
    expected = ((rankdata(values, axis=0) - 0.5) * 10 / rows).astype(int)
    np.testing.assert_array_equal(binned(values, 10), expected)


@pytest.mark.parametrize("stage", [SVC(), QSVC(), KNN()])
def test_a_large_offset_changes_no_prediction(stage):
    expected = stage.fit(X, y).predict(X)
    np.testing.assert_array_equal(stage.fit(X + 1e8, y).predict(X + 1e8), expected)


@pytest.mark.parametrize("stage", [QSVC(gamma=3), QNN(bandwidth=1, kernel_median=0.3, steps=1)])
def test_a_parameter_that_changes_nothing_is_named(stage):
    with pytest.warns(UserWarning, match="does nothing"):
        stage.fit(X, y)


def test_nqe_trains_the_ablated_circuit_of_any_map():
    nqe = NQE(feature_map="amplitude", entanglement="none", steps=2).fit(X, y)
    layers = nqe.circuits(3)["feature_map"].layers
    assert {len(qubits) for layer in layers for qubits in layer.targets} == {1}


def test_trusting_the_values_skips_no_check_of_shapes():
    with config_context(assume_finite=True):
        model = SVC().fit(X, y)
        with pytest.raises(ValueError, match="expecting 3 features"):
            model.predict(X[:, :2])
        with pytest.raises(ValueError, match="inconsistent numbers of samples"):
            SVC().fit(X, y[:-1])
    np.testing.assert_array_equal(model.decision_function(X), SVC().fit(X, y).decision_function(X))
