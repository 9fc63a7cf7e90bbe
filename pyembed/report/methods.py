"""A study's methods, in prose for a paper."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pyembed._errors import counted, series
from pyembed.report import text
from pyembed.report.accounts import account_of, interval_wording, on_units, on_validation
from pyembed.report.answers import wording_of
from pyembed.report.given_results import named_results
from pyembed.trend.data import AnswerData, TrendData

# Each completes "We checked each change by".
_CHECKS = {
    "shuffled periods": "shuffling the documents between periods (Dubossarsky et al. 2017)",
    "equal size": "comparing the periods at equal size",
    "control words": "scoring control words of the same frequency",
    "each word left out": "leaving out each word in turn",
    "word counts": "leaving out rare words",
    "another seed": "training with other seeds",
    "neutral sentences": "scoring the words in neutral sentences",
    "separate fits": "fitting the first and the last period separately",
    "shuffled words": "training on the words in random order",
    "composition": "holding each variable of the documents fixed",
    "undertraining": "setting the amount of training against the size of the periods",
}
_MOST_PERIODS_NAMED = 8


def methods_paragraph(
    trend: TrendData | AnswerData,
    groups: Sequence[str] | None = None,
    *,
    estimates: Mapping[str, Any] | None = None,
) -> str:
    """Describe how a trend was made, in a paragraph for the methods section of a paper.

    It states the preprocessing, the model, the measure and its sign, the resampling with its
    assumptions, the checks, and whether the score was validated.

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
    >>> pe.methods_paragraph(trend).split(". ")[-1]
    'All analyses used pyembed 0.4.0, with seed 1.'

    Parameters
    ----------
    trend : Trend or Answer
        An answer, such as a regression, gives its trend's paragraph and its own method.
    groups : two strings, optional
        What to call `a` and `b`, such as ``("women", "men")``. By default, their first words.
    estimates : dict, optional
        Further results by name, as in `Trend.report`, whose methods are added.

    Returns
    -------
    str
        The paragraph, with citations by author and year.

    See Also
    --------
    write_methods, write_replication
    """
    results = named_results(estimates, "estimates")
    if isinstance(trend, AnswerData):
        results, trend = {"": trend} | results, text.require_trend(trend.trend)
    trend = with_validation(text.require_trend(trend), results)
    names, settings = text.group_names(trend, groups), trend.settings
    parts = [_training(trend), _measure(trend, names) if names else "", _intervals(trend)]
    parts += [
        *text.adjustment(trend),
        _checks(trend),
        *dict.fromkeys(map(_further, results.values())),
    ]
    parts.append(on_validation(settings))
    drawing = f" for training and {settings.get('drawing_seed')} for drawing" * (
        "drawing_seed" in settings
    )
    software = (
        f"All analyses used pyembed {settings['version']}, with seed {settings['seed']}{drawing}."
    )
    return " ".join(filter(None, [*parts, software]))


def with_validation(trend: TrendData, results: Mapping[str, Any]) -> TrendData:
    """A trend counts as validated where its validation is among the `results`."""
    for each in results.values():
        own = each.trend if isinstance(each, AnswerData) else None
        if own is not None and "validation" in own.settings and own.table.equals(trend.table):
            return replace(trend, settings=own.settings)
    return trend


def _further(result: Any) -> str:
    if isinstance(result, AnswerData):
        return wording_of(result).methods()
    if isinstance(result, TrendData) and (variables := result.settings.get("adjust")):
        return (
            "We also weighted the documents so that every period had the same mix of "
            f"{series(variables)}."
        )
    if isinstance(result, TrendData) and result.settings["measure"] == "labels":
        return "We also corrected the trend by the labels (Angelopoulos et al. 2023)."
    return ""


def _training(trend: TrendData) -> str:
    labels = trend.periods.period.unique()
    named = series(labels) if len(labels) <= _MOST_PERIODS_NAMED else f"{labels[0]} to {labels[-1]}"
    division = f"{counted(len(labels), 'period')} ({named})"
    return account_of(trend).methods(division)


def _measure(trend: TrendData, names: Mapping[str, str]) -> str:
    settings, measure = trend.settings, trend._measure

    def size(name: str) -> str:
        n_terms, n_words = len(text.words_used(trend, name)), len(text.forms_used(trend, name))
        return counted(n_words, "word") + f" pooled into {n_terms}" * (n_words > n_terms)

    targets = [
        size(x) if x == "targets" else f"the list {x} ({size(x)})"
        for x in trend.word_lists
        if x not in settings["groups"]
    ]
    groups = [f"{size(x)} for {names[x]}" for x in settings["groups"]]
    kept = {
        True: "only the words found in every period",
        False: account_of(trend).each_periods_words,
        "within": "for each subgroup the words found in all its periods",
    }[settings["common_words"]]
    sentences = f"We scored {series(targets)} against {series(groups)}, keeping {kept}."
    title = measure.title
    if title.split()[0][1:].islower():
        title = f"the {title[0].lower()}{title[1:]}"
    if measure.has_vectors:
        scaling = "scaled to unit length" if settings["normalize"] else "as trained"
        sentences += f" We measured their association by {title} ({measure.source}), on vectors "
        sentences += f"{scaling}."
    elif any(map(str.isdigit, measure.source)):
        sentences += f" This follows earlier work ({measure.source})."
    sentences += f" A word's score is {measure.definition}." * bool(measure.definition)
    sentences += " A list's value is the mean of its words' scores." * measure.is_mean
    return f"{sentences} {_sign(trend, list(names.values()))}"


def _sign(trend: TrendData, names: list[str]) -> str:
    if reading := trend._measure.reading:
        return f"A value of {reading}."
    if "group" in trend.table:
        return "Positive values mean that a list is closer to a group than to the other groups."
    if len(names) == 1:
        return f"Higher values mean that a list is closer to {names[0]}."
    if trend._measure.n_lists == 2:
        return f"Positive values mean that the first list leans more to {names[0]} than the second."
    return f"Positive values mean closer to {names[0]}, and negative values closer to {names[1]}."


def _intervals(trend: TrendData) -> str:
    if trend.resampled == "nothing":
        return "We give no confidence intervals."
    level, cluster = f"{100 * trend.settings['level']:g}%", trend.settings.get("cluster")
    source = interval_wording(trend.settings).methods
    sentences = f"The {level} confidence intervals come from {source}."
    if trend.resampled not in ("documents", "clusters"):
        return sentences
    sentences += (
        f" The intervals treat the {'clusters' if cluster else 'documents'} as an independent "
        f"random sample of others like them, and the word lists as fixed."
        f"{on_units(trend)}{account_of(trend).held_fixed()}"
    )
    if len(trend.change):
        sentences += " A change is the last period minus the first"
        if len(text.conclusions(trend)) > 1:
            sentences += ", and a slope is that of a least-squares line through the periods"
        sentences += "." + (
            " Where the periods compared differ in size by a quarter or more, the interval also "
            "spans the estimate obtained after cutting them to equal size."
        ) * text.is_size_matched(trend)
    return sentences


def _checks(trend: TrendData) -> str:
    done = trend.checks[trend.checks.result != "not run"]
    if done.empty:
        return ""
    sentences = f"We checked each change by {series(_CHECKS[x] for x in done.check.unique())}."
    flagged = list(done.check[done.result == "flagged"])
    of_slopes = (
        []
        if trend.slope is None
        else ", ".join(x.partition(" (")[0] for x in trend.slope.flagged).split(", ")
    )
    for noun, names in (("change", flagged), ("slope", list(filter(None, of_slopes)))):
        if names:
            ways = series(dict.fromkeys(_CHECKS[x].partition(" (")[0] for x in names))
            sentences += f" At least one {noun} was called into question by {ways}."
    if flagged:
        return sentences
    is_clear = bool((trend.change.p_value < 1 - trend.settings["level"]).any())
    return sentences + " None of these explained a significant change." * is_clear
