"""Users' text stays text, wherever it is shown."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def for_spreadsheet(value: Any) -> Any:
    """A leading apostrophe keeps `=1+1` from being a formula. Numbers such as −1 are left."""
    risky = isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) and len(value) > 1
    return f"'{value}" if risky and not _NUMBER.fullmatch(value) else value


def as_csv(table: "pd.DataFrame", *, header: bool = True) -> str:
    texts = table.select_dtypes(exclude=["number", "bool"])
    escaped = lru_cache(maxsize=None, typed=True)(for_spreadsheet)  # labels repeat
    safe = table.assign(**{name: texts[name].map(escaped) for name in texts})
    safe = safe.rename(columns=for_spreadsheet)
    return safe.to_csv(index=False, header=header, float_format="%.10g", lineterminator="\n")


def for_terminal(text: str) -> str:
    """Control characters, which could move the cursor or set colours, as visible escapes."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def for_markdown(text: str) -> str:
    # An underscore inside a word is no emphasis.
    special = r"[\\`*\[\]<>|$&#~]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, r"\\\g<0>", for_terminal(" ".join(text.split())))
