"""The tables of a run."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from qbench.evaluation.metrics import METRICS, confusion
from qbench.report.comparisons import Comparison
from qbench.report.lines import Fit, Line, pooled
from qbench.report.verdict import Verdict

Row = dict[str, Any]
_LAST_COLUMNS = ("backend", "leaked", "caveat")
_VERDICT_COLUMNS = ("verdict", "sentence")
_COMPARISON_COLUMNS = ("metric", "difference", "ci_low", "ci_high", "p", "p_adjusted")


def _name(line: Line) -> Row:
    return {"model": line.model, **line.place}


def _marks(*lines: Line) -> Row:
    """What must go wherever these lines' results go."""
    leaks = dict.fromkeys(leak for line in lines for leak in line.entry["leaks"])
    marks = {"leaked": "; ".join(leaks), "caveat": lines[0].dataset["caveat"]}
    return {column: text for column, text in marks.items() if text}


def _backend(line: Line) -> Row:
    return {"backend": "; ".join(line.backends)}


def _split(fit: Fit, line: Line) -> Row:
    restart = {"restart": fit.restart + 1} if line.entry["evaluation"]["restarts"] > 1 else {}
    return {"repeat": fit.repeat + 1, "fold": fit.fold + 1} | restart


def _parameters(candidate: Row) -> Row:
    return {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in candidate.items()}


def metric_rows(line: Line) -> Iterator[Row]:
    classes = line.dataset["classes"]
    counts = zip(classes, line.dataset["class_counts"], strict=True)
    permutation = {"permutation_p": line.permutation_p, "permutations": len(line.shuffled)}
    yield {
        "positive": classes[1] if len(classes) == 2 else None,
        **{f"n_{label}": count for label, count in counts},
        **{name: line.means[name] for name in METRICS},
        **{f"{name}_sd": line.spreads[name] for name in METRICS},
        **{
            f"{name}_{end}": value
            for name in METRICS
            for end, value in zip(("low", "high"), line.intervals[name], strict=True)
        },
        **{f"{name}_published": value for name, value in line.published.items()},
        **(permutation if line.entry["permutations"] else {}),
        "folds": line.n_tasks - len(line.missing),
        "folds_missing": len(line.missing),
        "undefined": "; ".join(
            f"{name}{f' of {label}' * bool(label)} {count}"
            for (name, label), count in line.undefined.items()
        ),
        **({"pooled": True} if line.pooled else {}),
        **_backend(line),
    }


def fold_rows(line: Line) -> Iterator[Row]:
    for fit in line.fits:
        counts = confusion(fit.predictions).ravel().tolist()
        cells = dict(zip(("tn", "fp", "fn", "tp"), counts, strict=True)) if len(counts) == 4 else {}
        metrics = {name: fit.metrics[name] for name in METRICS}
        chosen = _parameters(fit.outcome["chosen"])
        yield _split(fit, line) | cells | metrics | chosen | _backend(line)


def search_rows(line: Line) -> Iterator[Row]:
    for fit in line.fits:
        for tried in fit.outcome["search"] if fit.restart == 0 else ():
            chosen = {"chosen": tried["candidate"] == fit.outcome["chosen"]}
            split = {"repeat": fit.repeat + 1, "fold": fit.fold + 1}
            yield split | chosen | tried["metrics"] | _parameters(tried["candidate"])


def _merged(orders: Iterable[Iterable[str]]) -> list[str]:
    """Every name once. One that only some orders have goes before what follows it there."""
    merged: list[str] = []
    for order in dict.fromkeys(map(tuple, orders)):
        place = len(merged)
        for name in reversed(order):
            if name not in merged:
                merged.insert(place, name)
            place = merged.index(name)
    return merged


def _columns(rows: Iterable[Iterable[str]], lines: Iterable[Line], *first: str) -> list[str]:
    """Names first and marks last, also where only some lines have them."""
    leading, found = ["model", *first, *_merged(line.place for line in lines)], _merged(rows)
    middle = [column for column in found if column not in (*leading, *_LAST_COLUMNS)]
    return leading + middle + [column for column in _LAST_COLUMNS if column in found]


def table(lines: Sequence[Line], rows_of: Callable[[Line], Iterator[Row]]) -> pd.DataFrame:
    rows = []
    for line in lines:
        around = _name(line) | _marks(line)
        rows += [row | around for row in rows_of(line)]
    return pd.DataFrame(rows, columns=_columns(rows, lines))


def _predictions(line: Line, fits: Sequence[Fit]) -> Row:
    """By columns: a sweep has millions of these rows."""
    classes, found = np.array(line.dataset["classes"], dtype=object), pooled(fits)
    samples = np.array([*line.dataset["samples"], "(synthetic)"], dtype=object)
    splits, sizes = [_split(fit, line) for fit in fits], [len(fit.rows) for fit in fits]
    columns: Row = {key: np.repeat([split[key] for split in splits], sizes) for key in splits[0]}
    columns |= {
        "sample": samples[np.concatenate([fit.rows for fit in fits])],
        "truth": classes[found.truth],
        "predicted": classes[found.predicted],
        "score": found.scores,
    }
    if len(classes) > 2:
        columns["score"] = found.scores[np.arange(sum(sizes)), found.predicted]
        columns |= {f"score_{label}": found.scores[:, k] for k, label in enumerate(classes)}
    return columns | _name(line) | _marks(line)


def prediction_parts(lines: Sequence[Line]) -> Iterator[pd.DataFrame]:
    """A line at a time, all with the same columns, so that the whole need not be in memory."""
    scored = [line for line in lines if line.fits]
    columns = _columns((_predictions(line, line.fits[:1]) for line in scored), lines)
    for line in scored:
        yield pd.DataFrame(dict.fromkeys(columns, np.nan) | _predictions(line, line.fits))
    if not scored:
        yield pd.DataFrame(columns=columns)


def predictions(lines: Sequence[Line]) -> pd.DataFrame:
    return pd.concat(prediction_parts(lines), ignore_index=True)


def _comparison(one: Comparison) -> Row:
    gap = one.gap
    values = one.metric, gap.difference, gap.low, gap.high, gap.p, one.p_adjusted
    return {
        "baseline": one.baseline.model,
        **dict(zip(_COMPARISON_COLUMNS, values, strict=True)),
        "detectable": one.detectable,
        "test": gap.test,
    }


def comparisons(found: Sequence[Comparison]) -> pd.DataFrame:
    rows = [
        _comparison(one)
        | dict(zip(("metrics_won", "metrics_lost"), one.metrics_won(), strict=True))
        | {"baseline_counts": one.counts}
        | _name(one.line)
        | _backend(one.line)
        | _marks(one.line, one.baseline)
        for one in found
    ]
    columns = _columns(rows or [_COMPARISON_COLUMNS], (one.line for one in found), "baseline")
    return pd.DataFrame(rows, columns=columns)


def verdicts(found: Sequence[Verdict]) -> pd.DataFrame:
    rows: list[Row] = [
        {"verdict": verdict.finding}
        | (_comparison(verdict.comparison) if verdict.comparison else {})
        | {"sentence": verdict.sentence}
        | _name(verdict.line)
        | _marks(verdict.line)
        for verdict in found
    ]
    columns = _columns([*rows, _VERDICT_COLUMNS], (verdict.line for verdict in found))
    return pd.DataFrame(rows, columns=columns)
