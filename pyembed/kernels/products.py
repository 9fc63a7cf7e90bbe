"""Small matrix products on scattered rows, written for the registers of this processor.

Each lane sums its own terms, first to last. The number of lanes and registers therefore decides
the speed, but never a bit of the result.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from pyembed.kernels.simd import (
    WIDE,
    emit_address,
    emit_multiply_add,
    emit_opaque,
    emit_prefetch,
    emit_shuffle,
)

ROWS = 4  # of a result, made together: a tile
_PART = 4  # adjacent numbers of a row that stay together in a packed tile


def _registers() -> tuple[int, int]:
    """Return the floats in a register, and how many registers a row of sums may take."""
    named = config.CPU_FEATURES
    features = (get_host_cpu_features() if named is None else named).split(",")
    if "+avx512f" in features:
        return 16, 4
    if "+avx" in features:
        return 8, 3
    return 4, 4


REGISTER_LANES, _MOST_COLUMNS = _registers()
# Eight sums keep the multipliers busy, which with AVX-512 takes two tiles.
TILES_AT_ONCE = 2 if REGISTER_LANES == WIDE else 1

_INDEX = ir.IntType(64)
_REGISTER = ir.VectorType(ir.FloatType(), REGISTER_LANES)
_ONE_PART, _LINE = (ir.VectorType(ir.FloatType(), lanes) for lanes in (_PART, WIDE))
_FLOATS, _IDS = types.CPointer(types.float32), types.CPointer(types.int32)
_ROWS = types.Tuple([_FLOATS, _IDS])  # a matrix, and the numbers of some of its rows


def _typed(emit: Callable[..., None], *parameters: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        emit(builder, *values)
        return context.get_dummy_value()

    return types.void(*parameters), generate


def _address(builder: Any, pointer: Any, register: int) -> Any:
    return emit_address(builder, pointer, _INDEX(register * REGISTER_LANES), _REGISTER)


def _load(builder: Any, pointer: Any, register: int = 0) -> Any:
    return builder.load(_address(builder, pointer, register), align=4)


def _repeated(builder: Any, pointer: Any, offset: Any, count: int) -> Any:
    """Fill a register with `count` adjacent numbers, over and over."""
    kind = ir.VectorType(ir.FloatType(), count)
    numbers = builder.load(emit_address(builder, pointer, offset, kind), align=4)
    return emit_shuffle(builder, numbers, numbers, [x % count for x in range(REGISTER_LANES)])


def _row(builder: Any, rows: Any, index: Any, width: Any, column: Any) -> Any:
    matrix, ids = cgutils.unpack_tuple(builder, rows, 2)
    number = builder.sext(builder.load(builder.gep(ids, [index])), _INDEX)
    return builder.gep(builder.gep(matrix, [column]), [builder.mul(number, width)])


def _sums(
    builder: Any, count: Any, n_rows: int, n_columns: int, term: Callable[[Any], Any]
) -> list[list[Any]]:
    """Emit the sums of weights[row] * registers[column] over `count` terms, at least one.

    `term` gives the registers, and for each row a function that loads its weight.
    """
    before = builder.block
    loop, after = builder.append_basic_block("terms"), builder.append_basic_block("summed")
    builder.branch(loop)
    builder.position_at_end(loop)
    index = builder.phi(_INDEX)
    running = [[builder.phi(_REGISTER) for _ in range(n_columns)] for _ in range(n_rows)]
    weights, registers = term(index)
    sums: list[list[Any]] = []
    for weight, row in zip(weights, running, strict=True):
        spread = weight()
        sums.append([])
        for register, so_far in zip(registers, row, strict=True):
            sums[-1].append(emit_multiply_add(builder, spread, register, so_far))
            so_far.add_incoming(ir.Constant(_REGISTER, None), before)
            so_far.add_incoming(sums[-1][-1], loop)
    following = emit_opaque(builder, builder.add(index, _INDEX(1)))
    index.add_incoming(_INDEX(0), before)
    index.add_incoming(following, loop)
    builder.cbranch(builder.icmp_signed("<", following, count), loop, after)
    builder.position_at_end(after)
    return sums


def _emit_add_products(
    builder: Any,
    targets: Any,
    sources: Any,
    count: Any,
    weights: Any,
    strides: Any,
    shape: Any,
    upcoming: Any,
) -> None:
    per_target, per_source = cgutils.unpack_tuple(builder, strides, 2)
    dim, width = cgutils.unpack_tuple(builder, shape, 2)
    weight_rows = [builder.gep(weights, [builder.mul(per_target, _INDEX(x))]) for x in range(ROWS)]

    def add_columns(first: Any, n_columns: int) -> None:
        column = builder.mul(first, _INDEX(REGISTER_LANES))
        for number in range(ROWS if upcoming.type == targets.type else 0):
            row = _row(builder, upcoming, _INDEX(number), width, column)
            for line in range(0, n_columns * REGISTER_LANES, WIDE):
                emit_prefetch(builder, row, _INDEX(line))

        def term(index: Any) -> tuple[list[Any], list[Any]]:
            source, at = (
                _row(builder, sources, index, width, column),
                builder.mul(index, per_source),
            )
            registers = [_load(builder, source, x) for x in range(n_columns)]
            return [partial(_repeated, builder, row, at, 1) for row in weight_rows], registers

        # One row after another, so that a word that is two of the targets gets both changes.
        for number, sums in enumerate(_sums(builder, count, ROWS, n_columns, term)):
            target = _row(builder, targets, _INDEX(number), width, column)
            for register, change in enumerate(sums):
                moved = builder.fadd(_load(builder, target, register), change)
                builder.store(moved, _address(builder, target, register), align=4)

    n_registers = builder.udiv(builder.add(dim, _INDEX(REGISTER_LANES - 1)), _INDEX(REGISTER_LANES))
    before = builder.block
    loop, after = builder.append_basic_block("columns"), builder.append_basic_block("added")
    builder.branch(loop)
    builder.position_at_end(loop)
    first = builder.phi(_INDEX)
    first.add_incoming(_INDEX(0), before)
    full = builder.append_basic_block("full")
    choice = builder.switch(builder.sub(n_registers, first), full)
    # What is left of the row, and how much of it to take. One register alone would be slow.
    ways = {left: left for left in range(1, _MOST_COLUMNS + 1)} | {_MOST_COLUMNS + 1: 2}
    blocks = {n: builder.append_basic_block("part") for n in range(1, _MOST_COLUMNS)}
    blocks[_MOST_COLUMNS] = full
    for left, n_columns in ways.items():
        choice.add_case(_INDEX(left), blocks[n_columns])
    for n_columns, block in blocks.items():
        builder.position_at_end(block)
        add_columns(first, n_columns)
        following = builder.add(first, _INDEX(n_columns))
        first.add_incoming(following, builder.block)
        builder.cbranch(builder.icmp_signed("<", following, n_registers), loop, after)
    builder.position_at_end(after)


@intrinsic  # type: ignore[untyped-decorator]
def add_products(
    _: Any,
    targets: Any,
    sources: Any,
    count: Any,
    weights: Any,
    strides: Any,
    shape: Any,
    upcoming: Any,
) -> Any:
    """To each of `ROWS` targets, add a weighted sum of `count` sources.

    The weight of source s for target t is `weights[t * strides[0] + s * strides[1]]`. `shape` is
    the numbers in use in a row, and its padded width. Unless they are None, `ROWS` `upcoming` rows
    are fetched meanwhile, a part at a time: asking for whole rows at once stalls the sums.
    """
    pair = types.UniTuple(types.intp, 2)
    return _typed(_emit_add_products, _ROWS, _ROWS, types.intp, _FLOATS, pair, pair, upcoming)


def _emit_pack(builder: Any, rows: Any, width: Any, copies: Any, packed: Any) -> None:
    own = [_row(builder, rows, _INDEX(x), width, _INDEX(0)) for x in range(ROWS)]
    with cgutils.for_range_slice(builder, _INDEX(0), width, _INDEX(WIDE)) as (column, _):
        column = emit_opaque(builder, column)
        # Loading the parts one by one needs no shuffle across a register, which is slow on Zen 1.
        first = builder.gep(packed, [builder.mul(column, _INDEX(ROWS))])
        for number in range(WIDE // _PART):
            at = builder.add(column, _INDEX(number * _PART))
            a, b, c, d = (
                builder.load(emit_address(builder, x, at, _ONE_PART), align=4) for x in own
            )
            halves = (emit_shuffle(builder, x, y, range(2 * _PART)) for x, y in ((a, b), (c, d)))
            line = emit_shuffle(builder, next(halves), next(halves), range(WIDE))
            builder.store(line, emit_address(builder, first, _INDEX(number * WIDE), _LINE), align=4)
        for number, row in enumerate(own if copies.type == packed.type else []):
            line = builder.load(emit_address(builder, row, column, _LINE), align=4)
            at = builder.add(builder.mul(width, _INDEX(number)), column)
            builder.store(line, emit_address(builder, copies, at, _LINE), align=4)


@intrinsic  # type: ignore[untyped-decorator]
def pack(_: Any, rows: Any, width: Any, copies: Any, packed: Any) -> Any:
    """Interleave `ROWS` rows: the first four numbers of each, then the next four, and so on.

    Unless it is None, `copies` gets the rows as they are.
    """
    return _typed(_emit_pack, _ROWS, types.intp, copies, _FLOATS)


def _folded(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    """In each part, add to `lanes` those that lie two further on. `b`'s are numbered from 4."""
    parts = range(0, REGISTER_LANES, _PART)
    low = [part + x % _PART + x // _PART * REGISTER_LANES for part in parts for x in lanes]
    return builder.fadd(*(emit_shuffle(builder, a, b, [x + y for x in low]) for y in (0, 2)))


def _emit_score(
    builder: Any, packed: Any, columns: Any, shape: Any, scores: Any, stride: Any
) -> None:
    dim, width = cgutils.unpack_tuple(builder, shape, 2)
    own = [_row(builder, columns, _INDEX(x), width, _INDEX(0)) for x in range(_PART)]
    tiles = [
        builder.gep(packed, [builder.mul(width, _INDEX(x * ROWS))]) for x in range(TILES_AT_ONCE)
    ]
    places = list(product(tiles, range(WIDE // REGISTER_LANES)))

    def term(index: Any) -> tuple[list[Any], list[Any]]:
        at = builder.mul(index, _INDEX(_PART))
        line = builder.mul(at, _INDEX(ROWS))
        registers = [_load(builder, builder.gep(tile, [line]), x) for tile, x in places]
        return [partial(_repeated, builder, row, at, _PART) for row in own], registers

    n_parts = builder.udiv(builder.add(dim, _INDEX(_PART - 1)), _INDEX(_PART))
    for a, b, c, d in zip(*_sums(builder, n_parts, _PART, len(places), term), strict=True):
        halves = (_folded(builder, x, y, [0, 4, 1, 5]) for x, y in ((a, b), (c, d)))
        totals = _folded(builder, next(halves), next(halves), [0, 1, 4, 5])
        for row in range(REGISTER_LANES // _PART):
            part = emit_shuffle(builder, totals, totals, range(row * _PART, (row + 1) * _PART))
            builder.store(part, emit_address(builder, scores, _INDEX(0), _ONE_PART), align=4)
            scores = builder.gep(scores, [stride])


@intrinsic  # type: ignore[untyped-decorator]
def score(_: Any, packed: Any, columns: Any, shape: Any, scores: Any, stride: Any) -> Any:
    """Write the dot products of `TILES_AT_ONCE` packed tiles with `ROWS` rows, read in place.

    Each of the tiles' rows has a line of `scores`, and the lines are `stride` apart.
    """
    pair = types.UniTuple(types.intp, 2)
    return _typed(_emit_score, _FLOATS, _ROWS, pair, _FLOATS, types.intp)
