"""Embedding regression (Rodriguez, Spirling and Stewart 2023). docs/meaning.md has the method."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyembed._checks import flag, fraction, one_of, seed_number, strings, whole_number
from pyembed._errors import InputError, counted, quoted, warn
from pyembed._limits import MAX_LEVELS
from pyembed._parallel import Run, one_blas_thread, progress_bar
from pyembed.bias.formulas import Matrix, semaxis
from pyembed.bias.intervals import Interval
from pyembed.bias.wordlists import lists_in, rows_of
from pyembed.corpus.base import ids_at
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.grouping import groupings_of
from pyembed.corpus.occurrences import Uses, documents_at, uses_of
from pyembed.corpus.originals import Integers
from pyembed.corpus.variables import in_row_order
from pyembed.corpus.vocabulary import Text
from pyembed.corpus.weights import unweighted
from pyembed.models.alc import AlcSettings
from pyembed.regression.least_squares import Fit
from pyembed.regression.lengths import CrossedFit
from pyembed.regression.terms import (
    INTERCEPT,
    Formula,
    design_of,
    formula_of,
    labels_of,
    subgroups_of,
    variables_table,
)
from pyembed.uses.neighbours import mean_neighbours, neighbour_counts
from pyembed.vectors.embedding import Embedding, require_embedding, unit_rows

_NEIGHBOURS = 10


def embedding_regression(
    corpus: CorpusLike,
    word: str | Iterable[str],
    variables: str | Iterable[str],
    embedding: Embedding | None = None,
    transform: ArrayLike | None = None,
    *,
    cluster: Any = None,
    window: int = 6,
    dim: int | None = None,
    draws: int = 999,
    level: float = 0.95,
    seed: int = 1,
    progress: bool = True,
    axis: Sequence[Iterable[str]] | None = None,
    per: str = "term",
) -> pd.DataFrame:
    """Test whether a word is used differently as a variable of the documents varies.

    Each use of the word gets an a la carte vector, and those are regressed on the variables.

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> vectors = pe.train_svd(texts, dim=10, min_count=50)
    >>> pe.embedding_regression(texts, "freedom", "~ year", vectors).term.tolist()
    ['year']

    Parameters
    ----------
    word : str, or list of str
        Several words are pooled, as with "immigrant" and "immigrants".
    variables : str, or list of str
        A formula such as ``"~ party * year | speaker"``, with any fixed effects after the bar; or
        columns of the corpus. A column of numbers gets one term. Any other gets one for each value,
        against its first category, or else the value that sorts first.
    embedding, transform, window, dim
        As in `train_alc`.
    cluster : str, list of str, values or False, optional
        As in `train_study`, except that with False each use of the word counts as independent. It
        changes the errors, and never an estimate.
    draws : int
        For the p-value, which is at least 1 / (1 + `draws`).
    axis : two word lists, optional
        Regress each use's cosine with the axis between them. The estimates then have a sign, and
        positive is towards the first list.
    per : {"term", "group"}
        "group" describes each combination of the variables' values instead.

    Returns
    -------
    DataFrame
        Columns term, estimate, low, high, p_value, n_uses, n_clusters, std_error, and cluster,
        which names the clusters. Without `axis`, the estimate is the squared length of the term's
        coefficient, less what noise adds, so it can be negative.

        For groups: the variables, n_uses, n_clusters, the mean score on any `axis`, the nearest
        words as neighbours, and the mean vector as v1, v2 and so on.

    See Also
    --------
    train_alc, score_uses

    References
    ----------
    Rodriguez, P. L., Spirling, A. and Stewart, B. M. (2023). Embedding regression: Models for
    context-specific description and inference. American Political Science Review 117.
    """
    settings = AlcSettings(embedding=embedding, transform=transform, dim=dim, window=window)
    draws, level = whole_number(draws, "draws", most=10**6), fraction(level, "level")
    random, run = np.random.default_rng(seed_number(seed)), Run(1, flag(progress, "progress"))
    per, poles = one_of(per, "per", ("term", "group")), _poles(axis)
    cluster = in_row_order(cluster, corpus)
    corpus, words = (
        unweighted(as_corpus(corpus, progress=progress), "An embedding regression"),
        strings(word, "word"),
    )
    if not words:
        raise InputError("Give at least one `word`.")
    table = variables_table(corpus)
    formula = formula_of(variables, table)
    usual = groupings_of(corpus, None, subgroups=subgroups_of(table[formula.variables]))
    clusters = usual if cluster is None else groupings_of(corpus, cluster)
    uses = uses_of(corpus, words)
    settings = settings.completed(Text.whole(corpus, 1), random, run)
    documents, vectors = _vectors(corpus, uses, settings, table[formula.variables + formula.fixed])
    order = np.argsort(groupings_of(corpus, False).units[0][documents], kind="stable")
    documents, vectors = documents[order], vectors[order]  # whatever the order of the rows
    rows, base = table.iloc[documents], require_embedding(settings.embedding)
    groupings = [np.arange(len(documents))] if cluster is False else clusters.at(documents)
    units = min(groupings, key=np.max)
    scores = None
    if poles:
        lists = lists_in(base, poles)[0]
        scores = semaxis(vectors, *(unit_rows(rows_of(base, own)) for own in lists.values()))
    with one_blas_thread():
        if per == "group":
            return _groups(rows[formula.variables], units, vectors, scores, base)
        outcome = vectors if scores is None else scores[:, None]
        fit, terms = _fitted(formula, rows, documents, outcome, units)
        crossed = CrossedFit(fit, groupings)
        if scores is None:
            own = crossed if cluster is None else _for_noise(fit, usual.at(documents))
            lengths = {term: own.squared_length(term) for term in terms}
            with progress_bar("Testing", "terms", progress, items=list(terms)) as bar:
                found = [crossed.test(term, lengths[term], draws, level, random) for term in bar]
        else:
            found = [crossed.signed(term, level) for term in terms]
    result = pd.DataFrame(found, columns=list(Interval._fields), dtype=float)
    result = result.assign(term=list(terms.values()), n_uses=len(units), n_clusters=units.max() + 1)
    result = result[["term", *Interval._fields[:4], "n_uses", "n_clusters", "std_error"]]
    return result.assign(cluster="use" if cluster is False else clusters.label)


def _poles(axis: Any) -> dict[str, Any]:
    if axis is None:
        return {}
    lists = list(
        axis.values() if isinstance(axis, dict) else axis if isinstance(axis, Iterable) else ()
    )
    if len(lists) != 2 or isinstance(axis, str):
        raise InputError("`axis` must be two word lists, such as the words for women and for men.")
    return dict(zip("ab", lists, strict=True))


def _vectors(
    corpus: Corpus, uses: Uses, settings: AlcSettings, variables: pd.DataFrame
) -> tuple[Integers, Matrix]:
    """Return the document and the vector of each use that has one, and all its variables."""
    counts, documents = (
        neighbour_counts(corpus, uses, settings.window),
        documents_at(corpus, uses.starts),
    )
    seen = np.unique(np.append(counts.indices, ids_at(corpus, uses.starts)))
    vectors = settings.vectors_for([corpus.words[word] for word in seen.tolist()])
    counts, is_complete = counts[:, seen], np.ones(len(documents), bool)
    for _, column in variables.items():
        is_complete &= labels_of(column).notna().to_numpy()[documents]
    used = is_complete & (counts @ vectors.any(axis=1).astype(np.float64) > 0)
    if not used.all():
        warn(
            f"Left out {counted((~used).sum(), 'use')} of {len(used):,}: {(~is_complete).sum():,} "
            "with an empty variable, and the rest with no neighbour in the embedding."
        )
    if not used.any():
        raise InputError("No use of the word is left. Choose other `variables`, or another `word`.")
    return documents[used], settings.transformed(mean_neighbours(counts[used], vectors))


def _fitted(
    formula: Formula, rows: pd.DataFrame, documents: Integers, outcome: Matrix, units: Integers
) -> tuple[Fit, dict[int, str]]:
    """Return the names of the terms to report too, by their columns."""
    design = design_of(formula, rows, documents)
    terms = {column: str(name) for column, name in enumerate(design) if name != INTERCEPT}
    fixed = [np.asarray(labels_of(rows[name]).cat.codes, np.int64) for name in formula.fixed]
    fit = Fit(design.to_numpy(np.float64), outcome, fixed)
    if (n_clusters := int(units.max()) + 1) <= len(terms) + (not fixed) or fit.undetermined():
        lost = quoted([str(design.columns[term]) for term in fit.undetermined()], 3)
        raise InputError(
            f"The word is used in {counted(n_clusters, 'cluster')}, which cannot tell "
            f"{counted(len(terms), 'term')} apart{f' ({lost})' * bool(lost)}. Drop a variable that "
            "the others or the fixed effects determine, choose a commoner word, or set `cluster`."
        )
    return fit, terms


def _for_noise(fit: Fit, groupings: list[Integers]) -> CrossedFit:
    """What noise adds is judged by the corpus's own clusters, whatever the errors allow for."""
    enough = [units for units in groupings if units.max() >= fit.design.shape[1]]
    return CrossedFit(fit, enough or [np.arange(len(fit.design))])


def _groups(
    variables: pd.DataFrame,
    units: Integers,
    vectors: Matrix,
    scores: Matrix | None,
    base: Embedding,
) -> pd.DataFrame:
    labels = pd.DataFrame({name: labels_of(x).array for name, x in variables.items()})
    if labels.empty or (labels.nunique() > MAX_LEVELS).any():
        raise InputError(
            f"Groups need variables with at most {MAX_LEVELS} values each. Add one that divides "
            "the years, or other numbers, into classes."
        )
    rows, means = [], []
    for key, own in labels.groupby(list(labels), observed=True):
        means.append(vectors[own.index].mean(axis=0))
        row: dict[Any, Any] = dict(zip(labels, key, strict=True))
        row |= {"n_uses": len(own), "n_clusters": len(np.unique(units[own.index]))}
        if scores is not None:
            row["score"] = scores[own.index].mean()
        rows.append(row | {"neighbours": ", ".join(base.nearest(means[-1], n=_NEIGHBOURS).word)})
    names = [f"v{number + 1}" for number in range(vectors.shape[1])]
    return pd.concat([pd.DataFrame(rows), pd.DataFrame(means, columns=names)], axis="columns")
