"""The dense engine against Qiskit's library circuits, which share no code with it."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.circuit.library import (
    PauliEvolutionGate,
    pauli_feature_map,
    z_feature_map,
    zz_feature_map,
)
from qiskit.quantum_info import Pauli, Statevector

from qbench import QuantumKernel
from qbench.backends.native.backend import Native
from qbench.backends.native.program import compile_circuit
from qbench.backends.native.states import states
from qbench.circuits.circuit import Circuit, Layer
from qbench.errors import UserError

LAYOUTS = ["full", "linear", "reverse_linear", "circular", "pairwise", "sca"]


def qiskit_states(circuit, X):
    bound = (circuit.assign_parameters({p: x[p.index] for p in circuit.parameters}) for x in X)
    return np.array([Statevector(each).data for each in bound])


def qiskit_kernel(circuit, X, Y=None):
    left = qiskit_states(circuit, X)
    return np.abs(left.conj() @ (left if Y is None else qiskit_states(circuit, Y)).T) ** 2


def assert_equal(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"feature_map": "z"}, 0.7832847756),
        ({"entanglement": "linear"}, 0.3668652240),
        ({"feature_map": "pauli", "paulis": ["Z", "YY"], "entanglement": "linear"}, 0.4300305616),
        ({"entanglement": "circular"}, 0.4763686121),
    ],
)
def test_reference_values_from_qiskit(options, expected):
    assert_equal(QuantumKernel(reps=3, **options)([[0.1, 0.7, 1.3]], [[0.3, 0.5, 1.2]]), expected)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("n", [2, 3, 5])
def test_zz_and_z(n, layout):
    X, Y = np.random.default_rng(n).uniform(-3, 3, (2, 9, n))
    kernel, circuit = QuantumKernel("zz", 3, layout), zz_feature_map(n, 3, layout)
    assert_equal(kernel(X), qiskit_kernel(circuit, X))
    assert_equal(kernel(X[:2], Y), qiskit_kernel(circuit, X[:2], Y))
    assert_equal(QuantumKernel("z", 3, layout)(X), qiskit_kernel(z_feature_map(n, 3), X))


@pytest.mark.parametrize("layout", LAYOUTS)
@given(
    paulis=st.lists(
        st.text("XYZI", min_size=1, max_size=3).filter(lambda s: s.strip("I")),
        min_size=1,
        max_size=3,
    ),
    n=st.integers(3, 5),
    reps=st.integers(1, 4),
)
def test_any_pauli_strings(layout, paulis, n, reps):
    X = np.random.default_rng(0).uniform(0, 2, (3, n))
    kernel = QuantumKernel("pauli", reps, layout, paulis=paulis)
    if layout == "pairwise" and max(map(len, paulis)) > 2:
        with pytest.raises(UserError, match="two qubits at a time"):
            kernel(X)
    else:
        assert_equal(kernel(X), qiskit_kernel(pauli_feature_map(n, reps, layout, paulis=paulis), X))


def test_states_larger_than_the_cache_blocks():
    X = np.random.default_rng(0).uniform(0, 0.05, (2, 14))
    assert_equal(QuantumKernel()(X), qiskit_kernel(zz_feature_map(14), X))


def test_angles_of_unscaled_inputs():
    X = np.random.default_rng(0).uniform(0, 100, (4, 3))
    assert_equal(QuantumKernel()(X), qiskit_kernel(zz_feature_map(3), X))


def test_gaussian_data_map():
    def state(u):
        circuit = QuantumCircuit(3)
        for _ in range(2):
            circuit.h(range(3))
            for j in range(3):
                circuit.p(2 * u[j], j)
            for j, k in combinations(range(3), 2):
                circuit.rzz(2 * np.exp(-1.7 * (u[j] - u[k]) ** 2), j, k)
        return Statevector(circuit).data

    X = np.random.default_rng(0).random((5, 3))
    expected = np.array([state(u) for u in X])
    ours = QuantumKernel(data_map="gaussian", gamma=1.7)(X)
    assert_equal(ours, np.abs(expected.conj() @ expected.T) ** 2)


@st.composite
def circuits(draw):
    n, layers = draw(st.integers(3, 5)), [Layer("Y", ((0,),), (2,))]
    for gate in draw(
        st.lists(st.sampled_from(["h", "cx", "cx", "X", "Y", "Z", "ZZ", "XY", "YZX"]), max_size=15)
    ):
        qubits = tuple(draw(st.permutations(range(n)))[: len(gate)])
        columns = (draw(st.integers(0, 2)),) if gate.isupper() else ()
        layers.append(Layer(gate, (qubits,), columns))
    return Circuit(n, tuple(layers))


@given(circuits())
def test_any_circuit_gives_qiskits_state(circuit):
    angles = np.random.default_rng(0).uniform(-4, 4, (1, 3))
    theirs = QuantumCircuit(circuit.n_qubits)
    for name, qubits, column in circuit.gates():
        if column is None:
            getattr(theirs, name)(*qubits)
        else:
            theirs.append(PauliEvolutionGate(Pauli(name[::-1]), angles[0, column] / 2), qubits)
    real, imaginary = states(compile_circuit(circuit), angles)
    assert_equal(abs(np.vdot(Statevector(theirs.decompose()).data, real + 1j * imaginary)), 1)


@given(circuits())
def test_adjoint_gradients_equal_finite_differences(circuit):
    angles = np.random.default_rng(1).uniform(-2, 2, (10, 3))
    evaluate = Native().pair_fidelities(circuit)
    fidelities, gradient = evaluate(angles)
    assert_equal(fidelities, Native().fidelities(circuit, angles[::2], angles[1::2]).diagonal())
    for side in (0, 1):
        for column in range(3):
            step = np.zeros_like(angles)
            step[side::2, column] = 1e-6
            slope = (evaluate(angles + step)[0] - evaluate(angles - step)[0]) / 2e-6
            np.testing.assert_allclose(gradient[side::2, column], slope, atol=1e-8)


@pytest.mark.parametrize("data_map", ["product", "gaussian"])
def test_data_map_gradients_equal_finite_differences(data_map):
    rng = np.random.default_rng(0)
    kernel = QuantumKernel("pauli", paulis=["Z", "XY", "ZZZ"], data_map=data_map, gamma=0.7)
    encoding, X = kernel.encoding(4), rng.random((3, 4))
    by_angle = rng.normal(size=(3, encoding.circuit.n_angles))
    by_differences = type(encoding)(encoding.circuit, encoding.angles).pullback(X, by_angle)
    np.testing.assert_allclose(encoding.pullback(X, by_angle), by_differences, atol=1e-6)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: QuantumKernel(entanglement="liner"), "Did you mean 'linear'"),
        (lambda: QuantumKernel("zzz")([[1.0]]), "Did you mean 'zz'"),
        (lambda: QuantumKernel("pauli", paulis=["ZQ"]), "no Pauli string"),
        (lambda: QuantumKernel(reps=0), "reps should be"),
        (lambda: QuantumKernel()([[np.nan, 1]]), "finite"),
        (lambda: QuantumKernel()([[1, 2]], [[1, 2, 3]]), "X has 2 features"),
        (lambda: QuantumKernel()(np.ones((2, 40))), "memory"),
    ],
)
def test_mistakes_are_named(attempt, words):
    with pytest.raises(UserError, match=words):
        attempt()
