"""Tokenised documents."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import flag, whole_number
from pyembed._errors import InputError, counted
from pyembed._files import PathLike, as_path
from pyembed.corpus import duplicates, parts, selecting
from pyembed.corpus.base import CorpusBase, replaced
from pyembed.corpus.dating import dated
from pyembed.corpus.metadata import file_column_of, read_metadata, with_metadata
from pyembed.corpus.store import are_below
from pyembed.corpus.store_writing import copy_into, stored
from pyembed.corpus.weights import require_running_text
from pyembed.reading.values import typed_columns


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(CorpusBase):
    """Documents as integer ids in one flat array. Make one with `read_corpus` or `as_corpus`.

    No method changes a corpus. Each returns a new one.

    Attributes
    ----------
    words : tuple of str
        Each distinct word, in order of first use. A subset of a store has all the store's.
    ids : array of int32, shape (n_tokens,)
        Every token's place in `words`.
    offsets : array of int64, shape (n_documents + 1,)
        Document i is ``ids[offsets[i]:offsets[i + 1]]``.
    years : array of float64, shape (n_documents,)
        Each document's year, or NaN.
    metadata : DataFrame
        One row a document: every column of the source but the text.
    last_years : array like `years`, or None
        Where some times, such as 1949/50, span several years: the last, and `years` has the first.
    weights : array like `years`, or None
        How much each document counts, if the corpus was given `weights` or holds n-grams.
    """

    def tokens(self, document: int) -> list[str]:
        """Return the words of one document. The first document is 0.

        >>> import pyembed as pe
        >>> corpus = pe.as_corpus({"year": [1950, 1990], "text": ["She flies.", "He cooks."]})
        >>> corpus.tokens(0)
        ['she', 'flies']

        Returns
        -------
        list of str
            The tokens, as the models see them.

        See Also
        --------
        text
        """
        index = self._index(document)
        # One look at a store should not wait for all of it to be checked.
        every = self.ids if self.store is None else self.store.unchecked_ids
        ids = every[self.starts[index] : self.ends[index]]
        if not are_below(ids, len(self.words)):
            raise self.store.damaged("its tokens have changed")
        return [self.words[word] for word in ids.tolist() if word not in self.pads]

    def text(self, document: int) -> str:
        """Return one document as it was read. The first document is 0.

        >>> from pyembed import as_corpus
        >>> as_corpus(["She flies!", "He cooks."]).text(0)
        'She flies!'

        Returns
        -------
        str
            The text, with its capitals and punctuation.

        See Also
        --------
        tokens, passages
        """
        if self.originals is None:
            raise InputError(
                "This corpus has only its tokens: it was made from token lists, without "
                "`keep_text`, or by pyembed 0.1. Read the texts again, or use `tokens`."
            )
        return self.originals.texts[self._index(document)]

    def subset(self, rows: Any) -> Corpus:
        """Keep some of the documents. A subset of a store reads the store's own files.

        >>> from pyembed import as_corpus
        >>> corpus = as_corpus({"year": [1950, 1990], "text": ["She flies.", "He cooks."]})
        >>> corpus.subset("year > 1960")
        <Corpus: 1 document, 2 tokens, 2 distinct words, 1990 to 1990>

        Parameters
        ----------
        rows : str, or sequence of bool or int
            A condition on the variables, year and n_tokens, such as
            ``"party in ['Labour', 'Liberal'] and year >= 1945"``; or true or false for each
            document; or the documents' numbers.

        Returns
        -------
        Corpus
            A new corpus of those documents.

        See Also
        --------
        add_variables, drop_duplicates
        """
        return parts.taken(self, selecting.chosen_rows(self, rows))

    def add_variables(self, **variables: Any) -> Corpus:
        """Add or replace columns of `metadata`. The documents' dates stay as they are.

        Each is one value for all, a value for each document, or a function of `metadata`.

        >>> import pyembed as pe
        >>> corpus = pe.as_corpus({"year": [1950, 1990], "text": ["She flies.", "He cooks."]})
        >>> corpus.add_variables(is_late=corpus.years > 1960).metadata
           year  is_late
        0  1950    False
        1  1990     True

        Returns
        -------
        Corpus
            A new corpus with those variables.

        See Also
        --------
        join_variables, subset
        """
        return replaced(self, metadata=selecting.with_variables(self, variables))

    def join_variables(
        self,
        table: pd.DataFrame | PathLike,
        key: str | Sequence[str] | None = None,
        *,
        time: str | None = None,
        encoding: str = "utf-8",
        progress: bool = True,
    ) -> Corpus:
        """Add the columns of a table, or of its file, such as one of speakers or countries.

        `key` is the column, or columns, that it shares with the documents, as in `read_corpus`.
        `time` dates the documents anew, by one of the columns.

        >>> import pandas as pd
        >>> import pyembed as pe
        >>> corpus = pe.as_corpus({"speaker": ["A", "B"], "text": ["She flies.", "He cooks."]})
        >>> parties = pd.DataFrame({"speaker": ["B", "A"], "party": ["right", "left"]})
        >>> corpus.join_variables(parties, key="speaker").metadata
          speaker  party
        0       A   left
        1       B  right

        Returns
        -------
        Corpus
            A new corpus with the table's columns among its variables.

        See Also
        --------
        add_variables, read_corpus
        """
        joined = read_metadata(table, key, time, encoding, flag(progress, "progress"))
        if joined is None:
            raise InputError("`table` must be a table or its file.")
        columns = with_metadata(self.table, joined, file_column_of(self.metadata))
        corpus = replaced(self, metadata=typed_columns(columns))
        if time is None and not np.isnan(self.years).all():
            return corpus
        return with_dates(corpus, time, "The corpus", is_workbook=joined.is_workbook)

    def split_documents(self, n_tokens: int = 1000) -> Corpus:
        """Cut each longer document into even parts of at most `n_tokens`.

        The new column parent numbers the documents that they came from, and part their order.
        Parts of one document are not independent, so studies take parent as their `cluster`.

        >>> import pyembed as pe
        >>> pe.as_corpus(["She flies and he cooks meals."]).split_documents(3).tokens(1)
        ['he', 'cooks', 'meals']

        Returns
        -------
        Corpus
            A new corpus in which each part is a document.

        See Also
        --------
        subset, train_study
        """
        require_running_text(self, "Splitting")
        return parts.split(self, whole_number(n_tokens, "n_tokens"))

    def find_duplicates(self, similarity: float = 0.8, *, progress: bool = True) -> pd.DataFrame:
        """List the documents that repeat an earlier one: columns document, copy_of, similarity.

        `similarity`, from 0.7 to 1, is the least share of their runs of three words that two
        documents have in common (Jaccard's index). With 1, all their words must be the same.

        >>> import pyembed as pe
        >>> pe.as_corpus(["She flies a plane.", "He cooks.", "she flies a plane"]).find_duplicates()
           document  copy_of  similarity
        0         2        0         1.0

        Returns
        -------
        DataFrame
            A row for each copy. The documents are numbered from 0.

        See Also
        --------
        drop_duplicates

        References
        ----------
        Broder, A. Z. (1997). On the resemblance and containment of documents. Compression and
        Complexity of Sequences.
        """
        require_running_text(self, "Finding duplicates")
        return duplicates.find(self, similarity, flag(progress, "progress"))

    def drop_duplicates(self, similarity: float = 0.8, *, progress: bool = True) -> Corpus:
        """Leave out the documents that `find_duplicates` lists, and so keep the first of each.

        >>> import pyembed as pe
        >>> corpus = pe.as_corpus(["She flies a plane.", "He cooks.", "she flies a plane"])
        >>> corpus.drop_duplicates().n_documents
        2

        Returns
        -------
        Corpus
            A new corpus without the copies.

        See Also
        --------
        find_duplicates
        """
        copies = self.find_duplicates(similarity, progress=progress).document
        return parts.taken(self, np.setdiff1d(np.arange(self.n_documents), copies))

    def save(self, path: PathLike, *, progress: bool = True) -> None:
        """Write a store: a folder that `read_corpus` opens, in Python or R.

        It keeps nothing of the documents that `subset` removed, not even the order in which they
        used their words.

        >>> import pyembed as pe
        >>> corpus = pe.as_corpus({"year": [1950, 1990], "text": ["She flies.", "He cooks."]})
        >>> corpus.save("speeches.store")
        >>> pe.read_corpus("speeches.store").text(0)
        'She flies.'

        See Also
        --------
        read_corpus
        """
        if self.store is not None and self.store.folder.resolve() == as_path(path).resolve():
            raise InputError(f"This corpus is read from {path}. Save it in another folder.")
        stored(path, uuid.uuid4().hex, partial(copy_into, corpus=self, progress=progress), progress)

    def __repr__(self) -> str:
        sizes = [counted(self.n_documents, "document"), counted(self.n_tokens, "token")]
        if self.in_store is None:
            sizes.append(counted(len(self.words), "distinct word"))
        if len(dated := self.years[~np.isnan(self.years)]):
            sizes.append(f"{dated.min():.0f} to {dated.max():.0f}")
        if self.weights is not None:
            sizes.append("weighted")
        return f"<Corpus: {', '.join(sizes)}>"

    def _index(self, document: Any) -> int:
        n = self.n_documents
        return whole_number(document, "document", -n, n - 1) % n


def with_dates(corpus: Corpus, time: Any, name: str, **options: Any) -> Corpus:
    def place(row: int) -> str:
        return f"{name}, document {row + 1}"

    found = dated(corpus.metadata, time, name, place, file_column_of(corpus.metadata), **options)
    return corpus if found is None else replaced(corpus, **found.fields())


def bare_corpus(words: Sequence[str], ids: Any, offsets: Any, weights: Any = None) -> Corpus:
    """Make a corpus without dates or metadata."""
    years = np.full(len(offsets) - 1, np.nan)
    return Corpus(tuple(words), ids, offsets, years, pd.DataFrame(), weights=weights)
