"""Run a config from Python."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from qbench.config.load import load_experiment
from qbench.report.results import Results
from qbench.resources import memory_budget
from qbench.runner.execute import Options, Watcher, execute
from qbench.runner.plan import plan_experiment
from qbench.runner.store import Store, folder_name


class _Warner(Watcher):
    def __init__(self, yes: bool) -> None:
        self._yes = yes

    def approve(self, cost: str) -> bool:
        return self._yes

    def notice(self, text: str) -> None:
        warnings.warn(text, stacklevel=4)


def run(
    config: Path | str,
    overrides: str | Sequence[str] = (),
    *,
    results: Path | str = "results",
    out: Path | str | None = None,
    jobs: int | None = None,
    memory: str | None = None,
    cluster: str | None = None,
    report: bool = True,
    yes: bool = False,
) -> Results:
    """Run or resume an experiment, as `qbench run` does, and write its tables.

    `overrides` are `key=value`, as `--set` takes them, and the keywords are that command's options.
    A bad config or dataset raises UserError. Failed folds give a warning, and partial tables.
    """
    overrides = [overrides] if isinstance(overrides, str) else overrides
    store = Store(Path(out or Path(results, folder_name(Path(config), overrides))))
    with memory_budget(memory):
        plan = plan_experiment(load_experiment(Path(config), overrides))
        progress = execute(plan, store, Options(jobs=jobs, cluster=cluster), _Warner(yes))
    if progress.failed:
        warnings.warn(f"{progress}. The causes are in {store.log_path}.", stacklevel=2)
    found = Results(store.folder)
    found.write(report=report)
    return found
