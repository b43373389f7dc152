"""Run a config from Python."""

from collections.abc import Sequence
from pathlib import Path

from qbench.config.load import load_experiment
from qbench.report.results import Results
from qbench.runner.execute import Options, execute
from qbench.runner.plan import Plan, plan_experiment
from qbench.runner.store import Store, folder_name


def run_plan(plan: Plan, folder: Path, options: Options) -> Results:
    execute(plan, Store(folder), options)
    results = Results(folder)
    results.write()
    return results


def run(
    config: Path | str,
    overrides: Sequence[str] = (),
    *,
    results: Path | str = "results",
    out: Path | str | None = None,
    jobs: int | None = None,
    yes: bool = False,
) -> Results:
    """Run or resume an experiment, as `qbench run` does, and write its tables.

    `overrides` are `key=value`, as `--set` takes them. A bad config or dataset raises UserError.
    """
    plan = plan_experiment(load_experiment(Path(config), overrides))
    folder = Path(out or Path(results, folder_name(Path(config), overrides)))
    return run_plan(plan, folder, Options(jobs=jobs, approve=lambda cost: yes))
