"""The `zz` map as an expert would run it in each framework. States are in Qiskit's order."""

from functools import cache
from itertools import combinations

import numpy as np
from scipy.linalg.blas import zherk


def gram(states):
    upper = np.triu(np.abs(zherk(1.0, states.T, trans=2)) ** 2)
    return upper + np.triu(upper, 1).T


def full(n):
    return list(combinations(range(n), 2))


def ring(n):
    return [(j, (j + 1) % n) for j in range(n)]


def pennylane_zz(x, pairs, reps):
    """Works on one row or, by broadcasting, on many."""
    import pennylane as qml

    n = x.shape[-1]
    for _ in range(reps):
        for j in range(n):
            qml.Hadamard(n - 1 - j)
            qml.RZ(2 * x[..., j], n - 1 - j)
        for j, k in pairs:
            qml.IsingZZ(2 * (np.pi - x[..., j]) * (np.pi - x[..., k]), [n - 1 - j, n - 1 - k])


def pennylane_state_function(device, n, pairs, reps, **options):
    import pennylane as qml

    @qml.qnode(qml.device(device, wires=n), **options)
    def state(x):
        pennylane_zz(x, pairs, reps)
        return qml.state()

    return state


def default_qubit_states(X):
    return pennylane_state_function("default.qubit", X.shape[1], full(X.shape[1]), 2)(X)


def lightning_states(X):
    state = pennylane_state_function("lightning.qubit", X.shape[1], full(X.shape[1]), 2)
    return np.array([state(x) for x in X])


def qulacs_states(X, letter="Z"):
    """Of the map [Z, PP], where P is `letter`."""
    from qulacs import ParametricQuantumCircuit, QuantumState

    n = X.shape[1]
    circuit, state = ParametricQuantumCircuit(n), QuantumState(n)
    for _ in range(2):
        for j in range(n):
            circuit.add_H_gate(j)
            circuit.add_parametric_RZ_gate(j, 0)
        for pair in full(n):
            circuit.add_parametric_multi_Pauli_rotation_gate(
                list(pair), ["IXYZ".index(letter)] * 2, 0
            )
    left, right = np.array(full(n)).T
    angles = -2 * np.tile(np.hstack([X, (np.pi - X[:, left]) * (np.pi - X[:, right])]), 2)
    states = np.empty((len(X), 2**n), complex)
    for row, own in enumerate(angles.tolist()):
        for index, angle in enumerate(own):
            circuit.set_parameter(index, angle)
        state.set_zero_state()
        circuit.update_quantum_state(state)
        states[row] = state.get_vector()
    return states


def aer_states(X):
    from qiskit import QuantumCircuit
    from qiskit.circuit import ParameterVector
    from qiskit_aer import AerSimulator

    n = X.shape[1]
    pairs = full(n)
    angles, circuit = ParameterVector("t", n + len(pairs)), QuantumCircuit(n)
    for _ in range(2):
        circuit.h(range(n))
        for j in range(n):
            circuit.rz(angles[j], j)
        for angle, pair in zip(angles[n:], pairs, strict=True):
            circuit.rzz(angle, *pair)
    circuit.save_statevector()
    columns = [*X.T, *((np.pi - X[:, j]) * (np.pi - X[:, k]) for j, k in pairs)]
    binds = [{angle: (2 * column).tolist() for angle, column in zip(angles, columns, strict=True)}]
    simulator = AerSimulator(method="statevector", max_parallel_experiments=0)
    result = simulator.run(circuit, parameter_binds=binds, shots=1).result()
    return np.array([result.get_statevector(row).data for row in range(len(X))])


@cache
def jax_nqe(n):
    """A jitted function that trains NQE by plain SGD: (layers, batches, targets) to the same."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    state = pennylane_state_function("default.qubit", n, ring(n), 3, interface="jax")

    def loss(layers, rows, targets):
        states = state(network(layers, rows, jnp))
        overlaps = (states[::2].conj() * states[1::2]).sum(axis=1)
        return jnp.mean((overlaps.real**2 + overlaps.imag**2 - targets) ** 2)

    def step(layers, batch):
        value, gradient = jax.value_and_grad(loss)(layers, *batch)
        return jax.tree.map(lambda w, g: w - 0.01 * g, layers, gradient), value

    train = jax.jit(lambda layers, batches, targets: jax.lax.scan(step, layers, (batches, targets)))
    return lambda *arguments: jax.tree.map(np.asarray, train(*arguments))


def network(layers, rows, xp=np):
    for matrix, bias in layers[:-1]:
        rows = xp.maximum(rows @ matrix + bias, 0)
    return rows @ layers[-1][0] + layers[-1][1]


def nqe_start(X, y, steps, seed):
    """The first weights and the pairs that qbench draws for this seed, as `jax_nqe` takes them."""
    rng, n, layers = np.random.default_rng(seed), X.shape[1], []
    for inputs, outputs in [(n, 2 * n), (2 * n, 2 * n), (2 * n, n)]:
        table = rng.uniform(-1, 1, (inputs + 1, outputs)) / np.sqrt(inputs)
        layers.append((table[:-1], table[-1]))
    drawn = rng.choice(len(y), (steps, 20), p=np.full(len(y), 1 / len(y)))
    return layers, X[drawn], (y[drawn[:, ::2]] == y[drawn[:, 1::2]]).astype(float)
