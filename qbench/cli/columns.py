"""Words in columns, on standard output."""

from collections.abc import Iterable, Sequence

from rich.table import Table
from rich.text import Text

from qbench.cli.console import output
from qbench.escape import for_terminal


def print_table(table: Table, indent: int = 0) -> None:
    """Without the spaces with which rich fills each line, which get in the way of pasting."""
    console = output()
    for segments in console.render_lines(
        table, console.options.update_width(console.width - indent)
    ):
        line = Text.assemble(" " * indent, *((part.text, part.style or "") for part in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


def print_columns(rows: Iterable[Sequence[str]], indent: int = 0) -> None:
    """The first column holds names, which stay in one piece so that they can be copied."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", no_wrap=True, overflow="fold")
    for row in rows:
        table.add_row(*(Text(for_terminal(cell), overflow="fold") for cell in row))
    print_table(table, indent)
