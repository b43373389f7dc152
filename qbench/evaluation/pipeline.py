"""Fitting a chain of stages on one split, reusing whatever the chain before it began with."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator

from qbench.arrays import Floats, Ints
from qbench.digest import canonical
from qbench.errors import UserError
from qbench.evaluation.metrics import Predictions
from qbench.evaluation.model import Model, Relative
from qbench.parameters import parameters_of
from qbench.stages.base import SYNTHETIC, MarginClassifier, Rows, hook
from qbench.stages.classifiers.votes import VotingClassifier
from qbench.stages.sharing import Memory, remembering

_ROUNDING = 1e-7  # scores that are further apart cannot be those of equal rows


class StageFailed(Exception):
    """A stage raised, or gave numbers that are not finite. The message names it."""


@dataclass(frozen=True, eq=False)
class Link:
    """An unfitted estimator as a value, with a key that is equal for equal ones."""

    stage: str
    factory: Any
    parameters: dict[str, Any]
    each_side: bool
    key: str
    last: bool  # whether it predicts

    @property
    def fixed_parameters(self) -> dict[str, Any]:
        """Those that do not wait for the data."""
        return {k: v for k, v in self.parameters.items() if not isinstance(v, Relative)}


def _link(stage: str, estimator: BaseEstimator, each_side: bool, last: bool) -> Link:
    factory, parameters = type(estimator), estimator.get_params(deep=False)
    key = canonical([factory.__module__, factory.__qualname__, each_side, parameters])
    return Link(stage, factory, parameters, each_side, key, last)


def _parts(stage: str, estimator: BaseEstimator, each_side: bool, last: bool) -> list[Link]:
    parts = hook(estimator, "split")()
    return [_link(stage, part, each_side, last and part is parts[-1]) for part in parts]


def links_of(model: Model, estimators: list[BaseEstimator]) -> list[list[Link]]:
    """Each stage as the links that it splits into."""
    return [
        _parts(stage.name, estimator, stage.fit_on == "each_side", stage is model.stages[-1])
        for stage, estimator in zip(model.stages, estimators, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fitted link, and both sides of the split as they leave it."""

    train: Rows
    test: Rows | None
    link: Link | None = None
    estimator: BaseEstimator | None = None
    source: "Fitted | None" = None  # what it was given
    predictions: Predictions | None = None
    notes: tuple[str, ...] = ()  # of this link and all before it

    def lineage(self) -> list["Fitted"]:
        """The links fitted so far, first to last."""
        earlier = self.source.lineage() if self.source else []
        return [*earlier, self] if self.link else earlier

    @cached_property
    def twins(self) -> Ints:
        """For each test row, the first that is equal to it, or was before some link."""
        assert self.test
        X, firsts = self.test.X, dict[bytes, int]()
        earlier = self.source.twins if self.link and self.source else range(len(X))
        return np.array([firsts.setdefault(X[row].tobytes(), row) for row in earlier])


@contextmanager
def _watching(stage: str, notes: list[str]) -> Iterator[None]:
    """Turn a stage's warnings into notes, and its errors into one that names it."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", DeprecationWarning)
        try:
            yield
        except UserError as error:
            raise StageFailed(f"{stage}: {error}") from error
        except Exception as error:
            raise StageFailed(f"{stage}: {type(error).__name__}: {error}") from error
    notes += [str(warning.message).strip().partition("\n")[0] for warning in caught]


def _dense(X: Any) -> Floats:
    return np.asarray(X.toarray() if issparse(X) else X, dtype=np.float64)


def _with_groups(estimator: BaseEstimator, rows: Rows) -> dict[str, Any]:
    fit = getattr(type(estimator), "fit", None)
    return {"groups": rows.groups} if fit and "groups" in parameters_of(fit) else {}


def _resampled(sampler: Any, rows: Rows) -> Rows:
    X, y = sampler.fit_resample(rows.X, rows.y)
    if (kept := getattr(sampler, "sample_indices_", None)) is not None and len(kept) == len(y):
        return Rows(_dense(X), y, rows.groups[kept], rows.origins[kept])
    # Over-samplers append their rows. Of any other sampler's rows, nothing is known.
    known = len(rows.y) if np.array_equal(X[: len(rows.y)], rows.X) else 0
    made = np.full(len(y) - known, SYNTHETIC)
    groups, origins = (np.append(old[:known], made) for old in (rows.groups, rows.origins))
    return Rows(_dense(X), y, groups, origins)


def _outputs(classifier: Any, X: Floats) -> tuple[Any, Any, Any]:
    chances: Any
    if isinstance(classifier, MarginClassifier):  # one pass, since circuits may be paid for
        margins = classifier.decision_function(X)
        chances = classifier.probabilities_of(margins)
        if chances is not None or not hasattr(classifier, "predict_proba"):
            return classifier.labels_of(margins), margins, chances
    chances = classifier.predict_proba(X) if hasattr(classifier, "predict_proba") else None
    if isinstance(classifier, VotingClassifier):  # its `predict` would count the votes again
        predicted = classifier.classes_[chances.argmax(axis=1)]
    else:
        predicted = np.asarray(classifier.predict(X), dtype=int)
    if hasattr(classifier, "decision_function"):
        return predicted, classifier.decision_function(X), chances
    table = np.eye(len(classifier.classes_))[predicted] if chances is None else chances
    return predicted, table[:, 1] if table.shape[1] == 2 else table, chances


def classify(classifier: Any, X: Floats) -> tuple[Ints, Floats, Floats | None]:
    """Classes, scores and any probabilities. Scores are margins where the classifier has them."""
    predicted, scores, probabilities = _outputs(classifier, X)
    if not np.isfinite(scores).all():
        raise FloatingPointError("its scores are NaN or infinite.")
    return predicted, _dense(scores), probabilities


def _predictions(classifier: Any, source: Fitted) -> Predictions:
    """Equal rows tie. BLAS rounds a row by its place, so AUC would rank them by their order."""
    assert source.test
    predicted, scores, chances = classify(classifier, source.test.X)
    rising = np.sort(scores, axis=None)
    gaps = rising[1:] - rising[:-1]
    if gaps[gaps < _ROUNDING].any():
        predicted, scores = predicted[source.twins], scores[source.twins]
        chances = None if chances is None else chances[source.twins]
    return Predictions(source.test.y, predicted, scores, chances)


def _resolved(link: Link, X: Floats) -> BaseEstimator:
    """The link's estimator, with relative values worked out from its input."""
    parameters = link.fixed_parameters
    # In the constructor's order, since a later value may depend on an earlier one.
    for name in parameters_of(link.factory):
        if isinstance(relative := link.parameters.get(name), Relative):
            found = hook(link.factory(**parameters), "found_value")(name, X)
            parameters[name] = found * relative.times + relative.plus
    return link.factory(**parameters)


def fit_link(link: Link, source: Fitted) -> Fitted:
    train, test, predictions = source.train, source.test, None
    notes: list[str] = []
    with _watching(link.stage, notes):
        # Other candidates share these arrays, so a stage must not change them.
        for side in filter(None, (train, test)):
            side.X.flags.writeable = False
        estimator = _resolved(link, train.X)
        if link.last:
            estimator.fit(train.X, train.y, **_with_groups(estimator, train))
            predictions = _predictions(estimator, source) if test else None
        elif hasattr(estimator, "fit_resample"):
            train = _resampled(estimator, train)
        else:
            X = estimator.fit_transform(train.X, train.y, **_with_groups(estimator, train))
            train = replace(train, X=_dense(X))
            if not np.isfinite(train.X.sum()) and np.isfinite(source.train.X.sum()):
                raise FloatingPointError("its output holds NaN or infinity.")
            if test:
                own = _resolved(link, test.X).fit_transform if link.each_side else None
                test = replace(test, X=_dense((own or estimator.transform)(test.X)))
    notes = [f"{link.stage}: {note}" for note in (*getattr(estimator, "notes_", ()), *notes)]
    return Fitted(train, test, link, estimator, source, predictions, (*source.notes, *notes))


class Trail:
    """The chain last fitted on one split. Given chains in sorted order, it fits no link twice."""

    def __init__(self, start: Fitted) -> None:
        self._start = start
        self._fitted: list[Fitted] = []
        self._memories: list[Memory] = []  # at each depth, what one kind of link has shared

    def through(self, links: Sequence[Link]) -> Fitted:
        reached = self._start
        for depth, link in enumerate(links):
            kept = self._fitted[depth].link if depth < len(self._fitted) else None
            if kept is None or kept.key != link.key:
                alike = kept is not None and kept.factory is link.factory
                self._memories[depth:] = [self._memories[depth] if alike else {}]
                del self._fitted[depth:]
                with remembering(self._memories[depth]):
                    self._fitted.append(fit_link(link, reached))
            reached = self._fitted[depth]
        return reached
