"""Options that say how to read a cohort, for the commands that take its files."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

Annotations = Annotated[
    list[Path] | None, Option(metavar="FILE", help="A clinical table. May be repeated.")
]
Id = Annotated[str | None, Option("--id", metavar="COLUMN", help="The sample ids.")]
Join = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="What matches annotations, if not the ids.")
]
Sheet = Annotated[
    str | None, Option("--table", metavar="NAME", help="The sheet, variable or layer.")
]
Decimal = Annotated[
    Literal["point", "comma"] | None,
    Option(metavar="point|comma", help="The decimal mark, if a file leaves it open."),
]
