"""Conversion to and from gensim, which is imported only to make its objects."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyembed._errors import warn
from pyembed.vectors.embedding import Embedding


def to_keyed_vectors(embedding: Embedding) -> Any:
    try:
        from gensim.models import KeyedVectors
    except ImportError:
        raise ImportError("This needs gensim. Install it with: pip install gensim") from None
    if embedding.subwords is not None:
        warn("KeyedVectors hold whole words only, so unseen words will have no vector there.")
    keyed = KeyedVectors(embedding.dim)
    keyed.add_vectors(embedding.words, embedding.vectors)
    if embedding.counts is not None:
        keyed.expandos["count"] = embedding.counts.copy()
    return keyed


def from_gensim(source: Any) -> Embedding:
    keyed = getattr(source, "wv", source)
    subwords = None
    if getattr(keyed, "bucket", 0):
        from pyembed.vectors.subwords import Hashing, Subwords

        subwords = Subwords(
            Hashing(keyed.min_n, keyed.max_n, keyed.bucket),
            np.arange(keyed.bucket, dtype=np.int32),
            np.array(keyed.vectors_ngrams, np.float32),
        )
    counts = keyed.expandos.get("count")
    # Where a file has no counts, gensim makes them up from the order of its words.
    if counts is not None and np.array_equal(counts, np.arange(len(keyed), 0, -1)):
        counts = None
    return Embedding(
        np.array(keyed.vectors),
        keyed.index_to_key,
        context_vectors=np.array(source.syn1neg) if hasattr(source, "syn1neg") else None,
        subwords=subwords,
        counts=None if counts is None else np.array(counts),
    )
