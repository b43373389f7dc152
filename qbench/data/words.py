"""What a cell's text means: a number, a blank, or the same thing as another spelling."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from qbench.arrays import Ints

# Blank wherever they stand. The last are TCGA's and spreadsheets' own.
BLANKS = frozenset(
    [
        "",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "<na>",
        "null",
        "?",
        "[not available]",
        "[not applicable]",
        "[not evaluated]",
        "[unknown]",
        "[discrepancy]",
        "#n/a",
        "#div/0!",
        "#value!",
        "#num!",
        "#ref!",
        "#name?",
        "#null!",
    ]
)
# Blank among numbers, though elsewhere each may be a class.
BLANKS_AMONG_NUMBERS = frozenset(["-", "--", "'--", "–", "—", ".", "none", "missing", "unknown"])

_NUMBER = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?",
        re.IGNORECASE | re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_WHOLE = re.compile(r"\+?(-?(?:0|[1-9]\d*))([.,]0*)?")
_GENOTYPE = re.compile(r"([a-hj-z])\1")  # II is a stage
_PLAIN = {
    ".": str.maketrans("", "", ", '’"),
    ",": str.maketrans(",", ".", ". '’"),
}


def tidy(text: str) -> str:
    """Without outer spaces, and with one way to write each accent."""
    return text.strip() if text.isascii() else unicodedata.normalize("NFC", text).strip()


def folded(text: str) -> str:
    """Equal for spellings that differ only in case and spacing."""
    text = text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")
    return " ".join(text.casefold().split())


def id_key(text: str) -> str:
    """Equal for names that R or a spreadsheet has respelt: `TCGA.A3.01` and `tcga-a3-01`."""
    key = folded(text).replace(".", "-").replace("_", "-").replace(" ", "-")
    return key.removeprefix("x") if key[1:2].isdecimal() else key


def number_of(word: str, decimal: str = ".") -> float:
    """The finite number that a word spells, or NaN."""
    word = word if word.isascii() else folded(word)
    if not _NUMBER[decimal].fullmatch(word):
        return math.nan
    value = float(word.translate(_PLAIN[decimal]))
    return value if math.isfinite(value) else math.nan


def is_number(word: str) -> bool:
    """With either decimal mark."""
    return not (math.isnan(number_of(word)) and math.isnan(number_of(word, ",")))


def spelt(number: float) -> str:
    return "" if math.isnan(number) else repr(number).removesuffix(".0")


def label_key(text: str) -> str:
    """Equal for `Tumor` and `tumor.`, and for 1, +1 and 1.0, but not for 01, nor `Aa` and `aa`."""
    key = folded(text)
    key = key.removesuffix(".") if key[-2:-1].isalpha() else key
    if _GENOTYPE.fullmatch(key):
        return text.strip()
    return whole[1] if (whole := _WHOLE.fullmatch(key)) else key


def unified(texts: Sequence[str], missing: Iterable[str] = ()) -> list[str]:
    """Each text in the commonest of its spellings, and blanks as empty text."""
    blanks, usual = BLANKS | set(map(label_key, missing)), dict[str, str]()
    spelling = {}
    for text, _ in sorted(Counter(texts).items(), key=lambda item: (-item[1], item[0])):
        key = label_key(text)
        spelling[text] = "" if key in blanks else usual.setdefault(key, text)
    return list(map(spelling.__getitem__, texts))


def factorised(texts: Sequence[str]) -> tuple[list[str], Ints]:
    """The different texts, and each text's place among them."""
    place_of = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return list(place_of), np.fromiter(map(place_of.__getitem__, texts), int, len(texts))


def distinct(names: Sequence[str]) -> list[str]:
    """Names with their repeats numbered: `TP53`, `TP53 (2)`."""
    taken = set(names)
    if len(taken) == len(names):
        return list(names)
    seen, numbered = Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
