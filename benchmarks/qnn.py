"""A QNN's loss and gradient, against PennyLane compiled by JAX."""

from collections.abc import Callable, Iterator
from itertools import combinations

import jax
import jax.numpy as jnp
import numpy as np
import pennylane as qml

from benchmarks.harness import Row, require_equal, timed
from qbench.arrays import Floats, Ints
from qbench.backends.native.backend import Native
from qbench.circuits.ansatz import layered
from qbench.circuits.pauli import zz
from qbench.stages.classifiers.readout import CrossEntropy, outcomes_of

jax.config.update("jax_enable_x64", True)

ROWS, MAP_REPS, ANSATZ_REPS = 572, 2, 3


def _ours(X: Floats, y: Ints) -> Callable[[Floats], Floats]:
    n = X.shape[1]
    encoding = zz(n, reps=MAP_REPS)
    ansatz = layered("real_amplitudes", n, ANSATZ_REPS, "reverse_linear")
    parity = outcomes_of([range(n)], n, 2)
    network = Native().network(encoding.circuit, encoding.angles(X), ansatz, parity)
    objective = CrossEntropy(network, ansatz.n_angles, np.eye(2)[y].T.copy())
    return lambda weights: np.append(*objective.loss_and_gradient(weights))


def _pennylane(X: Floats, y: Ints) -> Callable[[Floats], Floats]:
    """Written as an expert would: like ours, it encodes the rows once, outside the timing."""
    n = X.shape[1]
    device = qml.device("default.qubit", wires=n)

    @qml.qnode(device)
    def encoded() -> object:
        for _ in range(MAP_REPS):
            for j in range(n):
                qml.Hadamard(j)
                qml.RZ(2 * X[:, j], j)
            for j, k in combinations(range(n), 2):
                qml.IsingZZ(2 * (np.pi - X[:, j]) * (np.pi - X[:, k]), [j, k])
        return qml.state()

    @qml.qnode(device, interface="jax", diff_method="backprop")
    def parity(weights: Floats, states: Floats) -> object:
        qml.StatePrep(states, wires=range(n))
        for layer, angles in enumerate(weights.reshape(-1, n)):
            for j in reversed(range(n - 1) if layer else ()):
                qml.CNOT([j, j + 1])
            for j in range(n):
                qml.RY(angles[j], j)
        return qml.expval(qml.prod(*map(qml.Z, range(n))))

    @jax.jit
    @jax.value_and_grad
    def loss(weights: Floats, states: Floats) -> object:
        return -jnp.log((1 + (1 - 2 * y) * parity(weights, states)) / 2).mean()

    states = jnp.asarray(encoded())
    return lambda weights: np.append(*loss(weights, states))


def _row(n_qubits: int) -> Row:
    rng = np.random.default_rng(0)
    X, y = rng.random((ROWS, n_qubits)), rng.integers(2, size=ROWS)
    weights = rng.uniform(-np.pi, np.pi, n_qubits * (ANSATZ_REPS + 1))
    native, pennylane = _ours(X, y), _pennylane(X, y)
    ours, peer = timed(lambda: native(weights)), timed(lambda: pennylane(weights), least=3)
    require_equal(ours.result, peer.result)
    work = f"QNN loss and gradient, {n_qubits} qubits × {ROWS} rows"
    return Row(work, ours, {"PennyLane with JAX": peer}, target=15)


def rows() -> Iterator[Row]:
    return map(_row, (6, 10))
