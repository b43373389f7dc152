"""Arguments and options that several commands take.

Arguments are hidden, because Typer would list them with their Python types. Each command's
docstring describes its own.
"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Config = Annotated[Path, Argument(metavar="CONFIG", hidden=True)]
Configs = Annotated[list[Path], Argument(metavar="CONFIG", hidden=True)]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key, as in classifier.reps=3."),
]
Memory = Annotated[
    str | None,
    Option(metavar="SIZE", envvar="QBENCH_MEMORY", help="The memory budget, such as 4GB."),
]
Yes = Annotated[bool, Option("--yes", help="Send to a remote device without asking.")]

# How to read a cohort.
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
