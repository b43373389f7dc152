"""Sections of a config that a pydantic model describes."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from qbench.config.nodes import Node
from qbench.errors import unknown
from qbench.parameters import explain, words_of

Section = TypeVar("Section", bound=BaseModel)


def _attempt(section: type[Section], values: dict[str, Any]) -> Section | ValidationError:
    try:
        return section.model_validate(values)
    except ValidationError as error:
        return error


def validated(section: type[Section], node: Node, what: str, *, as_text: bool = False) -> Section:
    """The section, or an error with the line of its first mistake."""
    fields = section.model_fields
    values = {
        key: item.plain(as_text=as_text or key == "baselines")
        for key, item in node.mapping(what, fields).items()
        # `none` unsets a key, except where it may be a label or a column's name.
        if as_text or not item.is_none
    }
    if isinstance(found := _attempt(section, values), section):
        return found
    assert isinstance(found, ValidationError)
    path = found.errors()[0]["loc"]
    problems = [problem for problem in found.errors() if problem["loc"][:1] == path[:1]]
    if not path:
        raise node.error(explain(what, values, problems, []))
    key = str(path[0])
    for problem in problems:
        if problem["type"] == "extra_forbidden":
            inner = words_of(fields[key].annotation)
            raise node.find(problem["loc"]).error(unknown("key", problem["loc"][-1], inner))
    words = words_of(fields[key].annotation)
    raise node.find(path).error(explain(key, values.get(key), problems, words))
