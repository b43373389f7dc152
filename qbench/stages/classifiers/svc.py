from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from pydantic import FiniteFloat

from qbench.arrays import Floats
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Positive
from qbench.stages.base import Stage
from qbench.stages.classifiers.gram_svm import (
    MAX_ITER,
    ClassWeight,
    KernelClassifier,
    inverse_variance,
)

KernelName = Literal["rbf", "linear", "poly", "sigmoid"]


@dataclass(eq=False, repr=False)
class ClassicalGram(Stage):
    """Rows to their classical kernel with the training rows."""

    kernel: KernelName = "rbf"
    gamma: Positive | Literal["scale"] = "scale"
    degree: Count = 3
    coef0: float = 0.0

    def fit_transform(self, X: Floats, y: object = None) -> Floats:
        self.gamma_ = inverse_variance(X) if self.gamma == "scale" else self.gamma
        # Far from the origin, the terms of a squared distance would cancel to rounding noise.
        self.centre_ = X.mean(axis=0) * (self.kernel == "rbf")
        self.rows_ = X - self.centre_
        return self._kernel(self.rows_)

    def found_value(self, parameter: str, X: Floats) -> float:
        return inverse_variance(X)

    def transform(self, X: Floats) -> Floats:
        return self._kernel(X - self.centre_)

    def _kernel(self, X: Floats) -> Floats:
        gram = X @ self.rows_.T
        if self.kernel == "linear":
            return gram
        if self.kernel == "rbf":
            gram *= 2
            gram -= np.einsum("ij,ij->i", X, X)[:, None]
            gram -= np.einsum("ij,ij->i", self.rows_, self.rows_)
            gram *= self.gamma_
            return np.exp(np.minimum(gram, 0, out=gram), out=gram)
        inner = self.gamma_ * gram + self.coef0
        return inner**self.degree if self.kernel == "poly" else np.tanh(inner)

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        entries = shape.rows * (shape.rows + shape.test_rows)
        seconds = entries * (5e-9 + 3e-11 * shape.features)
        return replace(shape, features=shape.rows), Cost(seconds=seconds)


@dataclass(eq=False, repr=False)
class SVC(KernelClassifier):
    """A support vector classifier with a classical kernel, solved by libsvm.

    Parameters
    ----------
    C : the penalty on margin errors
    kernel : as in scikit-learn
    gamma : the kernel's coefficient; `scale` is 1 / (features × variance)
    degree : of the `poly` kernel
    coef0 : the constant in the `poly` and `sigmoid` kernels
    class_weight : `balanced` weighs each class inversely to its rows, after any balancer
    max_iter : the solver stops here, and the fit is marked as not converged
    """

    found_parameters = ("gamma",)

    C: Positive = 1.0
    kernel: KernelName = "rbf"
    gamma: Positive | Literal["scale"] = "scale"
    degree: Count = 3
    coef0: FiniteFloat = 0.0
    class_weight: ClassWeight = None
    max_iter: Count = MAX_ITER

    def kernel_stage(self, **parameters: Any) -> ClassicalGram:
        return ClassicalGram(**parameters)

    def default_grid(self) -> dict[str, Any]:
        # Three widths give about the median kernel entries of QSVC's grid. The fourth is for
        # features with unequal means, as NQE's are, where `scale` comes out too small.
        widths = {} if self.kernel == "linear" else {"gamma": {"times": [0.05, 0.25, 1, 4]}}
        return widths | {"C": [0.1, 1, 10, 100]}
