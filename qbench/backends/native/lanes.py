"""Eight complex numbers, one a sample, as a single value in compiled code.

Real and imaginary parts each fill one LLVM vector, so `+`, `-` and `*` on lanes are vector
instructions on every processor, whatever the loop vectoriser would have made of the loop around
them. A buffer of lanes is a float array of shape (n, 2, WIDTH).
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from qbench.arrays import Floats
from qbench.jit import compiled

WIDTH = 8
BYTES = 16 * WIDTH

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_PAIR = ir.LiteralStructType([_VECTOR, _VECTOR])
_TWO_PI_REMAINDER = 2.4492935982947064e-16  # 2π less its nearest double


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _PAIR)


class Vector:
    """An LLVM vector with Python's operators, so that the formulas below read as formulas."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    @staticmethod
    def filled(builder: Any, number: Any) -> "Vector":
        first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
        return Vector(builder, first).shuffled([0] * WIDTH)

    @staticmethod
    def address(builder: Any, numbers: Any, offset: Any) -> Any:
        """A pointer to the vector that begins at `numbers[offset]`."""
        return builder.bitcast(builder.gep(numbers, [offset]), _VECTOR.as_pointer())

    def like(self, other: "Vector | float") -> "Vector":
        if isinstance(other, Vector):
            return other
        return Vector(self.builder, ir.Constant(_VECTOR, [float(other)] * WIDTH))

    def _apply(self, instruction: Any, other: "Vector | float") -> "Vector":
        value = instruction(self.value, self.like(other).value, flags=["contract"])
        return Vector(self.builder, value)

    def __add__(self, other: "Vector | float") -> "Vector":
        return self._apply(self.builder.fadd, other)

    def __sub__(self, other: "Vector | float") -> "Vector":
        return self._apply(self.builder.fsub, other)

    def __mul__(self, other: "Vector | float") -> "Vector":
        return self._apply(self.builder.fmul, other)

    def call(self, name: str, *others: "Vector | float") -> "Vector":
        values = [self.value, *(self.like(other).value for other in others)]
        signature = ir.FunctionType(_VECTOR, [_VECTOR] * len(values))
        function = cgutils.get_or_insert_function(
            self.builder.module, signature, f"llvm.{name}.v{WIDTH}f64"
        )
        return Vector(self.builder, self.builder.call(function, values))

    def fenced(self) -> "Vector":
        """The same value, with its origin hidden from the optimiser."""
        return self.call("arithmetic.fence")

    def shuffled(self, order: list[int]) -> "Vector":
        mask = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), order)
        return Vector(self.builder, self.builder.shuffle_vector(self.value, self.value, mask))


def _lowered(formula: Callable[..., tuple[Vector, Vector]], *kinds: Any) -> Any:
    """An intrinsic's signature and code. `formula` gets two vectors for lanes, one for a float."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = []
        for kind, argument in zip(kinds, arguments, strict=True):
            if kind == _LANES:
                vectors += [Vector(builder, builder.extract_value(argument, i)) for i in (0, 1)]
            else:
                vectors.append(Vector.filled(builder, argument))
        return cgutils.pack_struct(builder, [part.value for part in formula(*vectors)])

    return _LANES(*kinds), generate


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Pointers to the real and the imaginary vector of `buffer[index]`."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    offset = builder.mul(arguments[1], arguments[1].type(2 * WIDTH))
    return [Vector.address(builder, data, builder.add(offset, offset.type(k))) for k in (0, WIDTH)]


@intrinsic
def load(typing: Any, buffer: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments)
        return cgutils.pack_struct(builder, [builder.load(at, align=8) for at in addresses])

    return _LANES(buffer, types.intp), generate


@intrinsic
def store(typing: Any, buffer: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for part, address in enumerate(_addresses(context, builder, signature, arguments)):
            builder.store(builder.extract_value(arguments[2], part), address, align=8)
        return context.get_dummy_value()

    return types.none(buffer, types.intp, _LANES), generate


@intrinsic
def broadcast(typing: Any, real: Any, imaginary: Any) -> Any:
    return _lowered(lambda a, b: (a, b), types.float64, types.float64)


@intrinsic
def conjugate(typing: Any, value: Any) -> Any:
    return _lowered(lambda a, b: (a, b * -1), _LANES)


@intrinsic
def swap_neighbours(typing: Any, value: Any) -> Any:
    """Exchange lanes 2k and 2k + 1."""
    order = [lane ^ 1 for lane in range(WIDTH)]
    return _lowered(lambda a, b: (a.shuffled(order), b.shuffled(order)), _LANES)


@intrinsic
def phase(typing: Any, angle: Any) -> Any:
    """exp(ix) of the real part x, to a few units in the last place."""

    def formula(x: Vector, _: Vector) -> tuple[Vector, Vector]:
        turns = (x * (0.5 / math.pi)).call("rint")
        reduced = turns.call("fma", -_TWO_PI_REMAINDER, turns.call("fma", -2 * math.pi, x))
        # Taylor's series for a quarter of the angle, then two doublings.
        quarter = reduced * 0.25
        square, cosine, sine = quarter * quarter, x.like(0), x.like(0)
        for k in range(8, -1, -1):
            cosine = cosine * square + (-1) ** k / math.factorial(2 * k)
            sine = sine * square + (-1) ** k / math.factorial(2 * k + 1)
        sine = sine * quarter
        for _doubling in range(2):
            cosine, sine = cosine * cosine - sine * sine, cosine * sine * 2
        return cosine, sine

    return _lowered(formula, _LANES)


def _define(operation: Any, right_kind: Any, formula: Callable[..., Any]) -> None:
    """Give lanes a binary operator."""
    apply = intrinsic(lambda typing, left, right: _lowered(formula, _LANES, right_kind))

    @overload(operation, jit_options={"forceinline": True})
    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the signatures
        if left == _LANES and right == right_kind:
            return lambda left, right: apply(left, right)
        return None


_define(operator.add, _LANES, lambda a, b, c, d: (a + c, b + d))
_define(operator.sub, _LANES, lambda a, b, c, d: (a - c, b - d))
_define(operator.mul, _LANES, lambda a, b, c, d: (a * c - b * d, a * d + b * c))
_define(operator.mul, types.float64, lambda a, b, factor: (a * factor, b * factor))


def allocate(count: int) -> Floats:
    """An uninitialised buffer that starts on a cache line."""
    raw = np.empty((2 * count + 1) * WIDTH)
    start = -raw.ctypes.data % 64 // 8
    return raw[start : start + 2 * count * WIDTH].reshape(count, 2, WIDTH)


@compiled
def gather(rows: Floats, first: int, buffer: Floats) -> None:
    """Put WIDTH rows of a real matrix into the lanes. The last row fills any left over."""
    for lane in range(WIDTH):
        row = min(first + lane, len(rows) - 1)
        for column in range(rows.shape[1]):
            buffer[column, 0, lane] = rows[row, column]
            buffer[column, 1, lane] = 0.0
