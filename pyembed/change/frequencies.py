"""How often words are used, by period or by a variable of the documents."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError, quoted, warn
from pyembed._files import PathLike
from pyembed.bias.wordlists import Targets, named_targets, word_list
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.occurrences import Finder, documents_at
from pyembed.corpus.variables import in_row_order
from pyembed.figures.count_layout import CountLayout
from pyembed.study.periods import Period, split_by, split_into_periods

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = "word by period first last count per_million n_tokens n_documents n_documents_with"


def count_by_period(
    corpus: CorpusLike,
    words: Targets,
    periods: Any = None,
    *,
    by: Any = None,
    step: int | None = None,
    breaks: Sequence[int] | None = None,
) -> pd.DataFrame:
    """Count words, phrases or patterns in each period, and give their rates.

    >>> texts = {"year": [1950, 1990], "text": ["He flies, he rests.", "She flies."]}
    >>> count_by_period(texts, ["he"])[["word", "period", "count", "per_million"]]
      word period  count  per_million
    0   he   1950      2     500000.0
    1   he   1990      0          0.0

    Parameters
    ----------
    words : list of str, or dict of such lists
        Each item of a list is counted by itself, and a pattern's matches together. In a dict, each
        list is counted as one, under its name, and no token counts twice in it.
    periods, step, breaks, by
        As in `train_study`, but by default each year is a period, and one without documents is
        left out. With `periods` set to false, or without dates, there is a row for each value of
        `by`.

    Returns
    -------
    DataFrame
        Columns word, by, period with its first and last year, count, per_million (tokens),
        n_tokens, n_documents, and n_documents_with (the word). If the documents have weights,
        count, per_million and n_tokens are weighted.

    See Also
    --------
    plot_counts, match_words, passages
    """
    by, corpus = in_row_order(by, corpus), as_corpus(corpus)
    lists = {name: word_list(own, name) for name, own in named_targets(words, "words").items()}
    if not isinstance(words, Mapping):
        lists = {item: [item] for item in lists["words"]}
    if not lists:
        raise InputError("`words` is empty. Give at least one word.")
    is_default = periods is None and breaks is None
    is_timeless = periods is False or (is_default and bool(np.isnan(corpus.years).all()))
    if is_timeless:
        split = [Period("", None, np.flatnonzero(np.diff(corpus.offsets)))]
    else:
        split = split_into_periods(corpus, 1 if is_default else periods, step, breaks, True)
    if by is not None:
        split = [x for x in split_by(corpus, split, by, "count") if len(x.documents)]
    finder, lengths, rows, absent = Finder(corpus), np.diff(corpus.offsets), [], []
    for name, uses in zip(lists, finder.uses(lists.values()), strict=True):
        counts = np.bincount(documents_at(corpus, uses.starts), minlength=len(corpus))
        absent += [name] * (not counts.any())
        for x in split:
            weights = 1 if corpus.weights is None else corpus.weights[x.documents]
            own, n_tokens = weights * counts[x.documents], (weights * lengths[x.documents]).sum()
            when = x.subgroup, x.label, *(x.span or [np.nan] * 2)
            sizes = n_tokens, len(own), np.count_nonzero(own)
            rows.append((name, *when, own.sum(), 1e6 * own.sum() / (n_tokens or np.nan), *sizes))
    if absent:
        warn(f"The corpus never has {quoted(absent)}.{finder.speller.hint(absent[0])}")
    unused = ["by"] * (by is None) + ["period", "first", "last"] * is_timeless
    return pd.DataFrame(rows, columns=_COLUMNS.split()).drop(columns=unused)


def plot_counts(
    counts: pd.DataFrame,
    path: PathLike | None = None,
    *,
    value: str = "per_million",
    title: str | None = None,
) -> Figure:
    """Draw the table of `count_by_period`, and save it if `path` ends in .png, .pdf or .svg.

    Each word is a line or, with `by`, a panel with a line for each subgroup. Without periods, the
    subgroups are bars. `value` is the column to draw: "per_million", "count" or "n_documents_with".

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> figure = pe.plot_counts(pe.count_by_period(texts, ["women"], 10), "women.png")

    Returns
    -------
    Figure
        A matplotlib figure, which you can change further.

    See Also
    --------
    count_by_period
    """
    from pyembed.figures.count_figure import draw_counts

    return draw_counts(CountLayout.of(counts, value), path, title)
