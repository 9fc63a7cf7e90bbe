"""A word in its context."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import seed_number, strings, whole_number
from pyembed._errors import InputError
from pyembed._limits import MAX_WINDOW
from pyembed.corpus.base import ids_at
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.days import parts_of_year
from pyembed.corpus.occurrences import Uses, documents_at, uses_of
from pyembed.corpus.parts import locate
from pyembed.corpus.selecting import chosen_rows
from pyembed.corpus.spans import part_in, years_in
from pyembed.tokenising.sentences import sentence_around
from pyembed.tokenising.splitting import NOWHERE

_WINDOW = 10  # tokens


def passages(
    corpus: CorpusLike,
    word: str | Iterable[str],
    period: Any = None,
    *,
    n: int | None = 10,
    window: int = 10,
    seed: int = 1,
    where: Any = None,
    near: str | Iterable[str] | None = None,
) -> pd.DataFrame:
    """Quote the sentences in which a word is used, in a random choice of its occurrences.

    >>> found = passages(["The ship sank. She was lost, with all hands."], "she", window=2)
    >>> found[["passage", "before", "after"]]
                             passage     before     after
    0  She was lost, with all hands.  ship sank  was lost

    Parameters
    ----------
    corpus : Corpus, or anything that `as_corpus` takes
    word : str or list of str
        Words, phrases, or patterns such as "nurs*".
    period : optional
        A year, a (first, last) pair, "1850s", or a period of a study, such as "1840-1859".
    n : int or None
        How many to show. None shows all.
    window : int
        The tokens on each side, for the columns before and after, and for `near`.
    where : optional
        The documents to search, as in `Corpus.subset`, such as ``"party == 'Labour'"``.
    near : str or list of str, optional
        Keep the uses that have one of these within the window.

    Returns
    -------
    DataFrame
        Columns document (its number) and year; before, word and after, which are tokens; then the
        document's other columns; and, if the corpus keeps its text, written (the word as it stands
        there) and passage (its sentence). Sorted by year.

    See Also
    --------
    count_by_period, score_uses
    """
    corpus, window = as_corpus(corpus), whole_number(window, "window", most=MAX_WINDOW)
    uses = uses_of(corpus, strings(word, "word"))
    documents = documents_at(corpus, uses.starts)
    is_kept = np.ones(len(documents), bool)
    if period is not None:
        is_kept &= _in_period(corpus, period)[documents]
        if not is_kept.any():
            raise InputError(f"No document dated {period} has {word!r}. Widen `period`.")
    if where is not None:
        is_kept &= np.isin(documents, chosen_rows(corpus, where, "where"))
    if near is not None:
        is_kept &= _has_nearby(corpus, uses, uses_of(corpus, strings(near, "near")), window)
    if not is_kept.any():
        raise InputError(f"No use of {word!r} meets all of `period`, `where` and `near`.")
    n = int(is_kept.sum()) if n is None else whole_number(n, "n")
    uses = drawn(uses.take(is_kept), n, np.random.default_rng(seed_number(seed)))
    table = in_context(corpus, uses, window)
    others = corpus.table.loc[:, ~corpus.metadata.columns.isin(table.columns)]
    parts = [table, others.iloc[table.document].reset_index(drop=True)]
    if corpus.originals is not None:
        rows = [(x[1], "".join(x)) if x else (None, None) for x in quotations(corpus, uses)]
        names = [f"{x}_quoted" if x in others else x for x in ("written", "passage")]
        parts.append(pd.DataFrame(rows, columns=names))
    return pd.concat(parts, axis="columns").sort_values("year", kind="stable", ignore_index=True)


def _in_period(corpus: Corpus, period: Any) -> NDArray[np.bool_]:
    if part := part_in(period):
        return np.asarray(parts_of_year(corpus.years, corpus.days, part[1]) == part[0])
    first, last = years_in(period)
    return (corpus.years >= first) & (corpus.years <= last)


def _has_nearby(corpus: Corpus, uses: Uses, others: Uses, window: int) -> NDArray[np.bool_]:
    first, end = _window(corpus, uses, window)
    before = np.searchsorted(others.ends, [first + 1, uses.starts + 1])
    after = np.searchsorted(others.starts, [uses.ends, end])
    return np.asarray((before[1] > before[0]) | (after[1] > after[0]))


def _window(corpus: Corpus, uses: Uses, size: int) -> Uses:
    documents = documents_at(corpus, uses.starts)
    first, end = corpus.offsets[documents], corpus.offsets[documents + 1]
    return Uses(np.maximum(uses.starts - size, first), np.minimum(uses.ends + size, end))


def drawn(uses: Uses, n: int, random: np.random.Generator) -> Uses:
    return uses.take(np.sort(random.choice(len(uses.starts), min(n, len(uses.starts)), False)))


def in_context(corpus: Corpus, uses: Uses, window: int) -> pd.DataFrame:
    def words(first: int, end: int) -> str:
        return " ".join(corpus.words[x] for x in ids_at(corpus, np.arange(first, end)).tolist())

    documents = documents_at(corpus, uses.starts)
    rows = [
        (words(first, start), words(start, end), words(end, last))
        for start, end, first, last in zip(*uses, *_window(corpus, uses, window), strict=True)
    ]
    table = pd.DataFrame(rows, columns=["before", "word", "after"])
    table.insert(0, "document", documents)
    table.insert(1, "year", pd.Series(corpus.years[documents]).astype("Int64"))
    return table


def passage_texts(corpus: Corpus, uses: Uses) -> pd.Series[str]:
    """Each use's sentence as it was written or, without the text, the tokens around it."""
    if corpus.originals is None:
        tokens = in_context(corpus, uses, _WINDOW)
        return (tokens.before + " " + tokens.word + " " + tokens.after).str.strip()
    return pd.Series(["".join(x) if x else None for x in quotations(corpus, uses)])


def quotations(corpus: Corpus, uses: Uses) -> Iterator[tuple[str, str, str] | None]:
    """Yield each use's sentence in three pieces, or None if it cannot be found in the text."""
    documents = documents_at(corpus, uses.starts)
    starts, ends = (edges - corpus.offsets[documents] for edges in uses)
    for text, span in locate(corpus, documents, starts, ends):
        if span == NOWHERE:
            yield None
        else:
            first, last = sentence_around(text, *span)
            yield text[first : span[0]], text[span[0] : span[1]], text[span[1] : last]
