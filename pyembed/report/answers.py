"""What each kind of answer says: its title, tables, notes, methods and figure."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from pyembed._errors import counted, series
from pyembed.report import text
from pyembed.report.accounts import cluster_names, on_validation
from pyembed.trend.contrasts import period_times
from pyembed.trend.data import AnswerData, TrendData

_KEYS = ["targets", "by", "group"]
_FIRST_ROWS, _POINTS_SHOWN = 10, 11
_LONGEST_PRINTED = 80  # characters of a passage
_CLUSTERED = (
    "cluster-robust (Bell and McCaffrey 2002), with adjusted degrees of freedom "
    "(Imbens and Koles\u00e1r 2016)"
)


class Sketch(NamedTuple):
    """What an answer's figure shows, apart from the library that draws it."""

    kind: str  # "band" or "steps" over x; "rows", with x as a label; or "scatter"
    rows: pd.DataFrame  # panel, line, x, estimate, low, high, is_marked
    x_axis: str
    y_axis: str
    groups: list[str]  # what lies above and below zero, if anything
    caption: str
    points: pd.DataFrame | None = None  # panel, line, x, estimate: beside a band, the periods'


def _lines(table: pd.DataFrame, **columns: Any) -> pd.DataFrame:
    panels = table.targets.replace("targets", "") if "targets" in table else ""
    own = {"panel": panels, "line": text.line_names(table), "is_marked": False, **columns}
    names = ["panel", "line", "x", "estimate", "low", "high", "is_marked"]
    return table.assign(**own).reindex(columns=names).reset_index(drop=True)


def _first(table: pd.DataFrame, n: int = _FIRST_ROWS) -> pd.DataFrame:
    keys = [name for name in table if name in (*_KEYS, "period", "of")]
    return table.groupby(keys, sort=False).head(n) if keys else table.head(n)


class Wording:
    title: ClassVar[str]

    def __init__(self, answer: AnswerData) -> None:
        self._answer, self._facts = answer, answer._facts

    @property
    def _trend(self) -> TrendData:
        assert self._answer.trend is not None
        return self._answer.trend

    @property
    def _level(self) -> str:
        return f"{100 * self._trend.settings['level']:g}%"

    @property
    def _clusters(self) -> str:
        return self._facts.get("cluster") or cluster_names(self._trend.settings) or "document"

    @property
    def heading(self) -> str:
        return self.title.format(**self._facts)

    def shown(self, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        """The tables to read, by their titles. The first needs none."""
        return {"": tables["table"]}

    def in_one_table(self, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        return self.shown(tables)[""]

    def own_notes(self) -> list[str]:
        raise NotImplementedError

    def notes(self) -> list[str]:
        scale = [f"{line.removesuffix('.')}." for line in text.reading(self._trend)]
        return [
            *self.own_notes(),
            *scale,
            *text.adjustment(self._trend),
            on_validation(self._trend.settings),
        ]

    def methods(self) -> str:
        raise NotImplementedError

    def sketch(self) -> Sketch:
        raise NotImplementedError

    def _sketch(
        self, kind: str, rows: pd.DataFrame, x_axis: str, y_axis: str, **rest: Any
    ) -> Sketch:
        poles = text.poles(self._trend, 30) if kind in ("band", "steps") else []
        return Sketch(kind, rows, x_axis, y_axis, poles, " ".join(self.own_notes()), **rest)


class _Decomposition(Wording):
    title = "The change, split by {variable}"

    def shown(self, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        groups = _first(tables["groups"]).drop(columns="period")
        return {"": tables["table"], "The values that add most": groups}

    def own_notes(self) -> list[str]:
        return [
            f"The parts add up to the total, {self._answer.table.period[0]}. Within is the change "
            f"inside the values of {self._facts['variable']} that both periods have, and shares is "
            "what their changing shares of the uses add. Arrivals and departures are what the "
            "values of only one period add.",
            f"The {self._level} intervals are clustered by {self._clusters}.",
        ]

    def methods(self) -> str:
        return (
            f"We split the change by {self._facts['variable']} into change within its values, "
            "their changing shares of the uses (Kitagawa 1955), and arrivals and departures "
            f"(Melitz and Polanec 2015), with errors clustered by {self._clusters}."
        )

    def sketch(self) -> Sketch:
        table = self._answer.table
        return self._sketch("rows", _lines(table, x=table.part), "", "Part of the change")


class _Curve(Wording):
    title = "A curve over the dates"

    def shown(self, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        table = tables["table"]
        places = table.groupby(table.filter(_KEYS).columns.tolist(), sort=False).cumcount()
        some = table[places % (places.max() // (_POINTS_SHOWN - 1)) == 0].drop(
            columns=["p_value", "df"]
        )
        some = (
            some.drop(columns="time")
            if "date" in some
            else some.assign(time=some.time.map("{:.1f}".format))
        )
        return {"": some, "Where it clearly rises or falls": tables["stretches"]}

    def own_notes(self) -> list[str]:
        return [
            f"A natural cubic spline with {series(self._facts['df'])} degrees of freedom. Its "
            f"{self._level} band holds for all dates at once, and is clustered by {self._clusters}."
            + " It nowhere clearly rises or falls."
            * self._answer.stretches.empty
        ]

    def notes(self) -> list[str]:
        return [*super().notes(), "Every tenth point of the curve is shown."]

    def methods(self) -> str:
        return (
            "We regressed the scores on a natural cubic spline of the documents' dates, with "
            f"{series(self._facts['df'])} degrees of freedom and knots at quantiles. The errors, "
            f"by {self._clusters}, are {_CLUSTERED}. The {self._level} bands of the curve and of "
            "its slope are simultaneous (Montiel Olea and Plagborg-M\u00f8ller 2019)."
        )

    def sketch(self) -> Sketch:
        table, trend = self._answer.table, self._trend
        rows = _lines(table, x=table.time, is_marked=table.direction != "")
        times = dict(
            zip(trend.periods.period.unique(), period_times(trend.periods)[:, 0], strict=True)
        )
        points = _lines(trend.table, x=trend.table.period.map(times))
        points = points.merge(rows[["panel", "line"]].drop_duplicates()).dropna(
            subset=["x", "estimate"]
        )
        found = self._sketch("band", rows, "", text.measure_title(trend), points=points)
        own = " The line is thick where it clearly rises or falls." * bool(rows.is_marked.any())
        return found._replace(
            caption=found.caption + own + " Circles are the periods' estimates." * bool(len(points))
        )


class _Event(Wording):
    title = "Before and after {at}"

    def shown(self, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        return {"": tables["table"], "Tests": tables["tests"]}

    def in_one_table(self, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        steps = tables["table"].astype({"step": str})
        return pd.concat([steps, tables["tests"].rename(columns={"test": "step"})])

    def own_notes(self) -> list[str]:
        return [
            f"Each step ({self._facts['width']}) is set against the last one before "
            f"{self._facts['at']}. The {self._level} intervals are clustered by {self._clusters}."
        ]

    def notes(self) -> list[str]:
        own = "A clear slope before, or a clear lead, means that the score was moving already."
        return [*super().notes(), own]

    def methods(self) -> str:
        return (
            f"In an event study around {self._facts['at']}, we set the mean score in each step "
            f"({self._facts['width']}) against that in the last step before it, and tested the "
            f"slope of the leads and the clearest of them. The errors, by {self._clusters}, are "
            f"{_CLUSTERED}."
        )

    def sketch(self) -> Sketch:
        table, facts = self._answer.table, self._facts
        x_axis = f"Steps ({facts['width']}) from {facts['at']}"
        return self._sketch(
            "steps", _lines(table, x=table.step), x_axis, "Change from the last step before"
        )


class _Regression(Wording):
    title = "Regression of the scores on {formula}"

    def own_notes(self) -> list[str]:
        facts = self._facts
        effects = (
            f"There are fixed effects for {series(['word', *facts['fixed']])}, which average to "
            "zero."
        )
        weights = f" Documents are weighted by {facts['weights']}." if facts["weights"] else ""
        return [
            f"{effects} Each word of a list weighs the same.{weights}",
            f"The {self._level} intervals are clustered by {self._clusters}.",
        ]

    def methods(self) -> str:
        facts = self._facts
        weights = f", and each document weighted by {facts['weights']}" if facts["weights"] else ""
        return (
            f"We regressed the scores of the uses on {facts['formula']}, with fixed effects for "
            f"{series(['word', *facts['fixed']])}, each word weighing the same{weights}. The "
            f"errors, by {self._clusters}, are {_CLUSTERED}."
        )

    def sketch(self) -> Sketch:
        table = self._answer.table[~self._answer.table.term.isin(["Intercept", "(Intercept)"])]
        return self._sketch(
            "rows",
            _lines(table, x=table.term),
            "",
            f"Coefficient: {text.measure_title(self._trend)}",
        )


class _Explanation(Wording):
    title = "What makes the estimate"
    _PARTS: ClassVar[dict[str, str]] = {
        "documents": "Documents",
        "words": "List words",
        "neighbours": "Neighbouring words",
    }

    def shown(self, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        summary = tables["table"]
        keys = list(summary)[: list(summary).index("estimate")]
        others = {title: _first(tables[name]) for name, title in self._PARTS.items()}
        others["Passages"] = _first(tables["passages"], 5)
        # With one estimate, the first table has said which.
        return {"": summary} | {
            title: x.drop(columns=keys * (len(summary) == 1)) for title, x in others.items()
        }

    def in_one_table(self, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        keys = list(tables["table"])[: list(tables["table"]).index("estimate")]
        parts = []
        for name, title in self._PARTS.items():
            own = _first(tables[name])
            items = own.word if "word" in own else "document " + (own.document + 1).astype(str)
            parts.append(own[keys].assign(kind=title, item=items, part=own.part))
        return pd.concat(parts, ignore_index=True)

    def own_notes(self) -> list[str]:
        notes = [
            "The parts of all the documents, or words, or neighbours add up to the estimate less "
            "its base. The largest are shown."
        ]
        if len(table := self._answer.table) == 1 and not np.isnan(n := table.n_to_undo[0]):
            notes.append(
                f"Without the first {int(n):,} of {counted(table.n_documents[0], 'document')}, "
                "nothing of that would be left."
            )
        return notes

    def methods(self) -> str:
        return (
            "We split the estimate into the parts of the documents, the list words and their "
            "neighbours, and counted how few documents would undo it, from each one's influence."
        )

    def sketch(self) -> Sketch:
        table = self.in_one_table(self._answer.tables)
        keys = table.iloc[:, :-3].loc[:, lambda x: x.nunique() > 1].astype(str)
        panels = [
            ", ".join([*row, kind])
            for row, kind in zip(keys.to_numpy().tolist(), table.kind, strict=True)
        ]
        rows = _lines(table[["part"]], panel=panels, x=table["item"], estimate=table.part)
        return self._sketch("rows", rows, "", "Part of the estimate")


class _Validation(Wording):
    title = "The score against the labels"

    def shown(self, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        columns = ["id", "period", "score", "label", "passage"]
        return {
            "": tables["table"].dropna(subset="estimate"),
            "Does the score differ among passages with the same label?": tables["drift"],
            "Where they disagree most": tables["passages"].head(5).filter(columns),
        }

    def in_one_table(self, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        drift = tables["drift"]
        names = "drift of the score, " + drift.test.astype(str) + ": " + drift.between.astype(str)
        rows = [
            self.shown(tables)[""],
            drift.drop(columns=["test", "between"]).assign(agreement=names),
        ]
        return pd.concat([x for x in rows if len(x)] or rows[:1])

    def own_notes(self) -> list[str]:
        return [on_validation(self._trend.settings)]

    def notes(self) -> list[str]:
        return self.own_notes()

    def methods(self) -> str:
        return ""  # its trend's paragraph has it

    def sketch(self) -> Sketch:
        passages = self._answer.passages
        rows = _lines(
            passages[["score"]], x=passages.label, estimate=passages.score, line=passages.period
        )
        order = pd.Categorical(rows.line, self._trend.periods.period.unique()).argsort(
            kind="stable"
        )
        return self._sketch("scatter", rows.iloc[order], "Label", "Score")


class _Values(Wording):
    title = "Scores for each {variable}"

    def notes(self) -> list[str]:
        return [
            "An estimate is the mean score of the value's uses, with a fixed effect for each "
            "word, and has a 95% interval. Shrunk draws it towards the others, the more the less "
            "is known of it.",
            on_validation({}),
        ]

    def methods(self) -> str:
        return (
            f"For each {self._facts['variable']}, we took the mean score of the uses, with a fixed "
            "effect for each word. Its variance was drawn towards that of all, and the mean was "
            "shrunk by empirical Bayes (Morris 1983)."
        )


_WORDINGS: dict[str, type[Wording]] = {
    "decompose": _Decomposition,
    "smooth": _Curve,
    "estimate_event": _Event,
    "bias_regression": _Regression,
    "explain": _Explanation,
    "validate": _Validation,
    "score_uses": _Values,
}


def wording_of(answer: AnswerData) -> Wording:
    return _WORDINGS[answer._question](answer)


def shortened(table: pd.DataFrame, characters: int) -> pd.DataFrame:
    if "passage" not in table:
        return table
    texts = (" ".join(x.split()) for x in table.passage.fillna(""))
    return table.assign(
        passage=[x[: characters - 1] + "\u2026" if x[characters:] else x for x in texts]
    )


def describe(answer: AnswerData) -> str:
    wording = wording_of(answer)
    parts = []
    for title, table in wording.shown(answer.tables).items():
        if len(table):
            cut = shortened(table, _LONGEST_PRINTED)
            parts.append(f"{title or wording.heading}\n{text.table_text(cut, text.MOST_ROWS)}")
    return "\n\n".join([*parts, "\n".join(textwrap.fill(note, 100) for note in wording.notes())])
