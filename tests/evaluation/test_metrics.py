import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from qbench.evaluation.metrics import Predictions, measure


def guesses(classes, seed):
    rng = np.random.default_rng(seed)
    truth, predicted = (
        rng.permutation(np.r_[:classes, rng.integers(0, classes, 25)]) for _ in "tp"
    )
    # Few distinct values, so that scores tie.
    weights = rng.integers(1, 4, (len(truth), classes))
    chances = weights / weights.sum(axis=1, keepdims=True)
    return Predictions(truth, predicted, chances[:, 1] if classes == 2 else chances, chances)


@given(st.integers(2, 5), st.integers(0, 10_000))
def test_metrics_equal_scikit_learns(classes, seed):
    given = guesses(classes, seed)
    truth, predicted = given.truth, given.predicted
    average, positives = ("binary", [1]) if classes == 2 else ("macro", range(classes))
    spc = np.mean([reference.recall_score(truth != k, predicted != k) for k in positives])
    npv = np.mean([reference.precision_score(truth != k, predicted != k) for k in positives])
    ppv, tpr, f1, _ = reference.precision_recall_fscore_support(truth, predicted, average=average)
    assert measure(given) == pytest.approx(
        {
            "tpr": tpr,
            "spc": spc,
            "ppv": ppv,
            "npv": npv,
            "fpr": 1 - spc,
            "fdr": 1 - ppv,
            "fnr": 1 - tpr,
            "acc": reference.accuracy_score(truth, predicted),
            "f1": f1,
            "mcc": reference.matthews_corrcoef(truth, predicted),
            "auc": reference.roc_auc_score(truth, given.scores, multi_class="ovr"),
            "log_loss": reference.log_loss(truth, given.probabilities),
            "brier": reference.brier_score_loss(truth, given.scores),
        }
    )


def test_a_constant_prediction_has_undefined_ratios_and_zero_mcc():
    found = measure(
        Predictions(np.array([0, 0, 1, 1]), np.zeros(4, int), np.array([0.1, 0.2, 0.3, 0.4]))
    )
    assert np.isnan([found["ppv"], found["fdr"]]).all()
    assert (found["mcc"], found["f1"], found["auc"]) == (0, 0, 1)


def test_auc_of_one_class_is_undefined():
    assert np.isnan(measure(Predictions(np.ones(3, int), np.ones(3, int), np.arange(3.0)))["auc"])
