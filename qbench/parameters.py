"""A constructor's annotations are its schema: configs and Python calls are checked against them."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from annotated_types import Ge, Gt, Le, Lt
from pydantic import AllowInfNan, BaseModel, ConfigDict, TypeAdapter, ValidationError

from qbench.errors import UserError, unknown

Count = Annotated[int, Ge(1)]
Positive = Annotated[float, Gt(0), AllowInfNan(False)]
NonNegative = Annotated[float, Ge(0), AllowInfNan(False)]
Fraction = Annotated[float, Gt(0), Lt(1)]
Probability = Annotated[float, Ge(0), Le(1)]
Seed = Annotated[int, Ge(0), Lt(2**32)] | None

_WISHES = {
    "sequence_str": "a list",
    "tuple_type": "a list",
    "dict_type": "`key: value` pairs",
    "string_type": "one name or text",
}


@cache
def parameters_of(factory: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The keys that a class or function takes in a config, with their annotations evaluated."""
    try:
        hints = get_type_hints(
            factory.__init__ if inspect.isclass(factory) else factory, include_extras=True
        )
    except NameError:  # annotations that exist for type checkers alone
        hints = {}
    return {
        name: parameter.replace(annotation=hints.get(name, Any))
        for name, parameter in inspect.signature(factory).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


@cache
def adapter(factory: Callable[..., Any], name: str) -> TypeAdapter[Any]:
    """pydantic's validator for one parameter."""
    annotation = parameters_of(factory)[name].annotation
    return TypeAdapter(annotation, config=ConfigDict(arbitrary_types_allowed=True))


def words_of(annotation: Any) -> list[str]:
    """Every literal word that an annotation allows, and the keys of any mapping in it."""
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        return list(annotation.model_fields)
    if get_origin(annotation) is Literal:
        return [word for word in get_args(annotation) if isinstance(word, str)]
    return [word for part in get_args(annotation) for word in words_of(part)]


def _wish(problem: Any) -> str:
    if problem["msg"].endswith("of Sequence"):
        return "a list"
    said = problem["msg"].removeprefix("Input should be ").split(", unable")[0].split(", got")[0]
    return _WISHES.get(problem["type"], said)


def explain(name: str, value: Any, problems: Sequence[Any], words: list[str]) -> str:
    """One sentence from pydantic's complaints, of which a union has one for each member."""
    if len(words) > 1 and isinstance(value, str):
        return unknown(name, value, words)
    wishes = dict.fromkeys(map(_wish, problems))
    if ours := [wish for wish in wishes if wish.startswith("Value error, ")]:
        return f"{name}: {ours[0].removeprefix('Value error, ')}"
    return f"{name} should be {' or '.join(wishes)}, not {value!r}."


def checked(factory: Callable[..., Any], name: str, value: Any) -> Any:
    """`value` as the parameter's type, or an error that says what would do."""
    known = parameters_of(factory)
    if name not in known:
        raise UserError(unknown("parameter", name, known))
    try:
        converted = adapter(factory, name).validate_python(value)
    except ValidationError as error:
        words = words_of(known[name].annotation)
        raise UserError(explain(name, value, error.errors(), words)) from None
    if isinstance(value, bool) and not isinstance(converted, bool):
        raise UserError(f"{name} should be a number, not {value}.")
    return converted
