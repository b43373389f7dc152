"""Users' text stays text, wherever it is shown."""

import csv
import io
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


def _cells(column: "pd.Series") -> list[Any]:
    if column.dtype.kind == "f":
        return [f"{value:.10g}" if value == value else "" for value in column.tolist()]
    if column.dtype.kind in "iub":
        return column.tolist()
    # Labels repeat. None is written as an empty cell, and NaN should be too.
    escaped = lru_cache(None, typed=True)(lambda v: for_spreadsheet(v) if v == v else None)
    return list(map(escaped, column.tolist()))


def as_csv(table: "pd.DataFrame", *, header: bool = True) -> str:
    """What `to_csv` writes, with text escaped, in half its time."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([map(for_spreadsheet, table)] * header)
    writer.writerows(zip(*(_cells(column) for _, column in table.items()), strict=True))
    return text.getvalue()


def for_terminal(text: str) -> str:
    """Control characters, which could move the cursor or set colours, as visible escapes."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def for_markdown(text: str) -> str:
    # An underscore inside a word is no emphasis.
    special = r"[\\`*\[\]<>|$&#~]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, r"\\\g<0>", for_terminal(" ".join(text.split())))
