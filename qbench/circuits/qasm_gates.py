"""OpenQASM's standard gates and modifiers, in terms of H, CX and Pauli rotations."""

from collections import defaultdict
from collections.abc import Callable
from itertools import groupby
from math import pi
from typing import NamedTuple

from qbench.circuits.circuit import Circuit, Layer
from qbench.circuits.formulas import Angle, Formula, Tape

_WIDEST = 32  # qubits of a joint rotation: no state of more would fit in memory


class Operation(NamedTuple):
    """A gate as `Layer` names it. The empty Pauli string is a phase, which a control can reveal."""

    name: str
    qubits: tuple[int, ...]
    angle: Angle | None = None


Operations = list[Operation]


def inverted(operations: Operations) -> Operations:
    return [op if op.angle is None else op._replace(angle=-op.angle) for op in operations[::-1]]


def controlled(control: int, operations: Operations) -> Operations:
    result = []
    for name, qubits, angle in operations:
        if angle is not None:
            result.append(Operation(name, qubits, angle / 2))
            result.append(Operation(f"Z{name}", (control, *qubits), -angle / 2))
            continue
        # Both H and CX are a Z, with any control, in another basis.
        target, flip = qubits[-1], _phase(pi, qubits[-1])
        turn = [Operation("Y", qubits, -pi / 4) if name == "h" else Operation("h", (target,))]
        flip = controlled(qubits[0], flip) if name == "cx" else flip
        result += turn + controlled(control, flip) + inverted(turn)
    return result


def global_phase(angle: Angle) -> Operations:
    return [Operation("", (), -2 * angle)]


def _phase(angle: Angle, qubit: int) -> Operations:
    return [*global_phase(angle / 2), Operation("Z", (qubit,), angle)]


def _root(axis: str, angle: float) -> Callable[[int], Operations]:
    return lambda qubit: [*global_phase(angle / 2), Operation(axis, (qubit,), angle)]


def _rotation(axes: str) -> Callable[..., Operations]:
    return lambda angle, *qubits: [Operation(axes, qubits, angle)]


def _u(theta: Angle, phi: Angle, lam: Angle, qubit: int) -> Operations:
    return [*_phase(lam, qubit), Operation("Y", (qubit,), theta), *_phase(phi, qubit)]


def _cx(control: int, target: int) -> Operations:
    return [Operation("cx", (control, target))]


def _cx_within(before: Operation) -> Callable[[int, int], Operations]:
    def gate(control: int, target: int) -> Operations:
        turn = [before._replace(qubits=(target,))]
        return turn + _cx(control, target) + inverted(turn)

    return gate


def _ccx(first: int, second: int, target: int) -> Operations:
    return controlled(first, _cx(second, target))


def _controlled_by_first(gate: Callable[..., Operations]) -> Callable[..., Operations]:
    return lambda *values: controlled(values[-2], gate(*values[:-2], values[-1]))


class Standard(NamedTuple):
    n_angles: int
    n_qubits: int
    operations: Callable[..., Operations]  # from the angles, then the qubits


_ROOTS = {"x": pi, "y": pi, "z": pi, "sx": pi / 2, "sxdg": -pi / 2}
_PHASES = {"s": pi / 2, "sdg": -pi / 2, "t": pi / 4, "tdg": -pi / 4}
STANDARD = {
    "id": Standard(0, 1, lambda qubit: []),
    "h": Standard(0, 1, lambda qubit: [Operation("h", (qubit,))]),
    **{name: Standard(0, 1, _root(name.strip("sdg").upper(), a)) for name, a in _ROOTS.items()},
    **{name: Standard(0, 1, _root("Z", angle)) for name, angle in _PHASES.items()},
    **{
        f"r{axes.lower()}": Standard(1, len(axes), _rotation(axes))
        for axes in ("X", "Y", "Z", "XX", "YY", "ZZ", "ZX")
    },
    **dict.fromkeys(["p", "phase", "u1"], Standard(1, 1, _phase)),
    **dict.fromkeys(["U", "u", "u3"], Standard(3, 1, _u)),
    "u2": Standard(2, 1, lambda phi, lam, qubit: _u(pi / 2, phi, lam, qubit)),
    **dict.fromkeys(["cx", "CX"], Standard(0, 2, _cx)),
    "cy": Standard(0, 2, _cx_within(Operation("Z", (), -pi / 2))),
    "cz": Standard(0, 2, _cx_within(Operation("h", ()))),
    "ch": Standard(0, 2, lambda a, b: controlled(a, [Operation("h", (b,))])),
    **{f"cr{a.lower()}": Standard(1, 2, _controlled_by_first(_rotation(a))) for a in "XYZ"},
    **dict.fromkeys(["cp", "cphase", "cu1"], Standard(1, 2, _controlled_by_first(_phase))),
    "cu3": Standard(3, 2, _controlled_by_first(_u)),
    "cu": Standard(4, 2, lambda t, f, m, g, a, b: controlled(a, global_phase(g) + _u(t, f, m, b))),
    "swap": Standard(0, 2, lambda a, b: _cx(a, b) + _cx(b, a) + _cx(a, b)),
    "ccx": Standard(0, 3, _ccx),
    "cswap": Standard(0, 3, lambda c, a, b: _cx(b, a) + _ccx(c, a, b) + _cx(b, a)),
}


def _is_quarter_turn(operation: Operation, sign: int) -> bool:
    name, _, angle = operation
    return name == "X" and not isinstance(angle, Formula) and angle == sign * pi / 2


def _conjugated(before: Operation, middle: Operation, after: Operation) -> Operation | None:
    """The one joint rotation that these three amount to, if they are how one is spelt out."""
    target = after.qubits[-1]
    axes = dict(zip(middle.qubits, middle.name, strict=False))
    if before.qubits != after.qubits or middle.angle is None or axes[target] != "Z":
        return None
    if before.name == after.name == "cx" and after.qubits[0] not in axes and len(axes) < _WIDEST:
        axes = {after.qubits[0]: "Z"} | axes
    elif len(axes) > 1 and before.name == after.name == "h":
        axes[target] = "X"
    elif len(axes) > 1 and _is_quarter_turn(before, 1) and _is_quarter_turn(after, -1):
        axes[target] = "Y"
    else:
        return None
    return Operation("".join(axes.values()), tuple(axes), middle.angle)


def _folded(operations: Operations) -> Operations:
    """With CX ladders folded back into joint rotations, which simulators apply far faster."""
    kept: dict[int, Operation] = {}
    history: dict[int, list[int]] = defaultdict(list)  # of each qubit, as keys of `kept`
    for place, operation in enumerate(operations):
        *controls, target = operation.qubits
        if len(history[target]) >= 2:
            before, middle = history[target][-2:]
            joint = _conjugated(kept[before], kept[middle], operation)
            if joint and all(history[control][-1] == before for control in controls):
                del kept[before], history[target][-2]
                kept[middle] = joint
                for control in controls:
                    history[control][-1] = middle
                continue
        kept[place] = operation
        for qubit in operation.qubits:
            history[qubit].append(place)
    return list(kept.values())


def as_circuit(n_qubits: int, operations: Operations, tape: Tape) -> tuple[Circuit, list[int]]:
    """The circuit, and for each column of its angles the step of `tape` that fills it."""
    column_of: dict[int, int] = {}
    layers = []
    for name, run in groupby(_folded([op for op in operations if op.qubits]), lambda op: op.name):
        gates = list(run)
        steps = [tape.index_of(op.angle) for op in gates if op.angle is not None]
        columns = tuple(column_of.setdefault(step, len(column_of)) for step in steps)
        layers.append(Layer(name, tuple(op.qubits for op in gates), columns))
    return Circuit(n_qubits, tuple(layers)), list(column_of)
