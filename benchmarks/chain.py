"""Kernels of nearest-neighbour maps, against matrix product states and a state vector simulator."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness import Row, Timing, require_equal, timed
from qbench import QuantumKernel

_PAULIS = {"Z": np.diag([1, -1]), "Y": np.array([[0, -1j], [1j, 0]])}


def matrix_product_state(x: np.ndarray, reps: int, letter: str = "Z", ring: bool = False) -> Any:
    """quimb's state for the map [Z, PP], where P is `letter`."""
    import quimb.tensor as qtn

    n, pair = len(x), np.kron(_PAULIS[letter], _PAULIS[letter])
    state = qtn.MPS_computational_state("0" * n, dtype="complex128")
    for _ in range(reps):
        for j in range(n):
            turn = np.exp([[-1j * x[j]], [1j * x[j]]]) * [[1, 1], [1, -1]] / np.sqrt(2)
            state.gate_(turn, j, contract=True)
        for j in range(n - 1 + ring):
            phi = (np.pi - x[j]) * (np.pi - x[(j + 1) % n])
            gate = np.cos(phi) * np.eye(4) - 1j * np.sin(phi) * pair
            apply = state.gate_split_ if j < n - 1 else state.gate_with_auto_swap_
            apply(gate, (j, (j + 1) % n), cutoff=1e-28)
    return state


def _joined(states: Timing, overlaps: Timing) -> Timing:
    seconds, cold = (
        states.seconds + overlaps.seconds,
        states.cold_seconds + overlaps.cold_seconds,
    )
    return Timing(seconds, cold, overlaps.result, extrapolated=True)


def _quimb(X: np.ndarray, reps: int, part: int) -> Timing:
    """Each state is made once, and each pair contracted once."""
    n = len(X)
    states = timed(lambda: [matrix_product_state(x, reps) for x in X[:part]], share=part / n)
    kets, bras = states.result, [state.H for state in states.result]

    def overlaps() -> np.ndarray:
        gram = np.eye(part)
        for i, j in zip(*np.triu_indices(part, 1), strict=True):
            gram[i, j] = gram[j, i] = abs(bras[i] @ kets[j]) ** 2
        return gram

    return _joined(states, timed(overlaps, share=part * (part - 1) / (n * (n - 1))))


def _qulacs(X: np.ndarray, reps: int, part: int) -> Timing:
    """The states alone are extrapolated: their product would only add to the time."""
    from qulacs import QuantumCircuit, QuantumState

    def state_of(x: np.ndarray) -> np.ndarray:
        circuit, state = QuantumCircuit(len(x)), QuantumState(len(x))
        for _ in range(reps):
            for j in range(len(x)):
                circuit.add_H_gate(j)
                circuit.add_RZ_gate(j, -2 * x[j])
            for j, phi in enumerate((np.pi - x[:-1]) * (np.pi - x[1:])):
                circuit.add_multi_Pauli_rotation_gate([j, j + 1], [3, 3], -2 * phi)
        circuit.update_quantum_state(state)
        return state.get_vector()

    made = timed(lambda: np.array([state_of(x) for x in X[:part]]), share=part / len(X))
    gram = abs(made.result.conj() @ made.result.T) ** 2
    return Timing(made.seconds, made.cold_seconds, gram, extrapolated=True)


def _inputs(n_qubits: int, n_rows: int) -> np.ndarray:
    """Narrow enough that the entries are far from 0, where any two results would agree."""
    return np.random.default_rng(0).uniform(0, 0.25 / np.sqrt(n_qubits), (n_rows, n_qubits))


def _ours(X: np.ndarray, reps: int) -> Timing:
    return timed(partial(QuantumKernel("zz", reps=reps, entanglement="linear"), X))


def rows() -> Iterator[Row]:
    for n_qubits, n_rows, reps, target in [(20, 80, 3, 1000), (165, 400, 2, 5000)]:
        X = _inputs(n_qubits, n_rows)
        ours, peers = _ours(X, reps), {"quimb": _quimb(X, reps, 8)}
        if n_qubits <= 20:
            peers["qulacs"] = _qulacs(X, reps, 4)
        for peer in peers.values():
            require_equal(ours.result[: len(peer.result), : len(peer.result)], peer.result)
        yield Row(f"zz linear, {reps} reps, {n_qubits} qubits × {n_rows} rows", ours, peers, target)
    for n_qubits in (500, 2000, 8000):
        ours = _ours(_inputs(n_qubits, 62), 3)
        note = f"{1e6 * ours.seconds / n_qubits:.1f} µs a qubit"
        yield Row(f"zz linear, 3 reps, {n_qubits} qubits × 62 rows", ours, note=note)
