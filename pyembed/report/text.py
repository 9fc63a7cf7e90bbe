"""A Trend in words, shared by its printed form, its report and the figures in Python and R."""

from __future__ import annotations

import textwrap

import pandas as pd

from pyembed._errors import counted, listing
from pyembed.bias.measures import MEASURES
from pyembed.bias.wordlists import USED_ELSEWHERE
from pyembed.report.data import TrendData, key_columns

# Where a list's value is not the mean of its words' scores, those have a name of their own.
_WORD_SCORES = {
    "weat": "Difference of mean cosines",
    "ect": "Difference of cosines",
    "rnsb": "Difference of probabilities",
    "direct": "Cosine with the bias direction",
}


def line_names(table: pd.DataFrame) -> list[str]:
    return [", ".join(row) for row in table[key_columns(table)].to_numpy().tolist()]


def measure_title(trend: TrendData, of_words: bool = False) -> str:
    name = trend.settings["measure"]
    return _WORD_SCORES[name] if of_words and name in _WORD_SCORES else MEASURES[name].title


def words_used(trend: TrendData, name: str) -> list[str]:
    lost = trend.dropped[trend.dropped["list"] == name]
    unused = {x for x, why in zip(lost.word, lost.reason, strict=True) if USED_ELSEWHERE not in why}
    return [word for word in trend.word_lists[name] if word not in unused]


def short_list(trend: TrendData, name: str, characters: int) -> str:
    """Name as many of a list's words as fit, and count the rest."""
    words = words_used(trend, name)
    shortened = (listing(words, limit) for limit in range(min(len(words), characters), 0, -1))
    return next((text for text in shortened if len(text) <= characters), listing(words, 1))


def poles(trend: TrendData, characters: int) -> list[str]:
    """What high and low values are closer to. Empty if the measure has no such direction."""
    if MEASURES[trend.settings["measure"]].reading:
        return []
    if "group" in trend.table:
        return ["the line's group", "the other groups"]
    return [short_list(trend, name, characters) for name in trend.settings["groups"]]


def reading(trend: TrendData) -> list[str]:
    """Say what the numbers mean."""
    if own := MEASURES[trend.settings["measure"]].reading:
        return [f"{own}."]
    if "group" in trend.table:
        return ["Positive is closer to the row's group than to the other groups."]
    names = poles(trend, 70)
    if len(names) == 1:
        return [f"Higher is closer to: {names[0]}"]
    first = " (the first list, compared with the second)" * (trend.settings["measure"] == "weat")
    return [f"Positive is closer to{first}: {names[0]}", f"Negative is closer to: {names[1]}"]


def heading(trend: TrendData) -> list[str]:
    return [f"{measure_title(trend)} by period", *reading(trend)]


def training(trend: TrendData) -> str:
    settings, budgets = trend.settings, trend.periods.budget
    if "model" not in settings:
        return "The embeddings came ready trained."
    amount = f"{budgets.max():,} tokens" if budgets.nunique() == 1 else "unequal amounts of text"
    if settings["model"] in ("svd", "alc"):
        amount = "each period's text as it is, so differences in size are not evened out"
    return (
        f"One {settings['model']} model a period, {counted(settings['dim'], 'dimension')}, "
        f"trained on {amount}."
    )


def intervals(trend: TrendData) -> str:
    settings = trend.settings
    if trend.resampled == "nothing":
        return "There are no intervals."
    units = (
        f"documents, grouped by {settings['cluster']}" if settings.get("cluster") else "documents"
    )
    times = settings["replicates"]
    source = {
        "jackknife": f"resampling each period's {units}: a jackknife that trains again without "
        f"each of up to {times} shares",
        "bootstrap": f"resampling each period's {units}: a bootstrap of {times} new models",
        "seeds": f"training again with {times} other seeds, which ignores the choice of texts",
        "words": "resampling the target words, which ignores training and the choice of texts",
    }
    return f"{100 * settings['level']:g}% intervals from {source[settings['interval']]}."


def flags(trend: TrendData) -> list[str]:
    """Name each change that a check could explain."""
    flagged = trend.summary().query("flagged != ''")
    lines = zip(flagged.targets, line_names(flagged), flagged.flagged, strict=True)
    return [
        f"The change in {targets}{f' ({line})' * bool(line)} may be an artefact. It is flagged by: "
        f"{checks}."
        for targets, line, checks in lines
    ]


def footnotes(trend: TrendData) -> list[str]:
    notes = [training(trend), intervals(trend), *(f"{x} See `check`." for x in flags(trend))]
    if len(trend.dropped):
        notes.append(f"Left out (see `dropped`): {listing(trend.dropped.word)}.")
    return notes


def by_list(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[pd.factorize(table.targets)[0].argsort(kind="stable")]


def describe(trend: TrendData) -> str:
    parts = ["\n".join(heading(trend)), table_text(by_list(trend.table))]
    if len(trend.change):
        parts.append(f"Change, last period minus first\n{table_text(trend.change)}")
    parts.append("\n".join(textwrap.fill(note, 100) for note in footnotes(trend)))
    return "\n\n".join(parts)


def p_text(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def table_text(table: pd.DataFrame) -> str:
    shown = table.dropna(axis="columns", how="all")
    return shown.to_string(
        index=False, float_format="{:.3f}".format, formatters={"p_value": p_text}
    )
