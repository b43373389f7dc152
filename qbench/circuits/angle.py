import numpy as np

from qbench.circuits.circuit import Circuit, Layer, each_qubit
from qbench.circuits.feature_map import FeatureMap


def angle(n_features: int, /) -> FeatureMap:
    """A qubit a feature, in the state cos x |0⟩ + sin x |1⟩. The kernel is Π cos²(x_j − y_j).

    The gate is exp(−ixY) = RY(2x), on the same scale as the Pauli maps.
    """
    layer = Layer("Y", each_qubit(n_features), tuple(range(n_features)))
    return FeatureMap(
        Circuit(n_features, (layer,)),
        lambda X: np.ascontiguousarray(2 * X),
        lambda X, by_angle: 2 * by_angle,
    )
