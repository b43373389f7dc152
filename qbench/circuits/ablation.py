"""`entanglement: none`, for any feature map."""

from functools import lru_cache

import numpy as np

from qbench.circuits.circuit import Circuit
from qbench.circuits.feature_map import FeatureMap


@lru_cache(maxsize=64)
def unentangled(feature_map: FeatureMap) -> FeatureMap:
    """The same map without its gates on two qubits or more."""
    layers = feature_map.circuit.layers
    kept = tuple(layer for layer in layers if all(len(qubits) == 1 for qubits in layer.targets))
    if len(kept) == len(layers):
        return feature_map
    circuit = Circuit(feature_map.circuit.n_qubits, kept)
    used = circuit.n_angles
    return FeatureMap(circuit, lambda X: np.ascontiguousarray(feature_map.angles(X)[:, :used]))
