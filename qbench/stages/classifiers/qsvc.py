from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from qbench.arrays import Floats
from qbench.circuits.layouts import Entanglement
from qbench.circuits.pauli import DataMap, Paulis, Reps
from qbench.forecast import Cost, Shape
from qbench.kernels.bandwidth import find_bandwidth
from qbench.kernels.quantum import QuantumKernel
from qbench.parameters import Count, Fraction, Positive
from qbench.stages.base import Stage
from qbench.stages.classifiers.gram_svm import (
    MAX_ITER,
    ClassWeight,
    KernelClassifier,
    inverse_variance,
)
from qbench.stages.trained_map import TRAINED, adopt_trained_map
from qbench.stages.unit_scale import Scale, UnitScale


@dataclass(eq=False, repr=False)
class _QuantumKernelStage(Stage):
    """The parameters that QSVC and its kernel stage share."""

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


class QuantumGram(_QuantumKernelStage):
    """Rows to their quantum kernel with the training rows."""

    def fit_transform(self, X: Floats, y: object = None) -> Floats:
        self.scaler_ = UnitScale(self.scale)
        scaled = self.scaler_.fit_transform(X)
        self.gamma_ = self._gamma(scaled)
        self.bandwidth_ = (
            self._found_bandwidth(scaled) if self.bandwidth == "auto" else self.bandwidth
        )
        self.rows_ = scaled * self.bandwidth_
        return self.quantum_kernel(self.gamma_)(self.rows_)

    def transform(self, X: Floats) -> Floats:
        inputs = self.scaler_.apply(X) * self.bandwidth_
        return self.quantum_kernel(self.gamma_)(inputs, self.rows_)

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        kernel, n = self.quantum_kernel(1.0), shape.features
        cost = kernel.cost(n, shape.rows) + kernel.cost(n, shape.test_rows, shape.rows)
        return replace(shape, features=shape.rows), cost


@dataclass(eq=False, repr=False)
class QSVC(_QuantumKernelStage, KernelClassifier):
    """A support vector classifier with the kernel |⟨ψ(x)|ψ(y)⟩|² (Havlíček et al. 2019).

    Inputs are scaled to [0, 1] on the training rows, then multiplied by the bandwidth.

    Parameters
    ----------
    feature_map : the circuit that prepares ψ
    reps : repetitions of the map
    entanglement : which qubits the map joins
    paulis : the strings of the `pauli` map
    data_map : how a pair of features becomes an angle: Π(π − x), or exp(−gamma (x_j − x_k)²)
    gamma : the width of the `gaussian` data map; `scale` is 1 / (features × variance)
    scale : `minmax` scales each feature, `common` all by one factor, and `none` not at all
    bandwidth : `auto` finds the factor that gives `kernel_median`, or is 1 with `scale: none`
    kernel_median : the median kernel entry between training rows that `auto` aims at; 0.6 if unset
    C : the penalty on margin errors
    class_weight : `balanced` weighs each class inversely to its rows, after any balancer
    max_iter : the solver stops here, and the fit is marked as not converged
    """

    C: Positive = 1.0
    class_weight: ClassWeight = None
    max_iter: Count = MAX_ITER

    def kernel_stage(self, **parameters: Any) -> QuantumGram:
        return QuantumGram(**parameters)

    def link(self, before: Sequence[Any], after: Sequence[Any]) -> None:
        adopt_trained_map(self, before)

    def default_grid(self) -> dict[str, Any]:
        scaled = self.scale != "none" and self.feature_map != TRAINED
        searches_width = scaled and self.bandwidth == "auto"
        widths = {"kernel_median": [0.9, 0.6, 0.3]} if searches_width else {}
        return widths | {"C": [0.1, 1, 10, 100]}
