"""Tasks that go to one worker together, so that what they share is fitted once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from qbench.runner.plan import Task
from qbench.runner.work import Work

_SECONDS_AT_RISK = 5.0  # a batch is stored when it ends, so a longer one is cut where that is cheap
_SHARE_REFITTED = 0.1
_MOST_TASKS = 50


@dataclass(frozen=True, eq=False)
class Batch:
    tasks: list[Task]
    seconds: float  # forecast
    lives: int = 3  # how many workers may die under it

    def work(self) -> Work:
        first = self.tasks[0]
        return Work(
            models=[task.entry.model for task in self.tasks],
            code=[task.entry.code for task in self.tasks],
            protocol=first.entry.protocol,
            seed=first.entry.point.seed,
            fold=first.fold,
            shuffle=first.shuffle,
        )

    def after_death(self) -> list["Batch"]:
        """What to try when its worker died. Apart, a task that crashes takes no other with it."""
        if len(self.tasks) > 1:
            return [Batch([task], self.seconds / len(self.tasks)) for task in self.tasks]
        return [replace(self, lives=self.lives - 1)] if self.lives > 1 else []


def sharing_groups(tasks: Iterable[Task]) -> list[list[Task]]:
    """Tasks of one fold that begin with the same stages. The most alike are neighbours."""
    groups = defaultdict(list)
    for task in tasks:
        groups[task.entry.opening, task.fold, task.shuffle].append(task)
    return [sorted(group, key=lambda task: task.entry.pipeline) for group in groups.values()]


def _cut(group: list[Task]) -> Iterator[Batch]:
    tasks, seconds, fitted = list[Task](), 0.0, set[int]()
    for task in group:
        links = task.entry.estimate.link_seconds
        shared = sum(links[link] for link in fitted & links.keys())
        if len(tasks) == _MOST_TASKS or seconds > max(_SECONDS_AT_RISK, shared / _SHARE_REFITTED):
            yield Batch(tasks, seconds)
            tasks, seconds, fitted, shared = [], 0.0, set(), 0.0
        tasks.append(task)
        seconds += task.entry.estimate.cost.seconds - shared
        fitted |= links.keys()
    yield Batch(tasks, seconds)


def batches_of(tasks: Iterable[Task]) -> list[Batch]:
    """The dearest first, so that no worker is left alone with a long one at the end."""
    batches = [batch for group in sharing_groups(tasks) for batch in _cut(group)]
    return sorted(batches, key=lambda batch: -batch.seconds)
