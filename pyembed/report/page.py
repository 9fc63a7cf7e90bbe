"""The report: one HTML file that needs no network and runs no script."""

from __future__ import annotations

import base64
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from pyembed._errors import InputError, collected_warnings, warn
from pyembed._files import PathLike, replacing, writable
from pyembed.figures.fonts import NO_FONT, has_other_scripts
from pyembed.report import journal, text
from pyembed.report.accounts import on_validation
from pyembed.report.answer_figure import draw_answer
from pyembed.report.answers import shortened, wording_of
from pyembed.report.comparison_figure import draw_comparison
from pyembed.report.curve_figure import draw_curve
from pyembed.report.figure import draw_trend, point_places
from pyembed.report.findings import findings
from pyembed.report.methods import methods_paragraph
from pyembed.report.reference import Reference
from pyembed.report.references import works_cited
from pyembed.trend.data import (
    AnswerData,
    ComparisonData,
    RobustnessData,
    TrendData,
    key_columns,
    shareable,
)

_WORDS_A_POINT, _DRIVERS = 30, 5
_LONGEST_QUOTATION = 600  # characters
_HEADINGS = {
    "targets": "list",
    "n_documents": "documents",
    "n_tokens": "tokens",
    "n_words": "words",
    "p_value": "p",
    "std_error": "standard error",
    "at_equal_size": "at equal size",
    "flagged": "flagged by",
    "unadjusted_error": "its error",
    "by": "subgroup",
    "mean_cosine": "mean cosine",
    "split_half": "split-half reliability",
}


class Extras(NamedTuple):
    """What a report may show besides the trend."""

    reference: Reference | None
    comparison: ComparisonData | None
    results: Mapping[str, pd.DataFrame | AnswerData | TrendData]
    robustness: RobustnessData | None
    beyond_controls: pd.DataFrame | None  # the levels
    explained: AnswerData | None  # likewise


class _Picture(NamedTuple):
    address: str
    figure: Figure

    @property
    def inches(self) -> float:
        return float(self.figure.get_figwidth())


class _Point(NamedTuple):
    number: int
    name: str
    place: tuple[float, float]
    words: pd.DataFrame
    n_hidden: int
    passages: pd.DataFrame
    drivers: dict[str, pd.DataFrame]  # the tables of its explanation


class _Section(NamedTuple):
    picture: _Picture | None
    tables: dict[str, pd.DataFrame]
    notes: list[str]


def report_path(path: PathLike) -> Path:
    if (destination := writable(path)).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Cannot save a report as {destination}. End it in .html.")
    return destination


def write_report(
    trend: TrendData,
    destination: Path,
    groups: Sequence[str] | None,
    title: str | None,
    extras: Extras,
) -> None:
    methods, names = (
        methods_paragraph(trend, groups, estimates=extras.results),
        text.group_names(trend, groups),
    )
    labels = {} if groups is None else names
    picture = _picture(lambda file: draw_trend(trend, file, extras.reference, groups, None, True))
    comparison, varied = extras.comparison, extras.robustness
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    page = environment.get_template("page.html").render(
        trend=trend,
        title=text.heading(trend)[0] if title is None else title,
        text=text,
        cells=_cells,
        journal_cells=partial(_journal_cells, 3),
        fine_cells=partial(_journal_cells, 4),
        findings=findings(trend, names, extras.beyond_controls),
        picture=picture,
        points=list(_points(trend, point_places(picture.figure), extras.explained)),
        sections={name: _section(x, groups) for name, x in extras.results.items()},
        validation=on_validation(trend.settings),
        extras=extras,
        scatter=comparison and _picture(partial(draw_comparison, comparison)),
        curve=varied and _picture(partial(draw_curve, varied)),
        words=list(_words_by_period(trend)),
        top_words=_top_words(trend).replace({"group": labels}),
        names=labels,
        methods=methods,
        works=works_cited(methods),
    )
    with replacing(destination) as stream:
        stream.write(page.encode("utf-8", "xmlcharrefreplace"))


def _picture(draw: Callable[[Path], Figure]) -> _Picture:
    """Labels in other scripts stay text, since a browser has more fonts and joins their letters."""
    with tempfile.TemporaryDirectory() as folder:
        with collected_warnings() as messages, matplotlib.rc_context({"svg.hashsalt": "pyembed"}):
            figure = draw(file := Path(folder) / "figure.svg")
            if has_other_scripts(figure):
                with matplotlib.rc_context({"svg.fonttype": "none"}):
                    figure = draw(file)
        for message in dict.fromkeys(x for x in messages if not x.startswith(NO_FONT)):
            warn(message)
        content = base64.b64encode(file.read_bytes()).decode()
    return _Picture(f"data:image/svg+xml;base64,{content}", figure)


def _section(
    result: pd.DataFrame | AnswerData | TrendData, groups: Sequence[str] | None
) -> _Section:
    if isinstance(result, pd.DataFrame):
        return _Section(None, {"": result}, [])
    if isinstance(result, TrendData):
        picture = _picture(lambda file: draw_trend(result, file, None, groups, None, True))
        return _Section(
            picture,
            {"": text.by_list(result.table), **dict(text.conclusions(result))},
            text.flags(result),
        )
    wording = wording_of(result)
    tables = shareable(result, with_passages=True)
    shown = {title: _for_readers(x) for title, x in wording.shown(tables).items() if len(x)}
    drawn = (
        None
        if result.trend is None
        else _picture(lambda file: draw_answer(wording.sketch(), file, groups, None, True))
    )
    return _Section(drawn, shown, wording.notes())


def _for_readers(table: pd.DataFrame) -> pd.DataFrame:
    """A page quotes no whole document, and counts documents from 1."""
    table = shortened(table, _LONGEST_QUOTATION)
    return table.assign(document=table.document + 1) if "document" in table else table


def _drivers(explained: AnswerData | None, keys: pd.Series[Any]) -> dict[str, pd.DataFrame]:
    tables = {
        name: _of_point(x, keys) for name, x in (explained.tables if explained else {}).items()
    }
    if not (tables and len(tables["table"])):
        return {}
    columns = ["document", "date", "year", "word", "part", "score", "passage"]
    found = {name: _for_readers(x.filter(columns).head(_DRIVERS)) for name, x in tables.items()}
    return found | {
        "table": tables["table"],
        "documents": found["documents"].filter(
            ["document", "date" if "date" in found["documents"] else "year", "part"]
        ),
    }


def _points(
    trend: TrendData, places: dict[int, tuple[float, float]], explained: AnswerData | None
) -> Iterator[_Point]:
    keys = ["targets", *key_columns(trend.table), "period"]
    for number, place in sorted(places.items()):
        row = trend.table.loc[[number], keys].iloc[0]
        # One value of the WEAT rests on two lists.
        lists = [row.targets] if row.targets in trend.word_lists else trend.words.targets.unique()
        words = _of_point(trend.words[trend.words.targets.isin(lists)], row.iloc[1:])
        passages = _of_point(trend.passages[trend.passages["list"].isin(lists)], row.iloc[1:])
        words = words.dropna(subset="estimate").sort_values("estimate", ascending=False)
        n_hidden, half = max(len(words) - _WORDS_A_POINT, 0), _WORDS_A_POINT // 2
        shown = pd.concat([words[:half], words[half + n_hidden :]])
        shown = shown[["word", "estimate", "low", "high", "count"]]
        name = ", ".join(map(str, row.iloc[int(row.targets == "targets") :]))
        yield _Point(number, name, place, shown, n_hidden, passages, _drivers(explained, row))


def _of_point(table: pd.DataFrame, keys: pd.Series[Any]) -> pd.DataFrame:
    shared = keys.filter(list(table))
    return table[(table[shared.index] == shared).all(axis="columns")]


def _journal_cells(digits: int, table: pd.DataFrame) -> list[list[tuple[str, bool]]]:
    laid = journal.of_frame(table, digits)
    lines = [[x.lower() for x in laid.header], *([cell.text for cell in row] for row in laid.rows)]
    return [list(zip(line, laid.is_numeric, strict=True)) for line in lines]


def _cells(table: pd.DataFrame) -> list[list[tuple[str, bool]]]:
    """Return the heading and then the rows, as pairs of text and whether it is set to the right."""
    columns = []
    for name, column in text.in_reading_order(table).items():
        texts = [_HEADINGS.get(str(name), str(name)), *(_cell(x, str(name)) for x in column)]
        columns.append([(each, column.dtype.kind in "if" and name != "period") for each in texts])
    return [list(row) for row in zip(*columns, strict=True)]


def _cell(value: Any, column: str) -> str:
    if pd.isna(value):
        return ""
    if not isinstance(value, Real) or column == "period":
        return str(value)
    if column == "p_value":
        return text.p_text(float(value))
    if column == "df":
        return f"{value:.1f}"
    return f"{value:.3f}".replace("-", "\u2212") if isinstance(value, float) else f"{value:,}"


def _words_by_period(trend: TrendData) -> Iterator[tuple[str, list[tuple[str, list[Any]]]]]:
    """Yield each table's name and its rows: a word, and its score, bounds and count by period."""
    words = trend.words.assign(line=text.line_names(trend.words))
    for (name, line), own in words.groupby(["targets", "line"], sort=False):
        rows = [
            (str(word), [[_cell(x, "") for x in row] for row in _numbers(periods)])
            for word, periods in own.groupby("word", sort=False)
        ]
        yield f"{name}, {line}" if line else str(name), rows


def _numbers(words: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    return zip(words.estimate, words.low, words.high, words["count"], strict=True)


def _top_words(trend: TrendData) -> pd.DataFrame:
    keys = [*key_columns(trend.top_words), "period"]
    joined = trend.top_words.groupby(keys, sort=False).word.agg(", ".join).reset_index(name="words")
    return joined.sort_values(keys[:-1], kind="stable")
