"""From labels as coders typed them to numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Set
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

from pyembed._errors import InputError, counted, quoted, warn
from pyembed.reading.numbers import folded, number_of
from pyembed.validation.cells import NO_VALUE, text_of

_YES_OR_NO = {"no": 0.0, "false": 0.0, "yes": 1.0, "true": 1.0}
# Surveys' codes for no answer, and a key that was pressed twice.
_CODE = re.compile(r"-[1789]|9|-?(9+[78]|(\d)\2+)")
_FORMS = (
    "`scale` must be the lowest and the highest label, as two numbers; or all the labels, from the "
    "lowest to the highest; or the labels, each with its number."
)


class Scale(NamedTuple):
    """With neither field, numbers are taken as they are, and yes and no as 1 and 0."""

    span: tuple[float, float] | None = None
    values: dict[str | float, float] | None = None  # NaN where a label means no answer

    @classmethod
    def of(cls, scale: Any) -> Scale:
        if scale is None:
            return cls()
        if isinstance(scale, str | Set) or not isinstance(scale, Iterable):
            raise InputError(_FORMS)
        labels = [_key(text_of(x)) for x in (dict(scale) if _has_names(scale) else scale)]
        numbers = [x for x in labels if isinstance(x, float)]
        if len(labels) < 2 or "" in labels or len(set(labels)) < len(labels):
            raise InputError(f"{_FORMS} It needs two or more labels, all different.")
        if _has_names(scale):
            numbers = [_value(label, x) for label, x in dict(scale).items()]
        elif len(numbers) < len(labels):
            first = int(len(labels) > 2)  # two labels count as 0 and 1, so their mean is a share
            numbers = [float(first + at) for at in range(len(labels))]
        elif any(one > other for one, other in pairwise(numbers)):
            raise InputError(f"{_FORMS} These numbers do not rise.")
        elif len(numbers) == 2:
            return cls(span=(numbers[0], numbers[1]))
        return cls(values=dict(zip(labels, numbers, strict=True)))

    def number(self, text: str) -> float | None:
        """NaN for a mark of no answer, and None for what is not on the scale."""
        key = _key(text)
        if self.values is not None and key in self.values:
            return self.values[key]
        if key in NO_VALUE:
            return math.nan
        number = key if isinstance(key, float) else _YES_OR_NO.get(key)
        low, high = self.span or (-math.inf, math.inf)
        return (
            number if self.values is None and number is not None and low <= number <= high else None
        )


def numbered(typed: pd.DataFrame, scale: Scale) -> tuple[pd.Series[float], dict[str, float] | None]:
    """From the columns label and where, return the numbers, and what each word was taken for."""
    found = {text: scale.number(text) for text in typed.label.unique()}
    if unknown := [text for text, number in found.items() if number is None]:
        raise _off_the_scale(typed, unknown, scale)
    numbers = typed.label.map(found).astype(float)
    if len(blank := typed[numbers.isna()]):
        warn(
            f"Took {quoted(blank.label.unique())} for no label, in {counted(len(blank), 'cell')}. "
            f"The first is in {blank['where'].iloc[0]}."
        )
    if scale.values is not None:
        values = {key: x for key, x in scale.values.items() if not math.isnan(x)}
        words = {x if isinstance(x, str) else f"{x:g}": number for x, number in values.items()}
        return numbers, None if all(key == x for key, x in values.items()) else words
    words = {word: x for word, x in _YES_OR_NO.items() if word in map(folded, found)}
    if words and len(others := typed[numbers.notna() & ~numbers.isin([0, 1])]):
        raise InputError(
            f"The labels mix {quoted(words)} with numbers, such as {others.label.iloc[0]} in "
            f"{others['where'].iloc[0]}. Correct them, or set `scale` to each label's number."
        )
    if scale.span is None:
        _refuse_codes(numbers.dropna(), typed["where"])
    return numbers, words or None


def far_codes(numbers: Iterable[float]) -> list[float]:
    """The numbers, such as 99 among 1 to 5, that look like codes and lie apart from the rest."""
    distinct = set(numbers)
    codes = {x for x in distinct if _CODE.fullmatch(f"{x:g}")}
    if not (rest := distinct - codes):
        return []
    low, high = min(rest), max(rest)
    room = max(1, (high - low) / 4)
    lowest = min(low - (1 if low >= 0 else room), -high if high <= 1 else low)  # -1 goes with 1
    return sorted(x for x in codes if not lowest <= x <= high + room)


def _refuse_codes(numbers: pd.Series[float], places: pd.Series[str]) -> None:
    if codes := far_codes(numbers):
        is_code = numbers.isin(codes)
        first, rest = numbers.index[is_code][0], numbers[~is_code]
        raise InputError(
            f"The label {numbers[first]:g} in {places[first]} looks like a slip or a code for no "
            f"answer, since the others run from {rest.min():g} to {rest.max():g}. Correct or empty "
            f"such cells ({is_code.sum():,} in all). If it is a real label, set `scale` to the "
            "lowest and the highest that coders could give."
        )


def _off_the_scale(typed: pd.DataFrame, unknown: list[str], scale: Scale) -> InputError:
    wrong = typed[typed.label.isin(unknown)]
    first = f"The label {wrong.label.iloc[0][:60]!r} in {wrong['where'].iloc[0]}"
    words = quoted(dict.fromkeys(folded(x)[:30] for x in unknown))
    if scale == Scale():
        return InputError(
            f"{first} is not a number. The labels that are not are {words}. Correct any slips, or "
            "set `scale` to all the labels from the lowest to the highest, as in "
            'scale=["low", "middle", "high"], or in R scale = c("low", "middle", "high").'
        )
    allowed = quoted((x if isinstance(x, str) else f"{x:g}" for x in scale.values or ()), 20)
    allowed = allowed if scale.span is None else "{:g} to {:g}".format(*scale.span)
    others = f" In all, {len(wrong):,} labels are: {words}." if len(wrong) > 1 else ""
    return InputError(
        f"{first} is outside the scale, {allowed}.{others} Correct it, empty the cell if it means "
        "no answer, or change `scale`."
    )


def _has_names(scale: Any) -> bool:
    if isinstance(scale, pd.Series):
        return not pd.api.types.is_integer_dtype(scale.index)
    return isinstance(scale, Mapping)


def _key(text: str) -> str | float:
    """The labels 2, 2.0 and 2,0 are the same."""
    return folded(text) if (number := number_of(text)) is None else number


def _value(label: Any, given: Any) -> float:
    if not (text := text_of(given)):
        return math.nan
    if (number := number_of(text)) is None:
        raise InputError(f"`scale` must give each label a number, but {label!r} has {given!r}.")
    return number
