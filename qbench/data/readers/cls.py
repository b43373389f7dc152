"""GenePattern's file of classes, which goes with a GCT matrix."""

from pathlib import Path

from qbench.data.files import Options
from qbench.data.readers.lines import lines_of
from qbench.data.table import Table
from qbench.errors import UserError, listing

LABEL = "class"


def read(path: Path, options: Options) -> Table:
    """CLS: one column, `class`, in the order of the matrix's samples."""
    lines = [line.strip() for _, line in lines_of(path) if line.strip()]
    sizes = lines[0].split() if lines else []
    if len(lines) < 3 or len(sizes) < 2 or not sizes[0].isdecimal() or lines[1][0] != "#":
        raise UserError(
            f"{path} is no CLS file of classes, which has three lines: the counts, `#` and the"
            " classes' names, and a label for each sample."
        )
    names, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
    used = list(dict.fromkeys(labels))
    if str(len(labels)) != sizes[0].lstrip("0") or len(used) > len(names):
        raise UserError(
            f"{path} announces {sizes[0]} samples of {listing(names)}, but has {len(labels)} labels"
            f" of {listing(used)}."
        )
    if not set(used) <= set(names):
        # GenePattern counts the names from 0. GSEA gives them out in order of appearance.
        numbers = [str(number) for number in range(len(names))]
        if set(used) <= set(numbers) and used != numbers[: len(used)]:
            raise UserError(
                f"{path} has the labels {listing(used)} in that order, so GenePattern and GSEA"
                f" disagree on which is {names[0]!r}. Write the classes' names in their place."
            )
        labels = list(map(dict(zip(used, names, strict=False)).__getitem__, labels))
    return Table.of_columns({LABEL: labels}, len(labels), label=LABEL)
