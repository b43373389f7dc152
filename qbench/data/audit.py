"""What could make a result look better or worse than it is."""

from collections.abc import Sequence
from math import lgamma, log

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.data.annotations import mixed_tissues
from qbench.data.assemble import FILE_COLUMN
from qbench.data.cohort import Cohort
from qbench.data.dataset import Dataset, Finding
from qbench.data.pictures import PICTURE_SIZE
from qbench.data.shift import moments, shift_findings
from qbench.data.spec import DatasetSpec
from qbench.data.words import counted
from qbench.errors import listing
from qbench.resources import allowance, in_threads

_ERRORS_ALLOWED = 0.05
_CELLS_SORTED = 1_000_000
_WIDE = 200
_SHUFFLES = 199
_CODES_FOR_MISSING = (-9999, -999, -99, 999, 9999)
_NOTABLE_GAIN = 0.3  # of the way from chance to perfect


def _sizes(dataset: Dataset, whose: str) -> Finding:
    counts = np.bincount(dataset.y, minlength=len(dataset.classes))
    classes = [
        f"{count:,} of class {label}" for label, count in zip(dataset.classes, counts, strict=True)
    ]
    classes[-1] += " (positive)" * (len(classes) == 2)
    width = counted(len(dataset.columns_of.get(None, dataset.features)), "feature")
    text = f"{whose} has {counted(len(dataset.y), 'row')} and {width}: {listing(classes)}."
    return Finding(code="size", text=text)


def _missing(X: Floats, whose: str) -> list[Finding]:
    gappy = np.isnan(X.sum(axis=0))
    if not gappy.any():
        return []
    count = int(np.count_nonzero(np.isnan(X)))
    text = (
        f"{whose}{counted(count, 'value')} ({count / X.size:.1%}) in"
        f" {counted(int(gappy.sum()), 'feature')} missing, and imputed within each fold."
    )
    return [Finding(code="missing", text=text)]


def _coded_blanks(dataset: Dataset) -> list[Finding]:
    """Clinical tables write −999 and the like for a blank. Expression matrices do not."""
    X = dataset.X if dataset.X.shape[1] <= _WIDE else dataset.X[:, :0]
    found = []
    for code in _CODES_FOR_MISSING:
        for column in np.flatnonzero(np.equal(X, code).any(axis=0)):
            others = X[~np.isin(X[:, column], _CODES_FOR_MISSING), column]
            if not (others / code > 0.25).any():
                found.append(f"{code} in {dataset.features[column]!r}")
    text = (
        f"Some values look like codes for a blank: {listing(found)}. They count as numbers unless"
        " `missing` lists them."
    )
    return [Finding(code="coded_blanks", text=text, warning=True)] * bool(found)


def _tissues(dataset: Dataset) -> list[Finding]:
    count = mixed_tissues(dataset.samples, dataset.y.tolist())
    text = (
        f"By their TCGA barcodes, the classes mix tumours with {counted(count, 'normal sample')}."
        " If the label describes the tumour, keep only tumours with `where`."
    )
    return [Finding(code="mixed_tissues", text=text, warning=True)] * bool(count)


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def _likeliest(X: Floats, y: Ints) -> Ints:
    """As many features as can be sorted quickly: those whose class means differ most."""
    room = max(20, _CELLS_SORTED // len(X))
    if X.shape[1] <= room:
        return np.arange(X.shape[1])
    members = np.eye(y.max() + 1)[y].T
    sums, squares = np.zeros((len(members), X.shape[1])), np.zeros(X.shape[1])
    step = max(1, room // 4)

    def add_up(start: int, stop: int) -> None:
        for own in (slice(block * step, (block + 1) * step) for block in range(start, stop)):
            part = X[:, own] - X[:, own].mean(axis=0)
            if np.isnan(part[0]).any():
                part = np.nan_to_num(X[:, own] - moments(X[:, own])[0])
            sums[:, own], squares[own] = members @ part, np.einsum("ij,ij->j", part, part)

    in_threads(add_up, -(-X.shape[1] // step), threads=allowance().threads)
    explained = (sums**2 / np.maximum(members.sum(axis=1), 1)[:, None]).sum(axis=0)
    return np.sort(np.argsort(-explained / np.maximum(squares, 1e-300))[:room])


def _ends(X: Floats) -> tuple[Floats, Floats]:
    """Each column's range without its outermost few values. NaN if most are blank."""
    ordered, present = np.sort(X, axis=0), (~np.isnan(X)).sum(axis=0)
    spared, columns = (present * _ERRORS_ALLOWED).astype(int), np.arange(X.shape[1])
    known = np.where(2 * present > len(X), 0, np.nan)
    return ordered[spared, columns] + known, ordered[present - 1 - spared, columns] + known


def _giveaways(dataset: Dataset) -> list[Finding]:
    columns, found = _likeliest(dataset.X, dataset.y), dict[str, None]()
    X, two = dataset.X[:, columns], len(dataset.classes) == 2
    for code in range(int(two), len(dataset.classes)):
        inside = dataset.y == code
        sizes = int(inside.sum()), int((~inside).sum())
        # Among thousands of genes and a dozen samples, one separates the classes by chance.
        ways = sum(_log_choose(size, int(size * _ERRORS_ALLOWED)) for size in sizes)
        if log(2 * len(dataset.features)) + ways - _log_choose(len(X), sizes[0]) > log(0.01):
            continue
        (low, high), (other_low, other_high) = _ends(X[inside]), _ends(X[~inside])
        for column in columns[(low > other_high) | (high < other_low)]:
            found[repr(dataset.features[column]) + f" for {dataset.classes[code]}" * (not two)] = (
                None
            )
    if not found:
        return []
    shown = ", ".join(list(found)[:5]) + f" and {len(found) - 5:,} more" * (len(found) > 5)
    if len(found) > 5 and len(dataset.features) > _WIDE:
        text = f"The task is easy, as each of many features separates a class alone: {shown}."
        return [Finding(code="easy", text=text)]
    text = (
        f"One feature alone gives the label away, for at least {1 - _ERRORS_ALLOWED:.0%} of each"
        f" side: {shown}. A true marker may, but `drop` any that was derived from the label."
    )
    return [Finding(code="giveaway", text=text, warning=True)]


def _guessed(levels: Ints, y: Ints) -> float:
    """The balanced accuracy of guessing each level's commonest class."""
    k = y.max() + 1
    counts = np.bincount(levels * k + y, minlength=(levels.max() + 1) * k).reshape(-1, k)
    return float((counts / np.maximum(counts.sum(axis=0), 1)).max(axis=1).sum() / k)


def _confounded(values: Sequence[str], y: Ints, what: str, code: str) -> list[Finding]:
    _, levels, sizes = np.unique(values, return_inverse=True, return_counts=True)
    levels = np.where(sizes[levels] < 3, len(sizes), levels)  # rare levels would fit any labels
    score, rng = _guessed(levels, y), np.random.default_rng(0)
    shuffled = np.array([_guessed(levels, rng.permutation(y)) for _ in range(_SHUFFLES)])
    chance = shuffled.mean()
    if (shuffled >= score).mean() > 0.02 or score - chance < _NOTABLE_GAIN * (1 - chance):
        return []
    text = (
        f"{what} alone gives the class away, with a balanced accuracy of {score:.2f} against"
        f" {chance:.2f} by chance. A model may be learning that, and not the disease."
    )
    return [Finding(code=code, text=text, warning=True)]


def _batches(dataset: Dataset, cohort: Cohort, spec: DatasetSpec) -> list[Finding]:
    findings = []
    if dataset.batches:
        findings += _confounded(dataset.batches, dataset.y, f"The batch {spec.batch!r}", "batch")
    if len(spec.path or ()) > 1 and spec.batch != FILE_COLUMN:
        files = cohort.notes.text(cohort.notes.columns.index(FILE_COLUMN))
        findings += _confounded(files, dataset.y, "The file that a row comes from", "batch")
    if cohort.table.image_size:
        sizes = cohort.values(PICTURE_SIZE, ())
        findings += _confounded(sizes, dataset.y, "The image size before resizing", "image_size")
    return findings


def audited(
    dataset: Dataset, cohort: Cohort, spec: DatasetSpec, so_far: Sequence[Finding]
) -> list[Finding]:
    """Everything found, with the warnings last."""
    findings = [_sizes(dataset, "The cohort"), *so_far, *_missing(dataset.X, "")]
    findings += _giveaways(dataset) + _batches(dataset, cohort, spec)
    findings += _coded_blanks(dataset) + _tissues(dataset)
    if dataset.test:
        findings.insert(1, _sizes(dataset.test, "The test cohort"))
        findings += _missing(dataset.test.X, "In the test cohort: ") + shift_findings(dataset)
    return sorted(findings, key=lambda finding: finding.warning)
