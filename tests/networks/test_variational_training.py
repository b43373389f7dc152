import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, make_blobs
from sklearn.decomposition import PCA
from sklearn.metrics import log_loss, recall_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qbench import QCNN, QNN, run
from qbench.backends.native.backend import Native
from qbench.errors import UserError
from qbench.forecast import Cost, Shape

both = pytest.mark.parametrize("make", [QNN, QCNN])
every_optimizer = pytest.mark.parametrize("optimizer", ["lbfgs", "adam", "sgd", "cobyla", "spsa"])


def blobs(counts=(40, 40), features=3, shift=2.0):
    y = np.repeat(np.arange(len(counts)), counts)
    return np.random.default_rng(0).normal(size=(len(y), features)) + shift * y[:, None], y


class Counting(Native):
    """Counts the rows that it is asked to run, and prices each at one job."""

    def __init__(self):
        self.rows = 0

    def network(self, *arguments):
        network = super().network(*arguments)
        differentiate = network.differentiate

        def counted(weights, rows=None):
            probabilities, pullback = differentiate(weights, rows)
            self.rows += len(probabilities)
            return probabilities, pullback

        network.differentiate = counted
        return network

    def network_cost(self, encoding, ansatz, rows, *, gradient):
        return Cost(jobs=rows)


@both
def test_defaults_learn_the_breast_cancer_data(make):
    pipeline = make_pipeline(StandardScaler(), PCA(4), make(random_state=0))
    assert cross_val_score(pipeline, *load_breast_cancer(return_X_y=True)).mean() > 0.87


@both
def test_four_classes_train_on_two_qubits(make):
    X, y = make_blobs(200, centers=[[0, 0], [0, 5], [5, 0], [5, 5]], random_state=0)
    model = make(random_state=0).fit(X[::2], y[::2])
    assert model.circuits(2)["ansatz"].n_qubits == 2
    assert model.score(X[1::2], y[1::2]) > 0.85


def test_more_classes_than_outcomes_need_the_trained_readout():
    X, y = blobs((30, 30, 30), features=1, shift=5)
    assert QNN(random_state=0).fit(X, y).score(X, y) > 0.9
    with pytest.raises(UserError, match="3 classes need 2 qubits, and there are 1"):
        QNN(trained_readout=False).fit(X, y)


@every_optimizer
def test_every_optimizer_learns_and_repeats_itself(optimizer):
    X, y = blobs()
    first, second = (QNN(optimizer=optimizer, random_state=0).fit(X, y) for _ in range(2))
    assert first.score(X, y) > 0.85
    np.testing.assert_array_equal(first.predict_proba(X), second.predict_proba(X))


@pytest.mark.parametrize("optimizer", ["lbfgs", "cobyla"])
@pytest.mark.parametrize("trained_readout", [True, False])
def test_the_curve_ends_at_the_fitted_models_cross_entropy(optimizer, trained_readout):
    X, y = blobs()
    model = QNN(optimizer=optimizer, trained_readout=trained_readout, steps=25, random_state=0)
    curve = model.fit(X, y).loss_curve_
    assert len(curve) == 25
    assert curve[-1] == pytest.approx(log_loss(y, model.predict_proba(X)))


@every_optimizer
def test_the_forecast_counts_every_circuit_and_each_backend_runs_its_own(optimizer):
    (X, y), trainer, scorer = blobs(), Counting(), Counting()
    model = QNN(optimizer=optimizer, steps=12, backend=scorer, train_backend=trainer)
    model.fit(X, y).predict(X[:7])
    _, cost = model.forecast(Shape(class_counts=(40, 40), features=3, test_rows=7))
    assert (trainer.rows, scorer.rows) == (cost.jobs - 7, 7)


def test_a_backend_with_shots_is_trained_by_adam():
    sampling = Native()
    sampling.shots = 1024
    chosen, adam = (
        QNN(steps=5, random_state=0, **options).fit(*blobs()).weights_
        for options in ({"train_backend": sampling}, {"optimizer": "adam"})
    )
    np.testing.assert_array_equal(chosen, adam)


def test_balanced_weights_find_more_of_the_rare_class():
    X, y = blobs((180, 20), shift=0.7)
    plain, balanced = (
        recall_score(y, QNN(class_weight=weight, random_state=0).fit(X, y).predict(X))
        for weight in (None, "balanced")
    )
    assert balanced > plain + 0.2


@both
def test_units_do_not_matter_and_far_rows_do_not_wrap_round(make):
    X, y = blobs()
    model, rescaled = (make(steps=10, random_state=0).fit(rows, y) for rows in (X, X * 1000))
    np.testing.assert_allclose(model.predict_proba(X), rescaled.predict_proba(X * 1000), atol=1e-6)
    edge, far = model.decision_function([X.max(axis=0), X.max(axis=0) + 50])
    assert edge == far


@both
def test_too_many_qubits_are_refused_at_once(make):
    with pytest.raises(UserError, match=r"40 qubits.*memory.*reducer"):
        make().fit(*blobs(features=40))


@pytest.mark.parametrize("feature_map", ["z", "zz", "pauli", "angle", "amplitude", "per_gate"])
def test_any_feature_map_will_do(feature_map):
    X, y = make_blobs(80, centers=[[5, 0, 0, 5], [0, 5, 5, 0]], random_state=0)
    assert QNN(feature_map=feature_map, random_state=0).fit(X, y).score(X, y) > 0.9


def test_the_published_forms_are_one_config_away(cohort, config):
    cohort(shift=3)
    path = config("""
        dataset: {path: cohort.csv, label: y}
        evaluation: {folds: 2, inner_folds: 2}
        models:
          QNN:
            classifier: {name: qnn, bandwidth: 1, readout: parity, trained_readout: false,
                         optimizer: cobyla, grid: {reps: [2, 3], steps: [5, 30]}}
          NN:
            classifier: {name: nn, grid: {hidden: [8, [8, 8]], learning_rate: [1e-2], epochs: [50]}}
    """)
    accuracy = run(path).metrics.set_index("model")["acc"]
    assert accuracy["NN"] > 0.9
    assert 0 < accuracy["QNN"] <= 1
