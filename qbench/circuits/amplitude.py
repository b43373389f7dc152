"""Real amplitudes by uniformly controlled rotations (Möttönen et al. 2005).

From the highest qubit down, each is rotated about Y by an angle that depends on the qubits above
it. That is a product of the commuting rotations exp(−iθ_S Y Z_S / 2), one for each subset S of
those qubits, and the θ_S are the Walsh transform of the angles.
"""

from collections import defaultdict
from functools import partial

import numpy as np

from qbench.arrays import Floats
from qbench.circuits.circuit import Circuit, Layer
from qbench.circuits.feature_map import FeatureMap
from qbench.errors import UserError

_MOST_QUBITS = 16


def amplitude(n_features: int, /) -> FeatureMap:
    """A row, padded with zeros and normalised, as the amplitudes of ⌈log₂ features⌉ qubits.

    The kernel is the squared cosine between two rows. A row of zeros becomes |0…0⟩.
    """
    n_qubits = max(1, (n_features - 1).bit_length())
    if n_qubits > _MOST_QUBITS:
        raise UserError(
            f"amplitude encoding takes a gate a feature, and at most {2**_MOST_QUBITS:,} features,"
            f" not {n_features:,}. Add a reducer."
        )
    layers = []
    for above in range(n_qubits):
        target = n_qubits - 1 - above
        by_size = defaultdict(list)
        for subset in range(1 << above):
            controls = [target + 1 + bit for bit in range(above) if subset >> bit & 1]
            by_size[len(controls)].append(((target, *controls), (1 << above) - 1 + subset))
        for size, gates in by_size.items():
            layers.append(Layer("Y" + "Z" * size, *zip(*gates, strict=True)))
    circuit = Circuit(n_qubits, tuple(layers))
    return FeatureMap(circuit, partial(_angles, n_qubits), real_states=_normalised)


def _normalised(X: Floats) -> Floats:
    largest = np.maximum(X.max(axis=1), -X.min(axis=1))
    states = X / np.where(largest, largest, 1)[:, None]  # so that no square under- or overflows
    states[largest == 0, 0] = 1
    states /= np.sqrt(np.einsum("ij,ij->i", states, states))[:, None]
    return states


def _walsh_means(table: Floats) -> Floats:
    """Entry S of a row is the mean over c of (−1)^|S ∩ c| times its entry c."""
    for bit in range(table.shape[1].bit_length() - 1):
        low, high = np.moveaxis(table.reshape(len(table), -1, 2, 1 << bit), 2, 0)
        table = np.stack([low + high, low - high], axis=2).reshape(table.shape) / 2
    return table


def _angles(n_qubits: int, X: Floats) -> Floats:
    if X.dtype == object:
        raise UserError("the angles of amplitude encoding have no short formula to export.")
    level = np.pad(X.astype(np.float64), [(0, 0), (0, (1 << n_qubits) - X.shape[1])])
    angles = []
    while level.shape[1] > 1:
        # The first level has the signs, and the later ones are norms.
        even, odd = level[:, ::2], level[:, 1::2]
        angles.append(_walsh_means(2 * np.arctan2(odd, even)))
        level = np.hypot(even, odd)
    return np.ascontiguousarray(np.hstack(angles[::-1]))
