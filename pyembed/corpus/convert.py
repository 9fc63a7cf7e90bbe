"""A corpus from data in memory."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from pyembed._checks import flag
from pyembed._errors import InputError
from pyembed._parallel import progress_bar, worker_count
from pyembed.corpus.build import add_documents, assemble, checked_documents
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.dating import dated
from pyembed.corpus.duplicates import warn_of_copies
from pyembed.corpus.tidy import gather_tokens, holds_single_words, text_column
from pyembed.corpus.tokeniser import Tokeniser
from pyembed.reading.columns import DATA_FRAME, exact_numbers, same_name
from pyembed.reading.mending import mended
from pyembed.tokenising.language import OwnTokeniser, Rules

# A corpus, a table with a column of texts, or the texts or token lists themselves.
CorpusLike = Corpus | pd.DataFrame | Mapping[str, Any] | Iterable[Any]


def as_corpus(
    x: Any,
    text: str = "text",
    time: Any = None,
    *,
    by: str | Sequence[str] | None = None,
    lowercase: bool = True,
    stop_words: Iterable[str] | bool | None = None,
    progress: bool = True,
    language: str | None = None,
    forms: str = "words",
    keep_words: Iterable[str] | None = None,
    tokeniser: OwnTokeniser | None = None,
    clean: bool = True,
    keep_text: bool = True,
    day_first: bool | None = None,
) -> Corpus:
    """Tokenise a data frame, texts or token lists.

    >>> corpus = as_corpus(["She's a pilot.", "He is a nurse."], time=[1950, 1960])
    >>> corpus.tokens(0)
    ["she's", 'a', 'pilot']

    Parameters
    ----------
    x : DataFrame, dict of columns, or iterable of texts or of token lists
        A generator is read once, whole. Token lists are not split further.
    text : str
        The column that holds the texts or token lists.
    time : str or sequence, optional
        The column of years or dates, or one such value a document. By default, a column called
        year or date, if there is one.
    by : str or list of str, optional
        For a table with one token a row, the columns that tell its document. A table whose text is
        in a column called word, as tidytext's is, is grouped by all its other columns by default.
    lowercase : bool
        Whether "She" and "she" are one word.
    stop_words : list of str, or True, optional
        Words to remove, in any letter case; or true, for the usual ones of the `language`. Their
        neighbours become adjacent.
    progress : bool
        Whether work that lasts over two seconds shows a bar.
    language : str, optional
        A code such as "fr". It splits "l'homme" in French, Italian and Catalan, gives Turkish its
        own lower case, and finds the words of Chinese, Japanese and Thai.
    forms : {"words", "lemmas", "stems"}
        Whether "nurses" counts as itself, as "nurse" or as "nurs". The last two need `language`.
    keep_words : list of str, optional
        Words that `stop_words` and `forms` must leave as they are, such as "she" and "her".
    tokeniser : function, optional
        Your own, from a text to a list of its words.
    clean : bool
        Whether to join words broken at a line's end, to leave out links and HTML tags, and to mend
        entities, escapes and garbled accents.
    keep_text : bool
        Whether to keep the texts as they are, for `Corpus.text` and `passages`.
    day_first : bool, optional
        Whether 01/02/1950 is in February. It is needed only for months and quarters, and only if no
        other date settles it.

    Returns
    -------
    Corpus
        The documents, with their tokens, text, dates and other variables.

    See Also
    --------
    read_corpus, combine_corpora
    """
    rules = Rules.of(lowercase, stop_words, language, forms, keep_words, clean, tokeniser)
    if isinstance(x, Corpus):
        is_plain = rules == Rules() and keep_text and text == "text"
        if not is_plain or any(option is not None for option in (time, by, day_first)):
            raise InputError(
                "`x` is already a corpus. To change its options, start from the texts."
            )
        if x.store is not None:
            x.store.checked_ids(progress)
        return x
    encoder = Tokeniser(rules, worker_count(None), flag(keep_text, "keep_text"), tokeniser)
    source, unit = "The data", "document"
    metadata: pd.DataFrame | None = None
    if (frame := _as_frame(x)) is not None:
        source, unit = DATA_FRAME, "row"
        column = text_column(list(frame.columns), text)
        if by is not None or (same_name(column, "word") and holds_single_words(frame[column])):
            frame, unit = gather_tokens(frame, column, by), "document"
        values: Iterable[Any] = frame[column]
        metadata = frame.drop(columns=column).reset_index(drop=True)
    elif by is not None or text != "text":
        name = "`text` names a column" if by is None else "`by` names columns"
        raise InputError(f"{name}, but `x` is not a data frame. Leave it out.")
    else:
        values = _as_documents(x)

    def place(row: int) -> str:
        return f"{source}, {unit} {row + 1}"

    if time is not None and not isinstance(time, str):
        metadata, time = _with_times(metadata, time), "time"
    elif time is not None and metadata is None:
        raise InputError(
            f"`time` names a column, {time!r}, but `x` is not a data frame. "
            "Give one year or date a document."
        )
    dates = None if metadata is None else dated(metadata, time, source, place, None, day_first)
    with progress_bar("Tokenising", "documents", flag(progress, "progress"), items=values) as bar:
        texts = (mended(x, place, row) for row, x in enumerate(bar)) if rules.clean else bar
        add_documents(encoder, checked_documents(texts, place), source)
    corpus = assemble(encoder, metadata, dates, source, place)
    if dates is not None:  # without them it is for a trainer, whom copies do not mislead
        warn_of_copies(corpus, source)
    return corpus


def _as_frame(x: Any) -> pd.DataFrame | None:
    if isinstance(x, list) and x and all(isinstance(row, Mapping) for row in x):
        return exact_numbers(pd.DataFrame(x, dtype=object))
    if isinstance(x, Mapping):
        try:
            return pd.DataFrame(dict(x))
        except ValueError:
            raise InputError("A dict must map column names to lists of one length.") from None
    if hasattr(x, "columns") and hasattr(x, "to_pandas"):  # Arrow and polars tables
        x = x.to_pandas()
    return x if isinstance(x, pd.DataFrame) else None


def _as_documents(x: Any) -> Iterable[Any]:
    if isinstance(x, os.PathLike) or (isinstance(x, str) and _looks_like_a_path(x)):
        raise InputError(f"{os.fspath(x)!r} looks like a file's name. Read it with `read_corpus`.")
    if isinstance(x, str):
        return [x]
    if isinstance(x, set | frozenset):
        raise InputError("A set has no fixed order, so results would not repeat. Pass a list.")
    if not isinstance(x, Iterable) or hasattr(x, "vectors"):  # an embedding yields its words
        raise InputError(
            f"A corpus is made from a data frame, texts or token lists, not {type(x).__name__}."
        )
    return x


def _looks_like_a_path(text: str) -> bool:
    return os.path.exists(text) or (len(text.split()) == 1 and len(os.path.splitext(text)[1]) > 1)


def _with_times(metadata: pd.DataFrame | None, time: Any) -> pd.DataFrame:
    times = pd.Series(list(time) if isinstance(time, Iterable) else [time])
    if metadata is None:
        return times.to_frame("time")
    if len(times) != len(metadata) or "time" in metadata:
        raise InputError("With a data frame, put the times in a column and set `time` to its name.")
    return metadata.assign(time=times)


def with_columns(texts: Any, text: str | None, time: Any, progress: bool) -> Any:
    """Make a corpus now if its columns are named. Otherwise that can wait for other checks."""
    if text is None and time is None:
        return texts
    if isinstance(texts, Corpus):
        name = "time" if text is None else "text"
        raise InputError(
            f"`{name}` is for a data frame, but this is a corpus. Give it to `as_corpus`."
        )
    return as_corpus(texts, text=text or "text", time=time, progress=progress)
