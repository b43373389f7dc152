"""What the registry holds, described from constructors and docstrings."""

import inspect
import re
from dataclasses import dataclass
from typing import Any

import yaml
from pydantic import BaseModel

from qbench import registry
from qbench.errors import UserError
from qbench.parameters import parameters_of, words_of

_COMMON = {
    "backend": "where it runs; by default the model's `backend`",
    "train_backend": "where it is trained, if not on `backend`",
    "reps": "repetitions of the map",
    "entanglement": "which qubits the map joins",
}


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
    grid: str = ""  # what is searched by default, as YAML


def _one_line(value: Any) -> str:
    return yaml.safe_dump(value, default_flow_style=True, sort_keys=False, width=1e9).strip()


def _as_yaml(value: Any) -> str:
    if value is inspect.Parameter.empty:
        return "(required)"
    try:
        return _one_line([value])[1:-1].replace("null", "none")
    except yaml.YAMLError:
        return repr(value)


def _documented(name: str, docstring: str) -> str:
    found = re.search(rf"^{re.escape(name)} : (.*(?:\n .*)*)", docstring, re.MULTILINE)
    return " ".join(found[1].split()) if found else _COMMON.get(name, "")


def _meaning(text: str, annotation: Any) -> str:
    words = words_of(annotation)
    unsaid = len(words) > 1 and not all(f"`{word}`" in text for word in words)
    return "; ".join(filter(None, [text, f"one of {', '.join(words)}" * unsaid]))


def _default_grid(factory: Any) -> str:
    complete = all(each.default is not each.empty for each in parameters_of(factory).values())
    grid = factory().default_grid() if complete and hasattr(factory, "default_grid") else {}
    return _as_yaml(grid) if grid else ""


def describe(kind: str, name: str) -> Description:
    try:
        factory = registry.load(kind, name)
    except UserError as error:
        return Description(name, str(error))
    docstring = inspect.getdoc(factory) or ""
    parameters = tuple(
        Parameter(
            key, _as_yaml(found.default), _meaning(_documented(key, docstring), found.annotation)
        )
        for key, found in parameters_of(factory).items()
        if key != "random_state"
    )
    summary = " ".join(docstring.partition("\n\n")[0].split())
    return Description(name, summary, parameters, _default_grid(factory))


def describe_section(section: type[BaseModel]) -> list[Parameter]:
    return [
        Parameter(key, _as_yaml(field.default), _meaning(field.description or "", field.annotation))
        for key, field in section.model_fields.items()
    ]
