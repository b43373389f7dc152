"""`qbench circuits`."""

from pathlib import Path
from typing import Annotated

from rich import box
from rich.table import Column, Table
from typer import Option

from qbench.cli.console import exit_on_mistake, output, say
from qbench.cli.options import Config, Overrides
from qbench.escape import for_terminal


def command(
    config: Config,
    overrides: Overrides = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where to write. By default, results/NAME/circuits."),
    ] = None,
    features: Annotated[
        int | None,
        Option(metavar="N", min=1, help="The width after a selector that finds it from the data."),
    ] = None,
) -> None:
    """Export each model's circuits as OpenQASM 3, with their depth and two-qubit gates.

    CONFIG is an experiment's YAML file.
    """
    from qbench.atomic import write_atomically
    from qbench.config.load import load_experiment
    from qbench.export import exported_circuits
    from qbench.runner.store import folder_name

    folder = out or Path("results", folder_name(config, overrides or []), "circuits")
    with exit_on_mistake():
        circuits = exported_circuits(load_experiment(config, overrides or []), features)
        if not circuits:
            say(f"No model in {config} runs a circuit.")
            return
        folder.mkdir(parents=True, exist_ok=True)
        for name, each in circuits.items():
            write_atomically(folder / name, each.text)
    counts = [Column(name, justify="right") for name in ("qubits", "depth", "gates", "2-qubit")]
    table = Table(
        Column("file", overflow="fold"),
        "inputs",
        *counts,
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
    )
    for name, each in circuits.items():
        settings = "".join(f"\n  {key} = {value}"[:200] for key, value in each.settings.items())
        table.add_row(name + for_terminal(settings), each.inputs, *(f"{n:,}" for n in each.size))
    output().print(table)
    say(f"Circuits are in {folder}")
