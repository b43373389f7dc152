"""A model's needs on one outer fold, from its stages' forecasts. Refuses what must fail."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any, Self

import numpy as np

from qbench.config.nodes import Node
from qbench.data.dataset import Dataset
from qbench.evaluation.model import Model
from qbench.evaluation.pipeline import Link, links_of
from qbench.evaluation.protocol import Protocol
from qbench.forecast import Cost, Shape
from qbench.resources import require_memory
from qbench.runner.feasibility import Layout
from qbench.stages.base import hook

_SECONDS_PER_CANDIDATE = 3e-4  # scoring and bookkeeping
PROCESS_BYTES = 300e6  # Python with its libraries loaded
_COPIES_OF_DATA = 6  # the dataset, a split of it, and what its preprocessing steps make
_MARGIN = 1.25  # a forecast is of one stage, and earlier ones still hold their outputs


@dataclass(frozen=True, kw_only=True)
class Estimate:
    fits: int  # of the classifier
    cost: Cost
    process_bytes: float  # the peak of a whole process that runs it
    remote: dict[str, Cost] = field(default_factory=dict)  # by the label of each paid device
    link_seconds: dict[int, float] = field(default_factory=dict)  # equal keys are fitted once
    foreseen: bool = True  # false if a stage gives no forecast, so that the cost may be far off


def _shrunk(shape: Shape, share: float) -> Shape:
    """The same data after a split that keeps `share` of it for training."""
    total = int(shape.rows * share + 1e-9)
    counts = np.diff(np.round(np.cumsum((0, *shape.class_counts)) * total / shape.rows))
    kept = tuple(max(1, int(count)) for count in counts)
    return replace(shape, class_counts=kept, test_rows=shape.rows - total)


def _inner(protocol: Protocol, layout: Layout) -> tuple[int, float]:
    """How many inner splits there are, and the least share of rows that one trains on."""
    rows = sum(layout.fewest_rows)
    if protocol.select_on == "test":
        return 1, 1.0
    count = rows if protocol.inner_folds == "loo" else int(protocol.inner_folds)
    scored = rows / count
    if share := protocol.validation:
        count, scored = 1, share if share > 1 else share * rows
    return count, max(1, rows - ceil(scored) - (layout.largest_group - 1) // 2) / rows


@dataclass
class _Walk:
    """Passes sizes through chains of links. A link that an earlier chain shares costs nothing."""

    model: Model
    sources: Sequence[Node]  # of each stage, for messages
    start: Shape
    splits: list[tuple[int, float]]  # the stage that each comes before, and the share it trains on
    cost: Cost = field(default_factory=Cost)
    remote: defaultdict[str, Cost] = field(default_factory=lambda: defaultdict(Cost))
    link_seconds: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    foreseen: bool = True
    _shape_after: dict[tuple[str, ...], Shape | None] = field(default_factory=dict)

    def through(self, *chains: list[list[Link]]) -> Self:
        for stages in chains:
            self._follow(stages)
        return self

    def _follow(self, stages: list[list[Link]]) -> None:
        shape: Shape | None = self.start
        path: tuple[str, ...] = ()
        for place, links in enumerate(stages):
            for before, share in self.splits:
                shape = _shrunk(shape, share) if shape and before == place else shape
            for link in links:
                if shape is None:  # the link before it does not say what it puts out
                    self.foreseen = False
                    return
                path += (link.key,)
                if path not in self._shape_after:
                    with self.sources[place].blamed(f"{link.stage} in {self.model.name}: "):
                        self._shape_after[path] = self._forecast(link, shape, hash(path))
                shape = self._shape_after[path]

    def _forecast(self, link: Link, shape: Shape, key: int) -> Shape | None:
        estimator = link.factory(**link.fixed_parameters)
        after, cost = hook(estimator, "forecast")(shape)
        self.cost += cost
        self.link_seconds[key] = cost.seconds
        self.foreseen &= not link.last or cost.seconds > 0
        for label in {device.label for device in hook(estimator, "devices")() if device.remote}:
            self.remote[label] += cost
        return after


def estimate(
    model: Model, sources: Sequence[Node], dataset: Dataset, protocol: Protocol, layout: Layout
) -> Estimate:
    rows, counts = len(dataset.y), tuple(np.bincount(dataset.y).tolist())
    start = Shape(class_counts=counts, features=len(dataset.features), test_rows=0)
    chains = [links_of(model, model.estimators(candidate)) for candidate in model.candidates()]
    outer, inner = model.widened("all"), model.widened("all", "train")

    # The search is walked on its fewest rows, where a stage is likeliest to refuse.
    inner_count, inner_share = _inner(protocol, layout) if len(chains) > 1 else (0, 1.0)
    fewest = [(outer, sum(layout.fewest_rows) / rows), (inner, inner_share)]
    search = _Walk(model, sources, start, fewest).through(*chains)
    # Refining tries up to three values on each axis.
    rounds = inner_count * (1 + ceil(3 ** len(model.axes) / len(chains)) * protocol.refine)

    # The refit is walked on its most rows. Any candidate may win, so it is priced as the dearest.
    most = [(outer, 1.0 if dataset.test else sum(layout.most_rows) / rows)]
    refits = [_Walk(model, sources, start, most).through(stages) for stages in chains]
    refit = max(refits, key=lambda walk: (walk.cost.shots, walk.cost.seconds))

    def total(in_search: Any, in_refit: Any) -> Any:
        return (in_search * rounds + in_refit) * protocol.restarts

    fits, memory = total(len(chains), 1), max(walk.cost.memory_bytes for walk in refits)
    cost = total(search.cost, refit.cost)
    cost += Cost(seconds=fits * _SECONDS_PER_CANDIDATE, memory_bytes=memory)
    process_bytes = PROCESS_BYTES + _COPIES_OF_DATA * dataset.X.nbytes + _MARGIN * cost.memory_bytes
    remedy = "Raise it with --memory, or use fewer rows or features."
    require_memory(process_bytes, f"one fold of {model.name}", remedy)
    return Estimate(
        fits=fits,
        cost=cost,
        process_bytes=process_bytes,
        remote={k: total(search.remote[k], refit.remote[k]) for k in search.remote | refit.remote},
        link_seconds={k: total(s, refit.link_seconds[k]) for k, s in search.link_seconds.items()},
        foreseen=search.foreseen,
    )
