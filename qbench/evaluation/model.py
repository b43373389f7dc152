"""A model as a config describes it: stages with their parameters and grids."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any, Literal

from sklearn.base import BaseEstimator

from qbench import registry
from qbench.backends.base import Device
from qbench.data.dataset import FeatureChoice
from qbench.digest import derived_seed
from qbench.parameters import parameters_of
from qbench.stages.base import BACKEND_PARAMETERS, Stage, hook

FitOn = Literal["fold", "train", "all", "each_side"]
Axis = tuple[int, str]  # a stage's place in the pipeline, and one of its parameters
Candidate = Mapping[Axis, Any]

_LEAKS = {
    "train": "was fitted before the inner folds",
    "all": "was fitted on all rows, before any split",
    "each_side": "was refitted on the test rows",
}


@dataclass(frozen=True)
class Relative:
    """The grid value s × times + plus, where s is what the stage would find from its input."""

    times: float = 1.0
    plus: float = 0.0

    def __repr__(self) -> str:
        return f"s+{self.plus:.12g}" if self.plus else f"{self.times:.12g}s"


def component_kind(factory: Any, parameter: str) -> str | None:
    """The registry's kind, for a parameter whose value names something in the registry."""
    if parameter in BACKEND_PARAMETERS:
        return getattr(factory, "backend_kind", Stage.backend_kind)
    return parameter if parameter == "feature_map" else None


@dataclass(frozen=True, kw_only=True)
class StageSpec:
    kind: str
    name: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    grid: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    fit_on: FitOn = "fold"

    @property
    def factory(self) -> Any:
        return registry.load(self.kind, self.name)


@dataclass(frozen=True, kw_only=True)
class Model:
    """Two models that differ only in name give the same results."""

    name: str
    stages: tuple[StageSpec, ...]
    select_by: str = "mcc"
    features: FeatureChoice = None

    @property
    def axes(self) -> dict[Axis, tuple[Any, ...]]:
        return {
            (place, parameter): values
            for place, stage in enumerate(self.stages)
            for parameter, values in stage.grid.items()
        }

    @property
    def n_candidates(self) -> int:
        return prod(map(len, self.axes.values()))

    def candidates(self) -> Iterator[Candidate]:
        axes = self.axes
        return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))

    def named(self, candidate: Candidate) -> dict[str, Any]:
        """A candidate under the keys that `--set` would take."""
        named = {}
        for (place, parameter), value in candidate.items():
            stage = self.stages[place]
            chained = sum(other.kind == stage.kind for other in self.stages) > 1
            prefix = f"{stage.kind}.{stage.name}" if chained else stage.kind
            named[f"{prefix}.{parameter}"] = str(value) if isinstance(value, Relative) else value
        return named

    def widened(self, *scopes: FitOn) -> int:
        """How many stages from the start are fitted as widely as one of `scopes`."""
        return max((i + 1 for i, s in enumerate(self.stages) if s.fit_on in scopes), default=0)

    def estimators(
        self, candidate: Candidate, seed: tuple[int, ...] = (), fold: object = None
    ) -> list[BaseEstimator]:
        """Unfitted stages. Equal stages of different models get equal seeds, and so are shared."""
        built = []
        for place, stage in enumerate(self.stages):
            parameters = dict(stage.parameters)
            parameters |= {name: value for (at, name), value in candidate.items() if at == place}
            if "random_state" in parameters_of(stage.factory):
                scope = None if place < self.widened("all") else repr(fold)
                parameters.setdefault("random_state", derived_seed(seed, scope, stage.name))
            built.append(stage.factory(**parameters))
        for place, estimator in enumerate(built):
            hook(estimator, "link")(built[:place], built[place + 1 :])
        return built

    def components(self) -> set[tuple[str, str]]:
        """The kind and name of every feature map and backend that a candidate may use."""
        found = set()
        for stage in self.stages:
            for name, parameter in parameters_of(stage.factory).items():
                if kind := component_kind(stage.factory, name):
                    choices = stage.grid.get(name, [stage.parameters.get(name, parameter.default)])
                    found |= {(kind, registry.name_and_parameters(c)[0]) for c in choices if c}
        return {(kind, name) for kind, name in found if name in registry.entries(kind)}

    def devices(self) -> list[Device]:
        """What runs its circuits and annealing, in any candidate."""
        axes = self.axes.items()
        first = {axis: values[0] for axis, values in axes}
        variants = [first] + [first | {axis: v} for axis, values in axes for v in values[1:]]
        found = (hook(e, "devices")() for variant in variants for e in self.estimators(variant))
        return list({device.label: device for own in found for device in own}.values())

    def leaks(self) -> list[str]:
        """What this model learns from rows that it is scored on."""
        leaks = []
        for place, stage in enumerate(self.stages):
            if stage.fit_on != "fold":
                earlier = [s.name for s in self.stages[:place] if s.fit_on == "fold"]
                widens = earlier and stage.fit_on != "each_side"
                also = f", and so {', '.join(earlier)} too" if widens else ""
                leaks.append(f"{stage.name} {_LEAKS[stage.fit_on]} (fit_on: {stage.fit_on}){also}")
            if stage.kind == "balancer" and place < self.widened("all", "train"):
                scored = "scored" if place < self.widened("all") else "scored in the search"
                leaks.append(f"rows made or copied by {stage.name} were {scored}")
        return leaks
