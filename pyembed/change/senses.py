"""A word's senses by period, as clusters of its uses (Giulianelli et al. 2020)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyembed._checks import strings, whole_number
from pyembed._errors import InputError, quoted
from pyembed._files import PathLike
from pyembed._parallel import one_blas_thread
from pyembed.bias.formulas import Matrix
from pyembed.change.period_uses import PeriodUses
from pyembed.corpus.originals import Integers
from pyembed.figures.senses_layout import SenseLayout
from pyembed.study.cells import Periods
from pyembed.vectors.embedding import unit_rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SENSES, _MOST_FOUND = 7, 6
_STARTS = 10


def word_senses(
    corpus: Any,
    word: str,
    periods: Periods = None,
    *,
    n_senses: int | None = None,
    seed: int = 1,
    workers: int | None = None,
    cache: PathLike | None = None,
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Sort a word's uses into senses with an encoder, and give each sense's share by period.

    The senses are clusters, which any word has. Read their passages to see whether they differ in
    meaning, or only in grammar or subject.

    >>> import pyembed as pe
    >>> texts = [f"Bank {n} {end}." for n in range(6) for end in ("lent money", "of the river")]
    >>> encoder = "distilbert/distilbert-base-uncased"  # a download, once
    >>> corpus = pe.as_corpus(texts, time=[1900] * 6 + [1950] * 6)
    >>> senses = pe.word_senses(corpus, "bank", 50, n_senses=2, encoder=encoder)
    >>> senses.columns.tolist()
    ['word', 'sense', 'period', 'n_uses', 'share', 'passage', 'similarity']

    Parameters
    ----------
    corpus : Corpus, dated texts, or a table of uses
        As in `semantic_change` with the model "contextual", whose `options` it has too.
    word : str
        A word, a phrase, or forms pooled as in "plane|planes".
    n_senses : int, optional
        From 2 to 7. By default the number, up to 6, that parts the uses best by their silhouette.

    Returns
    -------
    DataFrame
        Columns word, sense (1 is the commonest), period, n_uses, share, passage (the sense's most
        typical use in that period) and similarity (of that use to the sense's mean).

    See Also
    --------
    plot_senses, semantic_change

    References
    ----------
    Giulianelli, M., Del Tredici, M. and Fernández, R. (2020). Analysing lexical semantic change
    with contextualised word representations. Proceedings of ACL.
    """
    if n_senses is not None:
        n_senses = whole_number(n_senses, "n_senses", 2, _MOST_SENSES)
    found = PeriodUses.of(corpus, strings(word, "word"), periods, options, seed, ends_only=False)
    if len(words := found.table.word.unique()) > 1:
        raise InputError(f"`word` stands for {quoted(words)}. Give one, or pool them with bars.")
    settings: dict[str, Any] = {}
    ((name, uses, vectors),) = found.vectors(cache, workers, progress, settings)
    n_distinct = len(np.unique(vectors.round(5), axis=0))
    if n_distinct <= (n_senses or 2):
        raise InputError(f"{name!r} has too few different uses ({n_distinct}) to sort into senses.")
    tried = [n_senses] if n_senses else range(2, min(_MOST_FOUND + 1, n_distinct))
    with one_blas_thread():
        random = np.random.default_rng(found.seed)
        senses = max(
            (_clusters(vectors, k, random) for k in tried), key=lambda x: silhouette(vectors, x)
        )
    senses = np.argsort(np.argsort(-np.bincount(senses), kind="stable"))[senses]
    similarity = (vectors * unit_rows(_sums(vectors, senses))[senses]).sum(axis=1)
    uses = uses.assign(sense=senses + 1, similarity=similarity).sort_values("similarity")
    summed = {"n_uses": ("word", "size")} | {x: (x, "last") for x in ("passage", "similarity")}
    cells = pd.MultiIndex.from_product([np.unique(senses) + 1, range(len(found.labels))])
    table = uses.groupby(["sense", "period"]).agg(**summed).reindex(cells)
    table = table.rename_axis(["sense", "period"]).reset_index()
    table["n_uses"] = table.n_uses.fillna(0).astype(np.int64)
    table.insert(3, "share", table.n_uses / table.groupby("period").n_uses.transform("sum"))
    table.insert(0, "word", name)
    table["period"] = np.array(found.labels)[table.period]
    table.attrs["settings"] = settings
    return table


def plot_senses(
    senses: pd.DataFrame, path: PathLike | None = None, *, title: str | None = None
) -> Figure:
    """Draw the table of `word_senses`: the senses' shares by period, each with a typical use.

    >>> import pyembed as pe
    >>> texts = [f"Bank {n} {end}." for n in range(6) for end in ("lent money", "of the river")]
    >>> encoder = "distilbert/distilbert-base-uncased"  # a download, once
    >>> corpus = pe.as_corpus(texts, time=[1900] * 6 + [1950] * 6)
    >>> senses = pe.word_senses(corpus, "bank", 50, n_senses=2, encoder=encoder)
    >>> figure = pe.plot_senses(senses, "senses.png")

    Returns
    -------
    Figure
        A matplotlib figure, which you can change further.

    See Also
    --------
    word_senses
    """
    from pyembed.figures.senses_figure import draw_senses

    return draw_senses(SenseLayout.of(senses, title), path)


def _sums(vectors: Matrix, clusters: Integers) -> Matrix:
    return np.asarray((clusters == np.arange(clusters.max() + 1)[:, None]) @ vectors)


def _clusters(vectors: Matrix, k: int, random: np.random.Generator) -> Integers:
    """k-means, the best of several starts."""
    from scipy.cluster.vq import kmeans, vq

    centres = kmeans(vectors, k, _STARTS, seed=random)[0]
    return pd.factorize(vq(vectors, centres)[0])[0]


def silhouette(vectors: Matrix, clusters: Integers) -> float:
    """The mean silhouette under the cosine distance. `vectors` have unit length."""
    sizes, rows = np.bincount(clusters), np.arange(len(clusters))
    totals = sizes - vectors @ _sums(vectors, clusters).T
    within = totals[rows, clusters] / np.maximum(sizes[clusters] - 1, 1)
    totals[rows, clusters] = np.inf
    between = (totals / sizes).min(axis=1)
    return float(np.mean((sizes[clusters] > 1) * (between - within) / np.maximum(between, within)))
