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
from qbench.stages.distances import centred, squared_distances
from qbench.stages.sharing import shared

KernelName = Literal["rbf", "linear", "poly", "sigmoid"]

# None of these depends on gamma, the degree or coef0.
_inverse_variance, _squared_distances = shared(inverse_variance), shared(squared_distances)
_less, _products = shared(lambda X, centre: X - centre), shared(lambda X, Y: X @ Y.T)
_copied = shared(lambda X: (np.zeros(X.shape[1]), X.copy()))


@dataclass(eq=False, repr=False)
class ClassicalGram(Stage):
    """Rows to their classical kernel with the training rows."""

    kernel: KernelName = "rbf"
    gamma: Positive | Literal["scale"] = "scale"
    degree: Count = 3
    coef0: float = 0.0

    def fit_transform(self, X: Floats, y: object = None) -> Floats:
        self.gamma_ = _inverse_variance(X) if self.gamma == "scale" else self.gamma
        centre, rows = centred(X) if self.kernel == "rbf" else _copied(X)
        self.centre_, self.rows_ = centre, rows
        return self._kernel(self.rows_)

    def found_value(self, parameter: str, X: Floats) -> float:
        return _inverse_variance(X)

    def transform(self, X: Floats) -> Floats:
        return self._kernel(_less(X, self.centre_))

    def _kernel(self, X: Floats) -> Floats:
        if self.kernel == "linear":
            return _products(X, self.rows_)
        if self.kernel == "rbf":
            exponents = -self.gamma_ * _squared_distances(X, self.rows_)
            return np.exp(exponents, out=exponents)
        inner = self.gamma_ * _products(X, self.rows_)
        inner += self.coef0
        if self.kernel == "sigmoid":
            return np.tanh(inner, out=inner)
        inner **= self.degree
        return inner

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        entries = shape.rows * (shape.rows + shape.test_rows)
        seconds = entries * (5e-9 + 3e-11 * shape.features)
        memory = 20 * entries  # a grid keeps the distances, the products or both, beside the kernel
        return replace(shape, features=shape.rows), Cost(seconds=seconds, memory_bytes=memory)


@dataclass(eq=False, repr=False)
class SVC(KernelClassifier):
    """A support vector classifier with a classical kernel, solved as libsvm solves it.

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
