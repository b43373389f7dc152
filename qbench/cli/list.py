"""`qbench list`."""

from typing import Annotated

import typer
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from qbench.cli.console import exit_on_mistake, output, say
from qbench.errors import UserError, unknown


def _columns(rows: list[tuple[str, ...]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", no_wrap=True)
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _print_details(kind: str, name: str) -> None:
    from qbench.reference import describe

    found, console = describe(kind, name), output()
    console.print(Text.assemble((found.name, "bold"), "  ", found.summary))
    rows = [(each.name, each.default, each.meaning) for each in found.parameters]
    console.print(Padding(_columns(rows), (0, 0, 1, 2), expand=False))  # type: ignore[arg-type]


def command(
    kind: Annotated[
        str | None, typer.Argument(help="A kind, such as classifiers or datasets, or one name.")
    ] = None,
) -> None:
    """Show stages, feature maps, backends and datasets, with their parameters."""
    from qbench import registry
    from qbench.data import catalogue

    names = {each: list(registry.entries(each)) for each in registry.KINDS}
    if kind is None:
        names["dataset"] = list(catalogue.entries())
        output().print(_columns([(each, ", ".join(own)) for each, own in names.items()]))
        say("For parameters, name a kind or an entry: qbench list classifiers, qbench list qsvc")
        return
    word = kind.lower().replace("-", "_")
    if word in ("dataset", "datasets", *catalogue.entries()):
        entries = catalogue.entries()
        shown = {word: entries[word]} if word in entries else entries
        output().print(
            _columns([(n, f"{e.summary}. {e.caveat}".strip()) for n, e in shown.items()])
        )
        return
    kinds = {word, word.removesuffix("s")} | ({"annealer"} if word.startswith("backend") else set())
    wanted = [(k, name) for k, own in names.items() for name in own if k in kinds or name == word]
    with exit_on_mistake():
        if not wanted:
            valid = [*names, "dataset", *(name for own in names.values() for name in own)]
            raise UserError(unknown("kind or name", kind, valid))
    for each, name in wanted:
        _print_details(each, name)
