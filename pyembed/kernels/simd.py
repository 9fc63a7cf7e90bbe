"""A numba type for eight floats in one register, which LLVM lowers to AVX2, SSE or NEON.

Every sum has a fixed order here. Leaving that to the auto-vectoriser would need fast-math, whose
results change with the compiler.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8

# Names for annotations: these values exist only inside compiled code.
Vector = Any
Pointer = Any

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="float32x8")


_vector = _VectorType()
_pointer = types.CPointer(types.float32)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _instruction(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn a function that emits LLVM instructions into one that kernels can call."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            result = emit(builder, *values)
            return context.get_dummy_value() if signature.return_type is types.void else result

        # numba reads the number of arguments from the typing function's own signature.
        typings: list[Callable[..., Any]] = [
            lambda _, a: (signature, generate),
            lambda _, a, b: (signature, generate),
            lambda _, a, b, c: (signature, generate),
        ]
        return intrinsic(typings[len(signature.args) - 1])

    return define


def _integers(value: int) -> Any:
    return ir.Constant(_INTS, [value] * LANES)


def _shuffle(builder: Any, a: Any, b: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(_INTS, list(lanes)))


def _spread(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, scalar, _INT(0)), empty, [0] * LANES)


def _address(builder: Any, pointer: Any, offset: Any, kind: Any = _FLOATS) -> Any:
    return builder.bitcast(builder.gep(pointer, [offset]), kind.as_pointer())


def _call(builder: Any, name: str, result: Any, values: Sequence[Any]) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _start(_: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    return types.CPointer(array.dtype)(array), generate


# A pointer to an array's first element. Unlike the array, it carries no reference count.
start: Any = intrinsic(_start)


def _scratch(builder: Any, kind: Any, count: Any) -> Any:
    space = builder.alloca(kind, size=count)
    space.align = 64
    return space


@_instruction(_pointer(types.intp))
def scratch_floats(builder: Any, count: Any) -> Any:
    """Room on the stack. numba would free an array as soon as only a pointer to it was in use."""
    return _scratch(builder, ir.FloatType(), count)


@_instruction(types.CPointer(types.int64)(types.intp))
def scratch_integers(builder: Any, count: Any) -> Any:
    return _scratch(builder, ir.IntType(64), count)


@_instruction(_pointer(_pointer, types.intp))
def shifted(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.gep(pointer, [offset])


@_instruction(_vector(_pointer, types.intp))
def load(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.load(_address(builder, pointer, offset), align=4)


@_instruction(types.void(_pointer, types.intp, _vector))
def store(builder: Any, pointer: Any, offset: Any, value: Any) -> None:
    builder.store(value, _address(builder, pointer, offset), align=4)


def _prefetch(builder: Any, pointer: Any, offset: Any) -> None:
    address = _address(builder, pointer, offset, ir.IntType(8))
    read, keep_in_all_caches, data = _INT(0), _INT(3), _INT(1)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, read, keep_in_all_caches, data])


prefetch = _instruction(types.void(_pointer, types.intp))(_prefetch)
prefetch_id = _instruction(types.void(types.CPointer(types.int32), types.intp))(_prefetch)


@_instruction(types.intp(types.intp))
def opaque(builder: Any, value: Any) -> Any:
    """Return `value`, hiding it from LLVM.

    A loop whose counter passes through here is not unrolled. Unrolling the tile loops runs them
    out of registers, and short loops spend longer choosing among unrolled versions than working.
    """
    identity = ir.FunctionType(value.type, [value.type])
    return builder.asm(identity, "", "=r,0", [value], side_effect=False)


@_instruction(_vector(types.float32))
def splat(builder: Any, value: Any) -> Any:
    return _spread(builder, value)


@_instruction(types.float32(_vector, types.intp))
def lane(builder: Any, vector: Any, index: Any) -> Any:
    return builder.extract_element(vector, index)


@_instruction(_vector(types.intp))
def first_lanes(builder: Any, count: Any) -> Any:
    """1 in the first `count` lanes and 0 in the others."""
    numbers = ir.Constant(_INTS, list(range(LANES)))
    below = builder.icmp_signed("<", numbers, _spread(builder, builder.trunc(count, _INT)))
    return builder.uitofp(below, _FLOATS)


@_instruction(_vector(types.CPointer(types.int32), types.intp, types.int32))
def differs(builder: Any, pointer: Any, offset: Any, value: Any) -> Any:
    """1 in each lane whose integer is not `value`, and 0 in the others."""
    integers = builder.load(_address(builder, pointer, offset, _INTS), align=4)
    return builder.uitofp(builder.icmp_signed("!=", integers, _spread(builder, value)), _FLOATS)


@_instruction(_vector(_vector, _vector, _vector))
def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return _call(builder, "llvm.fmuladd.v8f32", _FLOATS, [a, b, c])


@_instruction(_vector(_vector, _vector, _vector))
def clamp(builder: Any, value: Any, low: Any, high: Any) -> Any:
    value = builder.select(builder.fcmp_ordered("<", value, low), low, value)
    return builder.select(builder.fcmp_ordered(">", value, high), high, value)


@_instruction(_vector(_vector, _vector))
def add_neighbours(builder: Any, a: Any, b: Any) -> Any:
    """(a0+a1, a2+a3, b0+b1, b2+b3), and likewise in the upper half."""
    even = [0, 2, 8, 10, 4, 6, 12, 14]
    odd = [index + 1 for index in even]
    return builder.fadd(_shuffle(builder, a, b, even), _shuffle(builder, a, b, odd))


@_instruction(_vector(_vector, _vector))
def add_halves(builder: Any, a: Any, b: Any) -> Any:
    """The sum of the two halves of `a`, then that of the two halves of `b`."""
    lower = [0, 1, 2, 3, 8, 9, 10, 11]
    upper = [index + 4 for index in lower]
    return builder.fadd(_shuffle(builder, a, b, lower), _shuffle(builder, a, b, upper))


@_instruction(_vector(_vector))
def low_bits_as_power_of_two(builder: Any, value: Any) -> Any:
    """2 ** n, where n is the small signed integer held in each float's lowest bits."""
    biased = builder.add(builder.bitcast(value, _INTS), _integers(127))
    return builder.bitcast(builder.shl(biased, _integers(23)), _FLOATS)


@_instruction(_vector(_vector))
def exponent(builder: Any, value: Any) -> Any:
    """n, for a positive float written as m * 2 ** n with m in [1, 2)."""
    biased = builder.lshr(builder.bitcast(value, _INTS), _integers(23))
    return builder.sitofp(builder.sub(biased, _integers(127)), _FLOATS)


@_instruction(_vector(_vector))
def mantissa(builder: Any, value: Any) -> Any:
    """m, for a positive float written as m * 2 ** n with m in [1, 2)."""
    fraction = builder.and_(builder.bitcast(value, _INTS), _integers(0x007FFFFF))
    return builder.bitcast(builder.or_(fraction, _integers(0x3F800000)), _FLOATS)


@_instruction(_vector(_vector))
def rough_inverse_root(builder: Any, value: Any) -> Any:
    """1 / sqrt(value) to 4%, from the float's bits. The instruction for it differs by maker."""
    halved = builder.lshr(builder.bitcast(value, _INTS), _integers(1))
    return builder.bitcast(builder.sub(_integers(0x5F375A86), halved), _FLOATS)


@_instruction(_vector(_vector))
def square_root(builder: Any, value: Any) -> Any:
    return _call(builder, "llvm.sqrt.v8f32", _FLOATS, [value])


def _define_operator(python_operator: Any, opcode: str) -> None:
    apply = _instruction(_vector(_vector, _vector))(
        lambda builder, a, b: getattr(builder, opcode)(a, b)
    )
    overload(python_operator, jit_options={"forceinline": True})(
        lambda a, b: (lambda a, b: apply(a, b)) if a == b == _vector else None
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
