"""Columns that number or name the samples, and so must not be features."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from qbench.arrays import Floats
from qbench.data.table import Table, holds_word
from qbench.data.words import is_number, number_of

_PATIENT = r"(patient|subject|individual|donor|participant|person|case|animal|mouse)"
_SUFFIX = r"( ?(id|identifier|no|nr|num|number|code|barcode|name))?"
_PATIENT_NAME = re.compile(rf"(bcr )?{_PATIENT}{_SUFFIX}|pid|mrn")
_ID_NAME = re.compile(
    rf"({_PATIENT}|samples?|specimen|row|record){_SUFFIX}|(.* )?(id|identifier|barcode|accession)"
    r"|id .*|index|idx|no|nr|number|name|pid|mrn|unnamed \d+|"
)
_SAMPLE_NAME = re.compile(rf"(samples?|specimen){_SUFFIX}|id|")
_CODE = re.compile(r"[A-Za-z][-\w. ]*\d\w?")
FEWEST_IDS = 6
_FEWEST_COUNTED = 10
_COLUMNS_SEEN = 50
_VALUES_SEEN = 2000


def _spaced(name: str) -> str:
    """`patientID` and `PATIENT_ID` as `patient id`."""
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).strip().lower()


def is_id_name(name: str) -> bool:
    return name != "NO" and bool(_ID_NAME.fullmatch(_spaced(name)))  # NO is nitric oxide


def is_patient_name(name: str) -> bool:
    return bool(_PATIENT_NAME.fullmatch(_spaced(name)))


def is_sample_name(name: str) -> bool:
    """Whether it can only head ids, even ones like 12.1. An `index` may be a measurement."""
    spaced = _spaced(name)
    return bool(spaced and (_SAMPLE_NAME.fullmatch(spaced) or _PATIENT_NAME.fullmatch(spaced)))


def _is_whole(text: str) -> bool:
    return number_of(text).is_integer()


def id_column(table: Table, wanted: Collection[str]) -> int | None:
    """The column that best tells rows apart, of those whose name, place or values say `id`."""
    candidates = []
    for place, name in enumerate(table.columns[:_COLUMNS_SEEN]):
        worded = holds_word(table.cells[:, place]).any()
        if name in wanted or not (worded or is_id_name(name)):
            continue
        distinct = [text for text in dict.fromkeys(table.text(place)) if text]
        values = distinct[:: 1 + len(distinct) // _VALUES_SEEN]
        words = [v for v in values if not is_number(v)]
        plausible = bool(words) or is_sample_name(name) or all(map(_is_whole, values))
        named = is_id_name(name) and plausible
        amounts = any(number_of(value) % 1 > 0 for value in values)
        first = place == 0 and 2 * len(words) > len(values) and not amounts
        barcodes = 2 * sum(word[:4].upper() == "TCGA" for word in words) > len(values)
        # Ids may repeat, but so does a column of sites, and that one must not become the ids.
        coded = first and all(_CODE.fullmatch(word) for word in words)
        may_repeat = barcodes or coded or (named and _SAMPLE_NAME.fullmatch(_spaced(name)))
        enough = may_repeat and len(distinct) >= _FEWEST_COUNTED
        if (named or first or barcodes) and (enough or 2 * len(distinct) > len(table)):
            candidates.append((-len(distinct), place))
    return min(candidates)[1] if candidates else None


def counts_rows(name: str, values: Floats) -> bool:
    """Whether whole numbers are ids: by their name, or as they rise or run without a gap."""
    values = values[~np.isnan(values)]
    levels, counts = np.unique(values, return_counts=True)
    if (values % 1).any() or len(levels) < 3:
        return False
    if is_id_name(name):
        return True
    steps = np.diff(values)
    ordered = bool((steps > 0).all() or (steps < 0).all())
    even = counts.min() == counts.max() and levels[-1] - levels[0] == len(levels) - 1
    return len(levels) >= _FEWEST_COUNTED and (ordered or bool(even))


def may_count_rows(names: Sequence[str], cells: Floats, spans: Floats) -> list[int]:
    """A quick screen for `counts_rows`, since a matrix of counts has 60,000 whole columns."""
    top = np.nan_to_num(cells[:_FEWEST_COUNTED])
    whole = (top % 1 == 0).all(axis=0)
    steps = np.diff(top, axis=0)
    ordered = (steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)
    likely = np.asarray(ordered | (len(cells) % (spans + 1) == 0))
    return [
        place
        for place in np.flatnonzero(whole).tolist()
        if likely[place] or is_id_name(names[place])
    ]
