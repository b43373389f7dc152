"""One outer fold: search each model's grid on the training rows, refit the best, and predict."""

import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from math import isnan

import numpy as np

from qbench.data.dataset import Dataset
from qbench.evaluation.metrics import LOWER_IS_BETTER, Predictions, defined_mean, measure
from qbench.evaluation.model import Candidate, Model
from qbench.evaluation.pipeline import Fitted, Link, Trail, links_of
from qbench.evaluation.protocol import Protocol
from qbench.evaluation.refine import finer_candidates
from qbench.evaluation.splits import Fold, Split, inner_splits, leaves_one_out, outer_splits
from qbench.stages.base import Rows


@dataclass(frozen=True)
class Failure:
    cause: str
    traceback: str = ""

    @staticmethod
    def of(error: BaseException) -> "Failure":
        return Failure(str(error) or repr(error), "".join(traceback.format_exception(error)))


@dataclass
class Search:
    """One model's search on one fold, filled in as it goes."""

    model: Model
    tried: list[tuple[Candidate, dict[str, float]]] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)  # fits that gave each note
    fits: int = 0
    failure: Failure | None = None

    @property
    def best(self) -> Candidate:
        """The first of the best candidates. One whose criterion is undefined never wins."""
        if not self.tried:
            return next(self.model.candidates())
        criterion = self.model.select_by
        sign = 1 if criterion in LOWER_IS_BETTER else -1
        # Rounded, so that the order of a sum cannot break a tie.
        losses = [round(sign * metrics[criterion], 12) for _, metrics in self.tried]
        return self.tried[int(np.nanargmin(losses))][0]


@dataclass(eq=False)
class _Trial:
    """One candidate with one seed. Its links are in three runs, by how widely each is fitted."""

    search: Search
    on_all: list[Link]
    on_train: list[Link]
    on_fold: list[Link]
    scored: list[Predictions] = field(default_factory=list)

    @property
    def keys(self) -> list[list[str]]:
        return [[link.key for link in run] for run in (self.on_all, self.on_train, self.on_fold)]


def _rows(dataset: Dataset) -> Rows:
    return Rows(dataset.X, dataset.y, dataset.groups, np.arange(len(dataset.y)))


def _divided(whole: Fitted, split: Split) -> Fitted:
    train, test = (whole.train[side] for side in split)
    return Fitted(train, test, source=whole, notes=whole.notes)


class OuterFold:
    """Runs models on one fold, fitting once whatever their candidates share.

    A model that fails is marked in its Search, and the others go on.
    """

    def __init__(self, dataset: Dataset, protocol: Protocol, seed: int, fold: Fold) -> None:
        self.protocol, self.seed, self.fold = protocol, seed, fold
        other = _rows(dataset.test) if dataset.test and fold.cohort == "external" else None
        self._on_all = Trail(Fitted(_rows(dataset), other))
        self._on_train: dict[tuple[str, ...], Trail] = {}

    def search(self, models: Sequence[Model]) -> list[Search]:
        searches = [Search(model) for model in models]
        self._score([(s, s.model.candidates()) for s in searches if s.model.n_candidates > 1])
        if self.protocol.refine:
            searched = [search for search in searches if search.tried and not search.failure]
            self._score([(s, finer_candidates(s.model, s.best)) for s in searched])
        return searches

    def refit(self, searches: list[Search], use: Callable[[Search, Fitted], None]) -> None:
        """Fit each best candidate on all training rows, once a restart, and hand it to `use`."""
        for restart in range(self.protocol.restarts):
            trials = [self._trial(s, s.best, restart) for s in searches if not s.failure]
            for trial in sorted(trials, key=lambda trial: trial.keys):
                try:
                    fitted = self._outer(trial).through(trial.on_train + trial.on_fold)
                    self._count(trial, fitted)
                    use(trial.search, fitted)
                except Exception as error:
                    trial.search.failure = Failure.of(error)

    def _trial(self, search: Search, candidate: Candidate, restart: int) -> _Trial:
        model = search.model
        estimators = model.estimators(candidate, (self.seed, self.fold.repeat, restart), self.fold)
        links, first, second = (
            links_of(model, estimators),
            model.widened("all"),
            model.widened("all", "train"),
        )
        runs = links[:first], links[first:second], links[second:]
        on_all, on_train, on_fold = (list(chain.from_iterable(run)) for run in runs)
        return _Trial(search, on_all, on_train, on_fold)

    def _outer(self, trial: _Trial) -> Trail:
        """The outer split. It follows the stages fitted on all rows, which may add or drop rows."""
        key = tuple(trial.keys[0])
        if key not in self._on_train:
            start = whole = self._on_all.through(trial.on_all)
            if self.fold.cohort == "internal":
                rows, repeat = whole.train, self.fold.repeat
                splits = outer_splits(rows.y, rows.groups, self.protocol, self.seed, repeat)
                start = _divided(whole, splits[self.fold.index])
            self._on_train = {key: Trail(start)}
        return self._on_train[key]

    def _score(self, work: Sequence[tuple[Search, Iterable[Candidate]]]) -> None:
        restarts = range(self.protocol.restarts)
        trials = [
            (search, candidate, [self._trial(search, candidate, restart) for restart in restarts])
            for search, candidates in work
            for candidate in candidates
        ]
        ordered = sorted((t for *_, own in trials for t in own), key=lambda trial: trial.keys)
        for _, sharing in groupby(ordered, key=lambda trial: trial.keys[:2]):
            self._validate(list(sharing))
        for search, candidate, own in trials:
            if not search.failure:
                parts = [measure(scored) for trial in own for scored in trial.scored]
                means = {name: defined_mean([part[name] for part in parts]) for name in parts[0]}
                search.tried.append((candidate, means))
        for search, _ in work:
            criterion = search.model.select_by
            if not search.failure and all(isnan(means[criterion]) for _, means in search.tried):
                search.failure = Failure(f"{criterion} is undefined for every candidate.")

    def _validate(self, trials: list[_Trial]) -> None:
        """Score trials that share their widened stages on every inner split."""
        try:
            outer = self._outer(trials[0]).through(trials[0].on_train)
        except Exception as error:
            for trial in trials:
                trial.search.failure = Failure.of(error)
            return
        rows, splits = outer.train, []
        if self.protocol.select_on == "inner":
            splits = inner_splits(rows.y, rows.groups, self.protocol, self.seed, self.fold)
        for start in (_divided(outer, split) for split in splits) if splits else [outer]:
            trail = Trail(start)
            for trial in trials:
                if not trial.search.failure:
                    self._attempt(trial, trail)
        if leaves_one_out(splits, rows.groups):
            for trial in trials:
                trial.scored = [Predictions.pooled(trial.scored)] if trial.scored else []

    def _attempt(self, trial: _Trial, trail: Trail) -> None:
        try:
            fitted = trail.through(trial.on_fold)
        except Exception as error:
            trial.search.failure = Failure.of(error)
            return
        self._count(trial, fitted)
        trial.scored += [fitted.predictions] if fitted.predictions else []

    @staticmethod
    def _count(trial: _Trial, fitted: Fitted) -> None:
        trial.search.fits += 1
        trial.search.notes.update(set(fitted.notes))
