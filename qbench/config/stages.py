"""One stage's mapping, checked against its constructor."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from sklearn.utils import get_tags

from qbench import registry
from qbench.config.nodes import LocatedError, Node
from qbench.config.settings import kinds_of
from qbench.errors import UserError, unknown
from qbench.evaluation.model import FitOn, Relative, StageSpec, component_kind
from qbench.parameters import checked, parameters_of
from qbench.stages.base import hook
from qbench.text import read_text

_LARGEST_CIRCUIT_BYTES = 5_000_000
_MOST_LINKS = 20


def links(node: Node, slot: str) -> list[Node]:
    """A name, a mapping, a list of those or `none`, as a list of mappings with a known `name`."""
    if len(node.items()) > _MOST_LINKS:
        raise node.error(f"{slot} may list {_MOST_LINKS} steps.")
    found = []
    for item in node.items():
        link = item.named()
        if item.value is not None and "name" not in link.mapping(f"a {slot}"):
            example = next(iter(link.value), None)
            example = example if example in registry.BUILT_IN.get(slot, ()) else "…"
            raise link.error(f"a {slot} needs a `name`, as in {{name: {example}, key: value}}.")
        if item.value is not None and not link.value["name"].is_none:
            kinds_of(slot, link)
            found.append(link)
    return found


def _plain_value(factory: Callable[..., Any], name: str, node: Node) -> Any:
    """The value as its parameter's type, forgiving capitals and the spellings of none."""
    value = node.plain()
    readings = [None, "none"] if node.is_none else [value, node.text.lower() or value]
    for reading in readings:
        with suppress(UserError):
            return checked(factory, name, reading)
    with node.blamed():
        return checked(factory, name, value)


def component(kind: str, node: Node, folder: Path) -> Any:
    """A feature map or a backend, as its name or as a mapping with `name`."""
    if kind == "feature_map" and node.text.lower() == "trained":
        return "trained"
    if kind == "feature_map" and node.text.lower().endswith(".qasm"):
        # The text itself becomes the parameter, so that hashes and saved models cover it.
        with node.blamed():
            return {"name": "qasm", "source": read_text(folder / node.text, _LARGEST_CIRCUIT_BYTES)}
    keys = dict(node.named().mapping(f"a {kind}"))
    if "name" not in keys:
        raise node.error(f"a {kind.replace('_', ' ')} needs a `name`.")
    name = keys.pop("name").text.lower()
    with node.blamed():
        factory = registry.load(kind, name)
    options = {key: _plain_value(factory, key, item) for key, item in keys.items()}
    return {"name": name, **options} if options else name


def _value(factory: Any, name: str, node: Node, folder: Path) -> Any:
    kind = component_kind(factory, name) if name in parameters_of(factory) else None
    return (
        component(kind, node, folder)
        if kind and not node.is_none
        else _plain_value(factory, name, node)
    )


def _each_fits(factory: Any, name: str, node: Node, folder: Path) -> bool:
    with suppress(UserError):
        return bool(_axis(factory, name, node, folder))
    return False


def _fixed(factory: Any, name: str, node: Node, folder: Path) -> Any:
    try:
        return _value(factory, name, node, folder)
    except UserError as error:
        if not isinstance(node.value, list) or not _each_fits(factory, name, node, folder):
            raise
        hint = f"To search several, write `grid: {{{name}: […]}}`."
        raise LocatedError(f"{error} {hint}") from None


def _relative(factory: Any, name: str, node: Node) -> list[Relative]:
    if name not in getattr(factory, "found_parameters", ()):
        raise node.error(f"{name} is not found from the data, so list its values: [0.1, 1, 10].")
    values = []
    for part, numbers in node.mapping(name, ["times", "plus"]).items():
        for number in numbers.items():
            if type(number.value) not in (int, float) or not 0 < number.value < 1e300:
                raise number.error(f"{part} takes positive numbers, not {number.plain()!r}.")
            values.append(Relative(**{part: float(number.value)}))
    return values


def _axis(factory: Any, name: str, node: Node, folder: Path) -> tuple[Any, ...]:
    if name not in parameters_of(factory):
        raise node.error(unknown("parameter", name, parameters_of(factory)))
    if isinstance(node.value, dict) and "name" not in node.value:
        values: list[Any] = _relative(factory, name, node)
    else:
        values = [_value(factory, name, item, folder) for item in node.items()]
    if not values:
        raise node.error(f"the grid has no values for {name}.")
    return tuple({repr(value): value for value in values}.values())


def _fit_on(node: Node | None, kind: str, estimator: Any) -> FitOn:
    if node is None:
        return "fold"
    if (fit_on := node.text.lower()) not in get_args(FitOn):
        raise node.error(unknown("fit_on", node.plain(), get_args(FitOn)))
    if kind == "classifier" and fit_on != "fold":
        raise node.error("a classifier is always fitted on the fold's training rows.")
    if fit_on == "each_side" and (kind == "balancer" or get_tags(estimator).target_tags.required):
        raise node.error("each_side is for stages that need no labels, and this one does.")
    return fit_on  # type: ignore[return-value]


def stage(kind: str, link: Node, backends: dict[str, Any], folder: Path) -> StageSpec:
    """`backends` holds the model's `backend` and `train_backend`, each by its kind."""
    name = link.value["name"].text.lower()
    with link.blamed():
        factory = registry.load(kind, name)
    known = parameters_of(factory)
    keys = dict(link.mapping(name, ["name", "grid", "fit_on", *known]))
    del keys["name"]
    grid_node, fit_on_node = keys.pop("grid", None), keys.pop("fit_on", None)
    parameters = {key: _fixed(factory, key, node, folder) for key, node in keys.items()}
    if grid_node and grid_node.is_blank:
        raise grid_node.error("grid is blank. Write `{}` to search nothing, or leave it out.")
    axes = {} if grid_node is None or grid_node.is_none else grid_node.mapping("grid")
    for key, node in axes.items():
        if key in parameters:
            raise node.error(f"{key} is both fixed and in the grid. Keep one.")
    grid = {key: _axis(factory, key, node, folder) for key, node in axes.items()}
    for key, by_kind in backends.items():
        backend = by_kind.get(component_kind(factory, key))
        if backend and key in known and key not in parameters | grid:
            parameters[key] = backend
    for key, parameter in known.items():
        if parameter.default is parameter.empty and key not in parameters | grid:
            raise link.error(f"{name} needs a value for {key}.")
    estimator = factory(**parameters, **{key: values[0] for key, values in grid.items()})
    if grid_node is None:
        default = Node.of(hook(estimator, "default_grid")(), link.where).value
        grid = {k: _axis(factory, k, n, folder) for k, n in default.items() if k not in parameters}
    fit_on = _fit_on(fit_on_node, kind, estimator)
    return StageSpec(kind=kind, name=name, parameters=parameters, grid=grid, fit_on=fit_on)
