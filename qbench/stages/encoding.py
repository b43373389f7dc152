"""How a quantum classifier's rows become the inputs of its feature map."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from qbench.arrays import Floats
from qbench.circuits.layouts import Entanglement
from qbench.circuits.pauli import DataMap, Paulis, Reps
from qbench.kernels.bandwidth import find_bandwidth
from qbench.kernels.quantum import QuantumKernel
from qbench.parameters import Fraction, Positive
from qbench.stages.base import Stage
from qbench.stages.classifiers.gram_svm import inverse_variance
from qbench.stages.trained_map import TRAINED
from qbench.stages.unit_scale import Scale, UnitScale


@dataclass(eq=False, repr=False)
class EncodingStage(Stage):
    """Scales rows to [0, 1] and multiplies them by a bandwidth, both found on the training rows."""

    found_parameters = ("gamma", "bandwidth")

    feature_map: Any = "zz"
    reps: Reps = 2
    entanglement: Entanglement = "full"
    paulis: Paulis | None = None
    data_map: DataMap = "product"
    gamma: Positive | Literal["scale"] = "scale"
    scale: Scale = "minmax"
    bandwidth: Positive | Literal["auto"] = "auto"
    kernel_median: Fraction | None = None
    backend: Any = "native"

    def fit_inputs(self, X: Floats) -> Floats:
        """Set `scaler_`, `gamma_` and `bandwidth_`, and return the training rows' inputs."""
        self.scaler_ = UnitScale(self.scale)
        scaled = self.scaler_.fit_transform(X)
        self.gamma_ = self._gamma(scaled)
        self.bandwidth_ = (
            self._found_bandwidth(scaled) if self.bandwidth == "auto" else self.bandwidth
        )
        return scaled * self.bandwidth_

    def inputs(self, X: Floats) -> Floats:
        return self.scaler_.apply(X) * self.bandwidth_

    def quantum_kernel(self, gamma: float) -> QuantumKernel:
        return QuantumKernel(
            feature_map=self.feature_map,
            reps=self.reps,
            entanglement=self.entanglement,
            paulis=self.paulis,
            data_map=self.data_map,
            gamma=gamma,
            backend=self.backend,
        )

    def bandwidth_grid(self) -> dict[str, Any]:
        """The part of a default grid that searches the bandwidth, unless that is settled."""
        scaled = self.scale != "none" and self.feature_map != TRAINED
        return {"kernel_median": [0.9, 0.6, 0.3]} if scaled and self.bandwidth == "auto" else {}

    def found_value(self, parameter: str, X: Floats) -> float:
        scaled = UnitScale(self.scale).fit_transform(X)
        return inverse_variance(scaled) if parameter == "gamma" else self._found_bandwidth(scaled)

    def _gamma(self, scaled: Floats) -> float:
        return inverse_variance(scaled) if self.gamma == "scale" else self.gamma

    def _found_bandwidth(self, scaled: Floats) -> float:
        if self.scale == "none" and self.kernel_median is None:
            return 1.0
        # Always simulated exactly, so that every backend is given the same circuits.
        kernel = replace(self.quantum_kernel(self._gamma(scaled)), backend="native")
        return find_bandwidth(kernel, scaled, self.kernel_median or 0.6)
