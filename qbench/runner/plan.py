"""From an experiment to its tasks. Everything that can be refused is refused here."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from qbench.config.experiment import Experiment, Point
from qbench.data.dataset import Dataset
from qbench.data.load import load_dataset
from qbench.digest import canonical, digest
from qbench.errors import UserError
from qbench.evaluation.model import Model
from qbench.evaluation.protocol import Protocol
from qbench.evaluation.splits import Fold
from qbench.runner.code import code_digest
from qbench.runner.estimate import Estimate, estimate
from qbench.runner.feasibility import Layout, layout_of, require_inner_splits, require_rows_to_refit

MOST_TASKS = 1_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Entry:
    """One model at one sweep point: a line of the table."""

    point: Point
    model: Model
    dataset: Dataset  # with this model's features
    layout: Layout
    estimate: Estimate  # of one fold

    @property
    def protocol(self) -> Protocol:
        return self.point.protocol

    @cached_property
    def pipeline(self) -> list[str]:
        # A grid's order breaks ties, so it must survive the sorting of keys.
        return [digest(vars(s) | {"grid": list(s.grid.items())}) for s in self.model.stages]

    @cached_property
    def code(self) -> str:
        return code_digest(self.model)

    @cached_property
    def setting(self) -> str:
        """A hash of what fixes the splits and their rows."""
        return digest(self.dataset.digest, self.protocol.fitting(), self.point.seed)

    @cached_property
    def tasks(self) -> list["Task"]:
        repeats, count = range(self.protocol.repeats), self.layout.folds
        folds = [Fold(repeat, index) for repeat in repeats for index in range(count)]
        folds += [Fold(0, 0, "external")] if self.dataset.test else []
        shared = digest(self.setting, self.pipeline, self.model.select_by, self.code)
        return [Task(self, fold, digest(shared, repr(fold))) for fold in folds]

    @cached_property
    def permutations(self) -> list[list["Task"]]:
        """The cross-validation again, once for each shuffle of the labels."""
        internal = [task for task in self.tasks if task.fold.cohort == "internal"]
        batches = digest(self.dataset.batches) if self.protocol.permutations else ""
        return [
            [
                Task(self, task.fold, digest(task.hash, batches, shuffle), shuffle)
                for task in internal
            ]
            for shuffle in range(self.protocol.permutations)
        ]

    @cached_property
    def opening(self) -> str:
        """A hash of the stages up to the first costly one. Models that share them run together."""
        costly = next(i for i, stage in enumerate(self.model.stages) if stage.kind != "preprocess")
        return digest(self.setting, self.pipeline[: costly + 1])

    def leaks(self) -> list[str]:
        tuned_on_test = self.protocol.select_on == "test" and self.model.n_candidates > 1
        tuning = ["the grid was searched on the test rows (select_on: test)"] * tuned_on_test
        return self.model.leaks() + tuning


@dataclass(frozen=True, slots=True)
class Task:
    """One model on one outer fold. Equal hashes mean equal results."""

    entry: Entry
    fold: Fold
    hash: str
    shuffle: int | None = None  # which permutation of the labels; None is the labels themselves

    def __str__(self) -> str:
        entry, fold = self.entry, self.fold
        parts = [entry.model.name, *(f"{key} = {v}" for key, v in entry.point.swept.items())]
        parts += [f"repeat {fold.repeat + 1}"] * (entry.protocol.repeats > 1)
        parts += [f"fold {fold.index + 1}" if fold.cohort == "internal" else "external cohort"]
        parts += [f"permutation {self.shuffle + 1}"] if self.shuffle is not None else []
        return ", ".join(parts)


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    entries: list[Entry]

    @cached_property
    def tasks(self) -> list[Task]:
        """Without repeats: a model that a swept key does not touch is computed once."""
        every = (t for e in self.entries for own in (e.tasks, *e.permutations) for t in own)
        return list({task.hash: task for task in every}.values())


class _Planner:
    """Remembers whatever sweep points have in common."""

    def __init__(self, experiment: Experiment) -> None:
        self._folder = experiment.path.parent
        self._datasets: dict[str, dict[Any, Dataset]] = {}
        self._layouts: dict[str, Layout] = {}
        self._estimates: dict[str, Estimate] = {}

    def entries(self, point: Point) -> list[Entry]:
        datasets = self._datasets_of(point)
        any_dataset, protocol = next(iter(datasets.values())), point.protocol
        with point.source.find(["evaluation"]).blamed():
            key = canonical([any_dataset.digest, protocol.model_dump(), point.seed])
            if key not in self._layouts:
                self._layouts[key] = layout_of(any_dataset, protocol, point.seed)
            layout = self._layouts[key]
            if protocol.select_on == "inner" and any(m.n_candidates > 1 for m in point.models):
                require_inner_splits(any_dataset, protocol, layout, point.seed)
            require_rows_to_refit(point.models, protocol)
            if layout.pooled:
                _require_fit_for_leave_one_out(point)
        entries = []
        for model in point.models:
            dataset = datasets[model.features]
            key = canonical([dataset.digest, protocol.fitting(), layout, replace(model, name="")])
            if key not in self._estimates:
                sources = point.stage_sources[model.name]
                self._estimates[key] = estimate(model, sources, dataset, protocol, layout)
            found = self._estimates[key]
            entries.append(
                Entry(point=point, model=model, dataset=dataset, layout=layout, estimate=found)
            )
        return entries

    def _datasets_of(self, point: Point) -> dict[Any, Dataset]:
        choices = list(dict.fromkeys(model.features for model in point.models))
        key = canonical([point.dataset.model_dump(exclude_unset=True), choices])
        if key not in self._datasets:
            with point.source.find(["dataset"]).blamed():
                whole = load_dataset(point.dataset, self._folder, choices)
            self._datasets[key] = {choice: whole.narrowed(choice) for choice in choices}
        return self._datasets[key]


def _require_fit_for_leave_one_out(point: Point) -> None:
    for model in point.models:
        if any(stage.kind == "balancer" for stage in model.stages[: model.widened("all")]):
            raise UserError(
                "leave-one-out cannot follow a balancer with `fit_on: all`.", key=("folds",)
            )
        if model.widened("each_side"):
            raise UserError(
                "leave-one-out has too few test rows for `fit_on: each_side`.", key=("folds",)
            )
    if point.protocol.select_on == "test":
        raise UserError("leave-one-out cannot be tuned on its one test row.", key=("select_on",))


def plan_experiment(experiment: Experiment) -> Plan:
    count = sum(
        len(point.models) * point.protocol.repeats * (1 + point.protocol.permutations)
        for point in experiment.points
    )
    planner, entries = _Planner(experiment), list[Entry]()
    for point in experiment.points:
        entries += planner.entries(point)
        if (tasks := count * entries[-1].layout.folds) > MOST_TASKS:
            raise UserError(f"this run has about {tasks:,} tasks, and the limit is {MOST_TASKS:,}.")
    return Plan(experiment, entries)
