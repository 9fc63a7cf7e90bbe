"""A word's neighbours through time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyembed._checks import whole_number
from pyembed._errors import InputError, UnknownWordError, listing, warn
from pyembed._files import PathLike
from pyembed.study.ready import by_period, has_vector
from pyembed.study.study import Study, cells_of
from pyembed.vectors.embedding import Embedding
from pyembed.wordlists.patterns import Speller

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DRAWN = 50


def nearest_by_period(
    embeddings: Study | Mapping[Any, Embedding], word: str, n: int = 10, *, by: str | None = None
) -> pd.DataFrame:
    """Return a word's `n` nearest words in each period: columns period, rank, word, similarity.

    `embeddings` is a study, or embeddings by period. In a study with subgroups, `by` picks one.

    >>> import pyembed as pe
    >>> words = ["she", "he", "pilot"]
    >>> early = pe.as_embedding([[1, 0], [0, 1], [1, 9]], words)
    >>> decades = {1900: early, 1950: pe.as_embedding([[1, 0], [0, 1], [9, 1]], words)}
    >>> pe.nearest_by_period(decades, "pilot", n=1)[["period", "word"]]
       period word
    0    1900   he
    1    1950  she

    Returns
    -------
    DataFrame
        A row for each period and neighbour.

    See Also
    --------
    plot_neighbours, semantic_change

    References
    ----------
    Hamilton, W. L., Leskovec, J. and Jurafsky, D. (2016). Diachronic word embeddings reveal
    statistical laws of semantic change. Proceedings of ACL.
    """
    if not isinstance(word, str):
        raise InputError(f"`word` must be one word, not {word!r}.")
    if isinstance(embeddings, Study):
        fits, cells = embeddings.fits, cells_of(embeddings, by)
        speller, labels = fits.speller, list(fits.periods.period[cells])
        if speller(word) in fits.not_kept:
            raise UnknownWordError(
                f"The study did not keep {word!r}. Add it to its `words`, or raise `max_words`."
            )
        found = fits.embeddings(cells, near=speller(word))
        periods = {fits.periods.period[cell]: each for cell, each in found.items()}
    elif by is not None:
        raise InputError("Only a study has subgroups, so leave out `by`.")
    else:
        periods = by_period(embeddings)
        speller, labels = Speller(list(periods.values())), list(periods)
    word = speller(word)
    absent = [x for x in labels if x not in periods or not has_vector(periods[x], word)]
    if len(absent) == len(labels):
        raise UnknownWordError(f"{word!r} has no vector in any period.{speller.hint(word)}")
    if absent:
        warn(f"{word!r} has no vector in {listing(absent)}.")
    rows = [
        (period, rank, *neighbour)
        for period, each in periods.items()
        if period not in absent
        for rank, neighbour in enumerate(each.nearest(word, n).itertuples(index=False), start=1)
    ]
    return pd.DataFrame(rows, columns=["period", "rank", "word", "similarity"])


def plot_neighbours(
    embeddings: Study | Mapping[Any, Embedding],
    word: str,
    path: PathLike | None = None,
    *,
    n: int = 10,
    by: str | None = None,
) -> Figure:
    """Draw `nearest_by_period`, with a line wherever a neighbour stays. `path` saves the figure.

    >>> import pyembed as pe
    >>> words = ["she", "he", "pilot"]
    >>> early = pe.as_embedding([[1, 0], [0, 1], [1, 9]], words)
    >>> decades = {1900: early, 1950: pe.as_embedding([[1, 0], [0, 1], [9, 1]], words)}
    >>> figure = pe.plot_neighbours(decades, "pilot", "pilot.png", n=2)

    Returns
    -------
    Figure
        A matplotlib figure, which you can change further.

    See Also
    --------
    nearest_by_period
    """
    from pyembed.figures.neighbours_figure import draw_neighbours  # matplotlib is slow to load

    table = nearest_by_period(embeddings, word, whole_number(n, "n", most=MOST_DRAWN), by=by)
    return draw_neighbours(table, word, path)
