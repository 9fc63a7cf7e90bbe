"""The trained models of a study, and their file. docs/storage.md describes the format."""

from __future__ import annotations

import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pyembed._archive import pack_archive, read_array, read_parts, reporting_damage, zip_of
from pyembed._errors import InputError, counted, quoted
from pyembed._files import PathLike, as_path, staged
from pyembed._unpacking import open_zip
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.variables import label_of_value
from pyembed.corpus.vocabulary import Documents
from pyembed.counts.phrases import with_phrases
from pyembed.study.layout import PERIOD_COLUMNS
from pyembed.study.resampling import Purpose
from pyembed.tokenising.language import Rules
from pyembed.vectors.embedding import Embedding
from pyembed.wordlists.patterns import Speller, forms_of

# `cell` is a row of `periods`: a period of the whole corpus, or of one subgroup.
FIT_COLUMNS = ["purpose", "cell", "number", "cut_to", "n_words", "dim"]
FitVectors = tuple[NDArray[np.int32], NDArray[np.float32]]  # places in `words`, rising; their rows

_KIND = "study"


def _untrained(fit: int) -> FitVectors:
    raise IndexError(fit)


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """The vectors of every period, subgroup, replicate and check, from `train_study`.

    Give it to `bias_over_time`, `semantic_change` or `nearest_by_period`. They train nothing.

    Attributes
    ----------
    periods : DataFrame
        period, first, last, n_documents, n_tokens, budget and n_units (the documents or clusters).
        With subgroups, it starts with the column by.
    words : list of str
        The words whose vectors it keeps.
    settings : dict
        The model and its options, interval, replicates, seed and package version.
    resampled : {"documents", "clusters", "seeds", "words", "nothing"}
        What the intervals will vary.
    """

    periods: pd.DataFrame
    words: list[str]
    settings: dict[str, Any]
    resampled: str
    _not_kept: list[str]  # frequent enough to be scored, but beyond `max_words`
    _counts: Any  # sparse: cell, word
    _strata: NDArray[np.int64]  # cell -> a number that it shares with those resampled with it
    _documents: list[Documents]  # of each cell
    _digest: str | None  # of the corpus
    _corpus: Corpus | None = None  # for passages
    _fits: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=FIT_COLUMNS))
    _vectors: Callable[[int], FitVectors] = _untrained
    _path: Path | None = None  # of the file that the vectors are read from

    def period_embeddings(self, by: str | None = None) -> dict[str, Embedding]:
        """Return the embedding of each whole period, by its label. `by` picks the subgroup.

        >>> import pyembed as pe
        >>> texts = {"year": [1900, 1950] * 20, "text": ["she flies and he cooks a meal"] * 40}
        >>> study = pe.train_study(texts, 50, dim=4, replicates=4, checks=False, sample=0)
        >>> list(study.period_embeddings())
        ['1900-1949', '1950-1999']

        Returns
        -------
        dict
            An `Embedding` for each period.

        See Also
        --------
        train_periods, nearest_by_period
        """
        cells = self.periods.index
        if "by" in self.periods:
            cells = cells[self.periods.by == label_of_value(by)]
            if cells.empty:
                raise InputError(f"Set `by` to one of {quoted(self.periods.by.unique())}.")
        elif by is not None:
            raise InputError("This study has no subgroups, so leave out `by`.")
        fits = {cell: self._fits_of(cell, Purpose.WHOLE) for cell in cells}
        return {self.periods.period[x]: self._embedding(own[0]) for x, own in fits.items() if own}

    def save(self, path: PathLike) -> None:
        """Write one file for `read_study`, in Python or R. It holds no text of the corpus.

        >>> import pyembed as pe
        >>> texts = {"year": [1900, 1950] * 20, "text": ["she flies and he cooks a meal"] * 40}
        >>> study = pe.train_study(texts, 50, dim=4, replicates=4, checks=False, sample=0)
        >>> study.save("speeches.study")

        See Also
        --------
        read_study
        """
        with staged(path) as partial:
            self._pack(partial)

    def __repr__(self) -> str:
        sizes = [counted(self.periods.period.nunique(), "period")]
        if "by" in self.periods:
            sizes.append(counted(self.periods.by.nunique(), "subgroup"))
        sizes.append(counted(len(self._fits), f"{self.settings['model']} fit"))
        size = 4 * (self._fits.n_words * (self._fits.dim + 1)).sum() / 1e9
        return f"<Study: {', '.join(sizes)}, {counted(len(self.words), 'word')}, {size:,.1f} GB>"

    def __reduce__(self) -> tuple[Any, ...]:
        return study_from_bytes, (self._bytes(), self._corpus)

    # What follows is for scoring, and `Precomputed` has the same.

    @cached_property
    def _speller(self) -> Speller:
        return Speller([self._places, set(self._not_kept)], Rules.from_settings(self.settings))

    def _counts_of(self, words: Sequence[str]) -> NDArray[Any]:
        places = self._places_of(words)
        return np.asarray(self._counts[:, np.maximum(places, 0)].toarray() * (places >= 0))

    def _has(self, words: Sequence[str]) -> NDArray[np.bool_]:
        """Cell, word -> whether it has a vector or, before training, is going to."""
        has = np.asarray(self._counts_of(words) >= self._min_count)
        if len(self._fits):
            places = self._places_of(words)
            for cell in range(len(has)):
                whole = self._fits_of(cell, Purpose.WHOLE)
                has[cell] &= bool(whole) and np.isin(places, self._vectors(whole[0])[0])
        return has

    def _lack(self, word: str, cells: NDArray[np.int64]) -> str:
        """Say why `cells` have no vector for a word."""
        if any(self._speller.knows(x) and x not in self._places for x in forms_of(word)):
            return "not kept by the study (add it to `words`, or raise `max_words`)"
        if (
            word in self._places
            and self._counts[:, [self._places[word]]].toarray()[cells].max() >= self._min_count
        ):
            return "given no vector by the model"
        return f"seen fewer than {self._min_count} times" if self._min_count > 1 else "not seen"

    @property
    def _advice(self) -> str:
        return "Choose commoner words, widen `periods` or lower `min_count`."

    @property
    def _is_trained(self) -> NDArray[np.bool_]:
        """For each cell. A subgroup may have too little text in a period."""
        if not len(self._fits):
            return np.asarray(self._strata >= 0)
        return np.array([bool(self._fits_of(x, Purpose.WHOLE)) for x in range(len(self.periods))])

    def _candidates(self) -> list[str]:
        """Words that may serve as controls: those that the most cells have."""
        n_cells = np.asarray((self._counts >= self._min_count).sum(axis=0))
        return [self.words[place] for place in np.flatnonzero(n_cells == n_cells.max()).tolist()]

    def _reader(self, words: Sequence[str]) -> Callable[[int], tuple[NDArray[np.bool_], Any]]:
        """Return a function from a fit to which of `words` it has, and the vectors of those."""
        places = self._places_of(words)

        def read(fit: int) -> tuple[NDArray[np.bool_], Any]:
            own, vectors = self._vectors(fit)
            has = np.isin(places, own)
            return has, vectors[np.searchsorted(own, places[has])]

        return read

    def _embedding(self, fit: int) -> Embedding:
        (places, vectors), cell = self._vectors(fit), int(self._fits.cell[fit])
        counts = self._counts[[cell], :].toarray()[0, places]
        order = np.argsort(-counts, kind="stable")
        words = [self.words[place] for place in places[order].tolist()]
        settings = {"model": self.settings["model"], "period": self.periods.period[cell]}
        return Embedding(vectors[order], words, counts=counts[order], settings=settings)

    def _fits_of(self, cell: int, purpose: Purpose) -> list[int]:
        """Without those that had too little text."""
        return self._fits_by_cell.get((cell, purpose), [])

    @cached_property
    def _fits_by_cell(self) -> dict[Any, list[int]]:
        groups = self._fits[self._fits.n_words > 0].groupby(["cell", "purpose"]).groups
        return {key: rows.tolist() for key, rows in groups.items()}

    @property
    def _min_count(self) -> int:
        return max(int(self.settings["min_count"]), 1)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def _places_of(self, words: Sequence[str]) -> NDArray[np.int64]:
        return np.array([self._places.get(word, -1) for word in words], np.int64)

    @property
    def _fingerprint(self) -> str:
        """Tells a file that has been replaced by another study."""
        described = self.settings, self._digest, self.words, self.periods.to_csv(), len(self._fits)
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()

    def _pack(self, file: Path | IO[bytes]) -> None:
        def arrays() -> Iterator[tuple[str, NDArray[Any]]]:
            for fit in range(len(self._fits)):
                yield from zip((f"words/{fit}", f"vectors/{fit}"), self._vectors(fit), strict=True)

        parts = {
            "periods": self.periods.to_dict("list"),
            "words": self.words,
            "settings": self.settings,
            "resampled": self.resampled,
            "not_kept": self._not_kept,
            "counts": [self._counts.data, self._counts.indices, self._counts.indptr],
            "strata": self._strata,
            "documents": self._documents,
            "digest": self._digest,
            "fits": self._fits.to_numpy(np.int64),
        }
        pack_archive(file, _KIND, parts, arrays())

    def _bytes(self) -> bytes:
        self._pack(content := io.BytesIO())
        return content.getvalue()


def read_study(path: PathLike, corpus: CorpusLike | None = None) -> Study:
    """Open the file of `Study.save`. Its vectors stay on disk until they are needed.

    >>> import pyembed as pe
    >>> texts = {"year": [1900, 1950] * 20, "text": ["she flies and he cooks a meal"] * 40}
    >>> study = pe.train_study(texts, 50, dim=4, replicates=4, checks=False, sample=0)
    >>> study.save("speeches.study")
    >>> pe.read_study("speeches.study")
    <Study: 2 periods, 10 skipgram fits, 7 words, 0.0 GB>

    Parameters
    ----------
    corpus : Corpus, optional
        The corpus that it was trained on. It is needed only for a trend's `passages`.

    Returns
    -------
    Study
        For `bias_over_time`, `semantic_change` and `nearest_by_period`.

    See Also
    --------
    train_study, Study.save
    """
    file = as_path(path)
    with reporting_damage(file, advice=""):
        study = _opened(zip_of(file), str(file))
    return _with_corpus(replace(study, _path=file.absolute()), corpus)


def is_study(path: Path) -> bool:
    """Whether a file is meant for one. A zip archive of texts has no such member."""
    if path.suffix.lower() == ".study":
        return True
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with open_zip(path) as archive:
        return "vectors/0.npy" in archive.namelist()


def study_from_bytes(content: bytes, corpus: Corpus | None) -> Study:
    source = "This study"
    with reporting_damage(source, advice=""):
        return _with_corpus(_opened(open_zip(Path(source), io.BytesIO(content)), source), corpus)


def _with_corpus(study: Study, texts: CorpusLike | None) -> Study:
    if texts is None:
        return study
    corpus = as_corpus(texts)
    if corpus.digest != study._digest:
        corpus = with_phrases(corpus, study.settings.get("phrases", []))
    if corpus.digest != study._digest:
        raise InputError(
            "`corpus` is not the one that the study was trained on. Read it with the same "
            "options, or leave it out."
        )
    return replace(study, _corpus=corpus)


def _opened(archive: zipfile.ZipFile, source: str) -> Study:
    parts = read_parts(archive, source, [_KIND])[1]
    periods, words = pd.DataFrame(parts["periods"]), list(map(str, parts["words"]))
    counts = sparse.csr_array(tuple(parts["counts"]), shape=(len(periods), len(words)))
    counts.check_format()
    fits = pd.DataFrame(parts["fits"], columns=FIT_COLUMNS)
    if not (
        list(periods)[-len(PERIOD_COLUMNS) :] == PERIOD_COLUMNS
        and len(parts["strata"]) == len(parts["documents"]) == len(periods)
        and fits.cell.between(0, len(periods) - 1).all()
        and {"model", "min_count", "interval", "replicates", "seed"} <= parts["settings"].keys()
    ):
        raise ValueError

    def vectors_of_fit(fit: int) -> FitVectors:
        with reporting_damage(source, advice=""):
            places, vectors = (read_array(archive, f"{x}/{fit}") for x in ("words", "vectors"))
            is_ordered = (np.diff(places, prepend=-1, append=len(words)) > 0).all()
            if not is_ordered or vectors.shape != (len(places), fits.dim[fit]):
                raise ValueError
        return places, vectors

    return Study(
        periods=periods,
        words=words,
        settings=parts["settings"],
        resampled=parts["resampled"],
        _not_kept=parts["not_kept"],
        _counts=counts,
        _strata=parts["strata"],
        _documents=parts["documents"],
        _digest=parts["digest"],
        _fits=fits,
        _vectors=vectors_of_fit,
    )
