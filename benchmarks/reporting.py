"""Metrics, intervals and the whole report, beside scikit-learn, SciPy and matplotlib."""

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from matplotlib.figure import Figure
from scipy.stats import bootstrap
from sklearn import metrics

import qbench
from benchmarks.harness import Row, require_equal, timed
from qbench.evaluation.metrics import METRICS, Predictions, measure
from qbench.evaluation.resampling import Scored, intervals
from qbench.report.results import Results
from qbench.resources import machine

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


def _stored(folder: Path, rows: int, models: int, seeds: int) -> Path:
    """A finished run. The models are quick to fit, since the report reads only their results."""
    y = np.arange(rows) % 2
    X = np.random.default_rng(0).normal(size=(rows, 4)) + 0.6 * y[:, None]
    pd.DataFrame(X).add_prefix("f").assign(y=y).to_csv(folder / "cohort.csv", index=False)
    grids = ({"C": [0.001 * (n + 1), 1, 10]} for n in range(models))
    config = {
        "dataset": {"path": "cohort.csv", "label": "y"},
        "evaluation": {"inner_folds": 2, "baselines": ["M0"]},
        "models": {
            f"M{n}": {"classifier": {"name": "logistic", "grid": g}} for n, g in enumerate(grids)
        },
        "sweep": {"seed": list(range(seeds))},
    }
    (folder / "run.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return qbench.run(folder / "run.yaml", out=folder / "ours", jobs=1, report=False).folder


def _our_report(folder: Path) -> list[float]:
    shutil.rmtree(folder / "figures", ignore_errors=True)
    results = Results(folder)
    results.write(processes=machine().threads)
    return results.metrics.mcc.tolist()


def _scripted_figures(first: pd.DataFrame, means: pd.DataFrame, search: pd.DataFrame):
    def panel(size=(4.2, 3.3)):
        return Figure(size, layout="constrained").subplots()

    for display in metrics.RocCurveDisplay, metrics.PrecisionRecallDisplay:
        axes = panel()
        for model, own in first.groupby("model"):
            display.from_predictions(own.truth, own.score, name=model, ax=axes)
        yield axes
    for model, own in first.groupby("model"):
        yield metrics.ConfusionMatrixDisplay.from_predictions(
            own.truth, own.predicted, ax=panel((2.6, 2.2)), colorbar=False
        ).ax_
        scores = search[search.model == model].groupby("classifier.C").mcc.mean()
        axes = panel((2.6, 1.3))
        axes.imshow([scores])
        axes.set_xticks(range(len(scores)), scores.index)
        yield axes
    yield means.groupby("model").mean().T.plot.bar(ax=panel())
    yield means.mcc.unstack().plot(ax=panel())


def _scripted_report(stored: Path, folder: Path) -> list[float]:
    """Six metrics and the usual figures, from a table of predictions. No intervals or tests."""
    table, search = (pd.read_csv(stored / f"{name}.csv") for name in ("predictions", "search"))
    folds = {
        key: _with_scikit_learn(Predictions(*map(np.array, (own.truth, own.predicted, own.score))))
        for key, own in table.groupby(["seed", "model", "fold"], sort=False)
    }
    folds = pd.DataFrame(folds, ["tpr", "ppv", "f1", "acc", "mcc", "auc"]).T
    means = folds.rename_axis(["seed", "model", "fold"]).groupby(level=[0, 1], sort=False).mean()
    for name, each in ("predictions", table), ("folds", folds), ("metrics", means):
        each.to_csv(folder / f"{name}.csv")
    for number, axes in enumerate(_scripted_figures(table[table.seed == 0], means, search)):
        for ending in "svg", "png":
            axes.figure.savefig(folder / f"{number}.{ending}", dpi=300)
    return means.mcc.tolist()


def _reports() -> Iterator[Row]:
    for count, models, seeds in (50, 3, 1), (5000, 12, 1), (500, 2, 100):
        with tempfile.TemporaryDirectory() as name:
            stored = _stored(folder := Path(name), count, models, seeds)
            ours = timed(partial(_our_report, stored))
            theirs = timed(partial(_scripted_report, stored, folder))
            drawn = [len(list(each.glob("*.png"))) for each in (stored / "figures", folder)]
        require_equal(ours.result, theirs.result)
        yield Row(
            f"the report of {models} models on {count:,} rows" + f", {seeds} seeds" * (seeds > 1),
            ours,
            {"scikit-learn's displays and pandas": theirs},
            note="{} figures; the peer draws {}, and has no intervals or tests".format(*drawn),
        )


def rows() -> Iterator[Row]:
    yield from _reports()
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
