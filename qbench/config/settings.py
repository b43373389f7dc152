"""Dotted keys from `--set` and `sweep`, and where in a config each one lands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from qbench import registry
from qbench.config.nodes import DEEPEST, Node, parse
from qbench.errors import UserError, unknown
from qbench.parameters import parameters_of
from qbench.stages.base import BACKEND_PARAMETERS

SLOTS = (*registry.STAGE_KINDS, *BACKEND_PARAMETERS)
Slots = dict[str, list[Node]]  # one model's links, each a mapping with `name`


@dataclass(frozen=True)
class Setting:
    key: str
    value: Node

    def __post_init__(self) -> None:
        if self.depth > DEEPEST:
            raise self.value.error(f"a key may be nested {DEEPEST} deep.")

    @property
    def depth(self) -> int:
        return self.key.count(".")

    @staticmethod
    def from_option(text: str) -> "Setting":
        key, equals, value = text.partition("=")
        if not (equals and key.strip()):
            raise UserError(f"--set takes key=value, as in `--set seed=1`, not {text!r}.")
        # As when a shell variable is unset, or a value begins with #.
        if (node := parse(value, f"--set {text}", numbered=False)).is_blank:
            raise node.error("there is no value. Write none to unset a key, or use quotes.")
        return Setting(key.strip(), node)

    def target(self, document: Node) -> tuple[str | None, list[str]]:
        """The one model that the key names, if any, and the rest of its path."""
        head, _, rest = self.key.partition(".")
        if head != "models" or not rest:
            return None, self.key.split(".")
        names = document.child("models").mapping("models")
        # A model's name may hold dots.
        for name in sorted(names, key=len, reverse=True):
            if f"{rest}.".startswith(f"{name}."):
                return name, rest[len(name) :].split(".")[1:]
        if "." in rest:
            raise self.value.error(unknown("model", rest.partition(".")[0], names))
        return rest, []


def is_for_stages(path: list[str]) -> bool:
    """Whether a key sets a parameter, and so waits until the models are expanded."""
    return len(path) > 1 and path[0] in SLOTS and path[1] != "name"


def apply_to_document(document: Node, setting: Setting) -> Node:
    model, path = setting.target(document)
    return document.with_value(["models", model, *path] if model else path, setting.value)


def kinds_of(slot: str, link: Node) -> list[str]:
    """The registry's kinds that hold a link's name. `native` is both a backend and an annealer."""
    kinds, name = (
        ["backend", "annealer"] if slot in BACKEND_PARAMETERS else [slot],
        link.value["name"],
    )
    if found := [kind for kind in kinds if name.text.lower() in registry.entries(kind)]:
        return found
    elsewhere = [kind for kind in registry.KINDS if name.text.lower() in registry.entries(kind)]
    if elsewhere:
        raise name.error(f"{name.text!r} is no {slot}: it belongs under `{elsewhere[0]}`.")
    raise name.error(
        unknown(slot, name.text, [n for kind in kinds for n in registry.entries(kind)])
    )


def _keys_of(slot: str, link: Node) -> list[str]:
    with link.blamed():
        factories = [registry.load(kind, link.value["name"].text) for kind in kinds_of(slot, link)]
    return [name for factory in factories for name in parameters_of(factory)]


def apply_to_stages(models: list[Slots], path: list[str], setting: Setting) -> None:
    """Set a parameter in every link that takes it. It is an error if none does."""
    slot, *rest = path
    places = [(slots[slot], i) for slots in models for i in range(len(slots[slot]))]
    names = [links[i].value["name"].text.lower() for links, i in places]
    if len(rest) > 1 and rest[0].lower() in names:
        wanted = rest.pop(0).lower()
        places = [place for place, name in zip(places, names, strict=True) if name == wanted]
    elif rest == ["fit_on"] or rest == ["grid"]:
        # The default imputation is not what `preprocess.fit_on` is meant for.
        places = [(links, i) for links, i in places if links[i].where] or places
    if not places:
        raise setting.value.error(f"{setting.key} sets nothing: no model here has a {slot}.")
    in_grid = rest[0] == "grid" and len(rest) > 1
    parameter = rest[in_grid]
    common = [] if slot in BACKEND_PARAMETERS or in_grid else ["grid", "fit_on"]
    keys = [_keys_of(slot, links[i]) + common for links, i in places]
    if not any(parameter in own for own in keys):
        valid = [key for own in keys for key in own] + (names if len(rest) > 1 else [])
        raise setting.value.error(unknown(f"{slot} parameter", parameter, valid))
    # A value that is now fixed is no longer searched, and the other way round.
    displaced = [parameter] if in_grid else ["grid", parameter]
    for (links, i), own in zip(places, keys, strict=True):
        if parameter in own:
            links[i] = links[i].with_value(displaced, None).with_value(rest, setting.value)


def _scalars(nodes: Iterable[Node]) -> set[int]:
    return {id(each) for node in nodes for each in node.walk() if each.text}


def require_kept(
    settings: Sequence[Setting], before: Iterable[Node], after: Iterable[Node]
) -> None:
    """A table would else show a swept value that never ran, or a folder's name a `--set`."""
    lost = _scalars(before) - _scalars(after) if len(settings) > 1 else set()
    for setting in settings:
        if lost & _scalars([setting.value]):
            raise setting.value.error(f"another `--set` or swept key overrides {setting.key}.")
