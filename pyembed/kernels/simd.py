"""numba types for 8 and for 16 floats, which LLVM lowers to AVX-512, AVX2, SSE or NEON.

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
WIDE = 16  # lanes of a wide vector: one register of AVX-512, and one cache line

# Names for annotations: these values exist only inside compiled code.
Vector = Any
Pointer = Any

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_WIDE_FLOATS = ir.VectorType(ir.FloatType(), WIDE)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(name=f"float32x{lanes}")


_vector, _wide = _VectorType(LANES), _VectorType(WIDE)
_pointer, _id_pointer = types.CPointer(types.float32), types.CPointer(types.int32)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, ir.VectorType(ir.FloatType(), numba_type.lanes))


def _intrinsic(typed: Callable[..., Any], n_arguments: int) -> Any:
    # numba reads the number of arguments from the typing function's own signature.
    typings: list[Callable[..., Any]] = [
        lambda _, a: typed(a),
        lambda _, a, b: typed(a, b),
        lambda _, a, b, c: typed(a, b, c),
    ]
    return intrinsic(typings[n_arguments - 1])


def _instruction(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn a function that emits LLVM instructions into one that kernels can call."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            result = emit(builder, *values)
            return context.get_dummy_value() if signature.return_type is types.void else result

        return _intrinsic(lambda *_: (signature, generate), len(signature.args))

    return define


def _lanewise(emit: Callable[..., Any]) -> Any:
    """Like `_instruction`, for vectors of either width. A number stands for itself in each lane."""

    def typed(*operands: Any) -> Any:
        (vector,) = {x for x in operands if isinstance(x, _VectorType)}

        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            lanes = vector.lanes
            spread = [x if is_vector(x) else emit_splat(builder, x, lanes) for x in values]
            return emit(builder, *spread)

        return vector(*(x if x == vector else types.float32 for x in operands)), generate

    def is_vector(value: Any) -> bool:
        return isinstance(value.type, ir.VectorType)

    return _intrinsic(typed, emit.__code__.co_argcount - 1)


def _integers(values: Sequence[int]) -> Any:
    return ir.Constant(ir.VectorType(_INT, len(values)), list(values))


def _filled(value: int, like: Any) -> Any:
    return _integers([value] * like.type.count)


def _bits(builder: Any, value: Any) -> Any:
    return builder.bitcast(value, ir.VectorType(_INT, value.type.count))


def emit_shuffle(builder: Any, a: Any, b: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(a, b, _integers(lanes))


def emit_splat(builder: Any, scalar: Any, lanes: int) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, lanes), ir.Undefined)
    return emit_shuffle(builder, builder.insert_element(empty, scalar, _INT(0)), empty, [0] * lanes)


def emit_address(builder: Any, pointer: Any, offset: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [offset]), kind.as_pointer())


def emit_multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return _call(builder, f"llvm.fmuladd.v{a.type.count}f32", a.type, [a, b, c])


def emit_opaque(builder: Any, value: Any) -> Any:
    """Return `value`, hiding it from LLVM.

    A loop whose counter passes through here is not unrolled. Unrolling the tile loops runs them
    out of registers, and short loops spend longer choosing among unrolled versions than working.
    """
    identity = ir.FunctionType(value.type, [value.type])
    return builder.asm(identity, "", "=r,0", [value], side_effect=False)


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


@_instruction(_id_pointer(_id_pointer, types.intp))
def shifted_ids(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.gep(pointer, [offset])


@_instruction(_vector(_pointer, types.intp))
def load(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.load(emit_address(builder, pointer, offset, _FLOATS), align=4)


@_instruction(_wide(_pointer, types.intp))
def load_wide(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.load(emit_address(builder, pointer, offset, _WIDE_FLOATS), align=4)


def _store(builder: Any, pointer: Any, offset: Any, value: Any) -> None:
    builder.store(value, emit_address(builder, pointer, offset, value.type), align=4)


store = _instruction(types.void(_pointer, types.intp, _vector))(_store)
store_wide = _instruction(types.void(_pointer, types.intp, _wide))(_store)


def emit_prefetch(builder: Any, pointer: Any, offset: Any) -> None:
    address = emit_address(builder, pointer, offset, ir.IntType(8))
    read, keep_in_all_caches, data = _INT(0), _INT(3), _INT(1)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, read, keep_in_all_caches, data])


prefetch = _instruction(types.void(_pointer, types.intp))(emit_prefetch)
prefetch_id = _instruction(types.void(_id_pointer, types.intp))(emit_prefetch)
opaque = _instruction(types.intp(types.intp))(emit_opaque)
multiply_add = _lanewise(emit_multiply_add)


@_instruction(_vector(types.float32))
def splat(builder: Any, value: Any) -> Any:
    return emit_splat(builder, value, LANES)


@_instruction(_wide(types.float32))
def splat_wide(builder: Any, value: Any) -> Any:
    return emit_splat(builder, value, WIDE)


@_instruction(types.float32(_vector, types.intp))
def lane(builder: Any, vector: Any, index: Any) -> Any:
    return builder.extract_element(vector, index)


@_instruction(types.float64(_wide))
def total(builder: Any, vector: Any) -> Any:
    while (half := vector.type.count // 2) > 0:
        halves = (emit_shuffle(builder, vector, vector, range(x, x + half)) for x in (0, half))
        vector = builder.fadd(*halves)
    return builder.fpext(builder.extract_element(vector, _INT(0)), ir.DoubleType())


@_instruction(_vector(types.intp))
def first_lanes(builder: Any, count: Any) -> Any:
    """1 in the first `count` lanes and 0 in the others."""
    bound = emit_splat(builder, builder.trunc(count, _INT), LANES)
    return builder.uitofp(builder.icmp_signed("<", _integers(range(LANES)), bound), _FLOATS)


@_instruction(_wide(_wide, types.int32, types.int32))
def between(builder: Any, vector: Any, first: Any, end: Any) -> Any:
    """The lanes from `first` up to `end`, and 0 in the others."""
    places = builder.sub(_integers(range(WIDE)), emit_splat(builder, first, WIDE))
    inside = builder.icmp_unsigned("<", places, emit_splat(builder, builder.sub(end, first), WIDE))
    return builder.select(inside, vector, ir.Constant(_WIDE_FLOATS, None))


def _compared(builder: Any, how: str, pointer: Any, offset: Any, value: Any, lanes: int) -> Any:
    address = emit_address(builder, pointer, offset, ir.VectorType(_INT, lanes))
    return builder.icmp_signed(
        how, builder.load(address, align=4), emit_splat(builder, value, lanes)
    )


@_instruction(_vector(_id_pointer, types.intp, types.int32))
def differs(builder: Any, pointer: Any, offset: Any, value: Any) -> Any:
    """1 in each lane whose integer is not `value`, and 0 in the others."""
    return builder.uitofp(_compared(builder, "!=", pointer, offset, value, LANES), _FLOATS)


@_instruction(_wide(_id_pointer, types.intp, types.int32))
def matches(builder: Any, pointer: Any, offset: Any, value: Any) -> Any:
    """1 in each lane whose integer is `value`, and 0 in the others."""
    return builder.uitofp(_compared(builder, "==", pointer, offset, value, WIDE), _WIDE_FLOATS)


@_instruction(types.boolean(_id_pointer, types.intp, types.int32))
def any_matches(builder: Any, pointer: Any, offset: Any, value: Any) -> Any:
    mask = builder.bitcast(_compared(builder, "==", pointer, offset, value, WIDE), ir.IntType(WIDE))
    return builder.icmp_unsigned("!=", mask, mask.type(0))


@_lanewise
def clamp(builder: Any, value: Any, low: Any, high: Any) -> Any:
    value = builder.select(builder.fcmp_ordered("<", value, low), low, value)
    return builder.select(builder.fcmp_ordered(">", value, high), high, value)


@_instruction(_vector(_vector, _vector))
def add_neighbours(builder: Any, a: Any, b: Any) -> Any:
    """(a0+a1, a2+a3, b0+b1, b2+b3), and likewise in the upper half."""
    even = [0, 2, 8, 10, 4, 6, 12, 14]
    odd = [index + 1 for index in even]
    return builder.fadd(emit_shuffle(builder, a, b, even), emit_shuffle(builder, a, b, odd))


@_instruction(_vector(_vector, _vector))
def add_halves(builder: Any, a: Any, b: Any) -> Any:
    """The sum of the two halves of `a`, then that of the two halves of `b`."""
    lower = [0, 1, 2, 3, 8, 9, 10, 11]
    upper = [index + 4 for index in lower]
    return builder.fadd(emit_shuffle(builder, a, b, lower), emit_shuffle(builder, a, b, upper))


@_lanewise
def low_bits_as_power_of_two(builder: Any, value: Any) -> Any:
    """2 ** n, where n is the small signed integer held in each float's lowest bits."""
    biased = builder.add(_bits(builder, value), _filled(127, value))
    return builder.bitcast(builder.shl(biased, _filled(23, value)), value.type)


@_lanewise
def exponent(builder: Any, value: Any) -> Any:
    """n, for a positive float written as m * 2 ** n with m in [1, 2)."""
    biased = builder.lshr(_bits(builder, value), _filled(23, value))
    return builder.sitofp(builder.sub(biased, _filled(127, value)), value.type)


@_lanewise
def mantissa(builder: Any, value: Any) -> Any:
    """m, for a positive float written as m * 2 ** n with m in [1, 2)."""
    fraction = builder.and_(_bits(builder, value), _filled(0x007FFFFF, value))
    return builder.bitcast(builder.or_(fraction, _filled(0x3F800000, value)), value.type)


@_lanewise
def rough_inverse_root(builder: Any, value: Any) -> Any:
    """1 / sqrt(value) to 4%, from the float's bits. The instruction for it differs by maker."""
    halved = builder.lshr(_bits(builder, value), _filled(1, value))
    return builder.bitcast(builder.sub(_filled(0x5F375A86, value), halved), value.type)


@_lanewise
def square_root(builder: Any, value: Any) -> Any:
    return _call(builder, f"llvm.sqrt.v{value.type.count}f32", value.type, [value])


def _define_operator(python_operator: Any, opcode: str) -> None:
    apply = _lanewise(lambda builder, a, b: getattr(builder, opcode)(a, b))

    def implementation(a, b):  # type: ignore[no-untyped-def]  # numba compares the signatures
        if isinstance(a, _VectorType) or isinstance(b, _VectorType):
            return lambda a, b: apply(a, b)
        return None

    overload(python_operator, jit_options={"forceinline": True})(implementation)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
