"""How far apart an embedding puts the classes: the trace distance of their mean states."""

from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from qbench.arrays import Floats, Ints
from qbench.backends.native.program import compile_circuit
from qbench.backends.native.states import states
from qbench.circuits.feature_map import FeatureMap

MOST_QUBITS = 16
_MOST_ROWS = 1000
_MOST_AMPLITUDES = 1 << 23


def trace_distance(encoding: FeatureMap | None, inputs: Floats, y: Ints) -> float | None:
    """½ Σ |eig(ρ_a − ρ_b)|, averaged over pairs of classes. None where there is only one class.

    With no `encoding`, the states are those whose fidelity is the RBF kernel exp(−‖u − u′‖²).
    """
    most = min(_MOST_ROWS, _MOST_AMPLITUDES >> (encoding.circuit.n_qubits if encoding else 0))
    kept = np.argsort(y, kind="stable")[:: -(-len(y) // most) or 1]
    shares = [own / own.sum() for own in y[kept] == np.unique(y[kept])[:, None]]
    if len(shares) < 2:
        return None
    vectors = _vectors(encoding, inputs[kept])
    differences = (vectors.T * (a - b) @ vectors.conj() for a, b in combinations(shares, 2))
    return float(np.mean([abs(np.linalg.eigvalsh(rho)).sum() / 2 for rho in differences]))


def _vectors(encoding: FeatureMap | None, inputs: Floats) -> np.ndarray:
    """A row for each state, in a basis of no more dimensions than there are states."""
    if encoding:
        real, imaginary = states(compile_circuit(encoding.circuit), encoding.angles(inputs))
        vectors = real + 1j * imaginary
        if vectors.shape[1] <= len(vectors):
            return vectors
        overlaps = vectors @ vectors.conj().T
    else:
        overlaps = np.exp(-cdist(inputs, inputs, "sqeuclidean") / 2)
    weights, basis = np.linalg.eigh(overlaps)
    return basis * np.sqrt(np.maximum(weights, 0))
