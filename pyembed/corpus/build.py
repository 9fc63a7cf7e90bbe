"""The last steps for any source: checks, and a warning for what a study cannot use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError, counted, listing, warn
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.dating import Dates, Place
from pyembed.corpus.tokeniser import Document, Tokeniser
from pyembed.reading.columns import same_name
from pyembed.tokenising.splitting import Tagged

_WORDS_LOOKED_AT = 10_000


def checked_documents(values: Iterable[Any], place: Place) -> Iterator[Document]:
    """Yield each value as a text or a token list, all of one kind. A missing value is empty."""
    empty: Document | None = None
    waiting = 0  # missing values met before the kind is known
    for row, value in enumerate(values):
        if not isinstance(value, str) and pd.api.types.is_scalar(value) and pd.isna(value):
            if empty is None:
                waiting += 1
            else:
                yield empty
            continue
        document = _document(value, place, row)
        if empty is None:
            empty = Tagged("", [], []) if isinstance(document, Tagged) else document[:0]
            yield from [empty] * waiting
        if isinstance(document, str) != isinstance(empty, str):
            other = "tagged ones" if Tagged in (type(document), type(empty)) else "token lists"
            raise InputError(f"{place(row)}: texts and {other} are mixed. Use one or the other.")
        yield document
    if empty is None:
        yield from [""] * waiting


def _document(value: Any, place: Place, row: int) -> Document:
    if isinstance(value, str | Tagged):
        return value
    if isinstance(value, Iterable) and not isinstance(value, bytes | dict | set):
        tokens = list(value)
        if set(map(type, tokens)) <= {str, np.str_, type(None)}:
            return tokens
    raise InputError(
        f"{place(row)} holds {value!r:.60}, which is neither a text nor a list of words. "
        "Check that `text` names the right column."
    )


def add_documents(tokeniser: Tokeniser, documents: Iterable[Document], source: str) -> None:
    try:
        tokeniser.add(documents, source)
    except UnicodeEncodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end + 20]
        raise InputError(
            f"{source} holds broken characters, near {near!r}. Read it with the right `encoding`."
        ) from None


def assemble(
    tokeniser: Tokeniser,
    metadata: pd.DataFrame | None,
    dates: Dates | None,
    source: str,
    place: Place,
) -> Corpus:
    years, last_years, days = dates or (None, None, None)
    words, ids, offsets = tokeniser.finish()
    n_documents = len(offsets) - 1
    if n_documents == 0:
        raise InputError(f"{source} holds no documents. Check that it is the one you meant.")
    if len(ids) == 0:
        raise InputError(f"{source} holds no words. Check `text` and `stop_words`.")
    if years is not None and len(years) != n_documents:
        raise InputError(
            f"`time` has {counted(len(years), 'value')} for {counted(n_documents, 'document')}. "
            "Give one a document."
        )
    _check_words_are_words(words[:_WORDS_LOOKED_AT])
    tokeniser.detector.check(source)
    if metadata is None:
        metadata = pd.DataFrame(index=pd.RangeIndex(n_documents))
    _warn_of_unusable(np.diff(offsets) == 0, years, metadata, source, place)
    return Corpus(
        words,
        ids,
        offsets,
        np.full(n_documents, np.nan) if years is None else years,
        metadata,
        last_years,
        days=days,
        rules=tokeniser.rules,
        originals=tokeniser.originals(),
    )


def _check_words_are_words(sample: tuple[str, ...]) -> None:
    sentences = [word for word in sample if " " in word]
    if len(sentences) > 0.9 * len(sample):
        raise InputError(
            f"The token lists hold whole texts, such as {sentences[0][:60]!r}. "
            "Pass each text as a string, not inside a list."
        )


def _warn_of_unusable(
    empty: NDArray[np.bool_],
    years: NDArray[np.float64] | None,
    metadata: pd.DataFrame,
    source: str,
    place: Place,
) -> None:
    ids = next((metadata[name] for name in metadata if same_name(name, "id")), None)

    def which(flags: NDArray[np.bool_]) -> str:
        rows = np.flatnonzero(flags).tolist()
        if isinstance(ids, pd.Series):
            return f"id{'s' * (len(rows) > 1)} {listing(ids.iloc[rows], 5)}"
        shown = "; ".join(place(row).removeprefix(f"{source}, ") for row in rows[:5])
        return shown + (f" and {len(rows) - 5:,} more" if len(rows) > 5 else "")

    problems = []
    if empty.any():
        problems.append(f"{counted(int(empty.sum()), 'empty document')} ({which(empty)})")
    if years is not None and (undated := np.isnan(years)).any():
        problems.append(
            f"{counted(int(undated.sum()), 'document')} without a period, as the time is missing "
            f"({which(undated)})"
        )
    if problems:
        warn(
            f"{source} has {' and '.join(problems)}. "
            "The corpus keeps every row, but a study over time leaves these out."
        )
