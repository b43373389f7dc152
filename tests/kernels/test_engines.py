import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.circuit.library import pauli_feature_map
from qiskit.quantum_info import Pauli, Statevector

from qbench import QSVC, QuantumKernel
from qbench.backends.native.backend import Native
from qbench.backends.native.chain_engine import ChainEngine
from qbench.backends.native.dense_engine import DenseEngine
from qbench.circuits.circuit import Circuit, Layer
from qbench.errors import UserError
from qbench.forecast import Shape
from qbench.resources import allowance, allowing

DENSE, CHAIN = Native("dense"), Native("chain")
NEIGHBOURS = ["linear", "reverse_linear", "circular", "pairwise", "sca", "none"]


def rows(count, width, seed=0, scale=1.0):
    return np.random.default_rng(seed).uniform(0, scale, (count, width))


def budget(memory_bytes, **changes):
    return allowing(replace(allowance(), memory_bytes=int(memory_bytes), **changes))


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-10)


def assert_engines_agree(circuit, angles):
    close(CHAIN.fidelities(circuit, angles), DENSE.fidelities(circuit, angles))
    split = angles[:3], angles[2:]
    close(CHAIN.fidelities(circuit, *split), DENSE.fidelities(circuit, *split))
    close(CHAIN.bloch_vectors(circuit, angles[:3]), DENSE.bloch_vectors(circuit, angles[:3]))


@st.composite
def neighbour_maps(draw):
    singles = draw(st.lists(st.sampled_from(["X", "Y", "Z", "IZ", "YI"]), max_size=2))
    pair = draw(st.text("XYZ", min_size=2, max_size=2))
    # A string of unlike letters takes two tracks a repetition, and a ring squares the cost.
    entanglement = draw(st.sampled_from(NEIGHBOURS))
    most_reps = 3 if pair[0] == pair[1] else 1 if entanglement in ("circular", "sca") else 2
    return QuantumKernel(
        feature_map="pauli",
        paulis=draw(st.permutations([*singles, pair])),
        reps=draw(st.integers(1, most_reps)),
        entanglement=entanglement,
        data_map=draw(st.sampled_from(["product", "gaussian"])),
    )


@settings(max_examples=150)
@given(neighbour_maps(), st.integers(1, 7), st.integers(0, 99), st.sampled_from([0.1, 3]))
def test_chain_equals_dense_on_pauli_maps(kernel, n_qubits, seed, scale):
    encoding = kernel.encoding(n_qubits)
    assert_engines_agree(encoding.circuit, encoding.angles(rows(11, n_qubits, seed, scale)))


@given(st.integers(0, 10**6))
def test_chain_equals_dense_on_any_gates_between_neighbours(seed):
    rng, layers = np.random.default_rng(seed), []
    for bond in rng.permutation(np.repeat(np.arange(5), rng.integers(0, 3, 5))):
        pair = tuple(rng.permutation([bond, (bond + 1) % 5]).tolist())
        layers.append(Layer("h", (pair[:1],)))
        layers.append(Layer(rng.choice(list("XYZ")), (pair[1:],), (int(rng.integers(6)),)))
        gate = rng.choice(["cx", "ZZ", "XY", "YZ"])
        layers.append(Layer(gate, (pair,), () if gate == "cx" else (int(rng.integers(6)),)))
    assert_engines_agree(Circuit(5, tuple(layers)), rows(5, 6, seed, 3))


@pytest.mark.parametrize(
    ("letter", "reps", "entanglement"),
    [("Z", 3, "linear"), ("Y", 2, "linear"), ("Z", 1, "circular")],
)
def test_chain_equals_quimb_beyond_thirty_qubits(letter, reps, entanglement):
    from benchmarks.chain import matrix_product_state

    X, paulis = rows(3, 36, scale=0.08), ["Z", letter * 2]
    kernel = QuantumKernel("pauli", paulis=paulis, reps=reps, entanglement=entanglement)
    states = [matrix_product_state(x, reps, letter, ring=entanglement == "circular") for x in X]
    expected = np.array([[abs(a.H @ b) ** 2 for b in states] for a in states])
    assert 0.01 < expected[0, 1] < 0.99
    close(kernel(X), expected)


@pytest.mark.parametrize("backend", [DENSE, CHAIN], ids=["dense", "chain"])
@pytest.mark.parametrize("entanglement", ["linear", "circular"])
def test_projected_kernel_equals_one_made_from_qiskits_states(backend, entanglement):
    X, options = rows(10, 4), {"paulis": ["Z", "YY"], "reps": 2, "entanglement": entanglement}
    circuit: QuantumCircuit = pauli_feature_map(4, **options)
    states = [Statevector(circuit.assign_parameters(x)) for x in X]
    vectors = np.array(
        [
            [[s.expectation_value(Pauli(p), [q]).real for p in "XYZ"] for q in range(4)]
            for s in states
        ]
    )
    matrices = np.einsum("rqp,pij->rqij", vectors, [Pauli(p).to_matrix() for p in "XYZ"]) / 2
    expected = np.exp(-0.7 * (abs(matrices[:, None] - matrices) ** 2).sum(axis=(2, 3, 4)))
    kernel = QuantumKernel(
        "pauli", kernel="projected", projected_gamma=0.7, backend=backend, **options
    )
    close(kernel.bloch_vectors(X), vectors)
    close(kernel(X), expected)
    close(kernel(X[:3], X), expected[:3])


def test_a_wide_chains_qubits_equal_those_of_a_window_around_them():
    X = rows(9, 300)
    options = {"reps": 2, "entanglement": "linear"}
    window = QuantumKernel(backend=DENSE, **options).bloch_vectors(X[:, 195:206])
    close(QuantumKernel(**options).bloch_vectors(X)[:, 198:203], window[:, 3:8])


def test_thousands_of_qubits_give_tiny_entries_and_then_exact_zeros():
    X = rows(4, 3000, scale=0.3)
    expected = np.prod(np.cos(X[:, None] - X) ** 2, axis=2)
    assert 0 < expected[0, 1] < 1e-15
    np.testing.assert_allclose(QuantumKernel("z", reps=1)(X), expected, rtol=1e-9)
    np.testing.assert_array_equal(QuantumKernel(entanglement="linear")(X * 9), np.eye(4))


@pytest.mark.parametrize(
    ("n_qubits", "reps", "entanglement", "expected"),
    [
        (4, 2, "linear", DenseEngine),
        (20, 3, "linear", ChainEngine),
        (20, 2, "circular", ChainEngine),
        (12, 4, "circular", DenseEngine),
        (16, 2, "full", DenseEngine),
    ],
)
def test_the_cheaper_engine_is_chosen(n_qubits, reps, entanglement, expected):
    circuit = QuantumKernel(reps=reps, entanglement=entanglement).encoding(n_qubits).circuit
    assert type(Native()._for_fidelities(circuit, 80, None)[0]) is expected


@pytest.mark.parametrize(
    ("n_qubits", "options", "needed"),
    [
        (40, {}, "TB"),
        (40, {"kernel": "projected"}, "TB"),
        (2000, {}, r"2\^2004 bytes"),
        (100, {"entanglement": "linear", "reps": 20}, r"2\^108 bytes"),
    ],
)
def test_what_fits_neither_engine_is_refused_with_the_memory_and_the_remedy(
    n_qubits, options, needed
):
    with pytest.raises(UserError, match=f"{needed} of memory.*reducer.*entanglement: linear"):
        QuantumKernel(**options)(rows(3, n_qubits))


def test_a_run_on_forty_fully_entangled_features_stops_before_any_work(
    cohort, config, cli, workdir
):
    cohort(features=40)
    result = cli("run", config("{dataset: {path: cohort.csv, label: y}, classifier: qsvc}"))
    assert result.exit_code == 2
    assert "TB of memory" in " ".join(result.output.split())
    assert not list(workdir.glob("results/**/*.csv"))


def test_the_chain_engine_says_when_a_map_does_not_suit_it():
    with pytest.raises(UserError, match="neighbouring"):
        QuantumKernel(backend={"name": "native", "engine": "chain"})(rows(2, 5))


@pytest.mark.parametrize("backend", [DENSE, CHAIN], ids=["dense", "chain"])
@pytest.mark.parametrize("megabytes", [3, 8])
@pytest.mark.parametrize("other_rows", [None, 5, 130])
def test_blocks_give_the_same_matrix_within_the_budget(backend, megabytes, other_rows):
    width = 12 if backend is DENSE else 200
    encoding = QuantumKernel(reps=3, entanglement="linear").encoding(width)
    left = encoding.angles(rows(101, width, scale=0.02))
    right = other_rows and encoding.angles(rows(other_rows, width, 1, scale=0.02))
    expected = backend.fidelities(encoding.circuit, left, right)
    with budget(megabytes * 1e6):
        tracemalloc.start()
        blocked = backend.fidelities(encoding.circuit, left, right)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < megabytes * 1e6
    close(blocked, expected)


def test_many_rows_are_tiled():
    X = rows(2100, 2)
    close(QuantumKernel("angle")(X), np.prod(np.cos(X[:, None] - X) ** 2, axis=2))


def test_threads_do_not_change_a_chain_kernel():
    kernel, X = QuantumKernel(entanglement="linear"), rows(50, 200, scale=0.03)
    with budget(1e9, threads=1):
        alone = kernel(X)
    with budget(1e9, threads=2):
        np.testing.assert_array_equal(kernel(X), alone)


@pytest.mark.slow
def test_ten_thousand_rows_on_ten_qubits_fit_in_four_gigabytes():
    X = rows(10_000, 10)
    y = X[:, 0] + X[:, 1] > 1
    with budget(4e9):
        shape = Shape(class_counts=(5000, 5000), features=10, test_rows=2000)
        forecast = max(part.forecast(shape)[1].memory_bytes for part in QSVC().split())
        tracemalloc.start()
        accuracy = QSVC().fit(X, y).score(X[:2000], y[:2000])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert accuracy > 0.95
    assert peak < forecast < 4e9
