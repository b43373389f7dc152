from dataclasses import replace

import numpy as np
import pytest
from report.made_up import line_of, noisy
from scipy.linalg import sqrtm
from sklearn import metrics
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from qbench.backends.native.backend import Native
from qbench.data.dataset import Dataset
from qbench.evaluation import kernel_diagnostics
from qbench.evaluation.model import Model, StageSpec
from qbench.evaluation.outcome import evaluate
from qbench.evaluation.protocol import Protocol
from qbench.evaluation.splits import Fold, outer_splits
from qbench.report.charts.curves import mean_precision, mean_roc
from qbench.report.diagnostics import batch_rows, diagnostic_rows, grid_edges
from qbench.stages.classifiers.svc import ClassicalGram

Y = (np.arange(60) % 3 == 0).astype(int)
X = np.random.default_rng(0).normal(size=(60, 2)) + Y[:, None]


def outcome_of(name, fold=0, **parameters):
    dataset = Dataset(
        name="",
        X=X,
        y=Y,
        classes=("a", "b"),
        features=("f", "g"),
        samples=tuple(map(str, range(60))),
        groups=np.arange(60),
    )
    model = Model(name="", stages=(StageSpec(kind="classifier", name=name, parameters=parameters),))
    return evaluate(dataset, [model], Protocol(), 0, Fold(0, fold))[0]["restarts"][0]


def recorded(outcome):
    return {key: value for record in outcome["records"] for key, value in record.items()}


def test_concentration_worked_example():
    gram = np.array([[1, 0.5, 0], [0.5, 1, 0.1], [0, 0.1, 1]])
    expected = {"mean": 0.2, "median": 0.1, "variance": 0.14 / 3, "zero_share": 2.06 / 3}
    assert kernel_diagnostics.concentration(gram, shots=2) == pytest.approx(expected)


def test_alignment_is_the_cosine_with_the_rescaled_labels():
    gram, signs = rbf_kernel(X), np.where(Y, 1 / 20, -1 / 40)
    cosine = metrics.pairwise.cosine_similarity([gram.ravel()], [np.outer(signs, signs).ravel()])
    assert kernel_diagnostics.alignment(gram, Y) == pytest.approx(cosine.item())


def test_geometric_difference_equals_its_formula():
    quantum, rivals = (
        rbf_kernel(X[:20] ** 2, gamma=2),
        [3 * rbf_kernel(X[:20], gamma=g) for g in (1, 9)],
    )

    def formula(classical):
        q, c = (kernel * 20 / np.trace(kernel) for kernel in (quantum, classical))
        inverse = np.linalg.inv(c + 1e-3 * np.eye(20))
        return (
            np.linalg.norm(sqrtm(q) @ sqrtm(c) @ inverse @ inverse @ sqrtm(c) @ sqrtm(q), 2) ** 0.5
        )

    found = kernel_diagnostics.geometric_difference(quantum, iter(rivals))
    assert found == pytest.approx(min(map(formula, rivals)))


def test_a_folds_kernel_and_contour_are_those_of_scikit_learns_svm():
    train, _ = outer_splits(Y, np.arange(60), Protocol(), 0, 0)[0]
    found = recorded(outcome_of("svc", gamma=0.5))
    entries = rbf_kernel(X[train], gamma=0.5)[np.triu_indices(len(train), 1)]
    assert found["kernel"]["mean"] == pytest.approx(entries.mean())
    # With two features the plane is the whole space, so the points give the way back to it.
    contour, ordered = found["contour"], train[np.argsort(Y[train], kind="stable")]
    back = np.linalg.lstsq(np.c_[contour["points"], np.ones(len(train))], X[ordered])[0]
    grid = [[a, b, 1] for b in contour["axes"][1] for a in contour["axes"][0]] @ back
    margins = SVC(gamma=0.5).fit(X[train], Y[train]).decision_function(grid)
    assert np.ravel(contour["values"]) == pytest.approx(200 * margins / abs(margins).max(), abs=1)


def test_pictures_are_kept_for_one_fold_only():
    first, second = (recorded(outcome_of("qsvc", fold)).keys() for fold in (0, 1))
    assert first - second == {"kernel_picture", "geometric", "circuits", "contour"}
    assert "kernel" in second


def test_no_other_backend_is_asked_for_more_than_the_folds_own_kernels(monkeypatch):
    sizes, fidelities = [], Native.fidelities

    def counting(self, circuit, left, right=None):
        sizes.append(len(left))
        return fidelities(self, circuit, left, right)

    monkeypatch.setattr(Native, "label", "a device far away")
    monkeypatch.setattr(Native, "fidelities", counting)
    assert "kernel_picture" in recorded(outcome_of("qsvc", bandwidth=0.3))
    assert sizes == [48, 12]


@pytest.mark.parametrize("record", [lambda *_, **__: 1 / 0, lambda *_, **__: {"odd": object()}])
def test_a_failing_diagnostic_keeps_the_fold(monkeypatch, record):
    expected = outcome_of("svc")["scores"]
    monkeypatch.setattr(ClassicalGram, "record", record)
    outcome = outcome_of("svc")
    assert outcome["scores"] == expected
    assert {"failed", "kernel"} <= recorded(outcome).keys()


@pytest.mark.parametrize(
    ("scores", "edges"),
    [
        ({0.1: 0.2, 1: 0.4, 10: 0.6}, ["largest C"]),
        ({"s+50": 0.2, "0.5s": 0.6, "2s": 0.4}, ["smallest C"]),
        ({0.1: 0.6, 1: 0.6, 10: 0.2}, []),  # a plateau
        ({0.1: 0.2, 1: 0.6, 10: 0.4}, []),
        ({1: 0.2, 10: 0.6}, []),  # every value is an edge
        ({"z": 0.2, "zz": 0.4, "pauli": 0.6}, []),
    ],
)
def test_grid_edges(scores, edges):
    line = line_of("Q", Y, noisy(Y, 1, 0))
    outcome = {
        "chosen": {"classifier.C": max(scores, key=scores.get)},
        "search": [
            {"candidate": {"classifier.C": c}, "metrics": {"mcc": m}} for c, m in scores.items()
        ],
    }
    assert (
        grid_edges([replace(line, fits=[replace(f, outcome=outcome) for f in line.fits])]) == edges
    )


def test_metrics_by_batch_and_by_repeat():
    scores, sites = noisy(Y, 1, 0), np.repeat(["north", "south"], [24, 36])
    line = line_of("Q", Y, scores, repeats=3, data={"batches": sites.tolist()})
    rows = list(batch_rows(line))
    assert [(row["batch"], row["rows"]) for row in rows] == [("north", 24), ("south", 36)]
    assert rows[0]["mcc"] == pytest.approx(metrics.matthews_corrcoef(Y[:24], scores[:24] > 0))
    by_fold = [metrics.matthews_corrcoef(Y[f.rows], scores[f.rows] > 0) for f in line.fits]
    means, found = np.reshape(by_fold, (3, 5)).mean(axis=1), next(diagnostic_rows(line))
    assert (found["repeats_min"], found["repeats_max"]) == pytest.approx((min(means), max(means)))


def test_the_drawn_curves_enclose_auc_and_average_precision():
    scores = noisy(Y, 1, 0).round(1)
    line = line_of("Q", Y, scores)
    auc, precision = (
        np.mean([score(Y[fit.rows], scores[fit.rows]) for fit in line.fits])
        for score in (metrics.roc_auc_score, metrics.average_precision_score)
    )
    assert metrics.auc(*mean_roc(line)) == pytest.approx(auc, abs=0.003)
    assert mean_precision(line)[1].mean() == pytest.approx(precision, abs=0.003)
