"""The command line. Commands import the rest of qbench when they run, so that help is quick."""

from importlib import import_module
from importlib.util import find_spec

import typer

app = typer.Typer(
    help="Does a quantum classifier beat a fairly tuned classical one on your cohort?",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name in ("run", "init", "check", "report", "fit", "predict", "circuits", "list", "schema"):
    if find_spec(f"qbench.cli.{name}"):
        app.command(name)(import_module(f"qbench.cli.{name}").command)
