"""What classifiers that score by log-odds have in common."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from qbench.arrays import Floats, Ints
from qbench.stages.base import MarginClassifier

ClassWeight = Literal["balanced"] | None


def row_weights(class_weight: ClassWeight, codes: Ints) -> Floats:
    """Weights with a mean of 1. `balanced` gives every class the same total."""
    counts = np.bincount(codes)
    return (counts.mean() / counts)[codes] if class_weight else np.ones(len(codes))


class LogitClassifier(MarginClassifier):
    """Margins are log-odds of the second of two classes, or else one logit for each class."""

    def logits(self, X: Floats) -> Floats:
        """A column for each class. Of two classes, the second one's log-odds alone will do."""
        raise NotImplementedError

    def decision_function(self, X: ArrayLike) -> Floats:
        logits = self.logits(self.new_features(X))
        if logits.shape[1] == 2:
            return logits[:, 1] - logits[:, 0]
        return logits[:, 0] if logits.shape[1] == 1 else logits

    def predict_proba(self, X: ArrayLike) -> Floats:
        margins = self.decision_function(X)
        logits = np.column_stack([0 * margins, margins]) if margins.ndim == 1 else margins
        return softmax(logits, axis=1)
