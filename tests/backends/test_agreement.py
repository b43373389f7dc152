"""Every backend against `native`, which other tests hold to Qiskit's library circuits."""

import subprocess
import sys
from unittest.mock import MagicMock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbench import registry
from qbench.backends.gpu import backend as gpu_backend
from qbench.backends.native.backend import Native
from qbench.circuits.ansatz import convolutional, layered
from qbench.circuits.circuit import Circuit, Layer, each_qubit
from qbench.circuits.pauli import pauli, zz
from qbench.errors import UserError

EXACT = {
    "qiskit": "qiskit",
    "aer": "aer",
    "pennylane": "pennylane",
    "lightning": {"name": "pennylane", "device": "lightning.qubit"},
    "gpu": "gpu",
}
DENSITY = {
    "aer-density": {"name": "aer", "depolarizing": 1e-15},
    "default.mixed": {"name": "pennylane", "device": "default.mixed"},
}
everywhere = pytest.mark.parametrize("backend", EXACT | DENSITY, indirect=True)
with_states = pytest.mark.parametrize("backend", EXACT, indirect=True)
LOPSIDED = pauli(3, paulis=["Y", "ZX", "YY", "XZY"], reps=1, entanglement="linear").circuit


@pytest.fixture
def backend(request, gpu_of):
    gpu_of()
    return registry.create("backend", (EXACT | DENSITY)[request.param])


def angles(circuit, rows, seed=0, spread=1.0):
    return np.random.default_rng(seed).uniform(0, spread, (rows, circuit.n_angles))


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-8)


@everywhere
def test_kernels(backend):
    left, right = angles(LOPSIDED, 4), angles(LOPSIDED, 3, seed=1)
    for arguments in ((left,), (left, right), (left[:1],), (left[:1], right)):
        assert_close(
            backend.fidelities(LOPSIDED, *arguments), Native().fidelities(LOPSIDED, *arguments)
        )


@with_states
def test_twelve_features(backend):
    encoding, rng = zz(12, reps=2, entanglement="circular"), np.random.default_rng(0)
    circuit, rows = encoding.circuit, encoding.angles(rng.uniform(0, 0.1, (2, 12)))
    kernel = backend.fidelities(circuit, rows)
    assert 0.01 < kernel[0, 1] < 0.99
    assert_close(kernel, Native().fidelities(circuit, rows))
    ansatz = layered("real_amplitudes", 12, 1, "reverse_linear")
    outcomes, weights = np.arange(1 << 12) >> 10 & 1, angles(ansatz, 1)[0]
    ours, theirs = (b.network(circuit, rows, ansatz, outcomes) for b in (backend, Native()))
    assert_close(ours.probabilities(weights), theirs.probabilities(weights))


@everywhere
def test_bloch_vectors(backend):
    circuit = Circuit(2, (Layer("Y", each_qubit(2), (0, 1)), Layer("Z", each_qubit(2), (2, 3))))
    rows = angles(circuit, 3, spread=3)
    polar, azimuth = rows[:, :2], rows[:, 2:]
    on_sphere = [np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)]
    assert_close(backend.bloch_vectors(circuit, rows), np.stack(on_sphere, axis=-1))


@everywhere
def test_pair_fidelities_and_their_gradients(backend):
    circuit = pauli(2, paulis=["Z", "XY"], reps=2).circuit
    for rows in (angles(circuit, 4), angles(circuit, 2)):
        ours, theirs = (each.pair_fidelities(circuit)(rows) for each in (backend, Native()))
        assert ours[0].shape == theirs[0].shape
        assert_close(ours[0], theirs[0])
        assert_close(ours[1], theirs[1])


@everywhere
@pytest.mark.parametrize("shared", [False, True], ids=["qnn", "qcnn"])
def test_networks_and_their_gradients(backend, shared):
    circuit = zz(3, reps=1, entanglement="linear").circuit
    ansatz = convolutional(3)[0] if shared else layered("real_amplitudes", 3, 1, "linear")
    rows, weights, outcomes = angles(circuit, 3), angles(ansatz, 1)[0], np.arange(8) % 3
    chosen = np.array([2] if shared else [2, 0])
    slope = np.random.default_rng(1).normal(size=(len(chosen), 3))
    ours, theirs = (b.network(circuit, rows, ansatz, outcomes) for b in (backend, Native()))
    assert_close(ours.probabilities(weights), theirs.probabilities(weights))
    (chances, pullback), expected = (n.differentiate(weights, chosen) for n in (ours, theirs))
    assert_close(chances, expected[0])
    assert_close(pullback(slope), expected[1](slope))


@everywhere
def test_sampled_kernels_lie_within_shot_noise(backend):
    rows, shots = angles(LOPSIDED, 5), 4000
    exact = Native().fidelities(LOPSIDED, rows)
    sampled = backend.sampled_fidelities(LOPSIDED, rows, None, shots, 0)
    assert np.array_equal(sampled, sampled.T)
    assert np.array_equal(sampled, backend.sampled_fidelities(LOPSIDED, rows, None, shots, 0))
    assert 1e-4 < np.abs(sampled - exact).max() < 4 * 0.5 / np.sqrt(shots)


@st.composite
def circuits(draw):
    n = draw(st.integers(1, 7))
    names = ["h", "X", "Y", "Z", *["cx", "ZZ", "XY", "ZX"] * (n > 1), *["YZX"] * (n > 2)]
    layers = [Layer("Y", each_qubit(n), (0,) * n)]
    for name in draw(st.lists(st.sampled_from(names), max_size=10)):
        qubits = tuple(draw(st.permutations(range(n)))[: len(name)])
        columns = (draw(st.integers(0, 4)),) if name.isupper() else ()
        layers.append(Layer(name, (qubits,), columns))
    return Circuit(n, tuple(layers))


@with_states
@settings(max_examples=12)
@given(circuits())
def test_any_circuit(backend, circuit):
    rows = angles(circuit, 3, spread=3)
    assert_close(backend.fidelities(circuit, rows), Native().fidelities(circuit, rows))


def test_a_small_gpu_works_in_blocks(gpu_of):
    gpu_of(memory_bytes=4000)
    gpu, rows = registry.create("backend", "gpu"), angles(LOPSIDED, 6)
    assert gpu.rows_per_block(3) == 2
    for arguments in ((rows[:5],), (rows[:5], rows[3:])):
        assert_close(
            gpu.fidelities(LOPSIDED, *arguments), Native().fidelities(LOPSIDED, *arguments)
        )
    assert_close(*(each.pair_fidelities(LOPSIDED)(rows)[1] for each in (gpu, Native())))
    ansatz = layered("real_amplitudes", 3, 1, "linear")
    networks = [each.network(LOPSIDED, rows, ansatz, np.arange(8) % 2) for each in (gpu, Native())]
    slope = np.arange(12.0).reshape(6, 2) ** 2
    assert_close(*(each.differentiate(angles(ansatz, 1)[0])[1](slope) for each in networks))


def test_a_gpu_never_holds_the_products_of_thousands_of_rows_at_once(monkeypatch):
    sizes = []

    def to_host(array):
        sizes.append(array.size)
        return array

    monkeypatch.setattr(gpu_backend, "_cuda", lambda: gpu_backend.Accelerator(np, to_host, 10**10))
    rows = angles(LOPSIDED, 2100)
    assert_close(gpu_backend.GPU().fidelities(LOPSIDED, rows), Native().fidelities(LOPSIDED, rows))
    assert max(sizes) < len(rows) ** 2


@everywhere
def test_too_many_qubits_are_refused_before_the_run(backend):
    circuit = zz(60, entanglement="linear").circuit
    ansatz = layered("real_amplitudes", 60, 1, "linear")
    for price in (
        lambda: backend.fidelities_cost(circuit, 10),
        lambda: backend.bloch_vectors_cost(circuit, 10),
        lambda: backend.pair_fidelities_cost(circuit, 10),
        lambda: backend.network_cost(circuit, ansatz, 10, gradient=True),
    ):
        with pytest.raises(UserError, match=r"60 qubits.*reducer"):
            price()


def test_without_cupy_the_gpu_backend_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(UserError, match=r"pip install 'qbench-qml\[gpu\]'"):
        registry.create("backend", "gpu").fidelities_cost(LOPSIDED, 10)


@pytest.mark.parametrize(
    ("failing", "complaint"),
    [("cuda.runtime.memGetInfo", "found no GPU"), ("exp", r"cupy-cuda12x\[ctk\]")],
)
def test_without_a_gpu_or_its_libraries_nothing_falls_back(failing, complaint, monkeypatch):
    cupy = MagicMock(**{f"{failing}.side_effect": RuntimeError("not here")})
    cupy.cuda.runtime.CUDARuntimeError = RuntimeError
    cupy.cuda.runtime.memGetInfo.return_value = 10**9, 10**9
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    with pytest.raises(UserError, match=complaint):
        registry.create("backend", "gpu").fidelities(LOPSIDED, angles(LOPSIDED, 2))


REDUCED = """
    dataset: {name: ccrcc_mirna, sample: 24}
    preprocess: [log, standard]
    evaluation: {holdout: 0.33}
    sweep: {backend: [native, qiskit, aer, pennylane]}
    models:
      QSVC: {classifier: {name: qsvc, C: 10, grid: {}}}
      NQE+QSVC:
        embedding: {name: nqe, steps: 2, pairs: 1, reps: 1}
        classifier: {name: qsvc, C: 10, grid: {}}
      QNN: {classifier: {name: qnn, reps: 1, optimizer: adam, steps: 2, batch_size: 2, grid: {}}}
"""


def test_one_line_changes_the_framework_and_no_prediction(real_data, cli, config, workdir):
    assert cli("run", config(REDUCED), "--jobs", 1, "--out", "out").exit_code == 0
    table = pd.read_csv(workdir / "out" / "predictions.csv")
    for column, tolerance in (("score", 1e-6), ("predicted", None)):
        wide = table.pivot(index=["model", "sample"], columns="backend", values=column)
        for name in ("qiskit", "aer", "pennylane"):
            expected = pytest.approx(list(wide.native), abs=tolerance)
            assert list(wide[name]) == expected


def test_native_runs_and_constructors_import_no_framework(config, cohort, workdir):
    cohort()
    path = config("""
        dataset: {path: cohort.csv, label: y}
        evaluation: {holdout: 0.3}
        embedding: {name: nqe, steps: 2}
        classifier: {name: qsvc, grid: {}}
    """)
    script = f"""
import sys, qbench.registry
assert qbench.run({str(path)!r}, jobs=1).complete
for name in qbench.registry.BUILT_IN["backend"]:
    qbench.registry.create("backend", name)
print([m for m in sys.modules if m.startswith(("qiskit", "pennylane", "cupy", "openqasm"))])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1:] == ["[]"], done.stderr
