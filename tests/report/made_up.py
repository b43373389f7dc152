"""Lines built straight from predictions, for tests of what is concluded from them."""

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from qbench.evaluation.metrics import Predictions
from qbench.evaluation.protocol import Protocol
from qbench.evaluation.splits import outer_splits
from qbench.report.lines import Fit, Line


def splits_of(y, groups=None, seed=0, **evaluation):
    protocol = Protocol(**evaluation)
    groups = np.arange(len(y)) if groups is None else groups
    return {
        (repeat, fold): split
        for repeat in range(protocol.repeats)
        for fold, split in enumerate(outer_splits(y, groups, protocol, seed, repeat))
    }


def line_of(model, y, scores, *, groups=None, seed=0, entry=(), data=(), place=(), **evaluation):
    """`scores` is one for each row, or a function of a split. A model named Q… is quantum."""
    fits = []
    for (repeat, fold), (train, test) in splits_of(y, groups, seed, **evaluation).items():
        own = scores(train, test) if callable(scores) else scores[test]
        predicted = (own > 0).astype(int) if own.ndim == 1 else own.argmax(axis=1)
        fits.append(
            Fit(
                repeat=repeat,
                fold=fold,
                restart=0,
                rows=test,
                predictions=Predictions(y[test], predicted, own),
                records=[],
                outcome={"chosen": {}, "search": [], "fits": 1, "notes": {}},
            )
        )
    protocol = Protocol(**evaluation)
    defaults = {
        "model": model,
        "quantum": model.startswith("Q"),
        "evaluation": protocol.model_dump(),
        "select_by": protocol.select_by,
        "pooled": protocol.folds == "loo",
        "stages": [{"name": "svc", "parameters": {}, "grid": {}}],
        "swept": dict(place),
        "published": {},
        **{key: [] for key in ("leaks", "backends", "permutations")},
    }
    dataset = {
        "name": "made up",
        "classes": [str(label) for label in np.unique(y)],
        "class_counts": np.bincount(y).tolist(),
        "samples": [str(row) for row in range(len(y))],
        "groups": list(range(len(y))) if groups is None else groups.tolist(),
        "batches": None,
        "findings": [],
        "caveat": "",
        "test": None,
    }
    return Line(
        entry=defaults | dict(entry),
        place=dict(place),
        cohort="internal",
        dataset=dataset | dict(data),
        fits=fits,
        n_tasks=len(fits),
        missing=[],
        shuffled=[],
    )


def noisy(y, strength, seed):
    """Scores that separate the classes by `strength` standard deviations."""
    return strength * (y - 0.5) + np.random.default_rng(seed).normal(size=len(y))


def svm_on(X, y):
    def scores(train, test):
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return SVC(class_weight="balanced").fit(X[train], y[train]).decision_function(X[test])

    return scores


def two_svms(seed, shifts=(0.6, 0.6), **evaluation):
    """A cohort of 50 to 100 rows, and two SVMs that each see their own four features."""
    rng = np.random.default_rng(seed)
    y = (np.linspace(0, 1, rng.integers(50, 101)) > rng.uniform(0.5, 0.7)).astype(int)
    return [
        line_of(
            model,
            y,
            svm_on(rng.normal(size=(len(y), 4)) + shift * y[:, None], y),
            seed=seed,
            **evaluation,
        )
        for model, shift in zip(("SVC", "QSVC"), shifts, strict=True)
    ]
