"""The command line. Commands import the rest of qbench when they run, so that help is quick."""

import atexit
import gc
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

# The libraries make a million objects that live until the end. Scanning those for cycles, as they
# load and again at exit, would take a fifth of a small run.
gc.set_threshold(20_000)
atexit.register(gc.freeze)

app = typer.Typer(
    help="Does a quantum classifier beat a fairly tuned classical one on your cohort?",
    epilog="Start with `qbench init DATA`, or with `qbench init --example quickstart`.",
    no_args_is_help=True,
    rich_markup_mode=None,  # the boxed help shows `<bool>` beside flags, as if they took a value
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"qbench {version('qbench-qml')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None: ...


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """`CONFIG...`, where Typer writes `{CONFIG}...`."""
        return [p.replace("{", "").replace("}", "") for p in super().collect_usage_pieces(ctx)]


for name in ("init", "check", "run", "report", "fit", "predict", "circuits", "list", "schema"):
    command = import_module(f"qbench.cli.{name}").command
    app.command(name, cls=_Command, short_help=command.__doc__.partition("\n")[0])(command)
