"""Turning embeddings so that their axes agree."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes

from pyembed._errors import InputError, counted
from pyembed._parallel import one_blas_thread
from pyembed.bias.formulas import Matrix
from pyembed.study.ready import by_period, shared_words
from pyembed.vectors.embedding import Embedding, require_embedding, unit_rows


def align(
    embedding: Embedding | Mapping[Any, Embedding], base: Embedding | None = None
) -> Embedding | dict[Any, Embedding]:
    """Rotate an embedding to fit `base` best on the words they share (orthogonal Procrustes).

    No cosine within it changes, so bias needs no alignment. Embeddings by period are each aligned
    to `base` or, without one, to the aligned period before, as in HistWords.

    >>> from pyembed import as_embedding
    >>> early, late = (as_embedding(x, ["a", "b"]) for x in ([[1, 0], [0, 1]], [[0, 2], [3, 0]]))
    >>> abs(align(late, early).vectors).tolist()
    [[2.0, 0.0], [0.0, 3.0]]

    Returns
    -------
    Embedding or dict
        The rotated embedding, or one for each period.

    See Also
    --------
    train_periods, semantic_change

    References
    ----------
    Hamilton, W. L., Leskovec, J. and Jurafsky, D. (2016). Diachronic word embeddings reveal
    statistical laws of semantic change. Proceedings of ACL.
    """
    if not isinstance(embedding, Mapping):
        if base is None:
            raise InputError("Give the `base` to align to, or several embeddings named by period.")
        return _aligned(require_embedding(embedding), require_embedding(base))
    done: dict[Any, Embedding] = {}
    for period, each in by_period(embedding).items():
        target = next(reversed(done.values()), None) if base is None else require_embedding(base)
        done[period] = each if target is None else _aligned(each, target)
    return done


def rotation(moving: Matrix, base: Matrix) -> Matrix:
    """Both have unit rows, for the same words."""
    if moving.shape[1] != base.shape[1]:
        raise InputError(
            f"One embedding has {moving.shape[1]} dimensions and the other {base.shape[1]}. Train "
            "them with the same `dim`."
        )
    if len(moving) < moving.shape[1]:
        raise InputError(
            f"The embeddings share {counted(len(moving), 'word')}, too few to align "
            f"{moving.shape[1]} dimensions. Check their letter case, or lower `dim` or `min_count`."
        )
    with one_blas_thread():
        return np.asarray(orthogonal_procrustes(moving, base)[0])


def _aligned(moving: Embedding, base: Embedding) -> Embedding:
    words = shared_words(moving, base)
    turn = rotation(unit_rows(moving[words]), unit_rows(base[words]))

    def turned(rows: NDArray[np.float32]) -> NDArray[np.float32]:
        with one_blas_thread():
            return np.asarray(rows @ turn.astype(np.float32))

    contexts, subwords = moving.context_vectors, moving.subwords
    return Embedding(
        turned(moving.vectors),
        moving.words,
        context_vectors=None if contexts is None else turned(contexts),
        biases=moving.biases,
        subwords=None if subwords is None else replace(subwords, vectors=turned(subwords.vectors)),
        counts=moving.counts,
        loss=moving.loss,
        settings={**moving.settings, "aligned": True},
    )
