"""`qbench run`."""

import shlex
import traceback
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from qbench.cli.console import (
    ExitCode,
    complain,
    described,
    exit_on_mistake,
    output,
    say,
    show_findings,
)
from qbench.cli.options import Configs, Memory, Overrides, Yes
from qbench.errors import UserError, listing

if TYPE_CHECKING:
    from qbench.runner.execute import Options
    from qbench.runner.expect import Table
    from qbench.runner.store import Store

_KEPT = "Finished folds are kept, and the same command goes on from there."


@dataclass(frozen=True, kw_only=True)
class _Command:
    overrides: list[str]
    options: "Options"
    expected: "Table | None"
    tolerance: float
    report: bool
    yes: bool
    quiet: bool
    verbose: bool

    def attempt(self, config: Path, store: "Store") -> ExitCode:
        """Whatever goes wrong with one config, the next still runs."""
        try:
            return self._run(config, store)
        except UserError as error:
            complain(error)
            return ExitCode.BAD_INPUT
        except Exception as error:
            store.log(traceback.format_exc())
            if self.verbose:
                say(traceback.format_exc())
            if isinstance(error, OSError):
                complain(f"{described(error)}. {_KEPT}")
            else:
                complain(f"{config}: {type(error).__name__}: {error}. See {store.log_path}")
            return ExitCode.SOME_FAILED

    def _tell(self, message: str) -> None:
        if not self.quiet:
            say(message)

    def _run(self, config: Path, store: "Store") -> ExitCode:
        from qbench.cli.watcher import ConsoleWatcher
        from qbench.config.load import load_experiment
        from qbench.report.results import Results
        from qbench.resources import allowance
        from qbench.runner.execute import execute
        from qbench.runner.plan import plan_experiment

        plan = plan_experiment(load_experiment(config, self.overrides))
        show_findings((entry.dataset for entry in plan.entries), quiet=self.quiet)
        watcher = ConsoleWatcher(yes=self.yes, quiet=self.quiet, verbose=self.verbose)
        with closing(watcher):
            progress = execute(plan, store, self.options, watcher)
        code = ExitCode.SOME_FAILED if progress.failed else ExitCode.DONE
        if self.options.shard and not all(store.has(task.hash) for task in plan.tasks):
            folder = shlex.quote(str(store.folder))
            self._tell(f"This shard has ended. For the tables so far: qbench report {folder}")
        else:
            results = Results(store.folder)
            cores = allowance().threads
            results.write(report=self.report, processes=min(self.options.jobs or cores, cores))
            output().print(results)
            page = f". Open {store.folder / 'report.html'}" * self.report
            self._tell(f"Results are in {store.folder}{page}")
        if progress.failed:
            complain(
                f"{progress.failed:,} of {progress.total:,} folds failed. See {store.log_path}"
            )
        return max(code, self._compare(store))

    def _compare(self, store: "Store") -> ExitCode:
        from qbench.runner.expect import differences, read_metrics

        if self.expected is None:
            return ExitCode.DONE
        found = read_metrics(store.folder / "metrics.csv")
        if sentences := list(differences(self.expected, found, self.tolerance)):
            complain(f"the metrics differ from those expected (tolerance {self.tolerance:g}):")
            say("\n".join(f"  {sentence}" for sentence in sentences))
            return ExitCode.DIFFERS
        self._tell(f"The metrics are as expected (tolerance {self.tolerance:g}).")
        return ExitCode.DONE


def command(
    configs: Configs,
    overrides: Overrides = None,
    jobs: Annotated[
        int | None,
        Option("--jobs", "-j", metavar="N", min=1, help="The most cores to use. All, by default."),
    ] = None,
    memory: Memory = None,
    results: Annotated[
        Path, Option(metavar="DIR", help="The parent of each experiment's folder.")
    ] = Path("results"),
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The folder itself, for one config.")
    ] = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Run only part I of N, counting from 1.")
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    expect: Annotated[
        Path | None,
        Option(metavar="METRICS.csv", help="Compute afresh, and exit 3 unless the metrics agree."),
    ] = None,
    tolerance: Annotated[
        float, Option(metavar="GAP", min=0, help="The gap that --expect allows.")
    ] = 0.02,
    report: Annotated[bool, Option(help="Write report.html and its figures.")] = True,
    yes: Yes = False,
    quiet: Annotated[
        bool, Option("--quiet", "-q", help="Show only tables, warnings and errors.")
    ] = False,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Show tracebacks.")] = False,
) -> None:
    """Run or resume experiments, and print their ten-metric tables.

    CONFIG is an experiment's YAML file, such as `qbench init` writes.
    """
    with exit_on_mistake():
        from qbench.resources import memory_budget
        from qbench.runner.execute import Options
        from qbench.runner.expect import read_metrics
        from qbench.runner.shard import Shard
        from qbench.runner.store import Store, folder_name

        if out and len(configs) > 1:
            raise UserError("--out names one config's folder. For several, use --results.")
        if expect and (shard or len(configs) > 1):
            raise UserError("--expect checks one whole run: give one config, and no --shard.")
        part = Shard.parse(shard) if shard is not None else None
        settings = _Command(
            overrides=overrides or [],
            options=Options(jobs=jobs, shard=part, cluster=cluster, afresh=bool(expect)),
            expected=read_metrics(expect) if expect else None,
            tolerance=tolerance,
            report=report,
            yes=yes,
            quiet=quiet,
            verbose=verbose,
        )
        log_name = f"run-{part.number}of{part.count}.log" if part else "run.log"
        codes = {}
        with memory_budget(memory):
            for config in configs:
                folder = out or results / folder_name(config, settings.overrides)
                folder = _apart_from(expect, folder) if expect else folder
                try:
                    codes[config] = settings.attempt(config, Store(folder, log_name))
                except KeyboardInterrupt:
                    say(f"Stopped. {_KEPT}")
                    raise typer.Exit(ExitCode.INTERRUPTED) from None
    if len(codes) > 1 and (failed := [config for config, code in codes.items() if code]):
        complain(f"{len(failed)} of {len(codes)} configs did not finish: {listing(failed)}")
    raise typer.Exit(max(codes.values()))


def _apart_from(expected: Path, folder: Path) -> Path:
    """A reproduction's own folder: it touches neither stored results nor the expected file."""
    apart = folder / "reproduced"
    if apart.resolve() in (*expected.resolve().parents, expected.parent.resolve()):
        raise UserError(
            f"--expect writes to {apart}. Copy {expected} elsewhere, and name the copy."
        )
    return apart
