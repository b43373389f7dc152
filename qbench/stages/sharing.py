"""Work that a stage's candidates have in common, such as one ranking for every `n_features`."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
Memory = dict[Hashable, Any]

_memory: ContextVar[Memory | None] = ContextVar("memory", default=None)


@contextmanager
def remembering(memory: Memory) -> Iterator[None]:
    token = _memory.set(memory)
    try:
        yield
    finally:
        _memory.reset(token)


def is_shared(*arguments: Any) -> bool:
    """Whether a `shared` function's result would be kept. A search's own matrices are read-only."""
    changeable = (getattr(each, "ndim", 0) == 2 and each.flags.writeable for each in arguments)
    return _memory.get() is not None and not any(changeable)


def _key(argument: Any) -> Hashable:
    if not isinstance(argument, np.ndarray):
        return argument
    return id(argument) if argument.ndim == 2 else argument.tobytes()


def shared(function: Function) -> Function:
    """In a search, compute a pure function of the rows once for all candidates of a stage.

    Arguments are arrays or hashable. Arrays in the result become read-only, and can be passed on.
    """

    @wraps(function)
    def once(*arguments: Any) -> Any:
        if (memory := _memory.get()) is None or not is_shared(*arguments):
            return function(*arguments)
        if (key := (function, *map(_key, arguments))) not in memory:
            result = function(*arguments)
            for part in result if isinstance(result, tuple) else [result]:
                if isinstance(part, np.ndarray):
                    part.flags.writeable = False
            memory[key] = result, arguments  # while these live, no other matrix has their ids
        return memory[key][0]

    return cast(Function, once)
