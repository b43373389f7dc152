"""One fit of every classical stage, beside its usual library. Sizes are rows × features."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from imblearn import over_sampling, under_sampling
from scipy.stats import rankdata
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectFromModel, SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lars, LogisticRegression
from sklearn.metrics import mutual_info_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from benchmarks.harness import Row, require_equal, timed
from qbench import registry
from qbench.stages.reducers.information import binned

Size = tuple[int, int]
SMALL, LONG, WIDE = (50, 10), (5000, 50), (100, 60_000)
SEEDED = {"random_state": 0}
_PEER_GENES = 300
_LIBRARIES = {"xgboost": "XGBoost", "log": "NumPy", "cpm": "NumPy", "rank": "SciPy"}

briefly = partial(timed, budget_seconds=0.3)


def cohort(rows: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = np.random.default_rng(0).normal(size=(rows, width)), np.arange(rows) % 3 // 2
    X[:, :5] += y[:, None]
    return X, y


def titled(name: str, size: Size) -> str:
    return f"`{name}`, {size[0]:,} × {size[1]:,}"


def worst_of(rows: list[Row]) -> Row:
    """The size with the least ratio. Those of the others go into its note."""

    def ratio(row: Row) -> float:
        return min(peer.seconds for peer in row.peers.values()) / row.ours.seconds

    worst, *others = sorted(rows, key=ratio)
    note = "; ".join(f"{ratio(row):.1f}× on {row.work.rpartition(', ')[2]}" for row in others)
    return Row(worst.work, worst.ours, worst.peers, note=note)


def rival(name: str, size: Size) -> tuple[dict[str, Any], Any, float]:
    """Our settings, the same model from its library, and how closely their scores must agree."""
    share = {SMALL: 1, LONG: 0.1, WIDE: 0.02}[size]  # of the usual trees and epochs
    epochs, trees, rounds = (round(usual * share) for usual in (100, 200, 150))
    network = MLPClassifier([32], alpha=0.3, learning_rate_init=0.01, max_iter=epochs, **SEEDED)
    network.set_params(batch_size=256, n_iter_no_change=epochs)
    boosting = {"n_estimators": rounds, "learning_rate": 0.1, "max_depth": 3, **SEEDED}
    boosting |= {"subsample": 0.8, "colsample_bytree": 0.8, "min_child_weight": 0.5}
    forest = RandomForestClassifier(trees, n_jobs=-1 if size == LONG else 1, **SEEDED)
    return {
        "svc": ({}, SVC(), 5e-3),  # libsvm stops within 1e-3 of its optimum
        "knn": ({}, KNeighborsClassifier(), 1e-8),
        # On wide rows, scikit-learn stops further from the optimum.
        "logistic": ({"C": 0.001}, LogisticRegression(C=0.001), 1e-2 if size == WIDE else 1e-8),
        "nn": ({"epochs": epochs, **SEEDED}, network, 1e-8),
        "random_forest": ({"n_estimators": trees, **SEEDED}, forest, 1e-8),
        "xgboost": (boosting, XGBClassifier(**boosting), 1e-6),
    }[name]


def _fit(kind: str, name: str, size: Size, peer: Any, atol: float = 1e-8, **options: Any) -> Row:
    """A fit, then its use on a fifth as many new rows."""
    X, y = cohort(size[0] * 6 // 5, size[1])
    X = np.exp(X) if kind == "preprocess" else X
    train, new = (X[: size[0]], y[: size[0]]), X[size[0] :]

    def use(stage: Any) -> Any:
        if kind == "balancer":
            made = stage.fit_resample(*train)[0]
            return made[: size[0] + 1] if name == "adasyn" else made  # the library's count is rough
        if kind == "classifier":
            stage.fit(*train)
            return stage.decision_function(new) if name == "svc" else stage.predict_proba(new)
        stage.fit_transform(*train)
        return stage.transform(new)

    with warnings.catch_warnings(action="ignore", category=UserWarning):
        ours = briefly(partial(use, registry.load(kind, name)(**options)))
        theirs = briefly(partial(use, peer))
    require_equal(ours.result, theirs.result, atol)
    library = "imbalanced-learn" if kind == "balancer" else _LIBRARIES.get(name, "scikit-learn")
    return Row(titled(name, size), ours, {library: theirs})


def _preprocessing() -> Iterator[Row]:
    peers = {
        "impute": SimpleImputer(strategy="median"),
        "standard": StandardScaler(),
        "minmax": MinMaxScaler(),
        "log": FunctionTransformer(lambda X: np.log2(1 + X)),
        "cpm": FunctionTransformer(lambda X: X / X.sum(axis=1, keepdims=True) * 1e6),
        "rank": FunctionTransformer(lambda X: (rankdata(X, axis=1) - 0.5) / X.shape[1]),
    }
    return (_fit("preprocess", name, WIDE, peer) for name, peer in peers.items())


def _reducers() -> Iterator[Row]:
    fit, ten = (
        partial(_fit, "reducer"),
        partial(SelectFromModel, threshold=-np.inf, max_features=10),
    )
    yield fit("pca", WIDE, PCA(8, svd_solver="full"), n_components=8)
    yield fit("anova", WIDE, SelectKBest())
    lars = make_pipeline(StandardScaler(), Lars(n_nonzero_coefs=10, precompute=False))
    yield fit("lasso", WIDE, ten(lars, importance_getter=lambda fitted: fitted[-1].coef_))
    trees = XGBClassifier(n_estimators=50, max_depth=3, importance_type="total_gain")
    yield fit("xgboost", (100, 2000), ten(trees.set_params(tree_method="exact")))

    (X, y), reducer = cohort(*WIDE), partial(registry.load, "reducer")
    ours, bins = briefly(lambda: reducer("mutual_info")().fit(X, y)), binned(X[:, :_PEER_GENES], 10)
    theirs = briefly(
        lambda: [mutual_info_score(gene, y) for gene in bins.T], share=_PEER_GENES / WIDE[1]
    )
    require_equal(ours.result.scores_[:_PEER_GENES], theirs.result)
    yield Row(titled("mutual_info", WIDE), ours, {"scikit-learn": theirs})
    yield Row(titled("qubo", WIDE), briefly(lambda: reducer("qubo")(**SEEDED).fit(X, y)))

    genes, network = X[:, :2000].copy(), MLPRegressor(solver="lbfgs", max_iter=20, **SEEDED)
    network.set_params(hidden_layer_sizes=[32, 4, 32], activation="tanh", alpha=0.1)
    ours = briefly(lambda: reducer("autoencoder")(steps=20, **SEEDED).fit(genes))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peer = {"scikit-learn": briefly(lambda: network.fit(genes, genes))}
    yield Row(titled("autoencoder", genes.shape), ours, peer, note="the same number of steps")


def _balancers() -> Iterator[Row]:
    peers = {
        "smote": over_sampling.SMOTE,
        "borderline_smote": over_sampling.BorderlineSMOTE,
        "adasyn": over_sampling.ADASYN,
        "random_over": over_sampling.RandomOverSampler,
        "random_under": under_sampling.RandomUnderSampler,
    }
    return (_fit("balancer", name, LONG, peer(**SEEDED), **SEEDED) for name, peer in peers.items())


def _classifier(name: str, size: Size) -> Row:
    options, peer, atol = rival(name, size)
    peer = make_pipeline(StandardScaler(), peer) if name in ("logistic", "nn") else peer
    return _fit("classifier", name, size, peer, atol, **options)


def rows() -> Iterator[Row]:
    yield from _preprocessing()
    yield from _reducers()
    yield from _balancers()
    for name in "svc", "knn", "logistic", "nn", "random_forest", "xgboost":
        yield worst_of([_classifier(name, size) for size in (SMALL, LONG, WIDE)])
