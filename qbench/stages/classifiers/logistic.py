from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression

from qbench.arrays import Floats
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Positive, Probability, Seed
from qbench.stages.classifiers.logits import ClassWeight, LogitClassifier
from qbench.stages.preprocess.scale import standardized
from qbench.stages.sharing import shared


@shared
def _within_span(X: Floats) -> tuple[Floats, Floats]:
    """The rows' coordinates on orthonormal axes that span them, and each axis as a sum of rows.

    Ridge coefficients lie in that span, so a wide problem has the same optimum as this small one.
    """
    squares, vectors = np.linalg.eigh(X @ X.T)
    lengths = np.sqrt(np.where(squares > 1e-13 * squares[-1], squares, 0))
    return vectors * lengths, (vectors / np.where(lengths, lengths, np.inf)).T


@dataclass(eq=False, repr=False)
class Logistic(LogitClassifier):
    """Penalised logistic regression, fitted by scikit-learn.

    Parameters
    ----------
    C : the inverse of the penalty's strength
    l1_ratio : 0 is ridge, 1 is lasso, and between them lies the elastic net
    standardize : give every input unit variance first, which a reducer or embedding does not
    class_weight : `balanced` weighs each class inversely to its rows, after any balancer
    max_iter : the solver stops here, and the fit is marked as not converged
    """

    C: Positive = 1.0
    l1_ratio: Probability = 0.0
    standardize: bool = True
    class_weight: ClassWeight = None
    max_iter: Count = 1000
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, codes = self.training_rows(X, y)
        scaler, inputs = standardized(features) if self.standardize else (None, features)
        self.scaler_ = scaler
        wide = self.standardize and not self.l1_ratio and inputs.shape[1] > 2 * len(inputs)
        coordinates, mixing = _within_span(inputs) if wide else (inputs, None)
        model = LogisticRegression(
            C=self.C,
            l1_ratio=self.l1_ratio,
            solver="saga" if self.l1_ratio else "lbfgs",
            class_weight=self.class_weight,
            max_iter=self.max_iter,
            random_state=self.random_state,
        ).fit(coordinates, codes)
        self.coef_ = model.coef_ @ mixing @ inputs if wide else model.coef_
        self.intercept_, self.n_iter_ = model.intercept_, model.n_iter_
        return self

    def logits(self, X: Floats) -> Floats:
        return (self.scaler_.apply(X) if self.scaler_ else X) @ self.coef_.T + self.intercept_

    def default_grid(self) -> dict[str, Any]:
        return {"C": [0.001, 0.01, 0.1, 1, 10, 100]}

    def forecast(self, shape: Shape) -> tuple[None, Cost]:
        cells = shape.rows * shape.features
        ridge = 3e-9 * cells + 4e-8 * min(cells, 2 * shape.rows**2)
        seconds = 1e-3 + (3e-6 * cells if self.l1_ratio else ridge)
        return None, Cost(seconds=seconds, memory_bytes=24 * cells)
