"""A JSON Schema of configs, for completion in editors. It is made from the registry."""

from contextlib import suppress
from typing import Any, get_args

from pydantic import BaseModel, PydanticUserError

from qbench import registry
from qbench.config.settings import SLOTS
from qbench.data import catalogue
from qbench.data.spec import DatasetSpec
from qbench.errors import UserError
from qbench.evaluation.metrics import METRICS
from qbench.evaluation.model import FitOn, component_kind
from qbench.evaluation.protocol import Criterion, Protocol
from qbench.parameters import adapter
from qbench.reference import describe
from qbench.stages.base import BACKEND_PARAMETERS

Schema = dict[str, Any]

_NONE: Schema = {"enum": [None, "none", "None"]}
_NUMBERS: Schema = {"type": ["number", "array"], "items": {"type": "number"}}


def _keys(properties: Schema, **more: Any) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False, **more}


def _one_or_list(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "array", "items": schema}]}


def _reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _as_typed(schema: Any) -> Any:
    """pydantic's schema, widened to the spellings that a config takes."""
    if isinstance(schema, list):
        return [_as_typed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    widened = {key: _as_typed(part) for key, part in schema.items() if key != "title"}
    if schema.get("type") == "null":
        return _NONE
    if schema.get("type") == "string" and not {"enum", "const"} & set(schema):
        return widened | {"type": ["string", "number", "boolean"]}
    if schema.get("type") == "array" and widened.get("items"):
        return {"anyOf": [widened, widened["items"]]}
    return widened


def _parameter(factory: Any, name: str) -> Schema:
    if kind := component_kind(factory, name):
        return {"anyOf": [_reference(kind), _NONE]}
    with suppress(PydanticUserError):  # a plugin's own type, of which JSON knows nothing
        found = adapter(factory, name).json_schema()
        return {} if "$defs" in found else _as_typed(found)
    return {}


def _entry(kind: str, name: str) -> list[Schema]:
    """Its name alone, and its mapping."""
    described = describe(kind, name)
    word = {"const": name, "description": described.summary}
    try:
        factory = registry.load(kind, name)
    except UserError:
        return [word]
    values = {each.name: _parameter(factory, each.name) for each in described.parameters}
    keys = {
        each.name: values[each.name] | {"description": each.meaning}
        for each in described.parameters
    }
    if kind in registry.STAGE_KINDS:
        axes = {key: _one_or_list(value) for key, value in values.items()}
        for key in getattr(factory, "found_parameters", ()):
            axes[key]["anyOf"].append(_keys({"times": _NUMBERS, "plus": _NUMBERS}))
        keys |= {"grid": _keys(axes), "fit_on": {"enum": get_args(FitOn)}}
        keys["random_state"] = {"type": "integer"}
    return [word, _keys({"name": word} | keys, required=["name"])]


def _section(model: type[BaseModel], definitions: Schema) -> Schema:
    schema = _as_typed(model.model_json_schema())
    definitions |= schema.pop("$defs", {})
    return schema


def config_schema() -> Schema:
    definitions: Schema = {
        kind: {"anyOf": [form for name in registry.entries(kind) for form in _entry(kind, name)]}
        for kind in registry.KINDS
        if kind != "reader"
    }
    definitions["feature_map"]["anyOf"] += [
        {"const": "trained"},
        {"type": "string", "pattern": r"\.qasm$"},
    ]
    slots = {}
    for slot in SLOTS:
        kinds = ["backend", "annealer"] if slot in BACKEND_PARAMETERS else [slot]
        slots[slot] = _one_or_list({"anyOf": [*map(_reference, kinds), _NONE]})
    own = {
        "select_by": {"enum": get_args(get_args(Criterion)[0])},
        "features": {"type": ["array", "string"]},
    }
    figures = {"type": "object", "properties": {name: {"type": "number"} for name in METRICS}}
    names = [{"const": name, "description": e.summary} for name, e in catalogue.entries().items()]
    top = {
        "description": {"type": "string"},
        "seed": {"type": "integer", "minimum": 0},
        "dataset": {"anyOf": [*names, _section(DatasetSpec, definitions)]},
        **slots,
        "evaluation": _section(Protocol, definitions),
        "models": {
            "type": "object",
            "additionalProperties": _keys(slots | own, type=["object", "null"]),
        },
        "sweep": {"type": "object", "description": "dotted keys, each with a list of values"},
        "published": {"type": "object", "additionalProperties": _one_or_list(figures)},
    }
    heading = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "qbench config"}
    return heading | _keys(top, required=["dataset"]) | {"$defs": definitions}
