"""How far another cohort lies from the training cohort."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.data.dataset import Dataset, Finding
from qbench.errors import listing

_FEATURES_SEEN = 1000
_FAR = 1.0  # standard deviations, for the typical feature
_VERY_FAR = 5.0  # for a single one
_STRETCHED = 3.0
_FEWEST_FOR_SPREAD = 8


def _some(columns: Ints) -> Ints:
    return columns[:: max(1, -(-len(columns) // _FEATURES_SEEN))]


def moments(X: Floats, weights: Floats | float = 1.0) -> Floats:
    """Each column's mean and standard deviation, without its blanks."""
    blank, weights = np.isnan(X), np.broadcast_to(weights, len(X))
    total = np.maximum(np.einsum("i,ij", weights, ~blank), 1e-300)
    values = np.where(blank, 0, X)
    mean = np.einsum("i,ij", weights, values) / total
    values -= mean
    values[blank] = 0
    return np.array([mean, np.sqrt(np.einsum("i,ij,ij->j", weights, values, values) / total)])


@dataclass(frozen=True)
class _Distance:
    moves: Floats  # of each feature's mean, in standard deviations
    stretch: float  # the typical ratio of spreads
    rows: int

    @staticmethod
    def of(reference: Floats, other: Floats) -> "_Distance":
        mean, spread = reference
        with warnings.catch_warnings(action="ignore"):  # of features that are blank or constant
            spread = np.where(spread > 1e-12 * np.abs(mean), spread, np.nan)
            moves = np.abs(np.nanmean(other, axis=0) - mean) / spread
            stretch = np.nanmedian(np.nanstd(other, axis=0) / spread)
        judged = len(other) >= _FEWEST_FOR_SPREAD and stretch > 0
        return _Distance(np.nan_to_num(moves), float(stretch) if judged else 1.0, len(other))

    @property
    def large(self) -> bool:
        typical = np.median(self.moves) > _FAR + 2 / np.sqrt(self.rows)
        several = (self.moves > _VERY_FAR).mean() >= 0.1
        return bool(typical or several or not 1 / _STRETCHED < self.stretch < _STRETCHED)

    def described(self, names: Sequence[str]) -> str:
        worst = [names[c] for c in np.argsort(-self.moves)[:3] if self.moves[c] > _VERY_FAR]
        return (
            f"the typical feature's mean moves by {np.median(self.moves):,.2f} standard deviations,"
            f" and its spread is {self.stretch:,.3g} times as wide."
        ) + f" Furthest off: {listing(map(repr, worst))}." * bool(worst)


def shift_findings(dataset: Dataset) -> list[Finding]:
    test, columns = dataset.test, _some(np.arange(len(dataset.features)))
    assert test is not None
    X, other = dataset.X[:, columns], test.X[:, columns]
    # Another mix of classes is no shift, so the training rows are weighted to the test cohort's.
    counts = np.bincount(dataset.y)
    weights = (np.bincount(test.y, minlength=len(counts)) / counts)[dataset.y]
    distance = _Distance.of(moments(X, weights), other)
    measured = distance.described([dataset.features[column] for column in columns])
    if not distance.large:
        return [Finding(code="cohort_distance", text=f"In the test cohort, {measured}")]
    from qbench.stages.preprocess.rank import ranks

    text = f"The test cohort is shifted: {measured} A model may put all of it in one class. "
    if len(columns) < 3 or _Distance.of(moments(ranks(X), weights), ranks(other)).large:
        text += "Bring both to one scale and units: `rank` in `preprocess` would not be enough."
        return [Finding(code="shift", text=text, warning=True)]
    text += "The remedy is `preprocess: [rank, standard]`, which puts all samples on one scale."
    return [Finding(code="shift", text=text, warning=True, remedy="rank")]


def reference_of(X: Floats, names: Sequence[str], choices: Sequence[Ints]) -> dict[str, Any]:
    """The mean and spread of some features of each choice, for a saved model to keep."""
    columns = np.unique(np.concatenate([_some(own) for own in choices]))
    pairs = moments(X[:, columns]).T.tolist()
    return {names[column]: own for column, own in zip(columns, pairs, strict=True)}


def shift_warnings(X: Floats, recipe: Mapping[str, Any]) -> list[str]:
    """Whether new rows lie far from those on which a saved model was trained."""
    known = {n: column for column, n in enumerate(recipe["features"]) if n in recipe["reference"]}
    reference = np.array([recipe["reference"][name] for name in known]).T
    distance = _Distance.of(reference, X[:, list(known.values())])
    text = (
        f"These samples are shifted from the training cohort: {distance.described(list(known))}"
        " Check their scale and units, or train with `rank` in `preprocess`."
    )
    return [text] * distance.large
