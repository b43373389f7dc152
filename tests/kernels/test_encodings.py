import numpy as np
import pennylane as qml
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import svm
from sklearn.metrics.pairwise import cosine_similarity

from qbench import QSVC, QuantumKernel, run
from qbench.backends.native.program import compile_circuit
from qbench.backends.native.states import states
from qbench.errors import UserError


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-10)


def test_angle_encoding_is_pennylanes_at_twice_the_angle():
    @qml.qnode(qml.device("default.qubit"))
    def bloch(x):
        qml.AngleEmbedding(2 * x, wires=range(3), rotation="Y")
        return [qml.expval(pauli(wire)) for wire in range(3) for pauli in (qml.X, qml.Y, qml.Z)]

    X = normal(4, 3)
    close(QuantumKernel("angle").bloch_vectors(X).reshape(4, 9), [bloch(x) for x in X])


@pytest.mark.parametrize("width", [1, 5, 500])
def test_angle_kernel_is_a_product_of_cosines(width):
    X = normal(9, width) / width**0.5
    close(QuantumKernel("angle")(X), np.prod(np.cos(X[:, None] - X) ** 2, axis=2))


@given(st.integers(1, 70), st.integers(0, 99), st.sampled_from([1e-200, 1, 1e200]))
def test_amplitudes_are_the_padded_and_normalised_row(width, seed, scale):
    X = normal(3, width, seed=seed) * (normal(3, width, seed=seed + 1) > -0.5)
    X[:, -1] += 0.1
    encoding = QuantumKernel("amplitude").encoding(width)
    real, imaginary = states(compile_circuit(encoding.circuit), encoding.angles(X * scale))
    overlaps = ((real + 1j * imaginary)[:, :width] * X).sum(axis=1)
    close(np.abs(overlaps), np.linalg.norm(X, axis=1))


@pytest.mark.parametrize("dtype", [int, np.float32])
def test_amplitude_kernel_is_the_squared_cosine(dtype):
    X = (normal(12, 2000) * 100 + 50).astype(dtype)
    close(QuantumKernel("amplitude")(X), cosine_similarity(X.astype(float)) ** 2)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_known_states_give_the_kernel_of_the_circuit(scale):
    X, Y = normal(9, 13) * scale, normal(4, 13, seed=1) * scale
    X[2] = 0
    circuit = QuantumKernel("amplitude", backend={"name": "native", "engine": "dense"})
    close(QuantumKernel("amplitude")(X), circuit(X))
    close(QuantumKernel("amplitude")(X, Y), circuit(X, Y))


def test_a_row_of_zeros_is_the_first_basis_state():
    close(
        QuantumKernel("amplitude")([[0, -0.0, 0]], [[2, 0, 0], [0, 1, 1], [3, 0, 4]]),
        [[1, 0, 0.36]],
    )


def test_amplitude_encoding_has_no_bandwidth_to_search():
    model = QSVC(feature_map="amplitude")
    assert list(model.default_grid()) == ["C"]
    assert model.fit(normal(20, 5), np.arange(20) % 2).kernel_.bandwidth_ == 1


def test_too_many_amplitudes_are_refused():
    with pytest.raises(UserError, match="at most 65,536 features"):
        QuantumKernel("amplitude")(np.ones((2, 70_000)))


@pytest.mark.parametrize("paulis", [["Z", "ZZ"], ["Z", "YY", "XYZ"]])
def test_without_entanglement_only_the_one_qubit_strings_remain(paulis):
    X = normal(6, 4)
    close(QuantumKernel("pauli", paulis=paulis, entanglement="none")(X), QuantumKernel("z")(X))


@pytest.mark.parametrize("name", ["zz", "amplitude"])
def test_without_entanglement_every_qubit_is_pure(name):
    def purities(entanglement):
        vectors = QuantumKernel(name, entanglement=entanglement).bloch_vectors(normal(5, 8))
        return np.linalg.norm(vectors, axis=2)

    close(purities("none"), 1)
    assert purities("full").mean() < 0.9


@pytest.mark.parametrize("median", [0.3, 0.6, 0.9])
@pytest.mark.parametrize(
    ("width", "options"),
    [
        (4, {}),
        (9, {"feature_map": "angle"}),
        (20, {"entanglement": "linear", "reps": 3}),
        (20, {"entanglement": "linear", "feature_map": "pauli", "paulis": ["Z", "YY"]}),
        (12, {"entanglement": "linear", "kernel": "projected"}),
        (600, {"entanglement": "linear"}),
    ],
)
def test_the_bandwidth_gives_the_median_entry_asked_for(width, options, median):
    gram = QSVC(kernel_median=median, **options).split()[0].fit_transform(normal(90, width))
    assert np.median(gram[np.triu_indices(90, 1)]) == pytest.approx(median, abs=0.06)


def test_units_do_not_matter_and_far_rows_do_not_wrap_round():
    X = normal(60, 20)
    X[:, 0] = np.repeat([-1, 1], 30) + 0.2 * X[:, 0]
    y, far = X[:, 0] > 0, np.outer(np.geomspace(3, 1e4, 25), np.eye(20)[0])
    models = [QSVC(entanglement="linear", C=10).fit(X * unit, y) for unit in (1, 1000)]
    np.testing.assert_allclose(
        models[0].decision_function(X), models[1].decision_function(X * 1000), atol=1e-5
    )
    assert models[0].predict(far).all()


def test_a_fitted_models_encoding_has_the_gamma_that_it_found():
    X = normal(20, 2)
    model = QSVC(data_map="gaussian", scale="none").fit(X, np.arange(20) % 2)
    pair_angles = 2 * np.exp(-(np.diff(X)[:, 0] ** 2) / (2 * X.var()))
    close(model.encoding(2).angles(X)[:, 2], pair_angles)
    assert model.circuits(2)["feature_map"].n_qubits == 2


def test_a_projected_qsvc_equals_scikit_learn_on_that_kernel():
    X, y = normal(50, 3) / 4, np.arange(40) % 2
    options = {"kernel": "projected", "projected_gamma": 2.0}
    ours = QSVC(scale="none", **options).fit(X[:40], y)
    theirs = svm.SVC(kernel=QuantumKernel(**options)).fit(X[:40], y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("reducer", ["{name: pca, n_components: 20}", "none"])
def test_colon_is_classified_on_twenty_and_on_two_thousand_qubits(real_data, config, reducer):
    path = config(f"""
        dataset: colon
        preprocess: [log, standard]
        reducer: {reducer}
        classifier: {{name: qsvc, reps: 3, entanglement: linear}}
    """)
    assert run(path, jobs=1).metrics["acc"].item() > 0.78
