"""Long runs: two workers against one, the runner's own cost per task, and 10,000 rows.

`python -m benchmarks.scaling 0.1` tries it at a tenth of the size.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil

from benchmarks.harness import Row, Timing
from qbench.config.load import load_experiment
from qbench.resources import readable_bytes
from qbench.runner.execute import Options, Watcher, execute
from qbench.runner.plan import plan_experiment
from qbench.runner.store import Store

SWEEP = """
dataset: breast_cancer
reducer: {name: pca, n_components: 4}
models:
  SVC: {classifier: svc}
  QSVC: {classifier: qsvc}
  NQE+QSVC: {embedding: nqe, classifier: qsvc}
sweep: {reducer.n_components: [4, 6]}
"""
LARGE = """
dataset: {path: large.csv, label: y}
classifier: {name: qsvc, grid: {C: [1, 10]}}
evaluation: {folds: 3, inner_folds: 2}
"""
BUDGET_BYTES = 4 * 10**9


def _config(folder: Path, text: str) -> Path:
    path = folder / "benchmark.yaml"
    path.write_text(text)
    return path


def _run(config: Path, out: str, *options: str, sampled: bool = False) -> Timing:
    """The whole command. If `sampled`, its result is the peak memory of its processes together."""
    words = ["run", str(config), "--out", str(config.parent / out), "-q", "--no-report", *options]
    began, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "qbench", *words], stdout=subprocess.DEVNULL)
    while sampled and process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children()]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.1)
    if process.wait():
        raise subprocess.CalledProcessError(process.returncode, words)
    seconds = time.perf_counter() - began
    return Timing(seconds, seconds, peak)


def _two_workers(folder: Path, scale: float) -> Row:
    config, repeats = _config(folder, SWEEP), max(1, round(28 * scale))
    _run(config, "compiling", "--set", "evaluation={folds: 2, inner_folds: 2}")
    size = "--set", f"evaluation.repeats={repeats}"
    one, two = (_run(config, jobs, *size, "--jobs", jobs) for jobs in "12")
    for table in (folder / "1").glob("*.csv"):
        assert table.read_bytes() == (folder / "2" / table.name).read_bytes()
    work = f"a sweep of {30 * repeats} nested folds, two workers"
    return Row(work, two, {"one worker": one}, target=1.8)


def _bookkeeping(folder: Path, scale: float, shape: str) -> Row:
    """Loading, planning, dispatch and storage, with one real outcome in place of every fit."""
    count = round(2000 * scale)
    sizes = {
        "repeats": f"evaluation: {{repeats: {count}}}",
        "sweep points": f"sweep: {{classifier.C: {list(range(1, count + 1))}}}",
    }
    text = "dataset: breast_cancer\nclassifier: {name: svc, grid: {}}\n"
    plan, store = plan_experiment(load_experiment(_config(folder, text))), Store(folder / shape)
    execute(plan, store, Options(jobs=1), Watcher())
    outcome, memory = store.get(plan.tasks[1].hash), []

    class Sampler(Watcher):
        def progress(self, progress: object) -> None:
            if len(memory) < 2 or progress.done == progress.total:
                memory.append(psutil.Process().memory_info().rss)

    config = _config(folder, text + sizes[shape])
    with (
        patch("qbench.runner.work._evaluated", lambda work, _: [outcome] * len(work.models)),
        patch("qbench.runner.budget._SECONDS_WORTH_ISOLATING", np.inf),
    ):
        began = time.perf_counter()
        plan = plan_experiment(load_experiment(config))
        execute(plan, store, Options(jobs=1, afresh=True), Sampler())
        each = (time.perf_counter() - began) / len(plan.tasks)
    work = f"planning and bookkeeping, per task of {len(plan.tasks):,}"
    note = f"{count:,} {shape}; memory grew by {readable_bytes(max(0, memory[-1] - memory[1]))}"
    return Row(work, Timing(each, each, None), budget_seconds=0.002, note=note)


def _ten_thousand_rows(folder: Path, scale: float) -> Row:
    rng, count = np.random.default_rng(0), round(10_000 * scale)
    y = rng.integers(2, size=count)
    table = pd.DataFrame(rng.normal(size=(count, 10)) + 0.8 * y[:, None]).add_prefix("f")
    table.assign(y=y).to_csv(folder / "large.csv", index=False)
    timing = _run(_config(folder, LARGE), "large", "--memory", str(BUDGET_BYTES), sampled=True)
    peak = f"{readable_bytes(timing.result)}{' **missed**' * (timing.result > BUDGET_BYTES)}"
    work = f"nested QSVC on {count:,} made-up rows × 10 qubits"
    return Row(work, timing, note=f"peak {peak} of a {readable_bytes(BUDGET_BYTES)} budget")


def rows(scale: float = 1.0) -> Iterator[Row]:
    with TemporaryDirectory() as name:
        yield _bookkeeping(Path(name), scale, "repeats")
        yield _bookkeeping(Path(name), scale, "sweep points")
        yield _two_workers(Path(name), scale)
        yield _ten_thousand_rows(Path(name), scale)


if __name__ == "__main__":
    for row in rows(float(sys.argv[1])):
        print(row)
