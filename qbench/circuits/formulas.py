"""Angles as formulas of the features: evaluated for a whole batch, or written as OpenQASM."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from qbench.arrays import Floats

OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.true_divide,
    "**": np.power,
}
FUNCTIONS: dict[str, np.ufunc] = {
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "exp", "log", "sqrt", "floor")},
    **{name: getattr(np, name) for name in ("arcsin", "arccos", "arctan")},
    "ceiling": np.ceil,
    "mod": np.fmod,
    # Not OpenQASM, but Qiskit writes them.
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "abs": np.absolute,
    "sign": np.sign,
}
_SPELLINGS = {np.negative: "-"} | {
    function: name for name, function in reversed((OPERATORS | FUNCTIONS).items())
}
_NEUTRAL: dict[np.ufunc, float] = {np.add: 0.0, np.multiply: 1.0}
_LONGEST_TEXT = 10_000


class Formula(NDArrayOperatorsMixin):
    """A symbol that notes on its tape whatever arithmetic is done with it."""

    def __init__(self, tape: "Tape", index: int) -> None:
        self.tape, self.index = tape, index

    def __array_ufunc__(self, function: np.ufunc, method: str, *operands: Any, **_: Any) -> Any:
        if any(np.ndim(operand) for operand in operands if not isinstance(operand, Formula)):
            return np.frompyfunc(function, function.nin, 1)(*map(_boxed, operands))
        if isinstance(operands[0], float) and operands[0] == _NEUTRAL.get(function):
            return self
        if function is np.square:
            return self**2
        if method != "__call__" or function not in _SPELLINGS:
            return NotImplemented
        return self.tape.note(function, tuple(map(self.tape.index_of, operands)))

    def __getattr__(self, name: str) -> Callable[[], "Formula"]:
        """numpy applies `exp` to an array of objects by calling each one's `exp`."""
        if name not in FUNCTIONS:
            raise AttributeError(name)
        return partial(FUNCTIONS[name], self)


def _boxed(operand: Any) -> np.ndarray:
    return np.array(operand, dtype=object)


Angle = Formula | float


class Tape:
    """Steps in an order in which they can be computed. Equal formulas are one step."""

    def __init__(self) -> None:
        # A function with the indices of its operands, or "feature" or "number" with its value.
        self._steps: list[tuple[Any, Any]] = []
        self._indices: dict[tuple[Any, Any], int] = {}

    def note(self, kind: Any, content: Any) -> Formula:
        index = self._indices.setdefault((kind, content), len(self._steps))
        if index == len(self._steps):
            self._steps.append((kind, content))
        return Formula(self, index)

    def feature(self, column: int) -> Formula:
        return self.note("feature", column)

    def index_of(self, angle: Angle) -> int:
        return (angle if isinstance(angle, Formula) else self.note("number", float(angle))).index

    def _needed(self, outputs: Sequence[int]) -> list[tuple[int, Any, Any]]:
        needed = set(outputs)
        for index, (kind, content) in reversed(list(enumerate(self._steps))):
            if index in needed and callable(kind):
                needed.update(content)
        return [(index, *self._steps[index]) for index in sorted(needed)]

    def evaluator(self, outputs: Sequence[int]) -> Callable[[Floats], Floats]:
        """From rows of features, or one row of symbols, to a column for each of these steps."""
        steps, kept = self._needed(outputs), set(outputs)
        last_use = {
            operand: index
            for index, kind, content in steps
            if callable(kind)
            for operand in content
            if operand not in kept
        }

        def evaluate(X: Floats) -> Floats:
            symbolic, values = X.dtype == object, dict[int, Any]()
            features = X[0] if symbolic else np.ascontiguousarray(X.T)
            for index, kind, content in steps:
                if callable(kind):
                    values[index] = kind(*[values[operand] for operand in content])
                    for operand in content:
                        if last_use.get(operand) == index:
                            values.pop(operand, None)
                else:
                    values[index] = features[content] if kind == "feature" else content
            columns = np.empty((len(outputs), len(X)), object if symbolic else float)
            for column, index in zip(columns, outputs, strict=True):
                column[:] = values[index]
            return np.ascontiguousarray(columns.T)

        return evaluate

    def texts(self, outputs: Sequence[int], names: Sequence[str]) -> list[str]:
        """These steps as expressions in features of these names."""
        bare: dict[int, str] = {}
        nested: dict[int, str] = {}
        for index, kind, content in self._needed(outputs):
            if kind == "feature":
                text = names[content]
            elif kind == "number":
                text = "pi" if content == np.pi else repr(content)
            elif (name := _SPELLINGS[kind]) in FUNCTIONS:
                text = f"{name}({', '.join(bare[operand] for operand in content)})"
            elif kind is np.negative:
                text = f"-{nested[content[0]]}"
            else:
                text = f" {name} ".join(nested[operand] for operand in content)
            if len(text) > _LONGEST_TEXT:
                raise OverflowError("a formula is too long to write out.")
            compound = text.startswith("-") or kind in OPERATORS.values()
            bare[index], nested[index] = text, f"({text})" if compound else text
        return [bare[index] for index in outputs]
