"""Scoring predictions and their intervals, beside scikit-learn and SciPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.stats import bootstrap
from sklearn import metrics

from benchmarks.harness import Row, require_equal, timed
from qbench.evaluation.metrics import METRICS, Predictions, measure
from qbench.evaluation.resampling import Scored, intervals

_DRAWS = 2000


def _predictions(rows: int, classes: int) -> Predictions:
    rng = np.random.default_rng(0)
    truth = np.arange(rows) % classes
    scores = np.exp(rng.normal(size=(rows, classes)) + np.eye(classes)[truth])
    scores /= scores.sum(axis=1, keepdims=True)
    return Predictions(truth, scores.argmax(axis=1), scores[:, 1] if classes == 2 else scores)


def _with_scikit_learn(found: Predictions) -> list[float]:
    """TPR, PPV, F1, ACC, MCC and AUC. The other five would cost it little more."""
    pair, average = (found.truth, found.predicted), "binary" if found.n_classes == 2 else "macro"
    ppv, tpr, f1, _ = metrics.precision_recall_fscore_support(*pair, average=average)
    auc = metrics.roc_auc_score(found.truth, found.scores, multi_class="ovr")
    return [tpr, ppv, f1, metrics.accuracy_score(*pair), metrics.matthews_corrcoef(*pair), auc]


def _mcc(truth: np.ndarray, predicted: np.ndarray, axis: int) -> np.ndarray:
    covariance = (truth * predicted).mean(axis) - truth.mean(axis) * predicted.mean(axis)
    return covariance / (truth.std(axis) * predicted.std(axis))


def rows() -> Iterator[Row]:
    for count, classes in (50, 2), (5000, 4):
        found = _predictions(count, classes)
        ours, theirs = (timed(partial(work, found)) for work in (measure, _with_scikit_learn))
        names = "tpr", "ppv", "f1", "acc", "mcc", "auc"
        require_equal([ours.result[name] for name in names], theirs.result)
        work = f"{len(METRICS)} metrics of {count:,} rows in {classes} classes"
        yield Row(work, ours, {"scikit-learn": theirs})

    found = _predictions(5000, 2)
    ours = timed(lambda: intervals([[Scored(np.arange(5000), found)]], measure(found)))
    options = {"n_resamples": _DRAWS, "paired": True, "method": "percentile", "random_state": 0}
    theirs = timed(lambda: bootstrap((found.truth, found.predicted), _mcc, **options))
    require_equal(ours.result["mcc"], theirs.result.confidence_interval, tolerance=0.005)
    yield Row(
        "95% intervals of every metric, 5,000 rows",
        ours,
        {"SciPy's bootstrap, vectorised": theirs},
        note="the peer does MCC alone",
    )
