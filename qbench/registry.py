"""From a kind and a name to the object, imported only when it is asked for.

A package adds to the registry with an entry point in the group `qbench.<kind>`:

    [project.entry-points."qbench.classifier"]
    my_classifier = "my_package.module:MyClassifier"
"""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, distributions
from typing import Any

from qbench.builtin import BUILT_IN
from qbench.errors import UserError, unknown
from qbench.parameters import checked

KINDS = tuple(BUILT_IN)
STAGE_KINDS = ("preprocess", "reducer", "balancer", "embedding", "classifier")

Choice = str | Mapping[str, Any]
"""A registered name, or a mapping with `name` and parameters."""


@cache
def _installed() -> EntryPoints:
    """Read once: each scan opens every installed package's metadata."""
    return EntryPoints(entry for package in distributions() for entry in package.entry_points)


@cache
def entries(kind: str) -> dict[str, EntryPoint]:
    """Everything registered under a kind. A plugin cannot take a built-in's name."""
    group = f"qbench.{kind}"
    found = {name: EntryPoint(name, target, group) for name, target in BUILT_IN[kind].items()}
    for entry in _installed().select(group=group):
        found.setdefault(entry.name.lower(), entry)
    return found


@cache
def load(kind: str, name: str) -> Any:
    entry = entries(kind).get(name.lower())
    noun = kind.replace("_", " ")
    if entry is None:
        raise UserError(unknown(noun, name, entries(kind)))
    try:
        return entry.load()
    except UserError:
        raise
    except Exception as error:
        if entry.extras and isinstance(error, ModuleNotFoundError):
            package = entry.dist.name if entry.dist else "qbench-qml"
            command = f"pip install '{package}[{','.join(entry.extras)}]'"
            raise UserError(f"the {noun} {name!r} needs an extra. Install it: {command}") from error
        cause = f"{type(error).__name__}: {error}"
        raise UserError(f"the {noun} {name!r} ({entry.value}) cannot load: {cause}") from error


def name_and_parameters(choice: Choice) -> tuple[str, dict[str, Any]]:
    if isinstance(choice, str):
        return choice, {}
    if "name" not in choice:
        raise UserError(f"{dict(choice)} needs a 'name'.")
    return choice["name"], {key: value for key, value in choice.items() if key != "name"}


def create(kind: str, choice: Any) -> Any:
    """Build the registered object that `choice` names. A ready object passes through."""
    if choice is None:
        raise UserError(unknown(kind.replace("_", " "), "none", entries(kind)))
    if not isinstance(choice, str | Mapping):
        return choice
    name, parameters = name_and_parameters(choice)
    factory = load(kind, name)
    return factory(**{key: checked(factory, key, value) for key, value in parameters.items()})
