"""A QNN's or QCNN's loss and gradient, against PennyLane compiled by JAX."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import jax
import jax.numpy as jnp
import numpy as np
import pennylane as qml

from benchmarks.harness import Row, require_equal, timed
from qbench.arrays import Floats, Ints
from qbench.backends.native.backend import Native
from qbench.circuits.ansatz import convolutional, layered
from qbench.circuits.circuit import Circuit
from qbench.circuits.pauli import zz
from qbench.stages.classifiers.readout import CrossEntropy, outcomes_of

jax.config.update("jax_enable_x64", True)

ROWS, MAP_REPS, ANSATZ_REPS = 572, 2, 3


def _ours(X: Floats, y: Ints, ansatz: Circuit, read: Sequence[int]) -> Callable[[Floats], Floats]:
    n = X.shape[1]
    encoding = zz(n, reps=MAP_REPS)
    parity = outcomes_of([read], n, 2)
    network = Native().network(encoding.circuit, encoding.angles(X), ansatz, parity)
    objective = CrossEntropy(network, ansatz.n_angles, np.eye(2)[y].T.copy())
    return lambda weights: np.append(*objective.loss_and_gradient(weights))


def _layers(weights: Floats, n: int) -> None:
    for layer, angles in enumerate(weights.reshape(-1, n)):
        for j in reversed(range(n - 1) if layer else ()):
            qml.CNOT([j, j + 1])
        for j in range(n):
            qml.RY(angles[j], j)


def _block(w: Floats) -> None:
    qml.U3(*w[0:3], 0), qml.U3(*w[3:6], 1), qml.CNOT([0, 1])
    qml.RY(w[6], 0), qml.RZ(w[7], 1), qml.CNOT([1, 0]), qml.RY(w[8], 0), qml.CNOT([0, 1])
    qml.U3(*w[9:12], 0), qml.U3(*w[12:15], 1)


def _convolutions(weights: Floats, n: int) -> None:
    """Each level's block as one matrix, which is quicker than its gates."""
    for level, angles in enumerate(weights.reshape(-1, 15)):
        with qml.QueuingManager.stop_recording():
            matrix = qml.matrix(_block, wire_order=[0, 1])(angles)
        active = range(0, n, 1 << level)
        ring = [(a, (a + active.step) % n) for a in active]
        for pair in ring[::2] + ring[1::2] if len(ring) > 2 else ring[:1]:
            qml.QubitUnitary(matrix, pair)


def _pennylane(
    X: Floats, y: Ints, ansatz: Callable[[Floats, int], None], read: Sequence[int]
) -> Callable[[Floats], Floats]:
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
        ansatz(weights, n)
        return qml.expval(qml.prod(*map(qml.Z, read)))

    @jax.jit
    @jax.value_and_grad
    def loss(weights: Floats, states: Floats) -> object:
        return -jnp.log((1 + (1 - 2 * y) * parity(weights, states)) / 2).mean()

    states = jnp.asarray(encoded())
    return lambda weights: np.append(*loss(weights, states))


def _row(name: str, n: int) -> Row:
    if name == "QNN":
        ansatz, gates = layered("real_amplitudes", n, ANSATZ_REPS, "reverse_linear"), _layers
        read = range(n)
    else:
        ansatz, gates, read = convolutional(n)[0], _convolutions, [n // 2]
    rng = np.random.default_rng(0)
    X, y = rng.random((ROWS, n)), rng.integers(2, size=ROWS)
    weights = rng.uniform(-np.pi, np.pi, ansatz.n_angles)
    native, pennylane = _ours(X, y, ansatz, read), _pennylane(X, y, gates, read)
    ours, peer = timed(lambda: native(weights)), timed(lambda: pennylane(weights), least=3)
    require_equal(ours.result, peer.result)
    work = f"{name} loss and gradient, {n} qubits × {ROWS} rows"
    return Row(work, ours, {"PennyLane with JAX": peer}, target=15 if name == "QNN" else None)


def rows() -> Iterator[Row]:
    return map(_row, ("QNN", "QNN", "QCNN"), (6, 10, 8))
