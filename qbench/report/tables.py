"""The tables of a run."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from qbench.evaluation.metrics import METRICS, confusion
from qbench.report.stored import Fit, Line

Row = dict[str, Any]


def _place(fit: Fit, line: Line) -> Row:
    restart = {"restart": fit.restart + 1} if line.entry["evaluation"]["restarts"] > 1 else {}
    return {"repeat": fit.repeat + 1, "fold": fit.fold + 1} | restart


def _parameters(candidate: Row) -> Row:
    return {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in candidate.items()}


def summary(line: Line) -> Row:
    """Each metric's mean and standard deviation. An undefined value stays out, and is counted."""
    row: Row = {}
    for name in METRICS:
        values = np.array([found[name] for found in line.measurements])
        defined = values[~np.isnan(values)]
        row[name] = defined.mean() if len(defined) else np.nan
        row[f"{name}_sd"] = defined.std(ddof=1) if len(defined) > 1 else np.nan
        row[f"{name}_undefined"] = len(values) - len(defined)
    return row


def metric_rows(line: Line) -> Iterator[Row]:
    classes, found = line.dataset["classes"], summary(line)
    counts = zip(classes, line.dataset["class_counts"], strict=True)
    undefined = [f"{name} {n}" for name in METRICS if (n := found[f"{name}_undefined"])]
    yield {
        "positive": classes[1] if len(classes) == 2 else None,
        **{f"n_{label}": count for label, count in counts},
        **{name: found[name] for name in METRICS},
        **{f"{name}_sd": found[f"{name}_sd"] for name in METRICS},
        "folds": line.n_tasks - len(line.missing),
        "folds_missing": len(line.missing),
        "undefined": "; ".join(undefined),
        **({"pooled": True} if line.pooled else {}),
        "backend": "; ".join(line.entry["backends"]),
    }


def fold_rows(line: Line) -> Iterator[Row]:
    for fit in line.fits:
        counts = confusion(fit.predictions).ravel().tolist()
        cells = dict(zip(("tn", "fp", "fn", "tp"), counts, strict=True)) if len(counts) == 4 else {}
        metrics = {name: fit.metrics[name] for name in METRICS}
        yield _place(fit, line) | cells | metrics | _parameters(fit.outcome["chosen"])


def prediction_rows(line: Line) -> Iterator[Row]:
    classes, samples = line.dataset["classes"], line.dataset["samples"]
    for fit in line.fits:
        place, found = _place(fit, line), fit.predictions
        for row, truth, predicted, score in zip(
            fit.rows, found.truth, found.predicted, found.scores.tolist(), strict=True
        ):
            scores = {"score": score}
            if len(classes) > 2:
                each = {f"score_{label}": s for label, s in zip(classes, score, strict=True)}
                scores = {"score": score[predicted]} | each
            sample = samples[row] if row >= 0 else "(synthetic)"
            labels = {"truth": classes[truth], "predicted": classes[predicted]}
            yield place | {"sample": sample} | labels | scores


def search_rows(line: Line) -> Iterator[Row]:
    for fit in line.fits:
        for tried in fit.outcome["search"] if fit.restart == 0 else ():
            chosen = {"chosen": tried["candidate"] == fit.outcome["chosen"]}
            place = {"repeat": fit.repeat + 1, "fold": fit.fold + 1}
            yield place | chosen | tried["metrics"] | _parameters(tried["candidate"])


def table(lines: Sequence[Line], rows_of: Callable[[Line], Iterator[Row]]) -> pd.DataFrame:
    """Rows of all lines, each beginning with its line's name and ending with what leaked."""
    has_external = any(line.cohort == "external" for line in lines)
    rows = []
    for line in lines:
        name = {"model": line.model, **line.entry["swept"]}
        name |= {"cohort": line.cohort} if has_external else {}
        leaked = {"leaked": "; ".join(line.entry["leaks"])} if line.entry["leaks"] else {}
        rows += [name | row | name | leaked for row in rows_of(line)]
    frame = pd.DataFrame(rows, columns=None if rows else ["model"])
    return frame[sorted(frame.columns, key=lambda column: column == "leaked")]
