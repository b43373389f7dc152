"""Gram matrices of the other maps and kernels, beside a closed form where an expert has one."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.metrics.pairwise import cosine_similarity, rbf_kernel

from benchmarks import peers
from benchmarks.harness import Row, require_equal, timed
from qbench import QuantumKernel

Gram = Callable[[np.ndarray], np.ndarray]
_SHOTS = 1000


def _product(qubits: np.ndarray) -> np.ndarray:
    """From one-qubit states of shape (qubits, rows, 2)."""
    overlaps = qubits[0].conj() @ qubits[0].T
    for states in qubits[1:]:
        overlaps *= states.conj() @ states.T
    return np.abs(overlaps) ** 2


def _z(X: np.ndarray) -> np.ndarray:
    turn = np.exp(1j * X.T[..., None] * [-1, 1])
    return _product(turn @ [[0.5, 0.5], [0.5, -0.5]] * turn)


def _angle(X: np.ndarray) -> np.ndarray:
    return _product(np.stack([np.cos(X.T), np.sin(X.T)], axis=-1))


def _projected(X: np.ndarray) -> np.ndarray:
    states, coordinates = peers.qulacs_states(X), []
    for qubit in range(X.shape[1]):
        low, high = np.moveaxis(states.reshape(len(X), -1, 2, 1 << qubit), 2, 0)
        coherence = np.einsum("rij,rij->r", high, low.conj())
        coordinates += [
            coherence.real,
            coherence.imag,
            np.einsum("rij,rij->r", low, low.conj()).real,
        ]
    return rbf_kernel(np.transpose(coordinates), gamma=2)


def _sampled(X: np.ndarray) -> np.ndarray:
    exact, below = peers.gram(peers.qulacs_states(X)), np.tril_indices(len(X), -1)
    gram = np.eye(len(X))
    gram[below] = np.random.default_rng(0).binomial(_SHOTS, exact[below].clip(0, 1)) / _SHOTS
    values, vectors = np.linalg.eigh(gram)
    return vectors * values.clip(0) @ vectors.T


def _row(work: str, kernel: QuantumKernel, name: str, peer: Gram, rows: int, width: int) -> Row:
    X = np.random.default_rng(0).uniform(0, 0.5 / np.sqrt(width), (rows, width))
    ours, theirs = (timed(partial(gram, X), budget_seconds=0.3) for gram in (kernel, peer))
    require_equal(ours.result, theirs.result, 0.1 if kernel.shots else 1e-10)
    return Row(f"{work}, {width:,} features × {rows:,} rows", ours, {name: theirs})


def rows() -> Iterator[Row]:
    for size in (50, 5), (5000, 11), (100, 5000):
        yield _row("z", QuantumKernel("z"), "NumPy, qubit by qubit", _z, *size)
        yield _row("angle", QuantumKernel("angle"), "NumPy, qubit by qubit", _angle, *size)
    for size in (50, 5), (5000, 500), (100, 60_000):
        kernel, name = QuantumKernel("amplitude"), "scikit-learn's cosines"
        yield _row("amplitude", kernel, name, lambda X: cosine_similarity(X) ** 2, *size)
    for size in (50, 5), (1000, 11):
        kernel = QuantumKernel("pauli", paulis=["Z", "YY"])
        yield _row(
            "[Z, YY] full",
            kernel,
            "qulacs",
            lambda X: peers.gram(peers.qulacs_states(X, "Y")),
            *size,
        )
        yield _row("projected zz", QuantumKernel(kernel="projected"), "qulacs", _projected, *size)
        kernel = QuantumKernel(shots=_SHOTS, random_state=0)
        yield _row(f"zz with {_SHOTS:,} shots", kernel, "qulacs", _sampled, *size)
