from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from qbench.arrays import Floats
from qbench.circuits.circuit import Circuit
from qbench.circuits.feature_map import FeatureMap
from qbench.forecast import Cost, Shape
from qbench.kernels.projected import projected_kernel
from qbench.kernels.quantum import KernelKind, QuantumKernel
from qbench.parameters import Count, Positive
from qbench.stages.classifiers.gram_svm import MAX_ITER, ClassWeight, KernelClassifier
from qbench.stages.encoding import EncodingStage
from qbench.stages.trained_map import adopt_trained_map


@dataclass(eq=False, repr=False)
class _QuantumKernelStage(EncodingStage):
    """The parameters that QSVC and its kernel stage share."""

    kernel: KernelKind = "fidelity"
    projected_gamma: Positive = 1.0
    repair: Literal["clip", "denoise"] = "clip"

    def quantum_kernel(self, gamma: float, **changes: Any) -> QuantumKernel:
        own = {"kernel": self.kernel, "projected_gamma": self.projected_gamma}
        return super().quantum_kernel(gamma, **own | changes)

    def circuits(self, n_features: int) -> dict[str, Circuit]:
        return {"feature_map": self.encoding(n_features).circuit}


class QuantumGram(_QuantumKernelStage):
    """Rows to their quantum kernel with the training rows."""

    def fit_transform(self, X: Floats, y: object = None) -> Floats:
        self.rows_ = self.fit_inputs(X)
        backend = self.train_backend or self.backend
        kernel = self.quantum_kernel(self.gamma_, backend=backend, random_state=self.seed_)
        self.basis_ = None
        if self.repair == "denoise" and kernel.is_estimated:
            values, vectors = np.linalg.eigh(kernel.measured(self.rows_))
            # Noise spreads eigenvalues as far up as down, and only noise makes them negative.
            signal = values > -values[0]
            self.basis_ = vectors[:, signal]
            return self.basis_ * values[signal] @ self.basis_.T
        if self.kernel == "fidelity":
            return kernel(self.rows_)
        self.vectors_ = kernel.bloch_vectors(self.rows_)
        return projected_kernel(self.vectors_, self.vectors_, self.projected_gamma)

    def transform(self, X: Floats) -> Floats:
        kernel = self.quantum_kernel(self.gamma_, random_state=self.seed_)
        if self.kernel == "fidelity":
            matrix = kernel(self.inputs(X), self.rows_)
            return matrix if self.basis_ is None else matrix @ self.basis_ @ self.basis_.T
        vectors = kernel.bloch_vectors(self.inputs(X))
        return projected_kernel(vectors, self.vectors_, self.projected_gamma)

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        training = self.quantum_kernel(1.0, backend=self.train_backend or self.backend)
        cost = training.cost(shape.features, shape.rows) + self.bandwidth_cost(shape)
        if shape.test_rows:
            # A projected kernel keeps its training rows' vectors, and measures only the new ones.
            others = shape.rows if self.kernel == "fidelity" else None
            cost += self.quantum_kernel(1.0).cost(shape.features, shape.test_rows, others)
        return replace(shape, features=shape.rows), cost


@dataclass(eq=False, repr=False)
class QSVC(_QuantumKernelStage, KernelClassifier):
    """A support vector classifier with the kernel |⟨ψ(x)|ψ(y)⟩|² (Havlíček et al. 2019).

    Inputs are scaled to [0, 1] on the training rows, then multiplied by the bandwidth.

    Parameters
    ----------
    feature_map : the circuit that prepares ψ
    reps : repetitions of the map
    entanglement : which qubits the map joins; `none` drops every gate that joins any
    paulis : the strings of the `pauli` map
    data_map : how a pair of features becomes an angle: Π(π − x), or exp(−gamma (x_j − x_k)²)
    gamma : the width of the `gaussian` data map; `scale` is 1 / (features × variance)
    scale : `minmax` scales each feature, `common` all by one factor, and `none` not at all
    bandwidth : `auto` finds the factor that gives `kernel_median`, or is 1 with `scale: none`
    kernel_median : the median kernel entry between training rows that `auto` aims at; 0.6 if unset
    kernel : `projected` compares one-qubit states, exp(−γ Σ‖ρ_q(x) − ρ_q(y)‖²) (Huang et al. 2021)
    projected_gamma : the γ of the projected kernel
    shots : measurements behind each estimate; exact if unset
    repair : of a sampled or noisy training matrix; `clip` sets negative eigenvalues to zero, as
        Qiskit does, and `denoise` drops all that noise could explain, from new rows too
    train_backend : computes the training matrix, so that `backend` sees only the new rows
    C : the penalty on margin errors
    class_weight : `balanced` weighs each class inversely to its rows, after any balancer
    max_iter : the solver stops here, and the fit is marked as not converged
    """

    C: Positive = 1.0
    class_weight: ClassWeight = None
    max_iter: Count = MAX_ITER

    def kernel_stage(self, **parameters: Any) -> QuantumGram:
        return QuantumGram(**parameters)

    def encoding(self, n_features: int) -> FeatureMap:
        fitted = hasattr(self, "kernel_")
        return self.kernel_.encoding(n_features) if fitted else super().encoding(n_features)

    def link(self, before: Sequence[Any], after: Sequence[Any]) -> None:
        adopt_trained_map(self, before)

    def default_grid(self) -> dict[str, Any]:
        return self.bandwidth_grid() | {"C": [0.1, 1, 10, 100]}
