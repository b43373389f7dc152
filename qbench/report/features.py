"""Which features the selectors chose, and how well the folds agree on them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from math import nan

import pandas as pd

from qbench.report.lines import Line
from qbench.report.tables import Row, table


def stability(counts: Collection[int], folds: int, offered: int) -> float:
    """The index of Nogueira, Sechidis and Brown 2018: 1 if all folds agree, near 0 by chance.

    `counts` holds, for each feature that was ever chosen, the folds that chose it. The index is
    undefined for one fold, and where all features or none were kept.
    """
    share = sum(counts) / folds / offered
    if folds < 2 or not 0 < share < 1:
        return nan
    variance = sum(count * (folds - count) for count in counts) / (folds * (folds - 1) * offered)
    return 1 - variance / (share * (1 - share))


def feature_rows(line: Line) -> Iterator[Row]:
    # A restart sees the same rows again, so it would pass for agreement between folds.
    by_fold = [
        [record for record in fit.records if "selected" in record]
        for fit in line.fits
        if fit.restart == 0
    ]
    for records in zip(*by_fold, strict=True):
        counts = Counter(name for record in records for name in record["selected"])
        # After another selector, each fold may be offered other features.
        offered = max(len(counts), *(record["offered"] for record in records))
        index = stability(counts.values(), len(records), offered)
        for name, count in counts.most_common():
            yield {
                "selector": records[0]["stage"],
                "feature": name,
                "chosen": count,
                "folds": len(records),
                "frequency": count / len(records),
                "stability": index,
            }


def feature_table(lines: Sequence[Line]) -> pd.DataFrame:
    """A row for each feature that a model's selector ever chose. Empty if no model has one."""
    return table(lines, feature_rows)
