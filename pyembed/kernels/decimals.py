"""Parsing the plain lines of a vector file. Any other line is left to Python."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import inline, kernel
from pyembed.kernels.simd import Pointer, start

_TAB, _NEWLINE, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\t\n +-.0e"
_MOST_DIGITS = 18  # that fit an int64
_POWERS = np.array([float(f"1e{power}") for power in range(100)])


@inline
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB)


@inline
def _digits(text: Pointer, at: int, value: int) -> tuple[int, int, int]:
    """Append digits to `value` while they fit. Return it, the end, and how many did not fit."""
    unused = 0
    while np.uint8(text[at] - _ZERO) < 10:
        if value < 10 ** (_MOST_DIGITS - 1):
            value = 10 * value + (np.int64(text[at]) - _ZERO)  # type: ignore[assignment]
        else:
            unused += 1
        at += 1
    return value, at, unused


@inline
def _number(text: Pointer, at: int) -> tuple[float, int]:
    """Return the decimal at `at` and its end, or an end of -1 if it is anything else."""
    negative = text[at] == _MINUS
    at += negative
    value, end, power = _digits(text, at, 0)
    n_digits = end - at
    if text[end] == _POINT:
        at = end + 1
        value, end, unused = _digits(text, at, value)
        power -= end - at - unused
        n_digits += end - at
    if text[end] | 32 == _E:
        sign = text[end + 1]
        at = end + 1 + ((sign == _MINUS) | (sign == _PLUS))
        exponent, end, _ = _digits(text, at, 0)
        power += -exponent if sign == _MINUS else exponent
        n_digits *= end > at
    is_last = _is_blank(text[end]) | (text[end] == _NEWLINE)
    if n_digits == 0 or not is_last or abs(power) >= len(_POWERS):
        return 0.0, -1
    # Up to 15 digits both operands are exact, so this rounds as Python's float() does.
    size = value / _POWERS[-power] if power < 0 else value * _POWERS[power]
    return size * (1 - 2 * negative), end


@kernel
def parse_lines(
    block: NDArray[np.uint8], spans: NDArray[np.int64], matrix: NDArray[np.float32]
) -> tuple[int, int]:
    """Parse lines of `block`, which ends in a newline, until it or `matrix` is used up.

    A line's span is its start, its word's end and its own end. The word's end is -1 unless the line
    is one word followed by a row of plain decimals. Returns the lines parsed and the bytes used.
    """
    text, dim = start(block), matrix.shape[1]
    at = line = 0
    while at < len(block) and line < len(matrix):
        spans[line, 0] = at
        while not (_is_blank(text[at]) or text[at] == _NEWLINE):
            at += 1
        word_end, column = at, 0
        while True:
            while _is_blank(text[at]):
                at += 1
            if column == dim:
                break
            value, end = _number(text, at)
            if end < 0:
                break
            matrix[line, column], at = value, end
            column += 1
        is_plain = column == dim and text[at] == _NEWLINE and word_end > spans[line, 0]
        while text[at] != _NEWLINE:
            at += 1
        spans[line, 1], spans[line, 2] = word_end if is_plain else -1, at
        at += 1
        line += 1
    return line, at
