"""A results folder, read back: a Line for each model, sweep point and cohort."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from qbench.evaluation.metrics import Predictions, measure
from qbench.runner.store import Store


@dataclass(frozen=True, kw_only=True, eq=False)
class Fit:
    """One outer fold's final fit, with one seed."""

    repeat: int
    fold: int
    restart: int
    rows: list[int]  # in the dataset; −1 for a synthetic row
    predictions: Predictions
    records: list[dict[str, Any]]  # from the stages
    outcome: dict[str, Any]  # of its whole task

    @cached_property
    def metrics(self) -> dict[str, float]:
        return measure(self.predictions)


@dataclass(frozen=True, kw_only=True, eq=False)
class Line:
    entry: dict[str, Any]  # from run.json
    cohort: str
    dataset: dict[str, Any]  # the summary of the cohort that was scored
    fits: list[Fit]
    n_tasks: int
    missing: list[str]  # the cause for each task without a result

    @property
    def model(self) -> str:
        return self.entry["model"]

    @property
    def pooled(self) -> bool:
        return self.entry["pooled"] and self.cohort == "internal"

    @cached_property
    def measurements(self) -> list[dict[str, float]]:
        """What the table averages: each fit's metrics, or under leave-one-out each repeat's."""
        if not self.pooled:
            return [fit.metrics for fit in self.fits]
        repeats = defaultdict(list)
        for fit in self.fits:
            repeats[fit.repeat, fit.restart].append(fit.predictions)
        return [measure(Predictions.pooled(parts)) for parts in repeats.values()]

    @property
    def outcomes(self) -> list[dict[str, Any]]:
        return [fit.outcome for fit in self.fits if fit.restart == 0]

    def notes(self) -> list[str]:
        fits = sum(outcome["fits"] for outcome in self.outcomes)
        counts = sum((Counter(outcome["notes"]) for outcome in self.outcomes), Counter[str]())
        return [f"{note} ({count:,} of {fits:,} fits)" for note, count in counts.items()]


def _fits(task: dict[str, Any], outcome: dict[str, Any]) -> list[Fit]:
    def predictions(stored: dict[str, Any]) -> Predictions:
        truth, predicted, scores = (np.array(stored[k]) for k in ("truth", "predicted", "scores"))
        chances = stored["probabilities"]
        return Predictions(truth, predicted, scores, None if chances is None else np.array(chances))

    return [
        Fit(
            repeat=task["repeat"],
            fold=task["fold"],
            restart=restart,
            rows=stored["rows"],
            predictions=predictions(stored),
            records=stored["records"],
            outcome=outcome,
        )
        for restart, stored in enumerate(outcome["restarts"])
    ]


def read_lines(store: Store, manifest: dict[str, Any]) -> list[Line]:
    """Only the tasks that the manifest lists are read, finished or not."""
    lines, failures = [], manifest.get("failures", {})
    for entry in manifest["entries"]:
        dataset = manifest["datasets"][entry["dataset"]]
        for cohort in dict.fromkeys(task["cohort"] for task in entry["tasks"]):
            tasks = [task for task in entry["tasks"] if task["cohort"] == cohort]
            found = [(task, store.get(task["hash"])) for task in tasks]
            lines.append(
                Line(
                    entry=entry,
                    cohort=cohort,
                    dataset=dataset["test"] if cohort == "external" else dataset,
                    fits=[fit for task, got in found if got for fit in _fits(task, got)],
                    n_tasks=len(tasks),
                    missing=[failures.get(t["hash"], "not run yet") for t, got in found if not got],
                )
            )
    return lines
