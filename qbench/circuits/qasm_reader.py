"""Runs an OpenQASM 3 program on symbols, to collect its gates. It opens no file that it names."""

from collections import ChainMap
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
from openqasm3 import ast

from qbench.circuits.formulas import Angle, Tape
from qbench.circuits.qasm_gates import STANDARD, Operations, controlled, global_phase, inverted
from qbench.circuits.qasm_syntax import statements
from qbench.circuits.qasm_values import (
    CONSTANTS,
    Budget,
    Qubit,
    Scope,
    angle,
    members,
    unsupported,
    value,
    whole,
)
from qbench.errors import UserError, unknown

_REAL = ast.FloatType | ast.AngleType
_LIBRARIES = ("stdgates.inc", "qelib1.inc")


class Reader:
    """After construction, holds the program's `operations`, `n_qubits` and `n_inputs`."""

    def __init__(self, source: str) -> None:
        self.tape, self.n_qubits, self.n_inputs = Tape(), 0, 0
        self._globals = Scope(ChainMap({}, CONSTANTS), Budget())
        self._spend = self._globals.budget.spend
        self._gates: dict[str, ast.QuantumGateDefinition] = {}
        self._touched, self._measured = set[int](), set[int]()
        self._line = 0
        try:
            with np.errstate(all="raise", under="ignore"):
                self.operations = self._block(statements(source), self._globals)
        except RecursionError:
            raise UserError("a gate calls itself, or a statement is too long or deep.") from None
        except (ValueError, ArithmeticError) as error:
            raise UserError(f"line {self._line}: {error}" if self._line else str(error)) from None

    def _counted(self, operations: Operations) -> Operations:
        self._spend(len(operations))
        return operations

    def _size(self, node: ast.Expression, scope: Scope) -> int:
        if (size := whole(node, scope)) < 1:
            raise UserError(f"a size or a count must be 1 or more, not {size}.")
        self._spend(size)
        return size

    def _block(self, body: Iterable[Any], scope: Scope) -> Operations:
        operations: Operations = []
        self._spend(1)
        for statement in body:
            self._line = statement.span.start_line
            self._spend(1)
            operations += self._statement(statement, scope)
        return operations

    def _statement(self, node: Any, scope: Scope) -> Operations:
        match node:
            case ast.QuantumGate() | ast.QuantumPhase():
                return self._call(node, scope)
            case ast.ForInLoop():
                scopes = (scope.inner({node.identifier.name: turn}) for turn in _turns(node, scope))
                return [op for inner in scopes for op in self._block(node.block, inner)]
            case ast.Box():
                return self._block(node.body, scope.inner({}))
            case ast.QuantumGateDefinition():
                names = [identifier.name for identifier in node.arguments + node.qubits]
                if node.name.name in self._gates or len(set(names)) < len(names):
                    raise UserError(f"{node.name.name!r}, or a name in it, is declared twice.")
                self._gates[node.name.name] = node
            case ast.QuantumMeasurementStatement(measure=ast.QuantumMeasurement(qubit=qubits)):
                self._measured.update(self._qubits(qubits, scope))
            case ast.QuantumReset() if self._touched.isdisjoint(self._qubits(node.qubits, scope)):
                pass
            case ast.Include(filename=name) if name not in _LIBRARIES:
                raise UserError(f"only stdgates.inc can be included. Copy {name!r} into the file.")
            case ast.Include() | ast.QuantumBarrier() | ast.DelayInstruction():
                pass
            case ast.ClassicalDeclaration(type=ast.BitType(), init_expression=None):
                pass
            case _:
                name, content = self._declared(node, scope)
                if name in scope.names.maps[0]:
                    raise UserError(f"{name!r} is declared twice.")
                scope.names[name] = content
        return []

    def _declared(self, node: Any, scope: Scope) -> tuple[str, Any]:
        match node:
            case ast.QubitDeclaration():
                first = self.n_qubits
                self.n_qubits += self._size(node.size, scope) if node.size else 1
                qubits = [Qubit(number) for number in range(first, self.n_qubits)]
                return node.qubit.name, qubits if node.size else qubits[0]
            case ast.IODeclaration(io_identifier=ast.IOKeyword.input):
                return node.identifier.name, self._inputs(node.type, scope)
            case ast.ConstantDeclaration() | ast.ClassicalDeclaration() if node.init_expression:
                if isinstance(node.type, _REAL):
                    return node.identifier.name, angle(node.init_expression, scope)
                if isinstance(node.type, ast.IntType | ast.UintType):
                    return node.identifier.name, whole(node.init_expression, scope)
            case ast.AliasStatement():
                self._qubits(node.value, scope)
                return node.target.name, value(node.value, scope)
        raise unsupported(node)

    def _inputs(self, kind: Any, scope: Scope) -> Any:
        array = isinstance(kind, ast.ArrayType) and len(kind.dimensions) == 1
        if not isinstance(kind.base_type if array else kind, _REAL):
            raise UserError("an input must be a float, an angle, or an array of those.")
        first = self.n_inputs
        self.n_inputs += self._size(kind.dimensions[0], scope) if array else 1
        inputs = [self.tape.feature(column) for column in range(first, self.n_inputs)]
        return inputs if array else inputs[0]

    def _qubits(self, node: ast.QASMNode, scope: Scope) -> list[int]:
        found = value(node, scope)
        qubits = found if isinstance(found, list) else [found]
        if not qubits or not all(isinstance(qubit, Qubit) for qubit in qubits):
            raise UserError("a qubit is needed here.")
        self._spend(len(qubits) - 1)
        return [qubit.number for qubit in qubits]

    def _call(self, node: Any, scope: Scope) -> Operations:
        is_gate = isinstance(node, ast.QuantumGate)
        angles = [angle(each, scope) for each in (node.arguments if is_gate else [node.argument])]
        operands = [self._qubits(operand, scope) for operand in node.qubits]
        lengths = {len(operand) for operand in operands} - {1}
        if len(lengths) > 1:
            raise UserError("a gate's registers differ in size.")
        operations: Operations = []
        for turn in range(max(lengths, default=1)):
            qubits = [operand[turn % len(operand)] for operand in operands]
            self._spend(len(qubits))
            if len(set(qubits)) < len(qubits):
                raise UserError("a gate names one qubit twice.")
            if not self._measured.isdisjoint(qubits):
                raise UserError("a feature map cannot act on a qubit after measuring it.")
            self._touched.update(qubits)
            name = node.name.name if is_gate else None
            operations += self._modified(node.modifiers, name, angles, qubits, scope)
        return operations

    def _modified(
        self,
        modifiers: list[ast.QuantumGateModifier],
        name: str | None,
        angles: list[Angle],
        qubits: list[int],
        scope: Scope,
    ) -> Operations:
        if not modifiers:
            return self._gate(name, angles, qubits) if name else global_phase(angles[0])
        kind, argument = modifiers[0].modifier.name, modifiers[0].argument
        count = 0 if kind in ("inv", "pow") else self._size(argument, scope) if argument else 1
        if count > len(qubits):
            raise UserError(f"{count} controls need as many qubits.")
        operations = self._modified(modifiers[1:], name, angles, qubits[count:], scope)
        if not count:
            power = whole(argument, scope) if argument else -1
            self._spend(abs(power) * max(1, len(operations)))
            return (operations if power > 0 else inverted(operations)) * abs(power)
        for control in qubits[:count]:
            flip = STANDARD["x"].operations(control) * (kind == "negctrl")
            parts = (self._counted(controlled(control, [op])) for op in operations)
            operations = [*flip, *chain.from_iterable(parts), *flip]
        return operations

    def _gate(self, name: str, angles: list[Angle], qubits: list[int]) -> Operations:
        own = self._gates.get(name)
        if not own and name not in STANDARD:
            raise UserError(unknown("gate", name, [*self._gates, *STANDARD]))
        needed = (len(own.arguments), len(own.qubits)) if own else STANDARD[name][:2]
        if needed != (len(angles), len(qubits)):
            raise UserError(f"{name} takes {needed[0]} angle(s) and {needed[1]} qubit(s).")
        if not own:
            return self._counted(STANDARD[name].operations(*angles, *qubits))
        names = [identifier.name for identifier in own.arguments + own.qubits]
        bound = dict(zip(names, [*angles, *map(Qubit, qubits)], strict=True))
        operations = self._block(own.body, self._globals.inner(bound))
        if not {qubit for op in operations for qubit in op.qubits} <= set(qubits):
            raise UserError(f"{name} acts on a qubit that it was not given.")
        return operations


def _turns(loop: ast.ForInLoop, scope: Scope) -> Iterable[Any]:
    if not isinstance(loop.type, _REAL):
        return members(loop.set_declaration, scope)
    if isinstance(loop.set_declaration, ast.DiscreteSet):
        return [angle(member, scope) for member in loop.set_declaration.values]
    return map(float, members(loop.set_declaration, scope))
