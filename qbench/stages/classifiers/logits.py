"""What classifiers that score by log-odds have in common."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logsumexp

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


def weighted_targets(codes: Ints, n_classes: int, weights: Floats) -> Floats:
    """Of shape (classes, rows): each row's weight under its class, and zero elsewhere."""
    return (codes == np.arange(n_classes)[:, None]) * weights


def softmax_loss(logits: Floats, targets: Floats) -> tuple[float, Floats]:
    """The mean weighted cross-entropy, and its gradient by the logits, which are like `targets`."""
    shifted = logits - logits.max(axis=0)
    odds = np.exp(shifted)
    totals, rows = odds.sum(axis=0), logits.shape[1]
    loss = np.vdot(targets, np.log(totals) - shifted) / rows
    return float(loss), (odds * (targets.sum(axis=0) / totals) - targets) / rows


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
