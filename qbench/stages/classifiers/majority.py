from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from qbench.arrays import Floats
from qbench.stages.base import MarginClassifier


class Majority(MarginClassifier):
    """Always the commonest training class: the floor that any model must clear."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        _, codes = self.training_rows(X, y)
        self.shares_ = np.bincount(codes) / len(codes)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        rows = len(self.new_features(X))
        # Not the shares: leaving a row out lowers its own class's, and a pooled AUC would be 0.
        signs = np.where(np.arange(len(self.shares_)) == self.shares_.argmax(), 1.0, -1.0)
        margins = np.tile(signs, (rows, 1))
        return margins[:, 1] if len(signs) == 2 else margins

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self.probabilities_of(self.decision_function(X))

    def probabilities_of(self, margins: Floats) -> Floats:
        return np.tile(self.shares_, (len(margins), 1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
