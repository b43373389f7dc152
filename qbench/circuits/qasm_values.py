"""The value of an OpenQASM expression: a number, a formula of the inputs, or some qubits."""

import math
import operator
import re
from collections import ChainMap
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from openqasm3 import ast

from qbench.circuits.formulas import FUNCTIONS, OPERATORS, Angle, Formula
from qbench.errors import UserError, unknown

MOST_STEPS = 500_000  # of statements run, terms evaluated, gates made and qubits named
CONSTANTS = {
    **dict.fromkeys(["pi", "π"], math.pi),
    **dict.fromkeys(["tau", "τ"], math.tau),
    **dict.fromkeys(["euler", "ℇ"], math.e),
}
_ON_WHOLE_NUMBERS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: int(a / b),
    "%": lambda a, b: int(math.fmod(a, b)),
    "**": lambda a, b: int(float(a) ** b) if b >= 0 else float(a) ** b,
}
_LARGEST_WHOLE_NUMBER = 2**63


class Qubit(NamedTuple):
    number: int


class Budget:
    """A few lines of loops and definitions can stand for any amount of work."""

    def __init__(self) -> None:
        self._left = MOST_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise UserError(f"the program takes more than the limit of {MOST_STEPS:,} steps.")


@dataclass(frozen=True)
class Scope:
    names: ChainMap[str, Any]
    budget: Budget

    def inner(self, names: dict[str, Any]) -> "Scope":
        return Scope(self.names.new_child(names), self.budget)


def unsupported(node: ast.QASMNode) -> UserError:
    words = re.sub("(?<=.)(?=[A-Z][a-z])", " ", type(node).__name__).lower()
    return UserError(f"a feature map cannot use this {words}.")


def whole(node: ast.QASMNode, scope: Scope) -> int:
    found = value(node, scope)
    if not isinstance(found, int):
        raise UserError("an index, a size, a count or a power of a gate must be a whole number.")
    return found


def angle(node: ast.QASMNode, scope: Scope) -> Angle:
    found = _number(node, scope, in_angle=True)
    return found if isinstance(found, Formula) else float(found)


def members(node: ast.QASMNode, scope: Scope, length: int | None = None) -> range | list[int]:
    """Of a set, or of a range with both its ends. `length` is that of what it indexes."""
    if isinstance(node, ast.DiscreteSet):
        return [whole(member, scope) for member in node.values]
    if not isinstance(node, ast.RangeDefinition) or not (length or (node.start and node.end)):
        raise UserError("a loop needs a range with both ends, such as [0:3], or a set.")
    start, step, end = (
        whole(part, scope) if part else default
        for part, default in ((node.start, 0), (node.step, 1), (node.end, -1))
    )
    if not step:
        raise UserError("a range's step cannot be 0.")
    if length:  # a range counts from the end if negative, and checks the bounds
        start, end = range(length)[start], range(length)[end]
    return range(start, end + (1 if step > 0 else -1), step)


def _indexed(items: Any, index: Any, scope: Scope) -> Any:
    if not isinstance(items, list) or (isinstance(index, list) and len(index) > 1):
        raise UserError("only registers and input arrays take an index, and only one.")
    index = index[0] if isinstance(index, list) else index
    try:
        if isinstance(index, ast.RangeDefinition | ast.DiscreteSet):
            chosen = members(index, scope, len(items))
            scope.budget.spend(len(chosen))
            return [items[member] for member in chosen]
        return items[whole(index, scope)]
    except IndexError:
        raise UserError(f"an index is outside 0 to {len(items) - 1}.") from None


def _number(node: ast.QASMNode, scope: Scope, in_angle: bool) -> Any:
    found = value(node, scope, in_angle)
    if not isinstance(found, int | float | Formula):
        raise UserError("a number is needed here, not a qubit or an array.")
    return found


def _arithmetic(symbol: str, left: Any, right: Any, in_angle: bool) -> Any:
    if symbol not in _ON_WHOLE_NUMBERS:
        hint = " A power is written **." * (symbol == "^")
        raise UserError(f"a feature map cannot use the operator {symbol}.{hint}")
    if not (isinstance(left, int) and isinstance(right, int)):
        return OPERATORS.get(symbol, np.fmod)(left, right)
    result = _ON_WHOLE_NUMBERS[symbol](left, right)
    if symbol == "/" and in_angle and left % right:
        raise UserError(f"in OpenQASM, {left}/{right} is {result}. Write {left}.0/{right}.")
    if abs(result) > _LARGEST_WHOLE_NUMBER:
        raise UserError("a whole number is too large.")
    return result


def value(node: ast.QASMNode, scope: Scope, in_angle: bool = False) -> Any:
    scope.budget.spend(1)
    match node:
        case ast.IntegerLiteral() | ast.FloatLiteral():
            return node.value
        case ast.Identifier(name=name) if name.startswith("$"):
            raise UserError(f"{name} is a device's qubit. Export the circuit before transpiling.")
        case ast.Identifier(name=name):
            if name not in scope.names:
                raise UserError(unknown("name", name, scope.names))
            return scope.names[name]
        case ast.IndexExpression():
            return _indexed(value(node.collection, scope), node.index, scope)
        case ast.IndexedIdentifier(indices=[index]):
            return _indexed(value(node.name, scope), index, scope)
        case ast.UnaryExpression() if node.op.name == "-":
            return -_number(node.expression, scope, in_angle)
        case ast.BinaryExpression():
            left, right = (_number(side, scope, in_angle) for side in (node.lhs, node.rhs))
            return _arithmetic(node.op.name, left, right, in_angle)
        case ast.Cast(type=ast.FloatType()):
            return angle(node.argument, scope)
        case ast.FunctionCall(name=ast.Identifier(name="mod"), arguments=[left, right]):
            left, right = (_number(side, scope, in_angle) for side in (left, right))
            return _arithmetic("%", left, right, in_angle)
        case ast.FunctionCall(name=ast.Identifier(name=name)):
            if name not in FUNCTIONS:
                raise UserError(unknown("function", name, FUNCTIONS))
            if len(node.arguments) != FUNCTIONS[name].nin:
                raise UserError(f"{name} takes {FUNCTIONS[name].nin} argument(s).")
            return FUNCTIONS[name](*(angle(argument, scope) for argument in node.arguments))
    raise unsupported(node)
