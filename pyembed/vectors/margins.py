"""What a table of vectors may hold besides them: a column of counts, or a row of totals."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed._errors import InputError, quoted
from pyembed.vectors.embedding import Embedding

_COUNT = re.compile(r"(?i)n|(?:\w+[ ._])?(?:counts?|freq(?:uency|s)?|occurrences|tf)(?:[ ._]\w+)?")
_NO_DIMENSION = re.compile(r"(?i)(?:\w+[ ._])?(?:id|index|rank|total|sum)")
_SUMMARY = re.compile(r"(?i)(?:grand |column )?(?:totals?|sums?|all|means?|average):?")
_MOST_SUMMARIES = 3


def without_margins(
    values: NDArray[Any], words: list[str], names: Sequence[Any], source: object
) -> Embedding:
    """`names` are those of the columns, if they have any."""
    first = int(len(words) > 2 and _sums_up(words[0], values[0], values[1:]))
    ends = range(max(len(words) - _MOST_SUMMARIES, 2), len(words))
    end = next(
        (
            x
            for x in ends
            if all(_sums_up(words[at], values[at], values[:x]) for at in range(x, len(words)))
        ),
        len(words),
    )
    rows = slice(first, end)
    values, labels = values[rows], [str(name).strip() for name in names]
    # In a matrix of word pairs, count is a word like any other.
    if len(labels) != values.shape[1] or len(set(labels) & set(words)) > len(labels) / 2:
        labels = [""] * values.shape[1]
    counts = [at for at, label in enumerate(labels) if _COUNT.fullmatch(label)]
    kept_columns = [
        at for at, x in enumerate(labels) if at not in counts and not _NO_DIMENSION.fullmatch(x)
    ]
    vectors = values if len(kept_columns) == len(labels) else values[:, kept_columns]
    if odd := _odd_columns(vectors, [labels[at] for at in kept_columns]):
        named = [labels[kept_columns[at]] or kept_columns[at] + 1 for at in odd]
        raise InputError(
            f"{source} has a column ({quoted(named, 3)}) that is unlike the other columns of "
            "numbers, and seems to be no dimension. Delete it, or name it count."
        )
    are_counts = len(counts) == 1 and _are_whole(values[:, counts]).all()
    return Embedding(vectors, words[rows], counts=values[:, counts[0]] if are_counts else None)


def _sums_up(word: str, row: NDArray[Any], others: NDArray[Any]) -> bool:
    """The numbers decide, since total is a word too. In a toy, a sum may be chance."""
    is_named = bool(_SUMMARY.fullmatch(str(word).strip()))
    if not (is_named or others.size > 12) or not row.any():
        return False
    total = others.sum(axis=0, dtype=np.float64)
    # The cells may have been rounded, and a column of counts must not outweigh the rest.
    return any(
        np.allclose(row, x, 0.01, 0.02 * np.median(np.abs(x)))
        for x in ([total, total / len(others)] if is_named else [total])
    )


def _odd_columns(values: NDArray[Any], labels: list[str]) -> list[int]:
    """A few whose names break the series V1, V2 and so on, or that hold large whole numbers."""
    stems = [re.sub(r"\d+", "0", label) for label in labels]
    is_odd = np.zeros(len(labels), bool)
    for stem, n in Counter(stems).most_common(1):
        if "0" in stem and n > len(stems) / 2:
            is_odd = np.array([own not in (stem, "") for own in stems])
    sample = values[:1000]
    is_whole = _are_whole(sample)
    if len(sample) > 2 and (~is_whole).sum() > len(labels) / 2:
        largest = np.abs(sample[:, ~is_whole]).max()
        is_odd |= is_whole & (sample.min(axis=0) > 0) & (sample.max(axis=0) > 3 * largest)
    return np.flatnonzero(is_odd).tolist()


def _are_whole(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(((values >= 0) & (values == np.round(values))).all(axis=0))
