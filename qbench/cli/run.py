"""`qbench run`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from qbench.cli.console import (
    ExitCode,
    complain,
    exit_on_mistake,
    messages,
    output,
    say,
    show_findings,
)
from qbench.errors import UserError

Configs = Annotated[list[Path], typer.Argument(metavar="CONFIG...", help="Experiment files.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key, as in classifier.reps=3."),
]


def _run_one(config: Path, overrides: list[str], folder: Path, jobs: int | None, yes: bool) -> int:
    from rich.progress import MofNCompleteColumn, Progress

    from qbench.api import run_plan
    from qbench.config.load import load_experiment
    from qbench.runner.execute import Options
    from qbench.runner.plan import plan_experiment

    plan = plan_experiment(load_experiment(config, overrides))
    show_findings(entry.dataset for entry in plan.entries)
    progress = Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=messages(), transient=True
    )
    bar = progress.add_task("Folds")

    def approve(cost: str) -> bool:
        say(cost)
        return yes or (sys.stdin.isatty() and typer.confirm("Send them?", err=True))

    def on_progress(done: int, total: int) -> None:
        progress.start()
        progress.update(bar, completed=done, total=total)

    try:
        results = run_plan(
            plan, folder, Options(jobs=jobs, on_progress=on_progress, approve=approve)
        )
    finally:
        progress.stop()
    output().print(results)
    say(f"Results are in {folder}")
    return ExitCode.DONE if results.complete else ExitCode.SOME_FAILED


def command(
    configs: Configs,
    overrides: Overrides = None,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="Worker processes.")
    ] = None,
    results: Annotated[Path, typer.Option(help="The parent of each experiment's folder.")] = Path(
        "results"
    ),
    out: Annotated[Path | None, typer.Option(help="The folder itself, for one config.")] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Send to a remote device without asking.")
    ] = False,
) -> None:
    """Run or resume experiments, and print their ten-metric tables."""
    from qbench.runner.store import folder_name

    with exit_on_mistake():
        if out and len(configs) > 1:
            raise UserError("--out names one config's folder. For several, use --results.")
    codes = []
    for config in configs:
        folder = out or results / folder_name(config, overrides or [])
        try:
            codes.append(_run_one(config, overrides or [], folder, jobs, yes))
        except UserError as error:
            complain(error)
            codes.append(ExitCode.BAD_INPUT)
    raise typer.Exit(max(codes))
