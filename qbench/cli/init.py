"""`qbench init`."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from qbench.cli.columns import print_columns
from qbench.cli.console import exit_on_mistake, say, show_findings
from qbench.cli.options import Annotations, Decimal, Id, Join, Sheet
from qbench.errors import UserError, unknown

if TYPE_CHECKING:
    from qbench.data.cohort import Cohort
    from qbench.data.spec import DatasetSpec

Text = str | None
Texts = list[str] | None


def _require_free(target: Path, force: bool) -> None:
    if target.exists() and not force:
        raise UserError(
            f"{target} exists. Name another file with --out, or replace it with --force."
        )


def _write(target: Path, text: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text, encoding="utf-8")
    say(f"Wrote {target}. Next: qbench run {shlex.quote(str(target))}")


def _copy_example(name: str, out: Path | None, force: bool) -> None:
    from qbench.data.suggestions import examples

    if (source := examples().get(name.removesuffix(".yaml"))) is None:
        raise UserError(unknown("example", name, examples()))
    _require_free(target := out or Path(source.name), force)
    _write(target, source.read_text("utf-8"))


def _list_labels(cohort: "Cohort", spec: "DatasetSpec") -> None:
    from qbench.data.labels import tally
    from qbench.data.suggestions import likely_labels

    if not (found := likely_labels(cohort, spec)):
        raise UserError(
            f"no column of {cohort.source} looks like a label. If the labels are in another file,"
            " add --annotations FILE. If they are in a row, add --label with that row's name."
        )
    print_columns([("--label", "classes (rows)"), *((n, tally(own)) for n, own in found.items())])
    say("Run this again with --label and one of these.")


def _conditions(where: list[str]) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    for condition in where:
        column, equals, value = condition.partition("=")
        if not equals:
            raise UserError(f"--where takes COLUMN=VALUE, not {condition!r}.")
        conditions.setdefault(column.strip(), []).append(value)
    return conditions


def _classes(given: list[str]) -> list[str]:
    """Repeating the option allows labels that hold commas."""
    return [label.strip() for label in (given[0].split(",") if len(given) == 1 else given)]


def _start(keys: dict[str, Any], target: Path, force: bool) -> None:
    from qbench.config.nodes import Node
    from qbench.config.sections import validated
    from qbench.data.load import dataset_of, read
    from qbench.data.spec import DatasetSpec
    from qbench.data.starter import starter_config
    from qbench.data.suggestions import completed

    given = Node.of({key: value for key, value in keys.items() if value}, "the options")
    spec = validated(DatasetSpec, given, "dataset", as_text=True)
    cohort = read(spec, Path())
    if not spec.label and not cohort.table.image_size:
        _list_labels(cohort, spec)
        return
    _require_free(target, force)
    spec, reasons = completed(cohort, spec)
    dataset = dataset_of(cohort, spec, Path())
    show_findings([dataset])
    for key, reason in reasons.items():
        say(f"Check `{key}` in the config: {reason}.", "yellow")

    def beside(paths: tuple[str, ...] | None) -> tuple[str, ...]:
        folder = target.parent.resolve()
        return tuple(
            path if Path(path).is_absolute() else Path(os.path.relpath(path, folder)).as_posix()
            for path in paths or ()
        )

    test = spec.test and spec.test.model_copy(update={"path": beside(spec.test.path)})
    moved = {"path": beside(spec.path), "annotations": beside(spec.annotations), "test": test}
    _write(target, starter_config(spec.model_copy(update=moved), dataset, reasons))


def command(
    data: Annotated[list[Path] | None, Argument(metavar="DATA", hidden=True)] = None,
    label: Annotated[
        Text, Option(metavar="COLUMN", help="The classes. Without it, likely columns are listed.")
    ] = None,
    annotations: Annotations = None,
    where: Annotated[
        Texts, Option(metavar="COLUMN=VALUE", help="Keep these rows. May be repeated.")
    ] = None,
    classes: Annotated[Texts, Option(metavar="A,B", help="The labels to keep.")] = None,
    positive: Annotated[Text, Option(metavar="LABEL", help="The class to detect.")] = None,
    group: Annotated[Text, Option(metavar="COLUMN", help="Each row's patient.")] = None,
    pattern: Annotated[
        Text, Option(metavar="REGEX", help="The part of --group that is the patient.")
    ] = None,
    batch: Annotated[Text, Option(metavar="COLUMN", help="Each row's site or plate.")] = None,
    drop: Annotated[Texts, Option(metavar="COLUMN", help="Not a feature. May be repeated.")] = None,
    missing: Annotated[
        Texts, Option(metavar="WORD", help="Means a missing value. May be repeated.")
    ] = None,
    test: Annotated[Path | None, Option(metavar="DATA", help="A separate test cohort.")] = None,
    id_: Id = None,
    join: Join = None,
    table: Sheet = None,
    decimal: Decimal = None,
    example: Annotated[Text, Option(metavar="NAME", help="Copy a shipped config instead.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The config to write.")] = None,
    force: Annotated[bool, Option("--force", help="Replace that file if it exists.")] = False,
) -> None:
    """Write a commented config for a cohort, or copy an example.

    DATA is a file of samples, several to stack, or a folder of images. If the labels are in another
    file, name it with --annotations.
    """
    from qbench.data.starter import config_name
    from qbench.data.suggestions import examples

    with exit_on_mistake():
        if bool(data) == bool(example):
            raise UserError(f"give a data file, or --example with one of: {', '.join(examples())}.")
        if pattern and not group:
            raise UserError("--pattern needs --group.")
        if not data:
            _copy_example(str(example), out, force)
            return
        inputs = filter(None, [*data, *(annotations or []), test])
        if out and out.resolve() in map(Path.resolve, inputs):
            raise UserError(f"--out names the config to write, and {out} is your data.")
        keys = {
            "path": data,
            "annotations": annotations,
            "where": _conditions(where or []),
            "label": label,
            "classes": _classes(classes or []),
            "positive": positive,
            "group": group and {"column": group, "pattern": pattern},
            "batch": batch,
            "drop": drop,
            "missing": missing,
            "test": test and {"path": test},
            "id": id_,
            "join": join,
            "table": table,
            "decimal": decimal,
        }
        _start(keys, out or Path(f"{config_name(data[0].resolve().name)}.yaml"), force)
