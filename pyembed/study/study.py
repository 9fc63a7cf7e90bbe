"""The trained models of a study, and their file. docs/storage.md describes the format."""

from __future__ import annotations

import hashlib
import io
import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from pyembed._archive import is_archive_of, pack_archive, read_parts, reporting_damage, zip_of
from pyembed._errors import InputError, counted, quoted
from pyembed._files import PathLike, as_path, refuse_other_kind, staged
from pyembed._unpacking import open_zip
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.variables import label_of_value
from pyembed.counts.phrases import with_phrases
from pyembed.study.fits import Fits
from pyembed.study.separate import SeparateFits
from pyembed.study.shared import SharedFit
from pyembed.vectors.embedding import Embedding

_KIND = "study"
_FITS: dict[str, type[Fits]] = {"shared": SharedFit, "separate": SeparateFits}


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """The trained models of a study over time, from `train_study`.

    Give it to `bias_over_time`, `semantic_change`, `nearest_by_period`, `robustness` or
    `score_uses`. They train nothing.

    Attributes
    ----------
    periods : DataFrame
        period, first, last, n_documents, n_tokens, budget (of separate fits) and n_units (the
        documents or clusters). With subgroups, it starts with the column by.
    words : list of str
        The words whose vectors it keeps.
    settings : dict
        The kind of fit, the model and its options, interval, replicates, seed and package version.
    resampled : {"documents", "clusters", "seeds", "words", "nothing"}
        What the intervals will vary.
    """

    fits: Fits  # for the rest of pyembed, not for users
    path: Path | None = None  # of the file that it is read from

    @property
    def periods(self) -> pd.DataFrame:
        return self.fits.periods

    @property
    def words(self) -> list[str]:
        return self.fits.words

    @property
    def settings(self) -> dict[str, Any]:
        return self.fits.settings

    @property
    def resampled(self) -> str:
        return self.fits.resampled

    def period_embeddings(self, by: str | None = None) -> dict[str, Embedding]:
        """Return the embedding of each whole period, by its label. `by` picks the subgroup.

        >>> import pyembed as pe
        >>> texts = {"year": [1900, 1950] * 20, "text": ["she flies and he cooks a meal"] * 40}
        >>> study = pe.train_study(texts, 50, dim=4, sample=0)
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
        found = self.fits.embeddings(cells_of(self, by))
        return {self.periods.period[cell]: embedding for cell, embedding in found.items()}

    def save(self, path: PathLike) -> None:
        """Write one file for `read_study`, in Python or R. It holds no text of the corpus.

        >>> import pyembed as pe
        >>> texts = {"year": [1900, 1950] * 20, "text": ["she flies and he cooks a meal"] * 40}
        >>> study = pe.train_study(texts, 50, dim=4, sample=0)
        >>> study.save("speeches.study")

        See Also
        --------
        read_study
        """
        require_study_path(path)
        with staged(path) as partial:
            _pack(self.fits, partial, stands_alone=True)

    def __repr__(self) -> str:
        sizes = [counted(self.periods.period.nunique(), "period")]
        if "by" in self.periods:
            sizes.append(counted(self.periods.by.nunique(), "subgroup"))
        fits, size = self.fits.description()
        sizes += [fits, counted(len(self.words), "word"), f"{size / 1e9:,.1f} GB"]
        return f"<Study: {', '.join(sizes)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return study_from_bytes, (study_bytes(self), self.fits.corpus)


def cells_of(study: Study, by: Any) -> list[int]:
    """Those of one subgroup, if the study has any, that are no gaps."""
    periods, is_chosen = study.periods, study.fits.has_text
    if "by" in periods:
        if not (is_own := (periods.by == label_of_value(by)).to_numpy()).any():
            raise InputError(f"Set `by` to one of {quoted(periods.by.unique())}.")
        is_chosen = is_chosen & is_own
    elif by is not None:
        raise InputError("This study has no subgroups, so leave out `by`.")
    return list(map(int, np.flatnonzero(is_chosen)))


def fingerprint(study: Study) -> str:
    """Tells a file that has been replaced by another study."""
    fits = study.fits
    described = fits.settings, fits.digest, fits.words, fits.periods.to_csv(), fits.n_fits
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()


def require_study_path(path: PathLike) -> None:
    refuse_other_kind(path, "a saved study", lambda file: is_archive_of(_KIND, file))


def _pack(fits: Fits, file: Path | IO[bytes], stands_alone: bool) -> None:
    pack_archive(file, _KIND, fits.parts(), fits.members(stands_alone))


def study_bytes(study: Study) -> bytes:
    """For a copy that travels together with the study's corpus, if that is at hand."""
    _pack(study.fits, content := io.BytesIO(), stands_alone=study.fits.corpus is None)
    return content.getvalue()


def read_study(path: PathLike, corpus: CorpusLike | None = None) -> Study:
    """Open the file of `Study.save`. Its vectors stay on disk until they are needed.

    >>> import pyembed as pe
    >>> texts = {"year": [1900, 1950] * 20, "text": ["she flies and he cooks a meal"] * 40}
    >>> study = pe.train_study(texts, 50, dim=4, sample=0)
    >>> study.save("speeches.study")
    >>> pe.read_study("speeches.study")
    <Study: 2 periods, a shared skipgram fit, 7 words, 0.0 GB>

    Parameters
    ----------
    corpus : Corpus, optional
        The corpus that it was trained on. It is needed for a trend's `passages`, for
        `score_uses`, and to ask a shared fit about other periods, subgroups or clusters.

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
    return _with_corpus(replace(study, path=file.absolute()), corpus)


def is_study(path: Path) -> bool:
    """Whether a file is meant for one. A zip archive of texts has no such member."""
    if path.suffix.lower() == ".study":
        return True
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with open_zip(path) as archive:
        return not {"vectors/0.npy", "sums/whole/0.npy"}.isdisjoint(archive.namelist())


def study_from_bytes(content: bytes, corpus: Corpus | None) -> Study:
    source = "This study"
    with reporting_damage(source, advice=""):
        return _with_corpus(_opened(open_zip(Path(source), io.BytesIO(content)), source), corpus)


def _with_corpus(study: Study, texts: CorpusLike | None) -> Study:
    if texts is None:
        return study
    corpus = as_corpus(texts)
    if corpus.digest != study.fits.digest:
        corpus = with_phrases(corpus, study.settings.get("phrases", []))
    if not study.fits.is_of(corpus):
        raise InputError(
            "`corpus` is not the one that the study was trained on. Read it with the same "
            "options, or leave it out."
        )
    return replace(study, fits=replace(study.fits, corpus=corpus))


def _opened(archive: zipfile.ZipFile, source: str) -> Study:
    parts = read_parts(archive, source, [_KIND])[1]
    # Version 1 had only separate fits.
    return Study(_FITS[parts["settings"].get("fit", "separate")].opened(parts, archive, source))
