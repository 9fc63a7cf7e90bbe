"""A trend of scores that came from anywhere."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import flag, fraction, seed_number
from pyembed._errors import InputError, counted, warn
from pyembed.corpus.convert import CorpusLike, as_corpus, with_columns
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.grouping import cluster_names
from pyembed.corpus.variables import document_values, in_row_order, label_of_value
from pyembed.reading.columns import find_column, same_name
from pyembed.results.questions import source_of
from pyembed.results.trend import Trend
from pyembed.study.cells import Cells, Division, Periods, Variable
from pyembed.study.mix import at_same_mix
from pyembed.trend.data import GIVEN, TrendData, engine_name
from pyembed.trend.engines.given import Given, given_trend
from pyembed.trend.engines.uses_source import ScoredUses, UsesSource
from pyembed.uses.sampling import Drawn

_NEAR = 5  # tokens on each side, which explain a use's score
_TRUTHS = {"TRUE": "1", "FALSE": "0", "YES": "1", "NO": "0", "": "nan", "NA": "nan"}


def as_trend(
    corpus: CorpusLike | Trend,
    score: Any = None,
    periods: Periods = None,
    *,
    by: Variable = None,
    cluster: Variable = None,
    adjust: str | Iterable[str] | None = None,
    level: float = 0.95,
    seed: int = 1,
    step: int | None = None,
    breaks: Sequence[Any] | None = None,
    text: str | None = None,
    time: Any = None,
    progress: bool = True,
) -> Trend:
    """Make a trend of any score, such as a dictionary's, a classifier's or a language model's.

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> texts = texts.assign(jobs=texts.text.str.count("jobs"))
    >>> pe.as_trend(texts, "jobs", 30).table[["period", "estimate", "std_error"]].round(1)
          period  estimate  std_error
    0  1950-1979       3.8        1.3
    1  1980-2009       6.8        1.4
    2  2010-2039      16.9        6.1

    Parameters
    ----------
    corpus : dated texts, or Trend
        A trend from this function, or a corrected one, keeps its scores. It also keeps its periods,
        subgroups and clusters, but for those that you give.
    score : str, list of str, values or DataFrame
        Columns of the corpus, or a number for each document. Every document then counts the same.
        Or a table of `score_uses`, with your own numbers in its column score. Each word of a list
        then counts the same, and is compared with itself.
    periods, step, breaks, by, cluster, adjust, level, text, time, progress
        As in `bias_over_time`.
    seed : int
        For the bands of `Trend.smooth`, and to pool clusters where there are over 20,000.

    Returns
    -------
    Trend
        With all its methods, among them `sample_passages` and `validate`.

    See Also
    --------
    bias_over_time, score_uses, Trend.validate
    """
    dividing = {"periods": periods, "step": step, "breaks": breaks, "by": by, "cluster": cluster}
    division = Division.taken_from(dividing, corpus)
    settings = {
        "model": GIVEN,
        "measure": GIVEN,
        "level": fraction(level, "level"),
        "seed": seed_number(seed),
    }
    if isinstance(corpus, TrendData):
        if engine_name(corpus.settings) != GIVEN or score is not None:
            raise InputError(
                "Of trends, `as_trend` takes only its own and corrected ones, without `score`. "
                "Give a study to `bias_over_time`."
            )
        source = source_of(corpus).unadjusted
        assert isinstance(source, UsesSource)
        given = Given(source.scored, list(source.words), corpus.word_lists)
        settings |= {
            x: corpus.settings[x]
            for x in ("measure", "validation", "scored")
            if x in corpus.settings
        }
        texts, division = source.corpus, source.cells.division.updated(division)
    else:
        score = in_row_order(score, corpus)
        texts = as_corpus(
            with_columns(corpus, text, time, flag(progress, "progress")), progress=progress
        )
        given = (
            _of_uses(texts, score)
            if isinstance(score, pd.DataFrame)
            else _of_documents(texts, score)
        )
        settings["scored"] = given.words if given.scored.window is None else "uses"
    return trend_of_given(texts, given, division, adjust, settings)


def trend_of_given(
    corpus: Corpus, given: Given, division: Division, adjust: Any, settings: dict[str, Any]
) -> Trend:
    cells = Cells.of(corpus, division, min_count=1)
    # Where each document counts the same, so it does in the mix.
    amounts = np.ones(len(corpus)) if given.scored.window is None else None
    adjusted = None if adjust is None else at_same_mix(cells, adjust, amounts)
    return Trend(**given_trend(cells, given, settings, adjusted))


def _numbers(labels: Any, name: str, unit: str) -> Any:
    if labels.dtype.kind in "fiub":
        numbers = labels.astype(float)
        is_empty = np.isnan(numbers)
    else:
        texts = pd.Series(labels, dtype=object).map(label_of_value).str.upper().replace(_TRUTHS)
        numbers, is_empty = (
            pd.to_numeric(texts, errors="coerce").to_numpy(float),
            (texts == "nan").to_numpy(),
        )
    if len(wrong := np.flatnonzero(~np.isfinite(numbers) & ~is_empty)):
        raise InputError(
            f"{name} must hold numbers, but {unit} {wrong[0] + 1:,} has "
            f"{str(labels[wrong[0]])!r:.60}. Give each label a number first."
        )
    if (n_missing := int(np.isnan(numbers).sum())) == len(numbers):
        raise InputError(f"{name} is empty. Give the scores as `score`.")
    if n_missing:
        warn(
            f"{name} is empty in {counted(n_missing, unit)} of {len(numbers):,}, which are left "
            "out."
        )
    return numbers


def _of_documents(corpus: Corpus, score: Any) -> Given:
    if score is None:
        raise InputError("Give `score`: a column of the corpus, or a number for each document.")
    names = [
        str(find_column(list(corpus.metadata), x, "score", "The corpus"))
        for x in cluster_names(corpus, score)
    ]
    columns = {name: name for name in names} or {"score": score}
    scores = np.column_stack(
        [
            _numbers(np.asarray(document_values(corpus, x, "score")), repr(name), "document")
            for name, x in columns.items()
        ]
    )
    documents, terms = np.nonzero(~np.isnan(scores))
    drawn = Drawn(
        corpus.offsets[documents],
        corpus.offsets[documents + 1],
        documents,
        terms,
        np.ones(len(terms)),
    )
    return Given(
        ScoredUses(drawn, scores[documents, terms, None], None),
        list(columns),
        {x: [x] for x in columns},
    )


def _of_uses(corpus: Corpus, table: pd.DataFrame) -> Given:
    def column(name: str, usual: Any = None) -> Any:
        if usual is not None and not any(same_name(x, name) for x in table):
            return np.full(len(table), usual)
        return table[find_column(list(table), name, "score", "The table of uses")].to_numpy()

    if "group" in table and table.group.nunique() > 1:
        raise InputError("`score` has the uses of several groups. Keep the rows of one.")
    defaults = {"score": None, "document": None, "token_number": -1, "weight": 1}
    scores, documents, positions, weights = (
        _numbers(column(x, usual), f"The column {x}", "row") for x, usual in defaults.items()
    )
    is_known = (documents >= 0) & (documents < len(corpus)) & (documents % 1 == 0) & (weights > 0)
    documents = np.where(is_known, documents, 0).astype(np.int64)
    is_known &= (positions < np.diff(corpus.offsets)[documents]) & (positions % 1 == 0)
    if not is_known.all():
        raise InputError(
            f"Row {np.argmin(is_known) + 1:,} of `score` is no use in this corpus, or has no "
            "weight. Keep the columns document, token_number and weight as `score_uses` gave "
            "them, for the same texts."
        )
    are_whole = bool((positions < 0).any())
    starts = corpus.offsets[documents] + positions.astype(np.int64) * (not are_whole)
    ends = corpus.offsets[documents + 1] if are_whole else starts + 1
    lists, words = (
        list(map(label_of_value, column(*x))) for x in (("targets", "targets"), ("word", "score"))
    )
    # The same word in two lists may have been given other scores in each.
    rows = pd.DataFrame({"list": lists, "word": words})[~np.isnan(scores)]
    is_shared = rows.groupby("word")["list"].transform("nunique") > 1
    rows["word"] = rows.word.where(~is_shared, rows.word + " (" + rows["list"] + ")")
    terms, distinct = pd.factorize(rows.word, sort=True)
    drawn = (
        Drawn(starts, ends, documents, documents, weights)
        .take(rows.index.to_numpy())
        ._replace(terms=terms)
    )
    order = np.lexsort((scores[rows.index], terms, drawn.starts))
    scored = ScoredUses(
        drawn.take(order), scores[rows.index][order, None], None if are_whole else _NEAR
    )
    named = {str(name): sorted(set(own)) for name, own in rows.groupby("list", sort=False).word}
    return Given(scored, list(distinct), named)
