"""What `qbench init` works out from a file: likely labels, and the keys that were not given."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from qbench.data.annotations import mixed_tissues, tissue_of
from qbench.data.assemble import HEADER
from qbench.data.cohort import Cohort
from qbench.data.encoding import chunks_of
from qbench.data.labels import filtered, labelled, obvious_positive, tally
from qbench.data.spec import DatasetSpec
from qbench.data.words import unified
from qbench.errors import UserError, listing

FEWEST_ROWS = 3  # of a class: fewer cannot fill nested folds
_MOST_CLASSES = 12
_WIDE = 200
_TELLING = re.compile(
    r"label|class|target|outcome|diagnos|status|disease|tissue|type|group|condition|phenotype"
    r"|respon|stage|grade|patholog|^y$",
    re.IGNORECASE,
)
_HEALTHY = re.compile(
    r"(?<![a-z])(normal|control|ctrl|healthy|benign|negative|neg|no|non|not|absent|m0|n0)(?![a-z])",
    re.IGNORECASE,
)
_SAMPLE_TYPE = re.compile(r"^(sample|tissue).type", re.IGNORECASE)
_UNASSESSED = re.compile(r"[cp]?[tnmg]x|unknown|not (reported|available)", re.IGNORECASE)


def _candidates(cohort: Cohort, spec: DatasetSpec) -> list[int]:
    """The notes, and the columns of text or whole numbers. A matrix has a label at either end."""
    width = len(cohort.table.columns)
    own = np.arange(width) if width <= _WIDE else np.r_[: _WIDE // 10, width - 5 : width]
    places = []
    for indices, values, _ in chunks_of(cohort, own, spec.missing):
        for place, column in zip(own[indices].tolist(), values.T, strict=True):
            marked = place in (0, 1, width - 1) or _TELLING.search(cohort.columns.names[place])
            whole = not (np.nan_to_num(column) % 1).any()
            if np.isnan(column).all() or (whole and (marked or width <= _WIDE)):
                places.append(place)
    noted = range(width, len(cohort.columns.names))
    noted_places = [place for place in noted if cohort.columns.names[place] not in cohort.disputed]
    return places * (cohort.table.image_size is None) + noted_places


def likely_labels(cohort: Cohort, spec: DatasetSpec) -> dict[str, list[str]]:
    """Columns with a few repeated values, and those values. The likeliest come first."""
    cohort = filtered(cohort, spec)
    columns = {cohort.columns.names[p]: cohort.text(p) for p in _candidates(cohort, spec)}
    # A repeated name was numbered when it was read.
    columns[HEADER] = [re.sub(r" \(\d+\)$", "", name) for name in cohort.table.columns[1:]]
    found = {}
    for name, typed in columns.items():
        values = [value for value in unified(typed, spec.missing) if value]
        counts = sorted(Counter(values).values(), reverse=True)
        if 2 <= len(counts) <= _MOST_CLASSES and counts[1] >= 2 and 3 * len(values) > len(typed):
            found[name] = values

    def unlikeliness(name: str) -> tuple[bool, ...]:
        return name != cohort.table.label, not _TELLING.search(name), name.startswith("_")

    return {name: found[name] for name in sorted(found, key=unlikeliness)}


def _tumours_only(cohort: Cohort, spec: DatasetSpec) -> dict[str, tuple[str, ...]]:
    """A `where` for a label such as stage, which TCGA gives to a patient's normal tissue too."""
    kept = labelled(cohort, spec)
    if mixed_tissues(kept.cohort.samples, kept.labels):
        tissues = list(map(tissue_of, kept.cohort.samples))
        for name in filter(_SAMPLE_TYPE.search, cohort.notes.columns):
            types = list(zip(kept.cohort.values(name, spec.missing), tissues, strict=True))
            tumours = Counter(value for value, tissue in types if value and tissue == "tumour")
            if tumours and not any(value in tumours for value, own in types if own == "normal"):
                return {name: (tumours.most_common(1)[0][0],)}
    return {}


def completed(cohort: Cohort, spec: DatasetSpec) -> tuple[DatasetSpec, dict[str, str]]:
    """With `where`, `classes` and `positive` where a run needs them, and why each was guessed."""
    reasons = {}
    if not spec.where and (where := _tumours_only(cohort, spec)):
        spec = spec.model_copy(update={"where": where})
        reasons["where"] = "normal samples carry their patient's label, so they are left out"
    counts = Counter(labels := labelled(cohort, spec).labels)
    if len(counts) > 1 and sorted(counts.values())[-2] < FEWEST_ROWS:
        raise UserError(
            f"two classes need {FEWEST_ROWS} rows each, and the label has {tally(labels)}. Is it a"
            " measurement or an id? Without --label, the likely columns are listed."
        )
    unusable = {label: "not assessed" for label in counts if _UNASSESSED.fullmatch(label)}
    unusable |= {label: "too rare" for label in counts if counts[label] < FEWEST_ROWS}
    if not spec.classes and unusable and len(usable := sorted(counts.keys() - unusable)) >= 2:
        spec = spec.model_copy(update={"classes": {label: (label,) for label in usable}})
        counts = Counter({label: counts[label] for label in usable})
        reasons["classes"] = f"without {listing(f'{c} ({why})' for c, why in unusable.items())}"
    if len(counts) == 2 and not spec.positive and not obvious_positive(set(counts)):
        ill = [label for label in counts if not _HEALTHY.search(label)]
        by_name = len(ill) == 1
        positive = ill[0] if by_name else min(sorted(counts, reverse=True), key=counts.__getitem__)
        spec = spec.model_copy(update={"positive": positive})
        reasons["positive"] = f"a guess, {'from its name' if by_name else 'as the rarer class'}"
    return spec, reasons


def examples() -> dict[str, Path]:
    """The shipped configs: inside an installed package, and beside a checkout's."""
    package = Path(__file__).parents[1]
    folder = package / "examples" if (package / "examples").is_dir() else package.parent / "configs"
    files = sorted(folder.rglob("*.yaml"))
    return {file.relative_to(folder).with_suffix("").as_posix(): file for file in files}
