"""What the registry holds, described from constructors and docstrings."""

import inspect
import re
from dataclasses import dataclass
from typing import Any

import yaml

from qbench import registry
from qbench.errors import UserError
from qbench.parameters import parameters_of, words_of


@dataclass(frozen=True)
class Parameter:
    name: str
    default: str  # as YAML
    meaning: str


@dataclass(frozen=True)
class Description:
    name: str
    summary: str  # or why it cannot load
    parameters: tuple[Parameter, ...] = ()


def _as_yaml(value: Any) -> str:
    if value is inspect.Parameter.empty:
        return "(required)"
    try:
        return (
            yaml.safe_dump([value], default_flow_style=True).strip()[1:-1].replace("null", "none")
        )
    except yaml.YAMLError:
        return repr(value)


def _meaning(name: str, annotation: Any, docstring: str) -> str:
    found = re.search(rf"^{re.escape(name)} : (.*(?:\n .*)*)", docstring, re.MULTILINE)
    text, words = " ".join(found[1].split()) if found else "", words_of(annotation)
    unsaid = len(words) > 1 and not all(f"`{word}`" in text for word in words)
    return "; ".join(filter(None, [text, f"one of {', '.join(words)}" * unsaid]))


def describe(kind: str, name: str) -> Description:
    try:
        factory = registry.load(kind, name)
    except UserError as error:
        return Description(name, str(error))
    docstring = inspect.getdoc(factory) or ""
    parameters = tuple(
        Parameter(key, _as_yaml(found.default), _meaning(key, found.annotation, docstring))
        for key, found in parameters_of(factory).items()
        if key != "random_state"
    )
    return Description(name, " ".join(docstring.partition("\n\n")[0].split()), parameters)
