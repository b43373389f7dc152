"""What classifiers that score by log-odds have in common."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_softmax, logsumexp

from qbench.arrays import Floats, Ints
from qbench.stages.base import MarginClassifier

ClassWeight = Literal["balanced"] | None


def row_weights(class_weight: ClassWeight, codes: Ints, like: Ints | None = None) -> Floats:
    """Weights with a mean of 1. `balanced` gives every class the same total.

    Otherwise each class counts as much as among the labels `like`, by default its own: validation
    rows, which are all real, must be weighed like training rows that a balancer has evened out.
    """
    counts = np.bincount(codes)
    wanted = np.ones(len(counts)) if class_weight else np.bincount(codes if like is None else like)
    return (wanted * len(codes) / (wanted.sum() * counts))[codes]


def cross_entropy(logits: Floats, codes: Ints, weights: Floats) -> float:
    by_class = np.pad(logits, [(0, 0), (1, 0)]) if logits.shape[1] == 1 else logits
    own = log_softmax(by_class, axis=1)[np.arange(len(codes)), codes]
    return -float(np.mean(own * weights))


class LogitClassifier(MarginClassifier):
    """Margins are log-odds: of the second of two classes, or else of each against the rest."""

    def logits(self, X: Floats) -> Floats:
        """A column for each class. Of two classes, the second one's log-odds alone will do."""
        raise NotImplementedError

    def decision_function(self, X: ArrayLike) -> Floats:
        logits = self.logits(self.new_features(X))
        if logits.shape[1] == 1:
            return logits[:, 0]
        if logits.shape[1] == 2:
            return logits[:, 1] - logits[:, 0]
        # A bare logit cannot rank rows: adding a constant to one row's logits changes nothing.
        rests = [logsumexp(np.delete(logits, k, axis=1), axis=1) for k in range(logits.shape[1])]
        return logits - np.column_stack(rests)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self.probabilities_of(self.decision_function(X))

    def probabilities_of(self, margins: Floats) -> Floats:
        return expit(np.column_stack([-margins, margins]) if margins.ndim == 1 else margins)
