"""What classifiers that score by shares of a vote have in common."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin

from qbench.stages.base import Stage


class VotingClassifier(ClassifierMixin, Stage):
    """Predicts the class with the largest `predict_proba`, and the first of them in a tie."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]
