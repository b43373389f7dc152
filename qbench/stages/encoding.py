"""How a quantum classifier's rows become the inputs of its feature map."""

import warnings
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from qbench.arrays import Floats
from qbench.backends.base import Device
from qbench.circuits.feature_map import FeatureMap
from qbench.circuits.layouts import Entanglement
from qbench.circuits.pauli import DataMap, Paulis, Reps
from qbench.errors import UserError
from qbench.forecast import Cost, Shape
from qbench.kernels.bandwidth import find_bandwidth, search_cost
from qbench.kernels.quantum import QuantumKernel, Shots
from qbench.parameters import Fraction, Positive, Seed
from qbench.stages.base import Stage
from qbench.stages.classifiers.gram_svm import inverse_variance
from qbench.stages.trained_map import TRAINED
from qbench.stages.unit_scale import Scale, UnitScale

_SCALE_FREE = "amplitude"  # it normalises each row, so that a bandwidth changes nothing


@dataclass(eq=False, repr=False)
class EncodingStage(Stage):
    """Scales rows to [0, 1] and multiplies them by a bandwidth, both found on the training rows."""

    found_parameters = ("gamma", "bandwidth")
    default_median: ClassVar[float] = 0.6

    feature_map: Any = "zz"
    reps: Reps = 2
    entanglement: Entanglement = "full"
    paulis: Paulis | None = None
    data_map: DataMap = "product"
    gamma: Positive | Literal["scale"] = "scale"
    scale: Scale = "minmax"
    bandwidth: Positive | Literal["auto"] = "auto"
    kernel_median: Fraction | None = None
    shots: Shots = None
    backend: Any = "native"
    train_backend: Any = None
    random_state: Seed = None

    def fit_inputs(self, X: Floats) -> Floats:
        """Set `scaler_`, `gamma_`, `bandwidth_` and `seed_`, and return the rows' inputs."""
        if self.gamma != "scale" and self.data_map != "gaussian":
            warnings.warn("gamma does nothing without `data_map: gaussian`", stacklevel=2)
        if self.kernel_median and self.bandwidth != "auto":
            warnings.warn("kernel_median does nothing once `bandwidth` is set", stacklevel=2)
        # Drawn once, so that a fitted model with shots gives a row the same score every time.
        unseeded = self.random_state is None
        self.seed_ = int(np.random.default_rng().integers(2**31)) if unseeded else self.random_state
        self.scaler_ = UnitScale(self.scale)
        self.scaler_.learn(X)
        scaled = self.scaler_.apply(X)
        self.gamma_ = self._gamma(scaled)
        self.bandwidth_ = (
            self._found_bandwidth(scaled) if self.bandwidth == "auto" else self.bandwidth
        )
        return scaled * self.bandwidth_

    def inputs(self, X: Floats) -> Floats:
        return self.scaler_.apply(X) * self.bandwidth_

    def quantum_kernel(self, gamma: float, **changes: Any) -> QuantumKernel:
        if self.feature_map == TRAINED:  # in a run, `link` has replaced it by now
            raise UserError(
                "`feature_map: trained` works in a config. In Python, pass the embedding's circuit,"
                ' as in QSVC(**nqe.trained_circuit(), scale="none").'
            )
        shared = ("feature_map", "reps", "entanglement", "paulis", "data_map", "shots", "backend")
        return QuantumKernel(gamma=gamma, **{key: getattr(self, key) for key in shared} | changes)

    def encoding(self, n_features: int) -> FeatureMap:
        """The map for rows of this width. Until fitted, a `gamma` of `scale` counts as 1."""
        gamma = getattr(self, "gamma_", 1.0) if self.gamma == "scale" else self.gamma
        return self.quantum_kernel(gamma).encoding(n_features)

    def devices(self) -> list[Device]:
        return [device.with_shots(self.shots) for device in super().devices()]

    def bandwidth_grid(self) -> dict[str, Any]:
        """The part of a default grid that searches the bandwidth, unless that is settled."""
        scaled = self.scale != "none" and self.feature_map not in (TRAINED, _SCALE_FREE)
        return {"kernel_median": [0.9, 0.6, 0.3]} if scaled and self.bandwidth == "auto" else {}

    def bandwidth_cost(self, shape: Shape) -> Cost:
        """Of finding the bandwidth, which is simulated here whatever the backend."""
        if self.bandwidth != "auto" or self._unit_bandwidth:
            return Cost()
        return search_cost(self.quantum_kernel(1.0).simulated(), shape)

    def found_value(self, parameter: str, X: Floats) -> float:
        scaled = UnitScale(self.scale).fit_transform(X)
        return inverse_variance(scaled) if parameter == "gamma" else self._found_bandwidth(scaled)

    def _gamma(self, scaled: Floats) -> float:
        return inverse_variance(scaled) if self.gamma == "scale" else self.gamma

    @property
    def _unit_bandwidth(self) -> bool:
        return self.feature_map == _SCALE_FREE or (self.scale == "none" and not self.kernel_median)

    def _found_bandwidth(self, scaled: Floats) -> float:
        if self._unit_bandwidth:
            return 1.0
        # Always simulated exactly, so that every backend is given the same circuits.
        kernel = self.quantum_kernel(self._gamma(scaled)).simulated()
        return find_bandwidth(kernel, scaled, self.kernel_median or self.default_median)
