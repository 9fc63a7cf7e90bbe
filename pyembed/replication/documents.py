"""Describing a corpus without its text, and finding the same documents in another copy."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed._parallel import progress_bar
from pyembed.corpus import parts
from pyembed.corpus.base import blocks_of, replaced
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.variables import document_labels

_DATES = {"year": "years", "last_year": "last_years", "day": "days"}


def described(corpus: Corpus, variables: Iterable[str], progress: bool) -> dict[str, Any]:
    """Each document's checksum, date and variables, and the order of the words."""
    found: dict[str, Any] = {"checksum": _checksums(corpus, progress)}
    for name, field in _DATES.items():
        values = getattr(corpus, field)
        found[name] = None if values is None else [None if x != x else x for x in values.tolist()]
    found["variables"] = {x: document_labels(corpus, x, "corpus").tolist() for x in variables}
    # It breaks ties in training, and depends on any documents that were read but not kept.
    found["word_order"] = np.argsort(_by_first_use(corpus)).tolist()
    is_split = corpus.cluster is not None
    return found | {"split_at": int(np.diff(corpus.offsets).max()) if is_split else None}


def rebuilt(source: Corpus, documents: Mapping[str, Any], progress: bool) -> Corpus:
    """Pick the described documents from `source`, in their order and with their variables."""
    if documents["split_at"] is not None:
        source = replaced(source, metadata=pd.DataFrame(), cluster=None)
        source = parts.split(source, documents["split_at"])
    rows = {checksum: row for row, checksum in enumerate(_checksums(source, progress))}
    wanted = documents["checksum"]
    if n_missing := sum(checksum not in rows for checksum in wanted):
        raise InputError(
            f"`corpus` lacks {n_missing:,} of the study's {len(wanted):,} documents, or has them "
            "with other words. Use the same edition of the texts. If the authors pooled words or "
            "joined phrases, do the same first and give the result."
        )
    corpus = parts.taken(source, np.array([rows[checksum] for checksum in wanted], np.int64))
    changes: dict[str, Any] = {"metadata": pd.DataFrame(documents["variables"]), "cluster": None}
    for name, field in _DATES.items():
        values, kind = documents[name], np.int16 if name == "day" else np.float64
        changes[field] = None if values is None else np.array(values, kind)
    ordered = _by_first_use(corpus)[documents["word_order"]]
    if (np.diff(ordered) < 0).any():
        renumbered = np.zeros(len(corpus.words), np.int32)
        renumbered[ordered] = np.arange(len(ordered))
        changes["words"] = tuple(corpus.words[word] for word in ordered.tolist())
        changes["ids"] = renumbered[corpus.ids]
    return replaced(corpus, **changes)


def _checksums(corpus: Corpus, progress: bool) -> list[str]:
    spellings = np.array([word.encode(errors="surrogatepass") for word in corpus.words], object)
    spans = zip(corpus.starts, corpus.ends, strict=True)
    with progress_bar("Comparing", "documents", progress, len(corpus), spans) as bar:
        texts = (b"\0".join(spellings[corpus.token_ids[start:end]]) for start, end in bar)
        return [hashlib.sha256(text).hexdigest()[:20] for text in texts]


def _by_first_use(corpus: Corpus) -> NDArray[np.int32]:
    firsts = [np.zeros(0, np.int32), *map(pd.unique, blocks_of(corpus))]
    return np.asarray(pd.unique(np.concatenate(firsts)))
