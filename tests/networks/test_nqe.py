import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit.library import zz_feature_map
from qiskit.quantum_info import DensityMatrix, Statevector
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qbench import NQE, QNN, QuantumKernel, run
from qbench.circuits.pauli import zz
from qbench.circuits.per_gate import per_gate
from qbench.errors import UserError
from qbench.stages.base import SYNTHETIC, Rows
from qbench.stages.embeddings.separation import trace_distance

FORMS = [
    {},
    {"output": "angles"},
    {"kernel": "rbf"},
    {"hidden": 5, "n_components": 2},
    {"hidden": [], "feature_map": "pauli", "paulis": ["Z", "YY"], "entanglement": "full"},
]


def rows_of(X, y):
    return Rows(X, y, np.arange(len(y)), np.arange(len(y)))


def small(features=3):
    y = np.arange(24) % 2
    return np.random.default_rng(0).normal(size=(24, features)) + y[:, None], y


@pytest.mark.parametrize("form", FORMS)
def test_the_gradient_equals_finite_differences(form):
    X, y = small()
    nqe = NQE(steps=1, random_state=0, **form).fit(X, y)
    evaluate, batch = nqe.objective(), (X[:10], np.array([1.0, 0, 0, 1, 0]))
    expected = [
        (evaluate(nqe.weights_ + shift, *batch)[0] - evaluate(nqe.weights_ - shift, *batch)[0])
        / 2e-6
        for shift in 1e-6 * np.eye(len(nqe.weights_))
    ]
    assert np.abs(expected).max() > 0.01
    np.testing.assert_allclose(evaluate(nqe.weights_, *batch)[1], expected, atol=1e-6)


def ring_state(u):
    """Hur et al.'s circuit with a value for each gate, on four qubits."""
    circuit = QuantumCircuit(4)
    for _ in range(3):
        circuit.h(range(4))
        for qubit in range(4):
            circuit.rz(2 * u[qubit], qubit)
            circuit.rzz(2 * u[4 + qubit], (qubit - 1) % 4, qubit)
    return Statevector(circuit)


def zz_state(u):
    return Statevector(zz_feature_map(len(u), reps=3, entanglement="circular").assign_parameters(u))


@pytest.mark.parametrize(("output", "state"), [("features", zz_state), ("angles", ring_state)])
def test_the_loss_and_the_trained_map_have_qiskits_fidelities(output, state):
    X, y = small(4)
    nqe = NQE(steps=20, output=output, scale="none", random_state=0).fit(X, y)
    U = nqe.transform(X[:2])
    fidelity = abs(state(U[0]).inner(state(U[1]))) ** 2
    loss, _ = nqe.objective()(nqe.weights_, X[:2], np.ones(1))
    assert loss == pytest.approx((fidelity - 1) ** 2, abs=1e-10)
    assert QuantumKernel(**nqe.trained_circuit())(U)[0, 1] == pytest.approx(fidelity, abs=1e-10)


def test_the_twin_has_the_rbf_kernel_and_is_classical():
    X, y = small()
    twin = NQE(steps=20, kernel="rbf", scale="none", random_state=0).fit(X, y)
    loss, _ = twin.objective()(twin.weights_, X[:2], np.zeros(1))
    assert loss == pytest.approx(rbf_kernel(twin.transform(X[:2]), gamma=1)[0, 1] ** 2)
    assert (twin.devices(), twin.circuits(3)) == ([], {})
    assert [device.quantum for device in NQE().devices()] == [True]
    with pytest.raises(UserError, match="`kernel: rbf` has none"):
        QNN(feature_map="trained").link([twin], [])


@pytest.mark.parametrize("published", [{}, {"optimizer": "sgd", "sampling": "uniform"}])
def test_it_lifts_the_held_out_trace_distance_of_the_breast_cancer_data(published):
    X, y = load_breast_cancer(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X, y, test_size=1 / 3, random_state=0)
    reducer = make_pipeline(StandardScaler(), PCA(4)).fit(X)
    train, test = rows_of(reducer.transform(X), y), rows_of(reducer.transform(X_test), y_test)
    nqe = NQE(random_state=0, **published).fit(train.X, train.y)
    record = nqe.record(train, test, detailed=True)
    assert record["trace_distance"]["test_before"] < 0.5
    assert record["trace_distance"]["test_after"] > 0.7
    assert record["loss_curve"][-100:].mean() < record["loss_curve"][:10].mean() / 2
    np.testing.assert_array_equal(record["embedding"]["after"], nqe.transform(test.X))


@pytest.mark.parametrize("n", [2, 5], ids=["by density matrices", "by the Gram matrix"])
def test_the_trace_distance_equals_qiskits(n):
    X, y = np.random.default_rng(0).random((9, n)), np.array([0, 1, 1] * 3)
    rho = np.array([DensityMatrix(zz_state(x)).data for x in X])
    expected = np.linalg.norm(rho[y == 0].mean(axis=0) - rho[y == 1].mean(axis=0), "nuc") / 2
    found = trace_distance(zz(n, reps=3, entanglement="circular"), X, y)
    assert found == pytest.approx(expected, abs=1e-10)


def test_the_twins_trace_distance_is_that_of_two_pure_states():
    found = trace_distance(None, np.array([[0.0, 0.0], [0.6, 0.8]]), np.array([0, 1]))
    assert found == pytest.approx(np.sqrt(1 - np.exp(-1)))


@pytest.mark.parametrize("form", FORMS)
def test_records_leave_out_synthetic_rows_and_sides_of_one_class(form):
    real = rows_of(*small())
    nqe = NQE(steps=5, random_state=0, **form).fit(real.X, real.y)
    origins = np.append(real.origins, np.full(24, SYNTHETIC))
    padded = Rows(np.vstack([real.X, -real.X]), np.tile(real.y, 2), origins, origins)
    plain, mixed = (nqe.record(t, real[:1], detailed=False) for t in (real, padded))
    assert plain["trace_distance"] == mixed["trace_distance"]
    assert plain["trace_distance"]["test_after"] is None


@pytest.mark.parametrize("form", FORMS[:4])
def test_three_classes_come_apart(form):
    X, y = load_iris(return_X_y=True)
    model = make_pipeline(NQE(random_state=0, **form), KNeighborsClassifier())
    assert model.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9


def test_balanced_sampling_draws_the_rare_class_as_often():
    # All outputs coincide, so every fidelity is 1 and the loss is the share of mixed pairs.
    X, y = np.zeros((100, 2)), np.arange(100) < 10
    for sampling, mixed in ("balanced", 0.5), ("uniform", 2 * 0.1 * 0.9):
        curve = NQE(steps=300, sampling=sampling, random_state=0).fit(X, y).loss_curve_
        assert curve.mean() == pytest.approx(mixed, abs=0.03)


@pytest.mark.parametrize(
    ("features", "layout", "qubits"),
    [
        (1, "circular", 1),
        (3, "circular", 2),
        (8, "circular", 4),
        (9, "circular", 5),
        (21, "full", 6),
    ],
)
def test_per_gate_takes_the_fewest_qubits(features, layout, qubits):
    assert per_gate(features, entanglement=layout).circuit.n_qubits == qubits


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": 10**12}, "lower `hidden`, `steps` or `pairs`"),
        ({"n_components": 50}, "50 qubits"),
        ({"paulis": ["X"]}, "paulis needs `feature_map: pauli`"),
        ({"output": "angles", "feature_map": "angle"}, "needs the feature map z, zz or pauli"),
    ],
)
def test_what_must_fail_is_refused(options, message):
    with pytest.raises(UserError, match=message):
        NQE(**options).fit(*small())


def test_classifiers_take_over_the_trained_circuit(cohort, config):
    cohort(shift=3)
    path = config("""
        dataset: {path: cohort.csv, label: y}
        evaluation: {folds: 2}
        embedding: {name: nqe, steps: 200}
        models:
          QSVC: {classifier: {name: qsvc, feature_map: trained, grid: {}}}
          QCNN: {classifier: {name: qcnn, feature_map: trained, grid: {}}}
        sweep: {embedding.output: [features, angles]}
    """)
    assert (run(path).metrics["acc"] > 0.9).tolist() == [True] * 4


def test_max_gradient_shortens_a_step_and_keeps_its_direction():
    def step(cap):
        options = {"steps": 1, "optimizer": "sgd", "learning_rate": 1, "random_state": 0}
        fitted = NQE(max_gradient=cap, **options).fit(*small())
        return fitted.weights_ - fitted.initial_weights_

    free = step(None)
    assert np.linalg.norm(free) > 0
    np.testing.assert_allclose(step(np.linalg.norm(free) / 4), free / 4, atol=1e-12)
    np.testing.assert_array_equal(step(np.linalg.norm(free) * 2), free)


def test_max_gradient_keeps_sgd_finite_on_raw_inputs():
    X, y = load_breast_cancer(return_X_y=True)
    X = PCA(4).fit_transform(X)
    options = {"optimizer": "sgd", "scale": "none", "random_state": 0}
    with pytest.raises(FloatingPointError):
        NQE(**options).fit(X, y)
    assert np.isfinite(NQE(max_gradient=100, **options).fit_transform(X, y)).all()
