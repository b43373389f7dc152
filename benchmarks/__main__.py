"""`python -m benchmarks [TOPIC...]` prints a Markdown table, a row as soon as it is timed."""

import os
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

# These can hold BLAS below what the processor does. They must go before numpy is imported.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

from benchmarks.harness import Row  # noqa: E402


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


def main() -> None:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    topics = [module.name for module in modules if module.name not in ("__main__", "harness")]
    print("| Work | qbench | First call | Fastest peer | Ratio | Target |")
    print("|:--|--:|--:|:--|--:|--:|")
    for topic in sys.argv[1:] or topics:
        for row in getattr(import_module(f"benchmarks.{topic}"), "rows", tuple)():
            print(f"| {' | '.join(_cells(row))} |", flush=True)
    print("\n† timed on part of the work, and extrapolated.")


if __name__ == "__main__":
    main()
