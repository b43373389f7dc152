"""Which columns become features. Labels play no part in it."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import translate

import numpy as np

from qbench.arrays import Ints
from qbench.data.cohort import Cohort
from qbench.data.dataset import FeatureChoice, Finding
from qbench.data.encoding import Encoding, chunks_of, indicators
from qbench.data.identifiers import counts_rows, is_id_name, may_count_rows
from qbench.data.spec import DatasetSpec
from qbench.data.words import counted, label_key, unified
from qbench.errors import UserError, listing

MOST_LEVELS = 30
MOST_NAMED_LEVELS = 1000
_REASONS = {
    "id_like": "since they look like ids or free text, unless `features` names them",
    "not_numbers": "since their numbers come with units or other text, or are dates",
    "constant": "since they are constant",
    "mostly_missing": "since too many of their values are missing (see `max_missing`)",
    "not_in_test": "since the test cohort lacks them",
}


@dataclass(frozen=True)
class Features:
    encoding: Encoding
    columns_of: Mapping[FeatureChoice, Ints]
    findings: list[Finding]


def _matching(cohort: Cohort, names: Sequence[str], key: str) -> tuple[list[int], set[int]]:
    """The columns that names and patterns give, and those of them that are named outright."""
    places, named = [], set()
    for index, name in enumerate(names):
        if cohort.columns.place(name) < 0 and ("*" in name or "?" in name):
            pattern = re.compile(translate(name.replace("[", "[[]")))
            found = [p for p, column in enumerate(cohort.table.columns) if pattern.match(column)]
            if not found:
                raise UserError(f"no column of {cohort.source} matches {name!r}.", key=(key, index))
            places += found
        else:
            places.append(cohort.find(name, key, index))
            named.add(places[-1])
    return list(dict.fromkeys(places)), named


class _Survey:
    """Sorts columns into numbers, text with its levels, and those that are left out."""

    def __init__(self, cohort: Cohort, spec: DatasetSpec, named: set[int]) -> None:
        self._cohort, self._spec, self._named = cohort, spec, named
        self.levels: dict[int, list[str]] = {}
        self.left_out: dict[int, str] = {}

    def look_at(self, places: Ints) -> None:
        cohort, spec = self._cohort, self._spec
        coded = set(_matching(cohort, spec.categorical, "categorical")[0])
        for indices, values, text in chunks_of(cohort, places, spec.missing):
            own = places[indices]
            spans = np.fmax.reduce(values) - np.fmin.reduce(values)
            if text is None:
                numbers, words = np.full(len(own), len(values)), np.zeros(len(own), int)
            else:
                numbers, words = (~np.isnan(values)).sum(axis=0), text.sum(axis=0)
            textual = (words > numbers) | np.isin(own, list(coded))
            for column in np.flatnonzero(textual).tolist():
                place = int(own[column])
                # Measurements with many garbled cells are reported too, and not dropped as text.
                fractions = (np.nan_to_num(values[:, column]) % 1 != 0).sum()
                textual[column] = place in coded or 4 * fractions < max(words[column], 12)
                if textual[column]:
                    self._look_at_text(place, named=place in self._named or place in coded)
            # A column with a stray word is kept, so that the word is reported.
            clean = ~textual & (words == 0)
            sparse = 1 - numbers / len(values) > spec.max_missing + 1e-12
            self.left_out |= dict.fromkeys(own[clean & ~(spans > 0)].tolist(), "constant")
            self.left_out |= dict.fromkeys(own[clean & sparse].tolist(), "mostly_missing")
            if cohort.table.image_size is None:
                names = [cohort.columns.names[place] for place in own.tolist()]
                for column in may_count_rows(names, values, spans):
                    free = not textual[column] and own[column] not in self._named
                    if free and counts_rows(names[column], values[:, column]):
                        self.left_out[int(own[column])] = "id_like"

    def _look_at_text(self, place: int, *, named: bool) -> None:
        name = self._cohort.columns.names[place]
        values = unified(self._cohort.text(place), self._spec.missing)
        levels = sorted(set(values) - {""}, key=label_key)
        filled = len(values) - values.count("")
        many = len(levels) > min(MOST_LEVELS, max(2, filled / 2))
        if named and len(levels) > MOST_NAMED_LEVELS:
            raise UserError(
                f"the text column {name!r} has {len(levels):,} different values, and the limit is"
                f" {MOST_NAMED_LEVELS:,}."
            )
        if 1 - filled / len(values) > self._spec.max_missing + 1e-12:
            self.left_out[place] = "mostly_missing"
        elif len(levels) < 2:
            self.left_out[place] = "constant"
        elif not named and is_id_name(name) and len(levels) > 2:
            self.left_out[place] = "id_like"
        elif not named and many:
            amounts = sum(bool(re.match(r"\W{0,2}\d", level)) for level in levels)
            self.left_out[place] = "not_numbers" if 2 * amounts > len(levels) else "id_like"
        else:
            self.levels[place] = levels


def _findings(names: Sequence[str], survey: _Survey) -> list[Finding]:
    by_reason = defaultdict(list)
    for place, reason in sorted(survey.left_out.items()):
        by_reason[reason].append(names[place])
    findings = []
    for code, own in by_reason.items():
        shown = listing(own) if len(own) <= 12 else f"{', '.join(own[:3])}, …"
        text = f"Columns left out {_REASONS[code]} ({len(own):,}): {shown}"
        findings.append(
            Finding(code=code, text=text + "." * (len(own) <= 12), warning=code == "not_numbers")
        )
    if encoded := [
        f"{names[p]} ({counted(len(own), 'level')})" for p, own in survey.levels.items()
    ]:
        text = f"Text columns become 0/1 indicators: {listing(encoded)}."
        findings.append(Finding(code="text_features", text=text))
    return findings


def choose_features(
    cohort: Cohort,
    spec: DatasetSpec,
    choices: Collection[FeatureChoice],
    roles: Mapping[int, str],
    test: Cohort | None,
) -> Features:
    """`roles` holds the columns that are the label, the ids and so on."""
    names, dropped = cohort.columns.names, set(_matching(cohort, spec.drop, "drop")[0])
    wanted: dict[FeatureChoice, list[int]] = {}
    named: set[int] = set()
    for choice in dict.fromkeys([None, *choices]):
        asked = spec.features if choice is None else choice
        places, outright = list(range(len(cohort.table.columns))), set[int]()
        if asked is not None:
            try:
                places, outright = _matching(cohort, asked, "features")
            except UserError as error:
                raise (
                    error if choice is None else UserError(f"in a model's `features`: {error}")
                ) from None
        for place in outright & roles.keys():
            problem = f"{names[place]!r} is the {roles[place]}, and cannot be a feature."
            raise UserError(problem, key=("features",))
        barred = roles.keys() | (dropped if choice is None else dropped - outright)
        wanted[choice] = sorted(place for place in places if place not in barred)
        named |= outright
    every = np.array(sorted(set().union(*wanted.values())), int)
    survey = _Survey(cohort, spec, named)
    if test is not None:
        shared = test.columns.places([names[place] for place in every]) >= 0
        for place in named.intersection(every[~shared].tolist()):
            test.find(names[place], "test")
        survey.left_out |= dict.fromkeys(every[~shared].tolist(), "not_in_test")
        every = every[shared]
    survey.look_at(every)
    findings = _findings(names, survey)
    features, owners = list[str](), list[int]()
    for place in every.tolist():
        if place not in survey.left_out:
            levels = survey.levels.get(place)
            own = [names[place]] if levels is None else indicators(names[place], levels)
            features += own
            owners += [place] * len(own)
    columns_of = {choice: np.flatnonzero(np.isin(owners, own)) for choice, own in wanted.items()}
    for choice in choices:
        if not len(columns_of[choice]):
            whose = "" if choice is None else f" of {listing(choice)}"
            reasons = " ".join(finding.text for finding in findings)
            raise UserError(f"{cohort.source} has no usable feature{whose}. {reasons}".strip())
    if len(columns_of[None]) == len(features):
        del columns_of[None]
    levels_by_name = {names[place]: own for place, own in survey.levels.items()}
    return Features(Encoding(features, levels_by_name, spec.missing), columns_of, findings)
