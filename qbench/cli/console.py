"""Tables go to standard output; progress, messages and mistakes to standard error."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING, TextIO

import typer
from rich.console import Console

from qbench.errors import UserError
from qbench.escape import for_terminal

if TYPE_CHECKING:
    from qbench.data.dataset import Dataset


class ExitCode(IntEnum):
    DONE = 0
    SOME_FAILED = 1
    BAD_INPUT = 2
    DIFFERS = 3
    INTERRUPTED = 130


def _console(stream: TextIO) -> Console:
    if isinstance(stream, io.TextIOWrapper):
        # A label that the stream's encoding lacks must not end a long run.
        stream.reconfigure(errors="backslashreplace")
    return Console(file=stream, markup=False, highlight=False, emoji=False)


def output() -> Console:
    return _console(sys.stdout)


def messages() -> Console:
    return _console(sys.stderr)


def say(message: str, style: str | None = None, console: Console | None = None) -> None:
    (console or messages()).print(for_terminal(message), style=style, soft_wrap=True)


def complain(error: Exception | str) -> None:
    say(f"error: {error}", "red")


def described(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else str(error)


def confirm_remote(cost: str, *, yes: bool) -> bool:
    """State a remote device's cost, and ask if there is somebody to ask."""
    if not (yes or sys.stdin.isatty()):
        return False
    say(cost)
    return yes or typer.confirm("Send them?", err=True)


def show_findings(datasets: Iterable["Dataset"], *, quiet: bool = False) -> None:
    """What the audit saw, each thing once. Warnings are shown even when `quiet`."""
    cohorts = (cohort for dataset in datasets for cohort in (dataset, dataset.test) if cohort)
    findings = dict.fromkeys(finding for cohort in cohorts for finding in cohort.findings)
    for finding in sorted(findings, key=lambda finding: finding.warning):
        if finding.warning:
            say(f"warning: {finding.text}", "yellow")
        elif not quiet:
            say(f"note: {finding.text}", "dim")


@contextmanager
def exit_on_mistake() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        complain(error)
        raise typer.Exit(ExitCode.BAD_INPUT) from None
    except OSError as error:
        complain(described(error))
        raise typer.Exit(ExitCode.SOME_FAILED) from None
