"""Each adapter beside its framework's usual way of doing the job, and one experiment on each."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pennylane as qml
from qiskit.circuit.library import real_amplitudes, zz_feature_map
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, depolarizing_error
from qiskit_aer.primitives import EstimatorV2
from qiskit_machine_learning.kernels import FidelityStatevectorKernel
from qiskit_machine_learning.neural_networks import EstimatorQNN, SamplerQNN
from qiskit_machine_learning.primitives import QMLSampler

from benchmarks.harness import Row, require_equal, timed
from qbench import QuantumKernel, registry, run
from qbench.circuits.ansatz import layered
from qbench.circuits.pauli import zz

once = partial(timed, budget_seconds=0)

EXPERIMENT = """
dataset: {name: ccrcc_mirna, sample: 60}
preprocess: [log, standard]
evaluation: {holdout: 0.33}
models:
  QSVC: {classifier: &qsvc {name: qsvc, C: 10, grid: {}}}
  NQE+QSVC: {embedding: {name: nqe, steps: 3, pairs: 4}, classifier: *qsvc}
  QNN: {classifier: {name: qnn, optimizer: adam, steps: 3, batch_size: 4, grid: {}}}
"""


def _inputs(rows: int, n: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(0, 0.5 / n, (rows, n))


def _pennylane_zz(x: np.ndarray, n: int) -> None:
    for _ in range(2):
        for j in range(n):
            qml.Hadamard(j)
            qml.RZ(2 * x[..., j], j)
        for k in range(n):
            for j in range(k):
                qml.IsingZZ(2 * (np.pi - x[..., j]) * (np.pi - x[..., k]), [j, k])


def _exact_kernels() -> Iterator[Row]:
    n, X = 12, _inputs(200, 12)
    circuit = zz_feature_map(n)

    def aer_states() -> np.ndarray:
        saving = circuit.copy()
        saving.save_statevector()
        result = AerSimulator().run([saving.assign_parameters(x) for x in X]).result()
        return np.array([result.get_statevector(i) for i in range(len(X))])

    @qml.qnode(qml.device("default.qubit", wires=n))
    def pennylane_states() -> object:
        _pennylane_zz(X, n)
        return qml.state()

    def gram(states: np.ndarray) -> np.ndarray:
        return np.abs(states @ states.conj().T) ** 2

    reference = once(lambda: FidelityStatevectorKernel(feature_map=circuit).evaluate(X))
    own_ways = {
        "aer": ("Aer, a bound circuit a row", aer_states),
        "pennylane": ("default.qubit, broadcast", pennylane_states),
    }
    for backend in ("qiskit", "aer", "pennylane"):
        ours = once(partial(QuantumKernel(backend=backend), X))
        work = f"`{backend}`: zz full, 12 qubits × 200 rows"
        require_equal(ours.result, reference.result)
        yield Row(work, ours, {"FidelityStatevectorKernel": reference}, 1 + (backend != "qiskit"))
        if backend in own_ways:
            name, states = own_ways[backend]
            peer = once(lambda states=states: gram(states()))
            require_equal(ours.result, peer.result)
            yield Row(work, ours, {name: peer}, 1)


def _noisy_kernel() -> Row:
    n, X, rate, timed_rows = 4, _inputs(200, 4), 0.01, 2
    model = NoiseModel()
    model.add_all_qubit_quantum_error(depolarizing_error(rate, 1), ["h", "p"])
    model.add_all_qubit_quantum_error(depolarizing_error(rate, 2), ["cx"])
    simulator = AerSimulator(method="density_matrix", noise_model=model)

    def pair_by_pair() -> np.ndarray:
        bound = [zz_feature_map(n).assign_parameters(x) for x in X]
        circuits = [a.compose(b.inverse()) for a in bound[:timed_rows] for b in bound]
        for circuit in circuits:
            circuit.save_probabilities()
        results = simulator.run(circuits, shots=1).result().results
        return np.reshape([each.data.probabilities[0] for each in results], (timed_rows, -1))

    kernel = QuantumKernel(backend={"name": "aer", "depolarizing": rate})
    ours, peer = timed(lambda: kernel(X, X.copy())), once(pair_by_pair, share=timed_rows / len(X))
    require_equal(ours.result[:timed_rows], peer.result)
    return Row(
        "`aer`: noisy zz, 4 qubits, 200 × 200 rows", ours, {"Aer, a circuit a pair": peer}, 1
    )


def _network_gradients() -> Iterator[Row]:
    """Of the summed chance of odd parity."""
    n, X = 4, _inputs(20, 4)
    encoding, ansatz = zz(n), layered("real_amplitudes", n, 2, "reverse_linear")
    weights = np.linspace(0.1, 2, ansatz.n_angles)
    parity = np.bitwise_count(np.arange(1 << n)).astype(int) % 2
    first, second = zz_feature_map(n), real_amplitudes(n, reps=2)
    layout = {
        "circuit": first.compose(second),
        "input_params": first.parameters,
        "weight_params": second.parameters,
    }
    sampler = SamplerQNN(
        **layout, sampler=QMLSampler(), interpret=lambda s: int(s).bit_count() % 2, output_shape=2
    )
    estimator = EstimatorQNN(
        **layout, estimator=EstimatorV2(), observables=SparsePauliOp("Z" * n), default_precision=0
    )

    @qml.qnode(qml.device("default.qubit", wires=n))
    def signed_parity(w: np.ndarray) -> object:
        _pennylane_zz(X, n)
        for layer in range(3):
            for j in reversed(range(n - 1) if layer else ()):
                qml.CNOT([j, j + 1])
            for j in range(n):
                qml.RY(w[layer * n + j], j)
        return qml.expval(qml.prod(*map(qml.Z, range(n))))

    backpropagated = qml.grad(lambda w: -signed_parity(w).sum() / 2)
    usual = {
        "qiskit": ("SamplerQNN", lambda: sampler.backward(X, weights)[1][:, 1].sum(axis=0)),
        "aer": ("EstimatorQNN on Aer", lambda: -estimator.backward(X, weights)[1].sum((0, 1)) / 2),
        "pennylane": ("default.qubit, backprop", lambda: backpropagated(qml.numpy.array(weights))),
    }
    slope = np.tile([0.0, 1.0], (len(X), 1))
    for backend, (name, gradient) in usual.items():
        network = registry.create("backend", backend).network(
            encoding.circuit, encoding.angles(X), ansatz, parity
        )
        ours = timed(lambda network=network: network.differentiate(weights)[1](slope))
        peer = timed(gradient)
        require_equal(ours.result, peer.result, 1e-8)
        yield Row(f"`{backend}`: QNN gradient, 4 qubits × 20 rows", ours, {name: peer}, 1)


def _pair_gradients() -> Row:
    """The circuit's share of one NQE step."""
    n, X = 4, _inputs(20, 4)
    encoding = zz(n)
    evaluate = registry.create("backend", "pennylane").pair_fidelities(encoding.circuit)

    @qml.qnode(qml.device("default.qubit", wires=n))
    def there_and_back(x: np.ndarray) -> object:
        _pennylane_zz(x[::2], n)
        qml.adjoint(_pennylane_zz)(x[1::2], n)
        return qml.probs()

    ours = timed(lambda: encoding.pullback(X, evaluate(encoding.angles(X))[1]))
    peer = timed(lambda: qml.grad(lambda x: there_and_back(x)[:, 0].sum())(qml.numpy.array(X)))
    require_equal(ours.result, peer.result)
    return Row(
        "`pennylane`: NQE gradient, 4 qubits × 10 pairs", ours, {"default.qubit, backprop": peer}, 1
    )


def _experiments() -> Iterator[Row]:
    def predictions(backend: str) -> pd.DataFrame:
        with tempfile.TemporaryDirectory() as folder:
            config = Path(folder, "reduced.yaml")
            config.write_text(f"{EXPERIMENT}backend: {backend}", encoding="utf-8")
            return run(config, out=Path(folder, "out"), jobs=1, report=False).predictions

    expected = predictions("native")
    for backend in ("native", "qiskit", "aer", "pennylane"):
        ours = once(partial(predictions, backend))
        require_equal(ours.result.score, expected.score, 1e-6)
        assert ours.result.predicted.equals(expected.predicted)
        yield Row(
            f"`{backend}`: ccRCC, 60 rows, QSVC, NQE+QSVC and QNN", ours, note="same predictions"
        )


def rows() -> Iterator[Row]:
    yield from _exact_kernels()
    yield _noisy_kernel()
    yield from _network_gradients()
    yield _pair_gradients()
    yield from _experiments()
