"""The axes of a sweep, and the limits on what it expands to."""

from collections.abc import Sequence
from math import prod

import yaml

from qbench.config.nodes import Node
from qbench.config.settings import SLOTS, Setting

MOST_POINTS = 20_000
MOST_EXPANDED = 5_000_000  # values, over all models and sweep points
_MODEL_SIZE = 20  # what its defaults count for


def shown(node: Node) -> str:
    """A swept value as it stands in tables."""
    if not isinstance(node.value, dict | list):
        return node.text or "none"
    return yaml.safe_dump(node.plain(), default_flow_style=True, sort_keys=False, width=1e9).strip()


def written_sweep(document: Node) -> dict[str, Node]:
    return {} if (node := document.child("sweep")).is_none else dict(node.mapping("sweep"))


def axes_of(document: Node, overrides: Sequence[Setting]) -> dict[str, list[Node]]:
    listed = written_sweep(document)
    for setting in overrides:
        if setting.key.startswith("sweep."):
            listed[setting.key.removeprefix("sweep.")] = setting.value
        listed.pop(setting.key, None)
    axes = {key: values.items() for key, values in listed.items()}
    for key, values in axes.items():
        if key.partition(".")[0] in ("sweep", "description"):
            raise listed[key].error(f"{key} cannot be swept.")
        if not values or len(set(map(shown, values))) < len(values):
            raise listed[key].error(f"the sweep of {key} needs values, each given once.")
    if (count := prod(map(len, axes.values()))) > MOST_POINTS:
        raise document.find(["sweep"]).error(
            f"the sweep has {count:,} points, and the limit is {MOST_POINTS:,}."
        )
    return axes


def require_bounded(document: Node, settings: list[Setting], points: int) -> None:
    """Models copy the shared stages, and points copy the models, so a short file can be vast."""
    sizes = {key: node.size for key, node in document.value.items() if key != "sweep"}
    shared = sum(sizes.get(slot, 0) for slot in SLOTS) + sum(s.value.size for s in settings)
    models = len(document.child("models").mapping("models")) or 1
    if (count := points * (sum(sizes.values()) + models * (shared + _MODEL_SIZE))) > MOST_EXPANDED:
        raise document.find(["sweep" if points > 1 else "models"]).error(
            f"with its models and sweep expanded, this config has {count:,} values, and the limit"
            f" is {MOST_EXPANDED:,}. Divide it into several."
        )
