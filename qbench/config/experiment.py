"""What a config comes to, once its models and its sweep are expanded."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qbench.config.nodes import Node
from qbench.data.spec import DatasetSpec
from qbench.evaluation.model import Model
from qbench.evaluation.protocol import Protocol


@dataclass(frozen=True, kw_only=True)
class Point:
    """One combination of the swept values: models to compare on the same folds."""

    swept: Mapping[str, str]
    seed: int
    dataset: DatasetSpec
    protocol: Protocol
    models: tuple[Model, ...]
    published: Mapping[str, Mapping[str, float]]  # by model, then by metric
    source: Node  # for naming the line of a mistake that only the data reveals
    stage_sources: Mapping[str, tuple[Node, ...]]  # likewise, by model


@dataclass(frozen=True, kw_only=True)
class Experiment:
    path: Path
    overrides: tuple[str, ...]
    description: str
    points: tuple[Point, ...]
    document: dict[str, Any]  # the config as written
