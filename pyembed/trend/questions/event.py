"""An event study: steps of equal width before and after a date, each against the last before it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import whole_number
from pyembed._errors import InputError, counted, listing, series, warn
from pyembed.bias.intervals import Interval, Values
from pyembed.corpus.days import SAME_MOMENT, day_at
from pyembed.regression.sums import Sum
from pyembed.study.dates import stretch_of
from pyembed.trend.inference import Contrast
from pyembed.trend.ledger import Source
from pyembed.trend.questions.curve import dated_strands, simultaneous
from pyembed.trend.questions.linear import Fitted, Found, Split, rows_of
from pyembed.trend.scores import Integers

_YEARS_IN = {"month": 1 / 12, "quarter": 1 / 4, "year": 1, "decade": 10}
_WIDTH = re.compile(rf"(\d+)? ?({'|'.join(_YEARS_IN)})s?")
_A_DAY = 1.01 / 336  # years, in the shortest month
_MOST_STEPS = 100


def _width_in_years(width: Any) -> float:
    if not isinstance(width, str):
        return whole_number(width, "width")
    if not (found := _WIDTH.fullmatch(width.strip().lower())) or found[1] == "0":
        raise InputError(
            f"`width` must be month, quarter, year, a multiple such as '6 months', or a number of "
            f"years, not {width!r}."
        )
    return int(found[1] or 1) * _YEARS_IN[found[2]]


def event_study(
    source: Source, lines: Iterable[Contrast], at: Any, width: Any, leads: Any, lags: Any
) -> Found:
    settings, (starts, ends) = source.inference.settings, source.moments
    moment, years = stretch_of(at, "at")[0], _width_in_years(width)
    wanted = np.arange(
        -whole_number(leads, "leads", most=_MOST_STEPS),
        whole_number(lags, "lags", most=_MOST_STEPS),
    )
    strands = [(line, dated_strands(source, line)) for line in lines]
    used = np.unique(np.concatenate([x.rows.documents for _, own in strands for x in own]))
    if not (ends[used].min() - SAME_MOMENT <= moment <= starts[used].max() + SAME_MOMENT):
        raise InputError(
            f"`at` is {at}, but the trend's texts run from {day_at(starts[used].min())} to "
            f"{day_at(ends[used].max() - _A_DAY / 2)}. An event needs texts on both sides."
        )
    steps = np.floor(((starts + ends) / 2 - moment) / years)
    first, last = (np.floor((x - moment) / years) for x in (starts + _A_DAY, ends - _A_DAY))
    is_torn = (ends - starts > 2 * _A_DAY) & (first != last)
    if n_torn := int((is_torn & (last >= wanted[0]) & (first <= wanted[-1]))[used].sum()):
        warn(
            f"{counted(n_torn, 'document')} are left out, whose dates are too rough to say which "
            "step they belong to."
        )
    steps[is_torn] = np.nan
    tables, tests, fitted = [], [], []
    for line, own in strands:
        name = series(line.keys.values())
        kept = reduce(np.intersect1d, (steps[source.shown_in(x.rows)] for x in own), wanted).astype(
            np.int64
        )
        if not (len(kept) and kept[0] < 0 <= kept[-1]):
            warn(f"There is no event study for {name}, which lacks texts on one side of {at}.")
            continue
        if len(lacking := np.setdiff1d(np.arange(kept[0], kept[-1]), kept)):
            warn(
                f"For {name}, a list or group has no uses in the steps {listing(lacking)}, "
                "which are left out."
            )
        dummies = 1.0 * (steps[:, None] == kept)
        inside = (x.take(dummies.any(axis=1)[x.rows.documents]) for x in own)
        fits = [Fitted.by_document(x, dummies) for x in inside]
        total = Sum([x.summand for x in fits], source.cells.groupings)
        contrasts = np.eye(len(kept)) - (kept == kept[kept < 0][-1])
        found = total.estimates(contrasts).interval(settings["level"])
        if np.isnan(found.low).sum() > 1:
            _warn_of_few_clusters(name, settings)
        documents = np.unique(
            np.concatenate([x.summand.documents for x in fits if x.strand.is_targets])
        )
        table = rows_of(
            line.keys, found, step=kept, start=[day_at(moment + x * years) for x in kept]
        )
        tables.append(table.assign(n_documents=(steps[documents, None] == kept).sum(axis=0)))
        tests.append(_tests(line, total, kept, contrasts, settings))
        fitted += [(fits, contrast) for contrast in contrasts]
    if not tables:
        raise InputError(
            f"No list has texts in the steps both before and after {at}. Widen `width`, or choose "
            "a date at which a year begins if the texts have only years."
        )

    def splits(row: int) -> list[Split]:
        fits, contrast = fitted[row]
        return [x.split(contrast) for x in fits]

    found_tables = {
        "table": pd.concat(tables, ignore_index=True),
        "tests": pd.concat(tests, ignore_index=True),
    }
    shown = width if isinstance(width, str) else counted(width, "year")
    return Found(found_tables, {"at": str(at), "width": shown.strip().lower()}, splits)


def _warn_of_few_clusters(name: str, settings: dict[str, Any]) -> None:
    cluster = series(np.ravel(settings.get("cluster") or "document"))
    warn(
        f"For {name}, some steps rest on one cluster ({cluster}), and have no interval. Widen "
        "`width`; or, if your claim is about these sources alone, make the trend with other "
        "clusters."
    )


def _tests(
    line: Contrast, total: Sum, steps: Integers, contrasts: Values, settings: dict[str, Any]
) -> pd.DataFrame:
    level, is_before = settings["level"], steps < 0
    asked = {"after minus before": ~is_before / (~is_before).sum() - is_before / is_before.sum()}
    if has_leads := is_before.sum() > 1:
        centred = is_before * (steps - steps[is_before].mean())
        asked["slope before"] = centred / (centred @ centred)
    rows = [
        rows_of(
            line.keys,
            total.estimates(np.array([*asked.values()])).interval(level),
            test=list(asked),
        )
    ]
    if has_leads:
        leads = simultaneous(total, contrasts[is_before][:-1], level, settings["seed"])
        clearest = int(np.argmin(np.nan_to_num(leads.p_value, nan=2)))
        rows.append(
            rows_of(line.keys, Interval(*(x[clearest] for x in leads)), test=["clearest lead"])
        )
    return pd.concat(rows)
