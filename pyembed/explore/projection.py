"""A two-dimensional map of chosen words."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyembed._checks import strings
from pyembed._errors import InputError, counted, quoted, warn
from pyembed._files import PathLike
from pyembed._parallel import one_blas_thread
from pyembed.bias.wordlists import Targets, rows_of, why_no_vector
from pyembed.figures.word_map import MapLayout
from pyembed.vectors.embedding import Embedding, require_embedding, unit_rows
from pyembed.wordlists.patterns import Pooled, Speller

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def project_words(embedding: Embedding, words: Targets) -> pd.DataFrame:
    """Place `words` on the first two principal components of their unit vectors.

    `words` is a list, or a dict of named lists, which adds the column group. The other columns are
    word, x and y. Words without a vector are left out, with a warning.

    >>> import pyembed as pe
    >>> toy = pe.as_embedding([[1, 0], [0, 1], [0.8, 0.6]], ["she", "he", "nurse"])
    >>> pe.project_words(toy, ["she", "he", "nurse"]).columns.tolist()
    ['word', 'x', 'y']

    Returns
    -------
    DataFrame
        A row for each word.

    See Also
    --------
    plot_words
    """
    return _projected(embedding, words)[0]


def plot_words(
    embedding: Embedding, words: Targets, path: PathLike | None = None, *, title: str | None = None
) -> Figure:
    """Draw `project_words`, one colour a list, and return the matplotlib figure.

    `path` is as in `Trend.plot`.

    >>> import pyembed as pe
    >>> toy = pe.as_embedding([[1, 0], [0, 1], [0.8, 0.6]], ["she", "he", "nurse"])
    >>> figure = pe.plot_words(toy, ["she", "he", "nurse"], "map.png")

    Returns
    -------
    Figure
        A matplotlib figure, which you can change further.

    See Also
    --------
    project_words, write_projector
    """
    from pyembed.figures.word_map_figure import draw_map  # matplotlib is slow to load

    return draw_map(map_layout(embedding, words), path, title)


def map_layout(embedding: Embedding, words: Targets) -> MapLayout:
    return MapLayout.of(*_projected(embedding, words))


def _projected(embedding: Embedding, words: Any) -> tuple[pd.DataFrame, list[float]]:
    """Return the table, and the share of the words' variance that each axis shows."""
    speller = Speller([require_embedding(embedding)])
    lists = words if isinstance(words, Mapping) else {"words": words}
    typed = [(str(name), word) for name in lists for word in strings(lists[name], str(name))]
    terms = [(name, term) for name, word in typed for term in speller.terms(word)]
    table = pd.DataFrame(terms, columns=["group", "word"])
    if repeated := table.word[table.word.duplicated()].tolist():
        warn(f"`words` repeats {quoted(repeated)}. Each is placed once, with its first list.")
    table = table.drop_duplicates("word")
    vectors = {word: embedding._vector_if_any(word) for word in table.word}
    pooled = [x for _, x in terms if isinstance(x, Pooled) and not why_no_vector(embedding, x)]
    vectors |= zip(pooled, rows_of(embedding, pooled), strict=True)
    known = {word: x for word, x in vectors.items() if x is not None and x.any()}
    absent = [word for word in vectors if word not in known]
    if len(known) < 3 or embedding.dim < 2:
        lack = f" It has no vector for {quoted(absent)}." if absent else ""
        raise InputError(f"A map needs three words or more, of two dimensions or more.{lack}")
    if absent:
        warn(f"Left out {counted(len(absent), 'word')} without a vector: {quoted(absent)}.")
    units = unit_rows(np.array(list(known.values())))
    with one_blas_thread():
        left, values, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
    points = left[:, :2] * values[:2]
    points *= np.where(points[0] < 0, -1, 1)  # the signs are arbitrary, so fix them
    table = table[table.word.isin(known)].assign(x=points[:, 0], y=points[:, 1])
    shown = table if isinstance(words, Mapping) else table.drop(columns="group")
    shares = values[:2] ** 2 / max((values**2).sum(), 1e-300)
    return shown.reset_index(drop=True), shares.tolist()
