"""A Line of the table for each model, sweep point and cohort, with its fits and their means."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isnan, nan, prod
from typing import Any

import numpy as np

from qbench.evaluation.metrics import (
    LOWER_IS_BETTER,
    METRICS,
    Predictions,
    confusion,
    defined_mean,
    measure,
)
from qbench.evaluation.resampling import Passes, Scored, intervals
from qbench.evaluation.significance import NEGLIGIBLE, OVERLAP

_MOST_PASSES = 25  # more repeats of the same rows hardly move an interval


def direction(metric: str) -> int:
    """The sign of an improvement."""
    return -1 if metric in LOWER_IS_BETTER else 1


@dataclass(frozen=True, kw_only=True, eq=False)
class Fit:
    """One outer fold's final fit, with one seed."""

    repeat: int
    fold: int
    restart: int
    rows: np.ndarray  # in the dataset; −1 for a synthetic row
    predictions: Predictions
    records: list[dict[str, Any]]  # from the stages
    outcome: dict[str, Any]  # of its whole task, but for its fits

    @cached_property
    def metrics(self) -> dict[str, float]:
        return measure(self.predictions)


def _passes(fits: Iterable[Fit]) -> list[list[Fit]]:
    """The fits of each repeat and restart."""
    grouped = defaultdict(list)
    for fit in fits:
        grouped[fit.repeat, fit.restart].append(fit)
    return list(grouped.values())


def pooled(fits: Iterable[Fit]) -> Predictions:
    return Predictions.pooled([fit.predictions for fit in fits])


def measured(fits: Sequence[Fit], pooling: bool) -> list[Predictions]:
    """What the table averages over: each fit, or under leave-one-out each repeat."""
    return [pooled(own) for own in _passes(fits)] if pooling else [f.predictions for f in fits]


@dataclass(frozen=True, kw_only=True, eq=False)
class Line:
    entry: dict[str, Any]  # from run.json
    place: dict[str, str]  # what tells it from its model's other lines: swept keys and the cohort
    cohort: str
    dataset: dict[str, Any]  # the summary of the cohort that was scored
    fits: list[Fit]
    n_tasks: int
    missing: list[str]  # the cause for each task without a result
    shuffled: list[float]  # the criterion's mean in each finished run on permuted labels

    @property
    def model(self) -> str:
        return self.entry["model"]

    @property
    def heading(self) -> str:
        return ", ".join(f"{key} = {value}" for key, value in self.place.items())

    @property
    def pooled(self) -> bool:
        return self.entry["pooled"] and self.cohort == "internal"

    @property
    def published(self) -> dict[str, float]:
        return self.entry["published"] if self.cohort == "internal" else {}

    @cached_property
    def passes(self) -> list[list[Fit]]:
        return _passes(self.fits)

    @cached_property
    def measurements(self) -> list[dict[str, float]]:
        if self.pooled:
            return list(map(measure, measured(self.fits, pooling=True)))
        return [fit.metrics for fit in self.fits]

    @cached_property
    def defined(self) -> dict[str, list[float]]:
        """The measurements of each metric, and of each loss, without the undefined ones."""
        names = self.measurements[0] if self.fits else METRICS
        return {n: [m[n] for m in self.measurements if not isnan(m[n])] for n in names}

    @cached_property
    def means(self) -> dict[str, float]:
        return {name: defined_mean(values) for name, values in self.defined.items()}

    @cached_property
    def spreads(self) -> dict[str, float]:
        defined = self.defined.items()
        return {name: float(np.std(own, ddof=1)) if len(own) > 1 else nan for name, own in defined}

    @cached_property
    def undefined(self) -> Counter[tuple[str, str]]:
        """How many measurements lack each metric, or in a macro average one class's part of it."""
        found = Counter({(n, ""): len(self.measurements) - len(self.defined[n]) for n in METRICS})
        if len(classes := self.dataset["classes"]) > 2:
            for counts in map(confusion, measured(self.fits, self.pooled)):
                for label, true, called in zip(classes, counts.sum(1), counts.sum(0), strict=True):
                    lacking = ["tpr", "fnr", "auc"] * (not true) + ["ppv", "fdr"] * (not called)
                    found.update((name, label) for name in lacking)
        return +found

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        if not self.fits:
            return dict.fromkeys(METRICS, (nan, nan))
        return intervals(self.scored(), self.means, OVERLAP if self.n_tasks > 1 else 1)

    def scored(self) -> Passes:
        """Predictions with their groups. A synthetic row is a group of its own."""
        known = np.unique(self.dataset["groups"], return_inverse=True)[1]
        found = []
        for fits in self.passes[:_MOST_PASSES]:
            rows = np.concatenate([fit.rows for fit in fits])
            groups = np.where(rows < 0, known.max() + np.cumsum(rows < 0), known[rows])
            ends = np.cumsum([len(fit.rows) for fit in fits])
            each = map(Scored, np.split(groups, ends), (fit.predictions for fit in fits))
            found.append([Scored(groups, pooled(fits))] if self.pooled else list(each))
        return found

    @property
    def permutation_p(self) -> float:
        """The share of label shuffles, the true labels among them, that scored as well."""
        metric = self.entry["select_by"]
        if self.missing or not self.shuffled or isnan(seen := self.means.get(metric, nan)):
            return nan
        worse = sum(direction(metric) * (seen - other) > NEGLIGIBLE for other in self.shuffled)
        return 1 - worse / (1 + len(self.shuffled))

    @cached_property
    def constant_fits(self) -> int:
        """How many fits gave one class to every row that they scored."""
        if not self.pooled:
            return sum(not np.ptp(fit.predictions.predicted) for fit in self.fits)
        # Leaving a row out can tip the majority, which is one class in each fit all the same.
        majority = self.entry["stages"][-1]["name"] == "majority"
        return sum(len(own) for own in self.passes if majority or not np.ptp(pooled(own).predicted))

    @property
    def backends(self) -> list[str]:
        return self.entry["backends"]

    @property
    def n_candidates(self) -> int:
        """In the grid, before any refinement."""
        return prod(len(axis) for stage in self.entry["stages"] for axis in stage["grid"].values())

    def audit(self) -> list[dict[str, Any]]:
        """The findings about its data, but for those whose remedy is one of its stages."""
        stages = {stage["name"] for stage in self.entry["stages"]}
        return [found for found in self.dataset["findings"] if found["remedy"] not in stages]

    def recorded(self, key: str) -> list[dict[str, Any]]:
        """The records, over all fits, that have this key."""
        return [record for fit in self.fits for record in fit.records if key in record]

    @property
    def outcomes(self) -> list[dict[str, Any]]:
        return [fit.outcome for fit in self.fits if fit.restart == 0]


def by_place(lines: Iterable[Line]) -> list[list[Line]]:
    """The models of each sweep point and cohort, which share their folds."""
    grouped = defaultdict(list)
    for line in lines:
        grouped[tuple(line.place.items())].append(line)
    return list(grouped.values())
