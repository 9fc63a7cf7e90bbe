"""A corpus from a file, a folder, a zip archive or a pattern."""

from __future__ import annotations

import hashlib
import pickle
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from pyembed import __version__
from pyembed._checks import flag, strings
from pyembed._errors import InputError
from pyembed._files import PathLike, as_path
from pyembed._forecast import Forecast
from pyembed._parallel import progress_bar, worker_count
from pyembed._unpacking import holding_archives
from pyembed.corpus.base import on_disk, replaced
from pyembed.corpus.build import add_documents, assemble, checked_documents
from pyembed.corpus.corpus import Corpus, with_dates
from pyembed.corpus.dating import Dates, dated
from pyembed.corpus.duplicates import warn_of_copies
from pyembed.corpus.metadata import Metadata, file_column_of, read_metadata, with_metadata
from pyembed.corpus.ngrams import corpus_of_ngrams
from pyembed.corpus.store import Store, is_store
from pyembed.corpus.store_writing import StoreWriter, stored
from pyembed.corpus.tokeniser import Document, Tokeniser
from pyembed.corpus.weights import with_weights
from pyembed.reading.file_names import with_name_variables
from pyembed.reading.readers.own import OwnReader
from pyembed.reading.readers.source import Options
from pyembed.reading.sources import Sources
from pyembed.reading.values import typed_columns
from pyembed.tokenising.language import OwnTokeniser, Rules

_BYTES_A_SECOND = 40e6


def read_corpus(
    path: PathLike,
    text: str = "text",
    time: str | None = None,
    *,
    lowercase: bool = True,
    stop_words: Iterable[str] | bool | None = None,
    encoding: str = "utf-8",
    format: str | OwnReader | None = None,
    document: str | None = None,
    progress: bool = True,
    metadata: Any = None,
    key: str | Sequence[str] | None = None,
    store: PathLike | None = None,
    threads: int | None = None,
    pattern: str | None = None,
    language: str | None = None,
    forms: str = "words",
    pos: Iterable[str] | None = None,
    keep_words: Iterable[str] | None = None,
    tokeniser: OwnTokeniser | None = None,
    clean: bool = True,
    keep_text: bool = True,
    day_first: bool | None = None,
    weights: Any = None,
) -> Corpus:
    r"""Read and tokenise tables, documents or a published corpus, compressed or not.

    >>> from pathlib import Path
    >>> import pyembed as pe
    >>> _ = Path("speeches.csv").write_text("year,speech\n1950,She flies.\n1990,He cooks.")
    >>> pe.read_corpus("speeches.csv", text="speech", time="year")
    <Corpus: 2 documents, 4 tokens, 4 distinct words, 1950 to 1990>

    Parameters
    ----------
    path : str or path
        A file, a folder, a zip or tar archive, a pattern such as ``"speeches/*.csv"``, or a store.
        Several files add the column ``file``, so ``time="file"`` dates texts by the year in their
        names or their folders'. One sheet of a workbook is named like ``"book.xlsx/Sheet1"``.
    text, time, lowercase, stop_words, language, forms, keep_words, tokeniser, clean, keep_text, \
    day_first, weights, progress
        As in `as_corpus`. Column names match in any letter case. Tagged files bring lemmas.
    encoding : str
        How the text was saved, such as ``"cp1252"``. It is never guessed.
    format : str or function, optional
        By default the file's ending or its first lines tell. The tables are "csv", "tsv", "excel",
        "parquet", "jsonl", "json", "stata", "spss" and "rds"; the documents "text", "word", "html",
        "xml", "pdf" and "subtitles"; and the corpora "tei", "parlamint", "conllu", "coha", "coca",
        "wlp", "hein", "nexis", "proquest", "alceste", "gutenberg" and Google Books' "ngrams". Your
        own reader is a function from a file's path to a text, or to a data frame or records with a
        column of texts.
    document : str, optional
        What one document is. In plain text, a "line" or a "file": by default, a line when `path`
        is one file. In XML and HTML, an element, such as ``"speech"`` or ``"div.story"``; there
        `text` and `time` name elements or attributes too.
    metadata : DataFrame or path, optional
        A table of dates, authors and the like, or a pattern for several. Its columns are added to
        the documents'.
    key : str or list of str, optional
        The column of `metadata` that holds the files' names, or the columns whose values it shares
        with the texts. By default, what matches most documents; a message says which that was.
    store : str or path, optional
        A folder to keep the corpus in, so that it need not fit in memory. ``read_corpus(store)``
        opens it again at once, as does the same call while the files are unchanged.
    threads : int, optional
        By default, one for each core. The result is the same with any number.
    pattern : str, optional
        Variables to take from the files' names, as in ``"{country}_{session}_{year}.txt"``.
    pos : list of str, optional
        In a tagged corpus, the parts of speech to keep, such as ``["NOUN", "ADJ"]`` or ``"nn*"``.

    Returns
    -------
    Corpus
        The documents, with their tokens, text, dates and other variables.

    See Also
    --------
    as_corpus, count_by_period, train_study
    """
    rules = Rules.of(lowercase, stop_words, language, forms, keep_words, clean, tokeniser)
    root, progress = as_path(path), flag(progress, "progress")
    threads, keep_text = worker_count(threads, "threads"), flag(keep_text, "keep_text")
    tags = () if pos is None else tuple(strings(pos, "pos"))
    rules = replace(rules, pos=tags)
    with holding_archives():
        table = read_metadata(metadata, key, time, encoding, progress)
        dating = _Dating(time, day_first, pattern, table)
        options = Options(
            text, encoding, document, tags, rules, tuple(map(str, table.table)) if table else ()
        )
        if is_store(root):
            given = {"text": text != "text", "keep_text": not keep_text, "pos": tags}
            given |= {"format": format, "document": document, "store": store}
            given |= {name: value != getattr(Rules(), name) for name, value in vars(rules).items()}
            if names := [name for name, value in given.items() if value]:
                raise InputError(
                    f"{root} is a store, whose texts are tokenised. Leave out `{names[0]}`."
                )
            return with_weights(dating.reopened(_corpus_of(Store(root)), str(root)), weights)
        sources = Sources(root, format, options, table.files if table else (), progress)
        if sources.has_ngrams:
            given = {"time": time, "metadata": metadata, "pattern": pattern, "weights": weights}
            if names := [name for name, value in given.items() if value is not None]:
                raise InputError(f"N-grams bring their years and counts. Leave out `{names[0]}`.")
            keep_text = False
        dating.check_names(sources)

        def read(writer: StoreWriter | None) -> Corpus:
            encoder = Tokeniser(rules, threads, keep_text, tokeniser, writer)
            corpus = _read(sources, encoder, dating, writer.folder if writer else None, progress)
            return with_weights(corpus, weights, sources.place)

        if store is None:
            return read(None)
        # Nothing tells whether a user's own function has changed.
        own = uuid.uuid4().hex if tokeniser or callable(format) else format
        recipe = __version__, sources.state(), options, keep_text, own, dating.state()
        weighting = weights if np.ndim(weights) == 0 else np.asarray(weights).tolist()
        source = hashlib.sha256(ascii((*recipe, weighting)).encode()).hexdigest()
        return _corpus_of(stored(store, source, read, progress))


def _corpus_of(store: Store) -> Corpus:
    return on_disk(Corpus, store, **store.variables())


@dataclass(frozen=True)
class _Dating:
    """What is added to the documents' own columns, and which of them dates them."""

    time: Any
    day_first: Any
    pattern: str | None
    table: Metadata | None

    def state(self) -> tuple[Any, ...]:
        joined = self.table and (self.table.key, self.table.table.to_csv())
        return self.time, self.day_first, self.pattern, joined

    def check_names(self, sources: Sources) -> None:
        """Refuse a name that does not fit the pattern now, and not hours later."""
        if self.pattern is not None:
            with_name_variables(pd.DataFrame(), sources.names, self.pattern)

    def variables(self, sources: Sources) -> tuple[pd.DataFrame, Dates | None]:
        columns = sources.columns(self.time)
        if not len(columns):
            return columns, None
        if self.pattern is not None:
            columns = with_name_variables(columns, sources.document_names(), self.pattern)
        if self.table is not None:
            columns = with_metadata(columns, self.table, sources.file_column)
        is_workbook = sources.has_workbook or bool(self.table and self.table.is_workbook)
        where = sources.name, sources.place, sources.file_column
        dates = dated(columns, self.time, *where, self.day_first, is_workbook)
        return typed_columns(columns), dates

    def reopened(self, corpus: Corpus, name: str) -> Corpus:
        """Other dates or variables hold for this corpus alone. The store stays as it is."""
        if not any(x is not None for x in (self.time, self.day_first, self.pattern, self.table)):
            return corpus
        columns, files = corpus.metadata, file_column_of(corpus.metadata)
        if self.pattern is not None:
            if files is None:
                raise InputError(f"{name} was made from one file, so leave out `pattern`.")
            columns = with_name_variables(columns, columns[files], self.pattern)
        if self.table is not None:
            columns = with_metadata(columns, self.table, files)
        corpus = replaced(corpus, metadata=typed_columns(columns.copy()))
        is_workbook = bool(self.table and self.table.is_workbook)
        return with_dates(
            corpus, self.time, name, day_first=self.day_first, is_workbook=is_workbook
        )


def _read(
    sources: Sources, encoder: Tokeniser, dating: _Dating, folder: Path | None, progress: bool
) -> Corpus:
    Forecast(sources.n_bytes() / _BYTES_A_SECOND).announce(f"Reading {sources.name}", progress)
    joins = dating.table is not None
    values = sources.values(None if joins or dating.pattern else dating.time)
    with ExitStack() as stack:
        bar = stack.enter_context(progress_bar("Reading", "documents", progress, items=values))
        if sources.has_ngrams:
            return corpus_of_ngrams(sources, bar, encoder)
        documents = checked_documents(bar, sources.place)
        if joins:  # its errors come before the long work, so the documents wait
            spool = folder and stack.enter_context(tempfile.TemporaryFile(dir=folder))
            waiting = _spooled(documents, spool) if spool else list(documents)
            columns, dates = dating.variables(sources)
            bar = progress_bar("Tokenising", "documents", progress, len(columns), waiting)
            add_documents(encoder, stack.enter_context(bar), sources.name)
        else:
            add_documents(encoder, documents, sources.name)
            columns, dates = dating.variables(sources)
    corpus = assemble(encoder, columns, dates, sources.name, sources.place)
    warn_of_copies(corpus, sources.name)
    return corpus


def _spooled(documents: Iterable[Document], file: IO[bytes]) -> Iterator[Document]:
    """Write all the documents now, and return the means to read them back."""
    n_documents = 0
    for document in documents:
        pickle.dump(document, file)
        n_documents += 1
    file.seek(0)
    return (pickle.load(file) for _ in range(n_documents))
