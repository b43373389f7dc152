"""`qbench fit`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from qbench.cli.console import (
    ExitCode,
    complain,
    confirm_remote,
    exit_on_mistake,
    say,
    show_findings,
)
from qbench.cli.options import Config, Memory, Overrides, Yes
from qbench.errors import UserError


def command(
    config: Config,
    out: Annotated[Path, Option(metavar="FILE", help="Where to save the model.")],
    model: Annotated[
        str | None, Option(metavar="NAME", help="Which model, if the config has several.")
    ] = None,
    overrides: Overrides = None,
    memory: Memory = None,
    yes: Yes = False,
) -> None:
    """Tune one model on all rows, and save it for `qbench predict`.

    CONFIG is an experiment's YAML file.
    """
    from qbench.evaluation.pipeline import StageFailed
    from qbench.models.final import is_model
    from qbench.models.fit import choose, fit_entry
    from qbench.resources import memory_budget

    with exit_on_mistake(), memory_budget(memory):
        if out.exists() and not is_model(out):
            raise UserError(f"{out} exists and is not a saved model. Choose another --out.")
        entry = choose(config, model, overrides or [])
        show_findings([entry.dataset])
        jobs = out.with_name(f"{out.name}.jobs")
        try:
            final = fit_entry(entry, lambda cost: confirm_remote(cost, yes=yes), jobs)
        except StageFailed as error:
            complain(error)
            raise typer.Exit(ExitCode.SOME_FAILED) from None
        final.save(out)
    for note in final.about["notes"]:
        say(f"note: {note}", "dim")
    chosen = ", ".join(f"{key} = {value}" for key, value in final.about["chosen"].items())
    fitted = f"{entry.model.name}, fitted on {final.about['rows']:,} rows"
    say(f"Saved {fitted}{f' with {chosen}' if chosen else ''}, to {out}")
    say(f"Next: qbench predict {shlex.quote(str(out))} DATA")
