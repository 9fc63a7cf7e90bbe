"""Hard debiasing (Bolukbasi et al. 2016)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pyembed._checks import strings
from pyembed._errors import InputError, quoted, warn
from pyembed.bias.formulas import bias_direction
from pyembed.bias.question import Request
from pyembed.bias.wordlists import why_no_vector
from pyembed.vectors.embedding import Embedding, require_embedding, unit_rows
from pyembed.wordlists.patterns import Pooled, Speller

_BATCH = 2**16


def debias(
    embedding: Embedding,
    a: Iterable[str],
    b: Iterable[str],
    *,
    keep: Iterable[str] = (),
    equalize: Iterable[Sequence[str]] | None = None,
) -> Embedding:
    """Remove the direction from `b` to `a` from the words. All come back with unit length.

    Direct bias is then zero by construction. That is no evidence that the bias is gone: words that
    leaned together stay together.

    >>> from pyembed import as_embedding
    >>> toy = as_embedding([[1, 1], [-1, 1], [1, 3]], ["she", "he", "nurse"])
    >>> abs(debias(toy, "she", "he")["nurse"]).round(3).tolist()
    [0.0, 1.0]

    Parameters
    ----------
    a, b : list of str
        The words that define the direction, paired by position.
    keep : list of str
        Words that belong to a group by their meaning, such as "queen", and keep their direction.
    equalize : list of pairs, optional
        Pairs that are made to differ along the direction alone. By default those of `a` and `b`.

    Returns
    -------
    Embedding
        A new embedding of the same words.

    See Also
    --------
    measure_bias, weat_test

    References
    ----------
    Bolukbasi et al. (2016). Man is to computer programmer as woman is to homemaker? Debiasing word
    embeddings. Advances in Neural Information Processing Systems 29.
    """
    question = Request.of(None, a, b, None, "direct", None).question_for(
        require_embedding(embedding)
    )
    speller = Speller([embedding])
    pairs = question.pairs if equalize is None else [_pair(x, speller) for x in equalize]
    if pooled := [term for term in question.group_words if isinstance(term, Pooled)]:
        raise InputError(
            f"`debias` moves single words, but {pooled[0]!r} pools several. List them."
        )
    spared = [*speller.words(strings(keep, "keep")), *(word for pair in pairs for word in pair)]
    if absent := [word for word in spared if why_no_vector(embedding, word)]:
        warn(f"`keep` or `equalize` holds words without a vector: {quoted(absent)}.")
    direction = bias_direction(
        *(unit_rows(embedding[x]) for x in zip(*question.pairs, strict=True))
    )
    vectors = np.empty_like(embedding.vectors)
    for first in range(0, len(vectors), _BATCH):
        rows = embedding.vectors[first : first + _BATCH].astype(np.float64)
        vectors[first : first + _BATCH] = unit_rows(rows - np.outer(rows @ direction, direction))
    for word in {*spared, *question.group_words}.difference(absent):
        vectors[embedding._find(word)] = unit_rows(embedding[word])
    for pair in (pair for pair in pairs if not set(pair) & set(absent)):
        one, other = unit_rows(embedding[pair])
        middle = (one + other) / 2
        shared = middle - (middle @ direction) * direction
        apart = np.copysign(np.sqrt(max(1 - shared @ shared, 0)), (one - other) @ direction)
        for word, sign in zip(pair, (1, -1), strict=True):
            vectors[embedding._find(word)] = shared + sign * apart * direction
    settings = {**embedding.settings, "debiased": True}
    return Embedding(vectors, embedding.words, counts=embedding.counts, settings=settings)


def _pair(words: Any, speller: Speller) -> tuple[str, ...]:
    if len(pair := strings(words, "equalize")) != 2:
        raise InputError(f"`equalize` must be a list of pairs of words, but it holds {words!r}.")
    return tuple(map(speller, pair))
