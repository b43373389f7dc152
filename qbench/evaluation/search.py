"""One outer fold: search each model's grid on the training rows, refit the best, and predict."""

import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, groupby
from math import isnan

import numpy as np
from sklearn import config_context

from qbench.data.dataset import Dataset
from qbench.evaluation.metrics import LOWER_IS_BETTER, Predictions, defined_mean, measure
from qbench.evaluation.model import Candidate, Model
from qbench.evaluation.pipeline import Fitted, Link, Trail, links_of
from qbench.evaluation.protocol import Protocol
from qbench.evaluation.refine import finer_candidates
from qbench.evaluation.splits import Fold, Split, inner_splits, leaves_one_out, outer_splits
from qbench.stages.base import Rows

# The config and the data have been checked, and scikit-learn need not do it again for every fit.
_checks_done = config_context(assume_finite=True, skip_parameter_validation=True)


@dataclass(frozen=True)
class Failure:
    cause: str
    traceback: str = ""

    @staticmethod
    def of(error: BaseException) -> "Failure":
        return Failure(str(error) or repr(error), "".join(traceback.format_exception(error)))


@dataclass(eq=False)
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

    def count(self, fitted: Fitted) -> None:
        self.fits += 1
        self.notes.update(set(fitted.notes))

    def record(self, candidate: Candidate, scored: Iterable[Predictions]) -> None:
        parts = [measure(predictions) for predictions in scored]
        means = {name: defined_mean([part[name] for part in parts]) for name in parts[0]}
        self.tried.append((candidate, means))


@contextmanager
def _on_error_fail(*searches: Search) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        for search in searches:
            search.failure = Failure.of(error)


@dataclass(eq=False)
class _Trial:
    """One candidate with one seed. Its links are in three runs, by how widely each is fitted."""

    search: Search
    on_all: list[Link]
    on_train: list[Link]
    on_fold: list[Link]
    scored: list[Predictions] = field(default_factory=list)

    def widened_keys(self) -> tuple[list[str], list[str]]:
        return _keys(self.on_all), _keys(self.on_train)

    def order(self) -> tuple[object, ...]:
        """Sorted by this, trials that begin alike are neighbours, as a Trail needs them."""
        return *self.widened_keys(), _keys(self.on_fold)


def _keys(links: list[Link]) -> list[str]:
    return [link.key for link in links]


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

    @_checks_done
    def search(self, models: Sequence[Model]) -> list[Search]:
        searches = [Search(model) for model in models]
        self._score([(s, s.model.candidates()) for s in searches if s.model.n_candidates > 1])
        if self.protocol.refine:
            searched = [search for search in searches if search.tried and not search.failure]
            self._score([(s, finer_candidates(s.model, s.best)) for s in searched])
        return searches

    @_checks_done
    def refit(self, searches: list[Search], use: Callable[[Search, Fitted], None]) -> None:
        """Fit each best candidate on all training rows, once a restart, and hand it to `use`."""
        for restart in range(self.protocol.restarts):
            trials = [self._trial(s, s.best, restart) for s in searches if not s.failure]
            for trial in sorted(trials, key=_Trial.order):
                with _on_error_fail(trial.search):
                    fitted = self._outer(trial).through(trial.on_train + trial.on_fold)
                    trial.search.count(fitted)
                    use(trial.search, fitted)

    def _trial(self, search: Search, candidate: Candidate, restart: int) -> _Trial:
        model = search.model
        estimators = model.estimators(candidate, (self.seed, self.fold.repeat, restart), self.fold)
        stages = links_of(model, estimators)
        outer_split, inner_split = model.widened("all"), model.widened("all", "train")
        runs = stages[:outer_split], stages[outer_split:inner_split], stages[inner_split:]
        on_all, on_train, on_fold = (list(chain.from_iterable(run)) for run in runs)
        return _Trial(search, on_all, on_train, on_fold)

    def _outer(self, trial: _Trial) -> Trail:
        """The outer split. It follows the stages fitted on all rows, which may add or drop rows."""
        key = tuple(_keys(trial.on_all))
        if key not in self._on_train:
            start = whole = self._on_all.through(trial.on_all)
            if self.fold.cohort == "internal":
                rows, repeat = whole.train, self.fold.repeat
                splits = outer_splits(rows.y, rows.groups, self.protocol, self.seed, repeat)
                start = _divided(whole, splits[self.fold.index])
            self._on_train = {key: Trail(start)}
        return self._on_train[key]

    def _score(self, work: Sequence[tuple[Search, Iterable[Candidate]]]) -> None:
        """Add these candidates to what each search has tried."""
        restarts = range(self.protocol.restarts)
        attempts = [
            (search, candidate, [self._trial(search, candidate, restart) for restart in restarts])
            for search, candidates in work
            for candidate in candidates
        ]
        ordered = sorted((trial for *_, trials in attempts for trial in trials), key=_Trial.order)
        for _, group in groupby(ordered, key=_Trial.widened_keys):
            sharing = list(group)
            with _on_error_fail(*{trial.search for trial in sharing}):
                self._validate(sharing)
        for search, candidate, trials in attempts:
            if not search.failure:
                search.record(candidate, (part for trial in trials for part in trial.scored))
        for search, _ in work:
            criterion = search.model.select_by
            if not search.failure and all(isnan(means[criterion]) for _, means in search.tried):
                search.failure = Failure(
                    f"{criterion} is undefined for every candidate. `select_by: mcc` never is."
                )

    def _validate(self, trials: list[_Trial]) -> None:
        """Score trials that share their widened stages."""
        outer = self._outer(trials[0]).through(trials[0].on_train)
        if self.protocol.select_on == "test":
            _score_on(outer, trials)
            return
        rows = outer.train
        splits = inner_splits(rows.y, rows.groups, self.protocol, self.seed, self.fold)
        for split in splits:
            _score_on(_divided(outer, split), trials)
        if leaves_one_out(splits, rows.groups):
            for trial in trials:
                trial.scored = [Predictions.pooled(trial.scored)] if trial.scored else []


def _score_on(split: Fitted, trials: list[_Trial]) -> None:
    trail = Trail(split)
    for trial in trials:
        if not trial.search.failure:
            with _on_error_fail(trial.search):
                fitted = trail.through(trial.on_fold)
                trial.search.count(fitted)
                trial.scored += [fitted.predictions] if fitted.predictions else []
                del fitted  # or its Gram matrix would outlive the making of the next
