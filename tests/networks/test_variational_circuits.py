"""Outputs against circuits built in Qiskit and PennyLane, and gradients against differences."""

from dataclasses import replace

import numpy as np
import pennylane as qml
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.circuit import library
from qiskit.quantum_info import Statevector

from qbench import QCNN, QNN
from qbench.backends.native.network import NativeNetwork
from qbench.circuits.ansatz import convolutional, layered
from qbench.circuits.circuit import Circuit, Layer
from qbench.circuits.pauli import zz
from qbench.resources import allowance, allowing
from qbench.stages.classifiers.readout import CrossEntropy

AS_GIVEN = {"scale": "none", "trained_readout": False, "steps": 1, "random_state": 0}


def with_random_weights(model, n_features, n_classes=2):
    rng = np.random.default_rng(n_features)
    X = rng.random((11, n_features))
    model.fit(X, np.arange(len(X)) % n_classes)
    model.weights_ = rng.uniform(-np.pi, np.pi, len(model.weights_))
    return model, X


def differences(function, at, step=1e-6):
    shifts = step * np.eye(len(at))
    return np.array([function(at + shift) - function(at - shift) for shift in shifts]) / (2 * step)


@pytest.mark.parametrize("ansatz", ["real_amplitudes", "efficient_su2"])
@pytest.mark.parametrize(
    ("n", "layout"),
    [
        (2, "circular"),
        (3, "full"),
        (4, "reverse_linear"),
        (4, "sca"),
        (5, "pairwise"),
        (7, "linear"),
    ],
)
@pytest.mark.parametrize("readout", ["parity", "qubit"])
def test_qnn_equals_qiskits_library_circuits(ansatz, n, layout, readout):
    model = QNN(ansatz=ansatz, ansatz_entanglement=layout, readout=readout, **AS_GIVEN)
    model, X = with_random_weights(model, n)
    trained = getattr(library, ansatz)(n, entanglement=layout, reps=3).assign_parameters(
        model.weights_
    )
    expected = []
    for x in X[:3]:
        state = Statevector(library.zz_feature_map(n).assign_parameters(x).compose(trained))
        counted = slice(None) if readout == "parity" else slice(-1, None)
        chances = state.probabilities_dict()
        expected.append(sum(p for bits, p in chances.items() if bits[counted].count("1") % 2))
    np.testing.assert_allclose(model.predict_proba(X[:3])[:, 1], expected, rtol=0, atol=1e-10)


def test_three_classes_are_read_as_qiskits_vqc_reads_them():
    model = QNN(readout="qubit", feature_map="pauli", paulis=["Z", "YY"], **AS_GIVEN)
    model, X = with_random_weights(model, 2, n_classes=3)
    encoded = library.pauli_feature_map(2, paulis=["Z", "YY"]).assign_parameters(X[0])
    circuit = encoded.compose(library.real_amplitudes(2).assign_parameters(model.weights_))
    expected = np.bincount(np.arange(4) % 3, Statevector(circuit).probabilities())
    np.testing.assert_allclose(model.predict_proba(X[:1])[0], expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("n", "levels", "output"),
    [
        (2, [[(0, 1)]], 1),
        (4, [[(0, 1), (2, 3), (1, 2), (3, 0)], [(0, 2)]], 2),
        (5, [[(0, 1), (2, 3), (4, 0), (1, 2), (3, 4)], [(0, 2), (4, 0), (2, 4)], [(0, 4)]], 4),
    ],
)
def test_qcnn_equals_pennylane(n, levels, output):
    model, X = with_random_weights(QCNN(feature_map="z", reps=1, **AS_GIVEN), n)

    @qml.qnode(qml.device("default.qubit", wires=n))
    def expectation():
        for wire in range(n):
            qml.Hadamard(wire)
            qml.RZ(2 * X[:, wire], wire)
        for pairs, w in zip(levels, model.weights_.reshape(-1, 15), strict=True):
            for a, b in pairs:
                qml.U3(*w[0:3], a)
                qml.U3(*w[3:6], b)
                qml.CNOT([a, b])
                qml.RY(w[6], a)
                qml.RZ(w[7], b)
                qml.CNOT([b, a])
                qml.RY(w[8], a)
                qml.CNOT([a, b])
                qml.U3(*w[9:12], a)
                qml.U3(*w[12:15], b)
        return qml.expval(qml.Z(output))

    np.testing.assert_allclose(model.predict_proba(X) @ [1, -1], expectation(), rtol=0, atol=1e-10)


@pytest.mark.parametrize("n", range(1, 18))
def test_qcnn_can_read_every_qubit_once(n):
    assert sorted(convolutional(n)[1]) == list(range(n))


@st.composite
def ansatze(draw):
    """Rotations about every axis, sharing four weights, among CX gates, in runs on two qubits."""
    n, layers = draw(st.integers(2, 6)), []
    for order in draw(st.lists(st.permutations(range(n)), max_size=6)):
        pairs = st.permutations(order[:2]).map(lambda pair: Layer("cx", (tuple(pair),)))
        turns = st.builds(
            Layer,
            st.sampled_from("XYZ"),
            st.tuples(st.tuples(st.sampled_from(order[:2]))),
            st.tuples(st.integers(0, 3)),
        )
        length = draw(st.sampled_from([1, 2, 16]))
        layers += draw(st.lists(pairs | turns, min_size=length, max_size=length))
    return Circuit(n, (*layers, Layer("Y", ((0,),), (3,))))


@given(ansatze(), st.integers(1, 20), st.integers(0, 1000))
def test_any_ansatz_has_qiskits_probabilities_and_their_gradient(ansatz, n_rows, seed):
    rng, n = np.random.default_rng(seed), ansatz.n_qubits
    X, weights, encoding = rng.random((7, n)), rng.normal(size=4), zz(n)
    rows, slopes = rng.integers(7, size=n_rows), rng.normal(size=(n_rows, 1 << n))
    network = NativeNetwork(encoding.circuit, encoding.angles(X), ansatz, np.arange(1 << n))
    probabilities, pullback = network.differentiate(weights, rows)
    gradient = pullback(slopes)

    circuit = library.zz_feature_map(n).assign_parameters(X[rows[-1]])
    for name, qubits, column in ansatz.gates():
        if name == "cx":
            circuit.cx(*qubits)
        else:
            getattr(circuit, f"r{name.lower()}")(weights[column], *qubits)
    np.testing.assert_allclose(probabilities[-1], Statevector(circuit).probabilities(), atol=1e-10)
    expected = differences(lambda at: np.vdot(network.probabilities(at, rows), slopes), weights)
    np.testing.assert_allclose(gradient, expected, atol=1e-7)


@pytest.mark.parametrize("make", [QNN, QCNN])
@pytest.mark.parametrize("trained_readout", [True, False])
@pytest.mark.parametrize(("n", "n_classes"), [(1, 2), (2, 4), (4, 2), (5, 3)])
def test_the_gradient_of_the_loss_equals_finite_differences(make, trained_readout, n, n_classes):
    model, X = with_random_weights(make(steps=1, trained_readout=trained_readout), n, n_classes)
    rng = np.random.default_rng(0)
    targets = np.eye(n_classes)[:, np.arange(len(X)) % n_classes] * rng.random(len(X))
    objective = CrossEntropy(model.network(X, "native"), len(model.weights_), targets)
    weights = np.append(model.weights_, rng.normal(size=len(model.readout_)))
    loss, gradient = objective.loss_and_gradient(weights)
    assert loss == objective.loss(weights)
    np.testing.assert_allclose(gradient, differences(objective.loss, weights), atol=1e-6)


def test_threads_change_no_digit():
    rng, encoding = np.random.default_rng(0), zz(9)
    ansatz = layered("efficient_su2", 9, 2, "linear")
    angles, weights = encoding.angles(rng.random((75, 9))), rng.normal(size=ansatz.n_angles)
    results = []
    for threads in 1, 3:
        with allowing(replace(allowance(), threads=threads)):
            network = NativeNetwork(encoding.circuit, angles, ansatz, np.arange(512) % 2)
            probabilities, pullback = network.differentiate(weights)
            results.append(np.append(probabilities, pullback(probabilities**2)))
    np.testing.assert_array_equal(*results)
