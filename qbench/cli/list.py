"""`qbench list`."""

from collections import defaultdict
from typing import Annotated

import typer
from rich.text import Text

from qbench.cli.columns import print_columns
from qbench.cli.console import exit_on_mistake, output, say
from qbench.errors import UserError, unknown


def _print_details(kind: str, name: str) -> None:
    from qbench.reference import describe

    found = describe(kind, name)
    output().print(Text.assemble((found.name, "bold"), "  ", found.summary), soft_wrap=True)
    print_columns([(each.name, each.default, each.meaning) for each in found.parameters], indent=2)
    if found.grid:
        print_columns([("default grid", found.grid)], indent=2)
    output().print()


def _print_readers(names: list[str]) -> None:
    """A reader has no parameters, and is named after the endings that it takes."""
    from qbench.reference import describe

    endings = defaultdict(list)
    for name in names:
        shown = {"text": "any other ending", "folder": "a folder"}.get(name, f".{name}")
        endings[describe("reader", name).summary].append(shown)
    print_columns((" ".join(own), summary) for summary, own in endings.items())


def _print_datasets(names: list[str]) -> None:
    from qbench.data.catalogue import entry

    print_columns((name, f"{entry(name).summary}. {entry(name).caveat}") for name in names)


def command(
    kind: Annotated[str | None, typer.Argument(metavar="KIND", hidden=True)] = None,
) -> None:
    """Show stages, feature maps, backends, readers and datasets, with their parameters.

    KIND is a kind, such as classifiers or datasets, or one name, such as qsvc.
    """
    from qbench import registry
    from qbench.data import catalogue

    names = {each: list(registry.entries(each)) for each in registry.KINDS}
    names["dataset"] = list(catalogue.entries())
    if kind is None:
        print_columns((each, ", ".join(own)) for each, own in names.items())
        say("For parameters, name a kind or an entry: qbench list classifiers, qbench list qsvc")
        return
    word = kind.lower().replace("-", "_").removeprefix(".")
    kinds = {word, word.removesuffix("s")} | ({"annealer"} if word.startswith("backend") else set())
    wanted = {k: [name for name in own if k in kinds or name == word] for k, own in names.items()}
    with exit_on_mistake():
        if not any(wanted.values()):
            valid = [*names, *(name for own in names.values() for name in own)]
            raise UserError(unknown("kind or name", kind, valid))
    _print_readers(wanted.pop("reader"))
    _print_datasets(wanted.pop("dataset"))
    for each, own in wanted.items():
        for name in own:
            _print_details(each, name)
