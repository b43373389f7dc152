"""What `qbench run` shows while it works: a bar on a terminal, and plain lines elsewhere."""

from rich import progress as bars

from qbench.cli.console import confirm_remote, messages, say
from qbench.evaluation.search import Failure
from qbench.runner.execute import Watcher
from qbench.runner.plan import Task
from qbench.runner.progress import Progress

_SECONDS_BETWEEN_LINES = 10.0
_GROWTH = 0.05  # of the time so far, so that a night's log stays short


class ConsoleWatcher(Watcher):
    def __init__(self, *, yes: bool, quiet: bool, verbose: bool) -> None:
        self._yes, self._quiet, self._verbose = yes, quiet, verbose
        self._console = messages()
        self._bar: bars.Progress | None = None
        self._next_line = 0.0
        self._causes: set[str] = set()

    def approve(self, cost: str) -> bool:
        return confirm_remote(cost, yes=self._yes)

    def notice(self, text: str) -> None:
        say(f"warning: {text}", "yellow")

    def failure(self, task: Task, failure: Failure) -> None:
        """Each cause as soon as it first appears. The table counts the rest."""
        if failure.cause not in self._causes:
            self._causes.add(failure.cause)
            say(f"{task} failed: {failure.cause}", "red", self._console)
            if self._verbose and failure.traceback:
                say(failure.traceback, console=self._console)

    def progress(self, progress: Progress) -> None:
        if self._quiet:
            return
        if self._console.is_interactive:
            self._draw(progress)
        elif progress.seconds >= self._next_line or progress.done == progress.total:
            say(str(progress))
            self._next_line = max(
                progress.seconds + _SECONDS_BETWEEN_LINES, progress.seconds * (1 + _GROWTH)
            )

    def _draw(self, progress: Progress) -> None:
        if self._bar is None:
            # The text is rendered at each refresh, so its clock runs between results.
            text = bars.TextColumn("{task.fields[progress]}", markup=False)
            columns = bars.SpinnerColumn(), bars.BarColumn(20), text
            self._bar = bars.Progress(*columns, console=self._console, transient=True)
            self._bar.add_task("", total=progress.total, progress=progress)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=progress.done)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
