"""The ten metrics, AUC, and two losses. An undefined value is NaN."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan, nan, sqrt

import numpy as np

from qbench.arrays import Bools, Floats, Ints

TEN = ("tpr", "spc", "ppv", "npv", "fpr", "fdr", "fnr", "acc", "f1", "mcc")
METRICS = (*TEN, "auc")
LOSSES = ("log_loss", "brier")
LOWER_IS_BETTER = frozenset({"fpr", "fdr", "fnr", *LOSSES})


@dataclass(frozen=True)
class Predictions:
    """Classes are 0, 1, …; of two, 1 is the positive one."""

    truth: Ints
    predicted: Ints
    scores: Floats  # (rows,) for two classes, else (rows, classes)
    probabilities: Floats | None = None  # (rows, classes)

    @property
    def n_classes(self) -> int:
        return 2 if self.scores.ndim == 1 else self.scores.shape[1]

    @staticmethod
    def pooled(parts: Sequence["Predictions"]) -> "Predictions":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Predictions(*(None if c[0] is None else np.concatenate(c) for c in columns))  # type: ignore[arg-type]


def confusion(predictions: Predictions) -> Ints:
    """Counts, with a row for each true class and a column for each predicted one."""
    k = predictions.n_classes
    return np.bincount(predictions.truth * k + predictions.predicted, minlength=k * k).reshape(k, k)


def defined_mean(values: Sequence[float]) -> float:
    defined = [value for value in values if not isnan(value)]
    return sum(defined) / len(defined) if defined else nan


def _ratio(part: float, rest: float) -> float:
    return part / (part + rest) if part + rest else nan


def _one_against_rest(tp: float, fp: float, fn: float, tn: float) -> dict[str, float]:
    return {
        "tpr": _ratio(tp, fn),
        "spc": _ratio(tn, fp),
        "ppv": _ratio(tp, fp),
        "npv": _ratio(tn, fn),
        "fpr": _ratio(fp, tn),
        "fdr": _ratio(fp, tp),
        "fnr": _ratio(fn, tp),
        "f1": _ratio(2 * tp, fp + fn),
    }


def ten_metrics(counts: Ints) -> dict[str, float]:
    """From a confusion matrix. More than two classes give macro averages, but for ACC and MCC."""
    right, true, called = counts.diagonal().tolist(), counts.sum(1).tolist(), counts.sum(0).tolist()
    n = sum(true)
    classes = [
        _one_against_rest(tp, positive - tp, real - tp, n - real - positive + tp)
        for tp, real, positive in zip(right, true, called, strict=True)
    ]
    found = classes[1]
    if len(classes) > 2:
        found = {name: defined_mean([one[name] for one in classes]) for name in found}
    covariance = n * sum(right) - sum(t * c for t, c in zip(true, called, strict=True))
    spread = (n * n - sum(t * t for t in true)) * (n * n - sum(c * c for c in called))
    found |= {"acc": sum(right) / n, "mcc": covariance / sqrt(spread) if spread else 0.0}
    return {name: found[name] for name in TEN}


def auc(positive: Bools, scores: Floats) -> float:
    """The chance that a positive row outscores a negative one, with ties as half."""
    negatives, positives = np.sort(scores[~positive]), scores[positive]
    if not (len(negatives) and len(positives)):
        return nan
    wins = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(wins.sum() / (2 * len(negatives) * len(positives)))


def row_losses(predictions: Predictions, loss: str) -> Floats:
    probabilities, k = predictions.probabilities, predictions.n_classes
    assert probabilities is not None
    truth = np.eye(k, dtype=bool)[predictions.truth]
    if loss == "log_loss":
        return -np.log(np.maximum(probabilities[truth], np.finfo(float).eps))
    return np.square(probabilities - truth).sum(axis=1) / (2 if k == 2 else 1)


def measure(predictions: Predictions) -> dict[str, float]:
    """The ten metrics and AUC, and the two losses where there are probabilities."""
    truth, scores = predictions.truth, predictions.scores
    found = ten_metrics(confusion(predictions))
    if scores.ndim == 1:
        found["auc"] = auc(truth == 1, scores)
    else:
        found["auc"] = defined_mean([auc(truth == k, column) for k, column in enumerate(scores.T)])
    if predictions.probabilities is not None:
        found |= {loss: float(row_losses(predictions, loss).mean()) for loss in LOSSES}
    return found
