"""A results folder, read back as lines."""

from functools import cache
from math import nan
from typing import Any

import numpy as np

from qbench.evaluation.metrics import Predictions, defined_mean, measure
from qbench.report.lines import Fit, Line, measured
from qbench.runner.store import Store

_CURVES = ("loss_curve", "validation_curve", "convergence")


def _predictions(stored: dict[str, Any]) -> Predictions:
    truth, predicted, scores = (np.array(stored[k]) for k in ("truth", "predicted", "scores"))
    chances = stored["probabilities"]
    return Predictions(truth, predicted, scores, None if chances is None else np.array(chances))


def _compact(record: dict[str, Any]) -> dict[str, Any]:
    """As lists, the curves of a sweep would take eight times the memory."""
    return record | {key: np.array(record[key], np.float32) for key in _CURVES if key in record}


def _fits(store: Store, task_hash: str, repeat: int, fold: int) -> list[Fit]:
    """Empty for a task without a result."""
    outcome = store.get(task_hash) or {}
    return [
        Fit(
            repeat=repeat,
            fold=fold,
            restart=restart,
            rows=np.array(stored["rows"]),
            predictions=_predictions(stored),
            records=[_compact(record) for record in stored["records"]],
            outcome=outcome,
        )
        for restart, stored in enumerate(outcome.pop("restarts", ()))
    ]


def _shuffled(store: Store, entry: dict[str, Any]) -> list[float]:
    means = []
    for tasks in entry["permutations"]:
        found = [_fits(store, task["hash"], task["repeat"], task["fold"]) for task in tasks]
        if all(found):
            parts = measured([fit for fits in found for fit in fits], entry["pooled"])
            means.append(defined_mean([measure(p).get(entry["select_by"], nan) for p in parts]))
    return means


def read_lines(store: Store, manifest: dict[str, Any]) -> list[Line]:
    """Only the tasks that the manifest lists are read, finished or not."""
    lines, failures = [], manifest.get("failures", {})
    has_external = any(dataset["test"] for dataset in manifest["datasets"].values())
    fits_of = cache(_fits)  # a model that a swept key does not touch has the same tasks throughout
    for entry in manifest["entries"]:
        dataset = manifest["datasets"][entry["dataset"]]
        for cohort in dict.fromkeys(task["cohort"] for task in entry["tasks"]):
            tasks = [task for task in entry["tasks"] if task["cohort"] == cohort]
            found = {t["hash"]: fits_of(store, t["hash"], t["repeat"], t["fold"]) for t in tasks}
            lines.append(
                Line(
                    entry=entry,
                    place=entry["swept"] | ({"cohort": cohort} if has_external else {}),
                    cohort=cohort,
                    dataset=dataset["test"] if cohort == "external" else dataset,
                    fits=[fit for fits in found.values() for fit in fits],
                    n_tasks=len(tasks),
                    missing=[failures.get(h, "not run yet") for h in found if not found[h]],
                    shuffled=_shuffled(store, entry) if cohort == "internal" else [],
                )
            )
    return lines
