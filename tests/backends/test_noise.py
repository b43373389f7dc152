"""Noisy Aer against density matrices worked out here, and against Aer's own noise models."""

from functools import reduce
from itertools import product

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit.library import pauli_feature_map, real_amplitudes
from qiskit.quantum_info import Operator
from qiskit_aer import AerSimulator
from qiskit_ibm_runtime.fake_provider import FakeManilaV2

from qbench import QSVC, QuantumKernel
from qbench.backends.aer.backend import Aer
from qbench.backends.aer.density import halves
from qbench.backends.common.circuits import backwards
from qbench.backends.qiskit.translate import columns_of, for_measurement
from qbench.circuits.ansatz import layered
from qbench.circuits.pauli import pauli, zz
from qbench.errors import UserError

N = 3
X = np.random.default_rng(0).uniform(0, 0.3, (3, N))
PAULIS = [np.eye(2), np.array([[0, 1], [1, 0]]), np.array([[0, -1j], [1j, 0]]), np.diag([1, -1])]


def on(matrices):
    return reduce(np.kron, [matrices.get(qubit, np.eye(2)) for qubit in reversed(range(N))])


def distribution(circuit, depolarizing=0, depolarizing_1q=None, damping=0, readout=0):
    """Gate by gate, in whole matrices."""
    rho = np.zeros((2**N, 2**N), complex)
    rho[0, 0] = 1
    decay = [np.diag([1, np.sqrt(1 - damping)]), np.array([[0, np.sqrt(damping)], [0, 0]])]
    for step in circuit.data:
        qubits, alone = [circuit.find_bit(qubit).index for qubit in step.qubits], QuantumCircuit(N)
        alone.append(step.operation, qubits)
        unitary = Operator(alone).data
        rho = unitary @ rho @ unitary.conj().T
        rate = depolarizing if len(qubits) == 2 or depolarizing_1q is None else depolarizing_1q
        words = [on(dict(zip(qubits, w, strict=True))) for w in product(PAULIS, repeat=len(qubits))]
        rho = (1 - rate) * rho + rate * np.mean([word @ rho @ word for word in words], axis=0)
        for qubit in qubits:
            rho = sum(on({qubit: k}) @ rho @ on({qubit: k}).T for k in decay)
    misreading = np.array([[1 - readout, readout], [readout, 1 - readout]])
    return on(dict.fromkeys(range(N), misreading)) @ rho.diagonal().real


RATES = [
    {"depolarizing": 0.02},
    {"damping": 0.03},
    {"readout": 0.1},
    {"depolarizing": 0.03, "depolarizing_1q": 0.0, "damping": 0.01, "readout": 0.05},
]


@pytest.mark.parametrize("rates", RATES, ids=str)
def test_noisy_kernels(rates):
    options = {"paulis": ["Z", "YY"], "reps": 1, "entanglement": "linear"}
    bound = [pauli_feature_map(N, **options).assign_parameters(row) for row in X]
    expected = [[distribution(a.compose(b.inverse()), **rates)[0] for b in bound] for a in bound]
    kernel = QuantumKernel(feature_map="pauli", **options, backend={"name": "aer", **rates})
    np.testing.assert_allclose(kernel(X, X.copy()), expected, rtol=0, atol=1e-10)
    encoding, above = pauli(N, **options), np.triu(expected)
    own = Aer(**rates).fidelities(encoding.circuit, encoding.angles(X))
    np.testing.assert_allclose(own, above + np.triu(above, 1).T, rtol=0, atol=1e-10)


def test_a_noisy_network():
    rates, weights = RATES[-1], np.linspace(0.2, 2, 2 * N)
    ansatz = real_amplitudes(N, reps=1).assign_parameters(weights)
    circuits = [pauli_feature_map(N).assign_parameters(row).compose(ansatz) for row in X]
    outcomes, encoding = np.arange(2**N) % 3, zz(N)
    expected = [np.bincount(outcomes, distribution(each, **rates)) for each in circuits]
    ours = layered("real_amplitudes", N, 1, "reverse_linear")
    network = Aer(**rates).network(encoding.circuit, encoding.angles(X), ours, outcomes)
    np.testing.assert_allclose(network.probabilities(weights), expected, rtol=0, atol=1e-10)


def test_zero_noise_is_the_exact_kernel():
    silent = {"name": "aer", "depolarizing": 0, "damping": 0, "readout": 0}
    np.testing.assert_allclose(QuantumKernel(backend=silent)(X), QuantumKernel()(X), atol=1e-12)


def test_a_devices_calibration_agrees_with_sampling_from_aers_model_of_it():
    encoding, device, shots = zz(N, reps=1), FakeManilaV2(), 200_000
    circuit, angles, aer = encoding.circuit, encoding.angles(X / 4), Aer(device="manila")
    assert halves(circuit, backwards(circuit), aer._noise()).forwards.count_ops()["cx"] > 6
    routed = for_measurement(circuit, backwards(circuit), device)
    bound = routed.assign_parameters(np.r_[angles[0], -angles[1]][columns_of(routed)])
    simulator = AerSimulator.from_backend(device, method="density_matrix", seed_simulator=0)
    sampled = simulator.run(bound, shots=shots).result().get_counts()["0" * N] / shots
    ours = aer.fidelities(circuit, angles)[0, 1]
    assert ours == pytest.approx(sampled, abs=4 * 0.5 / np.sqrt(shots))
    assert ours < Aer().fidelities(circuit, angles)[0, 1] - 0.05
    assert "simulated noise" in aer.label


def test_training_on_one_backend_and_scoring_on_another():
    rows, y = np.random.default_rng(0).uniform(size=(12, N)), np.arange(12) % 2
    noisy = {"name": "aer", "depolarizing": 0.02}
    exact, mixed = QSVC().fit(rows, y), QSVC(backend=noisy, train_backend="native").fit(rows, y)
    np.testing.assert_array_equal(mixed.machine_.weights_, exact.machine_.weights_)
    assert np.abs(mixed.decision_function(rows) - exact.decision_function(rows)).max() > 0.01


@pytest.mark.parametrize(
    ("keys", "n_qubits", "complaint"),
    [
        ({"device": "manila", "readout": 0.1}, 3, "rates or a `device`"),
        ({"device": "manilla"}, 3, "Did you mean 'fake_manila'"),
        ({"device": "ibm_manila"}, 6, "6 qubits, and fake_manila has 5"),
        ({"damping": 0.1}, 18, "noise on 18 qubits.*reducer"),
    ],
)
def test_what_cannot_work_is_refused(keys, n_qubits, complaint):
    with pytest.raises(UserError, match=complaint):
        Aer(**keys).fidelities_cost(zz(n_qubits).circuit, 100)
