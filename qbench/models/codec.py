"""Fitted stages as JSON and arrays, and back. Decoding builds stages and runs nothing else."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from qbench.errors import UserError
from qbench.stages.base import Stage


def _name_of(factory: type) -> str:
    """Without its module, so that a class can move within its package."""
    return f"{factory.__module__.partition('.')[0]}.{factory.__name__}"


def _descendants(base: type[Stage]) -> Iterator[type]:
    for child in base.__subclasses__():
        yield child
        yield from _descendants(child)


def _state(estimator: BaseEstimator) -> dict[str, Any]:
    """A Stage keeps its state in public names. Other estimators may keep some in private ones."""
    parameters, ours = estimator.get_params(deep=False), isinstance(estimator, Stage)
    return {
        name: value
        for name, value in vars(estimator).items()
        if name not in parameters and (not ours or (name.endswith("_") and name[0] != "_"))
    }


class Encoder:
    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []

    def estimator(self, estimator: BaseEstimator) -> dict[str, Any]:
        return {
            "class": _name_of(type(estimator)),
            "parameters": {k: self._value(v) for k, v in estimator.get_params(deep=False).items()},
            "state": {name: self._value(value) for name, value in _state(estimator).items()},
        }

    def _value(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            return [self._value(item) for item in value]
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            return {"mapping": {key: self._value(item) for key, item in value.items()}}
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            self.arrays.append(value)
            return {"array": len(self.arrays) - 1}
        if isinstance(value, Stage):
            return self.estimator(value)
        raise UserError(
            f"it holds a {type(value).__name__}, and a saved model is numbers, text and arrays."
        )


class Decoder:
    """`factories` are the model's registered stages. Loading them defines the Stages they use."""

    def __init__(self, arrays: Sequence[np.ndarray], factories: Sequence[type]) -> None:
        self._arrays = arrays
        self._classes = {_name_of(each): each for each in (*_descendants(Stage), *factories)}

    def estimator(self, stored: dict[str, Any]) -> BaseEstimator:
        parameters = {name: self._value(value) for name, value in stored["parameters"].items()}
        estimator = self._classes[stored["class"]](**parameters)
        vars(estimator).update({name: self._value(v) for name, v in stored["state"].items()})
        return estimator

    def _value(self, stored: Any) -> Any:
        match stored:
            case list():
                return [self._value(item) for item in stored]
            case {"mapping": items}:
                return {key: self._value(item) for key, item in items.items()}
            case {"array": index}:
                return self._arrays[index]
            case dict():
                return self.estimator(stored)
        return stored
