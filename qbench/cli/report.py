"""`qbench report`."""

from pathlib import Path
from typing import Annotated

import typer

from qbench.cli.console import exit_on_mistake, output, say


def command(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", hidden=True)],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where a summary goes. By default, beside the first DIR."),
    ] = None,
) -> None:
    """Rebuild tables and report from stored results. Several folders make one summary.

    DIR is a folder that `qbench run` wrote, finished or not.
    """
    from qbench.report.results import Results, Summary
    from qbench.resources import allowance

    target = out or folders[0].resolve().parent / "summary"
    distinct = {folder.resolve(): folder for folder in folders}
    if len(distinct) > 1 and not (target / "run.json").exists():
        # `results/*` names the last summary too.
        distinct.pop(target.resolve(), None)
    with exit_on_mistake():
        runs = [Results(folder) for folder in distinct.values()]
        results = Summary(runs, target) if out or len(runs) > 1 else runs[0]
        for own in dict.fromkeys([*runs, results]):
            own.write(processes=allowance().threads)
    output().print(results)
    say(f"The report is {results.folder / 'report.html'}")
