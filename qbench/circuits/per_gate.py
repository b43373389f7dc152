"""A feature map with a feature for each angle, so that a network can set every gate freely."""

from bisect import bisect_left
from itertools import count

import numpy as np

from qbench.arrays import Floats
from qbench.circuits.feature_map import FeatureMap
from qbench.circuits.layouts import Entanglement
from qbench.circuits.pauli import Paulis, Reps, pauli
from qbench.errors import UserError


def per_gate(
    n_features: int,
    /,
    *,
    paulis: Paulis = ("Z", "ZZ"),
    reps: Reps = 2,
    entanglement: Entanglement = "circular",
) -> FeatureMap:
    """A Pauli map in which each φ_S is a feature of its own (Hur et al. 2024).

    It takes the fewest qubits that have an angle for every feature, and leaves spare angles at 0.
    """

    def on(n_qubits: int) -> FeatureMap:
        return pauli(n_qubits, paulis=paulis, reps=reps, entanglement=entanglement)

    def enough(n_qubits: int) -> bool:
        return on(n_qubits).circuit.n_angles >= n_features

    # No layout needs more, unless it has no gates at all.
    most = n_features + max(map(len, paulis))
    ceiling = next(2**k for k in count() if 2**k >= most or enough(2**k))
    circuit = on(1 + bisect_left(range(1, ceiling + 1), True, key=enough)).circuit
    if circuit.n_angles < n_features:
        raise UserError(f"paulis {list(paulis)} have no gates with `entanglement: {entanglement}`.")

    def angles(X: Floats) -> Floats:
        padded = np.zeros((len(X), circuit.n_angles))
        padded[:, :n_features] = 2 * X
        return padded

    return FeatureMap(circuit, angles, lambda X, by_angle: 2 * by_angle[:, :n_features])
