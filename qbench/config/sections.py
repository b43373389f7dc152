"""Sections of a config that a pydantic model describes."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from qbench.config.nodes import LocatedError, Node
from qbench.errors import unknown
from qbench.parameters import explain, words_of

Section = TypeVar("Section", bound=BaseModel)


def _mistake(
    section: type[BaseModel], node: Node, values: dict[str, Any], problems: list[Any]
) -> LocatedError:
    """The first faulty key's. Of a union, pydantic reports a problem for each member."""
    path = problems[0]["loc"]
    key, own = path[0], [problem for problem in problems if problem["loc"][:1] == path[:1]]
    words = words_of(section.model_fields[key].annotation)
    for problem in own:
        if problem["type"] == "extra_forbidden":
            return node.find(problem["loc"]).error(unknown("key", problem["loc"][-1], words))
    return node.find(path).error(explain(key, values.get(key), own, words))


def validated(section: type[Section], node: Node, what: str, *, as_text: bool = False) -> Section:
    """The section, or an error with the line of its first mistake."""
    values = {
        key: item.plain(as_text=as_text or key == "baselines")
        for key, item in node.mapping(what, section.model_fields).items()
        # `none` unsets a key, except where it may be a label or a column's name.
        if as_text or not item.is_none
    }
    try:
        found = section.model_validate(values)
    except ValidationError as error:
        if (problems := error.errors())[0]["loc"]:
            raise _mistake(section, node, values, problems) from None
        raise node.error(explain(what, values, problems, [])) from None
    for key, value in values.items():
        if isinstance(value, bool) and not isinstance(getattr(found, key), bool):
            raise node.find([key]).error(f"{key} should be a number, not {value}.")
    return found
