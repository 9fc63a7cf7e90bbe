"""Describing a corpus without its text, and finding the same documents in another copy."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError
from pyembed._parallel import progress_bar
from pyembed.corpus import parts
from pyembed.corpus.base import replaced
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.variables import document_labels

_DATES = {"year": "years", "last_year": "last_years", "day": "days"}


def described(
    corpus: Corpus, of_cells: Iterable[str], of_clusters: Iterable[str], progress: bool
) -> dict[str, Any]:
    """Each document's checksum, date, weight and variables. Clusters, maybe people, get numbers."""
    found: dict[str, Any] = {"checksum": _checksums(corpus, progress)}
    for name, field in _DATES.items():
        values = getattr(corpus, field)
        found[name] = None if values is None else [None if x != x else x for x in values.tolist()]
    if corpus.weights is not None:
        found["weight"] = corpus.weights.tolist()
    found["variables"] = {x: document_labels(corpus, x, "corpus").tolist() for x in of_cells}
    for name in of_clusters:
        labels = document_labels(corpus, name, "corpus")
        numbers = (pd.factorize(labels)[0] + 1).astype(str)
        found["variables"][name] = np.where(labels == "", "", numbers).tolist()
    found["split_at"] = None
    if corpus.cluster is not None:
        is_part = corpus.metadata[corpus.cluster].duplicated(keep=False).to_numpy()
        found["split_at"] = int(np.diff(corpus.offsets)[is_part].max(initial=0)) or None
    return found


def rebuilt(source: Corpus, documents: Mapping[str, Any], progress: bool) -> Corpus:
    """Pick the described documents from `source`, in their order and with their variables."""
    if documents["split_at"] is not None:
        # A combined corpus may have had only some of its documents split.
        source = replaced(source, metadata=pd.DataFrame(), cluster=None)
        is_whole = np.isin(_checksums(source, progress), documents["checksum"])
        source = parts.split(source, np.where(is_whole, source.n_tokens, documents["split_at"]))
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
    return replaced(corpus, weights=documents.get("weight"), **changes)


def _checksums(corpus: Corpus, progress: bool) -> list[str]:
    spellings = np.array([word.encode(errors="surrogatepass") for word in corpus.words], object)
    spans = zip(corpus.starts, corpus.ends, strict=True)
    with progress_bar("Comparing", "documents", progress, len(corpus), spans) as bar:
        texts = (b"\0".join(spellings[corpus.token_ids[start:end]]) for start, end in bar)
        return [hashlib.sha256(text).hexdigest()[:20] for text in texts]
