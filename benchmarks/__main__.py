"""`python -m benchmarks [TOPIC...]` prints a Markdown table, a row as soon as it is timed.

With `--page` it also rewrites each table of docs/benchmarks.md from the topics named above it.
"""

import os
import pkgutil
import re
import sys
from importlib import import_module
from pathlib import Path

# These can hold BLAS below what the processor does. They must go before numpy is imported.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

from benchmarks.harness import Row  # noqa: E402

_PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
_TABLE = re.compile(r"(<!-- topics: (.*) -->\n\n)(?:\|.*\n)+")
_HEADER = (
    "| Work | qbench | First call | Fastest peer | Ratio | Target |\n|:--|--:|--:|:--|--:|--:|"
)


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{float(f'{seconds:.3g}'):g} s"


def _cells(row: Row) -> list[str]:
    peer = ratio = goal = ""
    if row.peers:
        name, fastest = min(row.peers.items(), key=lambda item: item[1].seconds)
        times = fastest.seconds / row.ours.seconds
        peer = f"{_duration(fastest.seconds)}{' †' * fastest.extrapolated}, {name}"
        ratio = f"{times:,.0f}×" if times >= 10 else f"{times:.2f}×"
        if row.target:
            goal = f"{row.target:,g}×{' **missed**' * (times < row.target)}"
    if row.budget_seconds:
        missed = row.ours.seconds > row.budget_seconds
        goal = f"{_duration(row.budget_seconds)}{' **missed**' * missed}"
    work = f"{row.work} ({row.note})" if row.note else row.work
    return [work, _duration(row.ours.seconds), _duration(row.ours.cold_seconds), peer, ratio, goal]


def _table(topics: list[str]) -> str:
    lines = [_HEADER]
    for topic in topics:
        for row in getattr(import_module(f"benchmarks.{topic}"), "rows", tuple)():
            lines.append(f"| {' | '.join(_cells(row))} |")
            print(lines[-1], flush=True)
    return "\n".join(lines) + "\n"


def main() -> None:
    print(_HEADER)
    if sys.argv[1:] == ["--page"]:
        page = _PAGE.read_text("utf-8")
        _PAGE.write_text(_TABLE.sub(lambda old: old[1] + _table(old[2].split()), page), "utf-8")
    else:
        modules = pkgutil.iter_modules([str(Path(__file__).parent)])
        _table(sys.argv[1:] or [module.name for module in modules if module.name != "__main__"])
    print("\n† timed on part of the work, and extrapolated.")


if __name__ == "__main__":
    main()
