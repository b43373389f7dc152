"""`qbench check`."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from rich.table import Table
from rich.text import Text

from qbench.cli.columns import print_table
from qbench.cli.console import ExitCode, complain, exit_on_mistake, output
from qbench.cli.options import Configs, Memory, Overrides
from qbench.errors import UserError
from qbench.escape import for_terminal

if TYPE_CHECKING:
    from qbench.runner.plan import Entry, Plan


def _remarks(plan: "Plan") -> Table:
    """The audit, and whatever else will stand beside the results."""
    datasets = [entry.dataset for entry in plan.entries]
    remarks = {finding.text: finding.warning for own in datasets for finding in own.findings}
    remarks |= {dataset.caveat: True for dataset in datasets if dataset.caveat}
    for entry in plan.entries:
        remarks |= {f"{entry.model.name} leaks: {leak}.": True for leak in entry.leaks()}
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for text in sorted(remarks, key=remarks.__getitem__):
        mark, style = ("warning:", "yellow") if remarks[text] else ("note:", None)
        table.add_row(mark, Text(for_terminal(text)), style=style)
    return table


def _needs(plan: "Plan") -> Table:
    """A row for each model, over all its folds and sweep points."""
    from qbench.resources import readable_bytes
    from qbench.runner.progress import duration

    by_model: dict[str, dict[str, Entry]] = defaultdict(dict)
    for task in plan.tasks:
        by_model[task.entry.model.name][task.hash] = task.entry
    table = Table("model", box=None, pad_edge=False)
    for heading in ("features", "candidates", "fits", "qubits", "memory", "time"):
        table.add_column(heading, justify="right")
    for name, tasks in by_model.items():
        entries = set(tasks.values())
        estimates = [entry.estimate for entry in tasks.values()]
        seconds = sum(estimate.cost.seconds for estimate in estimates)
        table.add_row(
            Text(for_terminal(name)),
            f"{max(len(entry.dataset.features) for entry in entries):,}",
            f"{max(entry.model.n_candidates for entry in entries):,}",
            f"{sum(estimate.fits for estimate in estimates):,}",
            str(max(estimate.cost.qubits for estimate in estimates) or "-"),
            readable_bytes(max(estimate.process_bytes for estimate in estimates)),
            duration(seconds) if all(estimate.foreseen for estimate in estimates) else "unknown",
        )
    return table


def _check(config: Path, overrides: list[str]) -> None:
    from qbench.config.load import load_experiment
    from qbench.runner.batch import batches_of
    from qbench.runner.plan import plan_experiment
    from qbench.runner.progress import duration
    from qbench.runner.remote import approved

    plan, console = plan_experiment(load_experiment(config, overrides)), output()
    seconds = sum(batch.seconds for batch in batches_of(plan.tasks))
    points = len(plan.experiment.points)
    swept = f" at {points:,} sweep points" * (points > 1)
    console.print(Text(for_terminal(str(config)), "bold"))
    for table in _remarks(plan), _needs(plan):
        print_table(table)
        console.print()
    console.print(
        f"Ready: {len(plan.tasks):,} outer fits{swept}, roughly {duration(seconds)} on one core."
    )

    def state(cost: str) -> bool:
        console.print(for_terminal(cost))
        return True

    approved((task.entry.estimate.remote for task in plan.tasks), state)


def command(configs: Configs, overrides: Overrides = None, memory: Memory = None) -> None:
    """Validate configs, audit their data, and state what a run will need. Fits nothing.

    CONFIG is an experiment's YAML file.
    """
    from qbench.resources import memory_budget

    code = ExitCode.DONE
    with exit_on_mistake(), memory_budget(memory):
        for config in configs:
            try:
                _check(config, overrides or [])
            except UserError as error:
                complain(error)
                code = ExitCode.BAD_INPUT
    raise typer.Exit(code)
