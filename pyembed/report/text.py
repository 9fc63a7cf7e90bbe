"""A Trend in words, shared by its printed form, its report and the figures in Python and R."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd

from pyembed._checks import strings
from pyembed._errors import InputError, counted, listing, series
from pyembed.bias.wordlists import USED_ELSEWHERE
from pyembed.report.accounts import (
    account_of,
    interval_wording,
    on_units,
    on_validation,
    on_weights,
)
from pyembed.study.periods import period_name
from pyembed.trend.data import TrendData, key_columns

MOST_ROWS = 120  # of a printed table
_MOST_PATTERNS = 10


def require_trend(trend: Any) -> TrendData:
    if not isinstance(trend, TrendData):
        raise InputError(f"`trend` must come from `bias_over_time`, not {type(trend).__name__}.")
    return trend


def group_names(trend: TrendData, groups: Sequence[str] | None) -> dict[str, str]:
    """What prose calls each group: the user's name for it, or else its first word."""
    keys = trend.settings["groups"]
    if groups is not None and len(strings(groups, "groups")) != len(keys[:2]):
        raise InputError('`groups` must be a name for `a` and `b`, such as ("women", "men").')
    if "group" in trend.table:
        return {key: key for key in keys}
    firsts = [f"\u201c{forms_used(trend, key)[0]}\u201d" for key in keys]
    return dict(zip(keys, firsts if groups is None else strings(groups, "groups"), strict=True))


def line_names(table: pd.DataFrame) -> list[str]:
    return [", ".join(row) for row in table[key_columns(table)].to_numpy().tolist()]


def measure_title(trend: TrendData, of_words: bool = False) -> str:
    return (trend._measure.word_title if of_words else None) or trend._measure.title


def words_used(trend: TrendData, name: str) -> list[str]:
    lost = trend.dropped[trend.dropped["list"] == name]
    unused = {x for x, why in zip(lost.word, lost.reason, strict=True) if USED_ELSEWHERE not in why}
    return [word for word in trend.word_lists[name] if word not in unused]


def forms_used(trend: TrendData, name: str) -> list[str]:
    """With a pooled term as the words that it stands for."""
    matches = trend.matches[trend.matches["list"] == name].groupby("pattern").word.agg(list)
    return [form for word in words_used(trend, name) for form in matches.get(word, [word])]


def short_list(trend: TrendData, name: str, characters: int) -> str:
    """Name as many of a list's words as fit, and count the rest."""
    words = [
        x if len(x) <= characters else f"{x[: characters - 1]}\u2026"
        for x in forms_used(trend, name)
    ]
    shortened = (listing(words, limit) for limit in range(min(len(words), characters), 0, -1))
    return next((text for text in shortened if len(text) <= characters), listing(words, 1))


def poles(trend: TrendData, characters: int) -> list[str]:
    """What high and low values are closer to. Empty if the measure has no such direction."""
    if trend._measure.reading:
        return []
    if "group" in trend.table:
        return ["the line's group", "the other groups"]
    return [short_list(trend, name, characters) for name in trend.settings["groups"]]


def reading(trend: TrendData) -> list[str]:
    """Say what the numbers mean."""
    if own := trend._measure.reading:
        return [f"{own}."]
    if "group" in trend.table:
        return ["Positive is closer to the row's group than to the other groups."]
    names = poles(trend, 70)
    if len(names) == 1:
        return [f"Higher is closer to: {names[0]}"]
    first = " (the first list, compared with the second)" if trend._measure.n_lists == 2 else ""
    return [f"Positive is closer to{first}: {names[0]}", f"Negative is closer to: {names[1]}"]


def heading(trend: TrendData) -> list[str]:
    return [f"{measure_title(trend)} by period", *reading(trend)]


def training(trend: TrendData) -> str:
    return account_of(trend).note()


def intervals(trend: TrendData) -> str:
    if trend.resampled == "nothing":
        return "There are no intervals."
    fixed = (
        on_units(trend) + account_of(trend).held_fixed()
        if trend.resampled in ("documents", "clusters")
        else ""
    )
    how = interval_wording(trend.settings).note
    return f"{100 * trend.settings['level']:g}% intervals from {how}.{fixed}"


def adjustment(trend: TrendData) -> list[str]:
    if not (variables := trend.settings.get("adjust")):
        return on_weights(trend.settings)
    note = f"Documents are weighted so that every period has the same mix of {series(variables)}."
    if n := trend.settings["n_not_adjusted"]:
        note += (
            f" That leaves out {counted(n, 'document')}, whose kind is unknown or is lacking in "
            "some period."
        )
    return [*on_weights(trend.settings), note]


def flags(trend: TrendData) -> list[str]:
    """Name each change and slope that a check calls into question."""
    found = []
    for noun, table in (("change", trend.summary()), ("slope", trend.slope)):
        if table is not None:
            own = table[table.flagged != ""]
            found += [
                f"The {noun} in {targets}{f' ({line})' * bool(line)} may be "
                f"{'understated' if checks == 'separate fits' else 'an artefact'}. "
                f"It is flagged by: {checks}."
                for targets, line, checks in zip(
                    own.targets, line_names(own), own.flagged, strict=True
                )
            ]
    return found


def footnotes(trend: TrendData) -> list[str]:
    notes = [
        training(trend),
        intervals(trend),
        *adjustment(trend),
        *(f"{x} See `check`." for x in flags(trend)),
    ]
    notes += [on_validation(trend.settings)] * ("validation" in trend.settings)
    if len(gaps := trend.table[trend.table.estimate.isna()]):
        names = dict.fromkeys(map(period_name, gaps.period, gaps.get("by", [None] * len(gaps))))
        notes.append(f"A list or a group has too few uses for an estimate in {listing(names, 5)}.")
    if trend.change.estimate.isna().any():
        notes.append(
            "A line without its first or last period has no change. `estimate_contrast` compares "
            "two that it has."
        )
    if "baseline" in trend.table:
        notes.append("`baseline` is what the encoder gives the same words in neutral sentences.")
    matched = trend.matches.drop_duplicates(["pattern", "word"]).groupby("pattern", sort=False).word
    if patterns := [f"{pattern} = {listing(words, 6)}" for pattern, words in matched]:
        rest = "; and more" * (len(patterns) > _MOST_PATTERNS)
        notes.append(f"Matched (see `matches`): {'; '.join(patterns[:_MOST_PATTERNS])}{rest}.")
    is_used = trend.dropped.reason.str.endswith(USED_ELSEWHERE).to_numpy(bool)
    if not is_used.all():
        notes.append(f"Left out (see `dropped`): {listing(trend.dropped.word[~is_used])}.")
    if is_used.any():
        words = listing(trend.dropped.word[is_used])
        notes.append(f"Used only where they occur often enough (see `dropped`): {words}.")
    if is_size_matched(trend):
        notes.append(
            "The periods differ in size. `at_equal_size` is the estimate after cutting them to the "
            "same size, and the interval and p-value allow for both estimates."
        )
    return notes


def is_size_matched(trend: TrendData) -> bool:
    return any(x.get("at_equal_size", pd.Series()).notna().any() for _, x in conclusions(trend))


def by_list(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[pd.factorize(table.targets)[0].argsort(kind="stable")]


def conclusions(trend: TrendData) -> list[tuple[str, pd.DataFrame]]:
    """The titles and tables of the change and the slope, where there are such."""
    tables = {"Change, last period minus first": trend.change, "Slope, per decade": trend.slope}
    return [(title, x) for title, x in tables.items() if x is not None and len(x)]


def in_reading_order(table: pd.DataFrame) -> pd.DataFrame:
    """Put the standard error beside its estimate, and leave out columns that say nothing."""
    shown = table.loc[:, table.notna().any() | (table.columns == "estimate")].copy()
    if "direction" in shown and (shown.direction == "").all():
        shown = shown.drop(columns="direction")
    if "flagged" in shown and (shown.flagged == "").all():
        shown = shown.drop(columns="flagged")
    if "std_error" in shown and "low" in shown:
        errors = shown.pop("std_error")
        shown.insert(list(shown).index("low"), "std_error", errors)
    return shown


def describe(trend: TrendData) -> str:
    parts = ["\n".join(heading(trend)), table_text(by_list(trend.table), MOST_ROWS)]
    parts += [f"{title}\n{table_text(table, MOST_ROWS)}" for title, table in conclusions(trend)]
    parts.append("\n".join(textwrap.fill(note, 100) for note in footnotes(trend)))
    return "\n\n".join(parts)


def p_text(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def decimals_for(table: pd.DataFrame, usual: int = 3) -> int:
    """More where a standard error would show as zero, as that of a slope for one year may."""
    errors = table.filter(["std_error"]).select_dtypes("number").to_numpy(float, na_value=0)
    smallest = errors[errors > 1e-10].min(initial=1)
    return usual if round(smallest, usual) else 1 - math.floor(math.log10(smallest))


def formats_for(table: pd.DataFrame) -> dict[str, Any]:
    return {
        "index": False,
        "float_format": f"{{:.{decimals_for(table)}f}}".format,
        "formatters": {"p_value": p_text, "p_adjusted": p_text, "df": "{:.1f}".format},
    }


def table_text(table: pd.DataFrame, most_rows: int | None = None) -> str:
    return str(in_reading_order(table).to_string(max_rows=most_rows, **formats_for(table)))
