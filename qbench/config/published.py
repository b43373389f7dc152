"""A paper's figures, to stand beside ours."""

from collections.abc import Collection, Sequence

from qbench.config.nodes import Node
from qbench.config.settings import Setting
from qbench.errors import unknown
from qbench.evaluation.metrics import METRICS


def _figure(metric: str, node: Node) -> float:
    if type(node.value) not in (int, float) or not -1 <= node.value <= 1:
        raise node.error(f"{metric} should be a number such as 0.86, not {node.plain()!r}.")
    return float(node.value)


def require_known_keys(node: Node, swept_keys: Collection[str]) -> None:
    """Figures under a misspelt key would match no point, and never be shown."""
    for model, listed in node.mapping("published").items():
        for item in listed.items():
            item.mapping(model, [*METRICS, *swept_keys])


def published_figures(
    node: Node, models: list[str], swept: Sequence[Setting]
) -> dict[str, dict[str, float]]:
    """By model and metric, at one point. Under a sweep, a model lists them with swept values."""
    point, figures = {setting.key: setting.value.plain() for setting in swept}, {}
    for model, listed in node.mapping("published").items():
        if model not in models:
            raise listed.error(unknown("model", model, models))
        for keys in (item.mapping(model) for item in listed.items()):
            own = {key: _figure(key, value) for key, value in keys.items() if key in METRICS}
            where = keys.keys() - own.keys()
            if all(key in point and point[key] == keys[key].plain() for key in where):
                figures[model] = own
    return figures
