"""The WEAT on uses in context (Guo and Caliskan 2021), with an interval from the documents."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import flag, fraction, seed_number, whole_number
from pyembed._errors import InputError
from pyembed._files import PathLike
from pyembed._parallel import one_blas_thread, progress_bar
from pyembed.bias.intervals import Estimate, Values
from pyembed.bias.wordlists import (
    SPELLING_ADVICE,
    require_apart,
    spelled_lists,
    usable_lists,
    word_list,
)
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.grouping import groupings_of
from pyembed.corpus.occurrences import Finder
from pyembed.corpus.originals import Integers
from pyembed.corpus.variables import in_row_order
from pyembed.corpus.weights import unweighted
from pyembed.counts.phrases import frequent_phrases, with_phrases
from pyembed.uses.models import checked_options, warn_of_unscored
from pyembed.uses.opening import open_encoder
from pyembed.uses.options import VectorOptions
from pyembed.uses.pretrained import check_readable
from pyembed.uses.sampling import draw_uses
from pyembed.uses.windows import windows_of
from pyembed.vectors.embedding import unit_rows

_MOST_COSINES = 250_000_000


def ceat_test(
    corpus: CorpusLike,
    x: Iterable[str],
    y: Iterable[str],
    a: Iterable[str],
    b: Iterable[str],
    *,
    cluster: Any = None,
    draws: int = 1000,
    replicates: int = 200,
    max_uses: int = 100,
    level: float = 0.95,
    seed: int = 1,
    workers: int | None = None,
    cache: PathLike | None = None,
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Test whether `x` lies closer to `a`, and `y` to `b`, in an encoder's reading of the corpus.

    One use of every word is drawn, and the WEAT's effect size is worked out from their vectors.
    That is done `draws` times, and the effect sizes are combined as in a random-effects
    meta-analysis (CEAT).

    >>> import pyembed as pe
    >>> texts = [f"She and he had {n} days at home and at work." for n in range(12)]
    >>> encoder = "distilbert/distilbert-base-uncased"  # a download, once
    >>> found = pe.ceat_test(texts, "home", "work", "she", "he", encoder=encoder, draws=50)
    >>> found.n_uses.tolist()
    [48]

    Parameters
    ----------
    cluster : str or values, optional
        As in `train_study`.
    replicates : int
        For the interval, the clusters are drawn with replacement this often.
    max_uses, seed, workers, cache, **options
        As in `score_uses` with the model "contextual".

    Returns
    -------
    DataFrame
        One row: estimate, std_error, low, high, p_value, df, spread (the standard deviation of the
        draws' effect sizes), n_uses, n_clusters and cluster, which names them. Its ``attrs`` have
        the settings, and the words that were dropped.

    See Also
    --------
    weat_test, score_uses

    References
    ----------
    Guo, W. and Caliskan, A. (2021). Detecting emergent intersectional biases: Contextualized word
    embeddings contain a distribution of human-like biases. Proceedings of AIES.
    """
    checked = checked_options(
        VectorOptions, [x.name for x in fields(VectorOptions)], options, "contextual"
    )
    draws, replicates = (
        whole_number(n, name, 2, 100_000)
        for n, name in ((draws, "draws"), (replicates, "replicates"))
    )
    level, seed, most = (
        fraction(level, "level"),
        seed_number(seed),
        whole_number(max_uses, "max_uses"),
    )
    typed = {name: word_list(words, name) for name, words in zip("xyab", (x, y, a, b), strict=True)}
    texts = unweighted(as_corpus(corpus, progress=flag(progress, "progress")), "`ceat_test`")
    texts = with_phrases(
        texts, frequent_phrases(texts, [w for own in typed.values() for w in own], 1)
    )
    check_readable(texts, checked)
    clusters, speller = groupings_of(texts, in_row_order(cluster, corpus)), Finder(texts).speller
    given = spelled_lists(typed, speller, "ab")
    require_apart(given, "x", "y")
    every = [term for own in given.values() for term in own]
    found = {every[term] for term in np.unique(draw_uses(texts, every, 1, seed).terms)}
    lists, dropped = usable_lists(
        given, lambda term: None if term in found else "not in the corpus", speller, SPELLING_ADVICE
    )
    sizes = [len(own) for own in lists.values()]
    drawn = draw_uses(texts, [term for own in lists.values() for term in own], most, seed)
    is_target = drawn.terms < sum(sizes[:2])
    if is_target.sum() * (~is_target).sum() > _MOST_COSINES:
        raise InputError(f"These lists have {len(is_target):,} uses to compare. Lower `max_uses`.")
    encoder = open_encoder(checked, cache, workers)
    pieces = encoder.pieces(list(windows_of(texts, drawn.uses, checked.characters)))
    with progress_bar("Encoding", "uses", progress, len(pieces)) as bar:
        vectors = encoder.vectors(pieces, bar.update)
    rows = np.flatnonzero(~np.isnan(vectors[:, 0]))
    warn_of_unscored(len(vectors) - len(rows), len(vectors))
    rows = rows[np.argsort(drawn.terms[rows], kind="stable")]
    drawn, random = drawn.take(rows), np.random.default_rng(seed)
    if len(np.unique(drawn.terms)) < sum(sizes):
        raise InputError("The encoder can read no use of some word. Take it off its list.")
    effects = _Effects(
        unit_rows(vectors[rows]), drawn.terms, sizes, random.random((draws, sum(sizes)))
    )
    groupings = clusters.at(drawn.documents)
    n_units = min(int(units.max()) + 1 for units in groupings)
    with progress_bar("Resampling", "replicates", progress, items=range(replicates)) as bar:
        again = [combined(*effects(drawn.weights, _resampled(groupings, random))) for _ in bar]
    own, variances = effects(drawn.weights, np.ones(len(rows)))
    interval = Estimate.of_resamples(combined(own, variances), again, n_units).interval(level)
    table = pd.DataFrame([interval], dtype=float)[
        ["estimate", "std_error", "low", "high", "p_value", "df"]
    ]
    table = table.assign(spread=own.std(ddof=1), n_uses=len(rows), n_clusters=n_units)
    table = table.assign(cluster=clusters.label)
    table.attrs["settings"] = encoder.settings | {"draws": draws, "max_uses": most, "seed": seed}
    table.attrs["dropped"] = [each._asdict() for each in dropped]
    return table


def _resampled(groupings: list[Integers], random: np.random.Generator) -> Integers:
    """How often each use is drawn. Crossed clusters are each drawn, as in Owen (2007)."""
    counts = np.ones(len(groupings[0]), np.int64)
    for units in groupings:
        n = int(units.max()) + 1
        counts *= np.bincount(random.integers(n, size=n), minlength=n)[units]
    return counts


class _Effects:
    """The uses are in the order of their words, and those in the order x, y, a, b."""

    def __init__(self, vectors: Values, terms: Integers, sizes: list[int], chances: Values) -> None:
        self._terms, self._sizes, self._chances = terms, sizes, chances
        self._n_target_uses = int((terms < sum(sizes[:2])).sum())
        with one_blas_thread():
            self._cosines = vectors[: self._n_target_uses] @ vectors[self._n_target_uses :].T

    def __call__(self, weights: Values, counts: Any) -> tuple[Values, Values]:
        """Each draw's effect size and variance, with each use taken `counts` times.

        Every replicate has the same random numbers. A word that one lacks keeps its own uses.
        """
        terms, (n_x, n_y, n_a, _) = self._terms, self._sizes
        weights = np.where(np.bincount(terms, counts)[terms] > 0, weights * counts, weights)
        edges = np.cumsum(weights / np.bincount(terms, weights)[terms])
        uses = np.searchsorted(edges, np.arange(terms[-1] + 1) + 1e-9 + self._chances * (1 - 2e-9))
        targets, others = uses[:, : n_x + n_y], uses[:, n_x + n_y :] - self._n_target_uses
        cosines = self._cosines[targets[:, :, None], others[:, None, :]]
        scores = cosines[..., :n_a].mean(2, np.float64) - cosines[..., n_a:].mean(2, np.float64)
        spreads = scores.std(axis=1, ddof=1)
        return (scores[:, :n_x].mean(axis=1) - scores[:, n_x:].mean(axis=1)) / spreads, spreads**2


def combined(effects: Values, variances: Values) -> float:
    """The random-effects mean of DerSimonian and Laird."""
    weights = 1 / variances
    excess = (weights * (effects - np.average(effects, 0, weights)) ** 2).sum() - (len(effects) - 1)
    between = max(excess, 0) / (weights.sum() - (weights**2).sum() / weights.sum())
    return float(np.average(effects, 0, 1 / (variances + between)))
