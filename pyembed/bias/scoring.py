"""Scoring the words of one embedding."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import one_of, whole_number
from pyembed.bias.measures import OwnMeasure
from pyembed.bias.question import Question, Request, vectors_of
from pyembed.bias.wordlists import Targets, rows_of, word_list
from pyembed.vectors.embedding import Embedding, require_embedding
from pyembed.wordlists.patterns import forms_of

COMMONEST = 5000  # rarer words would fill the ends of a ranking by their noise
TOP_COLUMNS = ["group", "rank", "word", "score"]


def measure_bias(
    embedding: Embedding,
    targets: Targets,
    a: Iterable[str] | None = None,
    b: Iterable[str] | None = None,
    measure: str | OwnMeasure = "rnd",
    *,
    groups: Mapping[str, Iterable[str]] | None = None,
    per: str = "word",
    normalize: bool | None = None,
) -> pd.DataFrame:
    """Score target words against groups. Positive means closer to `a`.

    >>> from pyembed import as_embedding
    >>> toy = as_embedding([[1, 0], [0, 1], [0.8, 0.6]], ["she", "he", "nurse"])
    >>> measure_bias(toy, ["nurse"], a=["she"], b=["he"]).round(3)
        word  score
    0  nurse  0.262

    Parameters
    ----------
    targets : list of str, or dict of such lists
        A dict adds the column ``targets``, with each list's name. "weat" needs two lists. In any
        list, "nurs*" stands for each word that it matches, and "nurse|nurses" or "(nurs*)" for one
        term that pools them.
    a, b : list of str
        The two groups. "mac" also works with `a` alone.
    measure : str or function
        "rnd", "weat", "sc_weat", "mac", "mac_distance", "ect", "rnsb" or "semaxis"; or "ripa",
        "ripa_pc", "paired_axis" or "direct", which pair the groups' words by position. Your own
        measure is a function of three matrices, the vectors of the targets, `a` and `b` with a row
        a word. It returns a score for each target, and a list's value is their mean.
    groups : dict of word lists, optional
        In place of `a` and `b`. Each group in turn is `a`, and gets the mean of its scores against
        the others. Adds the column ``group``.
    per : {"word", "list"}
        A score for each word, or the measure's one value for each list.
    normalize : bool, optional
        Whether to scale the words to unit length first. By default yes, except for the RIPAs.

    Returns
    -------
    DataFrame
        Columns word and score, or targets and score. Words without a vector are left out, with a
        warning; ``attrs["dropped"]`` lists each with its list and the reason, and
        ``attrs["matches"]`` what each pattern matched.

    See Also
    --------
    bias_over_time, top_words, weat_test

    References
    ----------
    Garg et al. (2018). Word embeddings quantify 100 years of gender and ethnic stereotypes.
    Proceedings of the National Academy of Sciences 115.

    Caliskan, A., Bryson, J. J. and Narayanan, A. (2017). Semantics derived automatically from
    language corpora contain human-like biases. Science 356.

    Kozlowski, A. C., Taddy, M. and Evans, J. A. (2019). The geometry of culture: Analyzing the
    meanings of class through word embeddings. American Sociological Review 84.
    """
    embedding, per = require_embedding(embedding), one_of(per, "per", ("word", "list"))
    question = Request.of(targets, a, b, groups, measure, normalize).question_for(embedding)
    vectors = vectors_of(embedding, question.words)
    rows: list[dict[str, Any]] = []
    for side in question.sides:
        scores = question.scores(vectors, side)
        if per == "list":
            values = {x: question.value(scores, lists) for x, lists in question.subjects.items()}
            rows += [{"group": side, "targets": x, "score": value} for x, value in values.items()]
            continue
        of_word = dict(zip(question.target_words, scores[:, 0], strict=True))
        for name, words in question.targets.items():
            rows += [
                {"group": side, "targets": name, "word": x, "score": of_word[x]} for x in words
            ]
    table = pd.DataFrame(rows)
    if groups is None:
        del table["group"]
    if per == "word" and not isinstance(targets, Mapping):
        del table["targets"]
    # Records rather than a table: pandas compares attrs when it joins frames.
    table.attrs["dropped"] = [each._asdict() for each in question.dropped]
    if question.matches:
        table.attrs["matches"] = question.matches
    return table


def top_words(
    embedding: Embedding | Mapping[Any, Embedding],
    a: Iterable[str] | None = None,
    b: Iterable[str] | None = None,
    measure: str | OwnMeasure = "rnd",
    *,
    groups: Mapping[str, Iterable[str]] | None = None,
    among: Iterable[str] | None = None,
    n: int = 10,
) -> pd.DataFrame:
    """List the `n` words most tied to each group: columns group, rank, word and score.

    `among` is the words to rank, such as adjectives; by default the 5,000 commonest. A dict of
    embeddings by period adds the column ``period``. The rest is as in `measure_bias`.

    >>> import pyembed as pe
    >>> toy = pe.as_embedding([[1, 0], [0, 1], [4, 3], [1, 2]], ["she", "he", "nurse", "pilot"])
    >>> pe.top_words(toy, a=["she"], b=["he"], n=1).round(2)
      group  rank   word  score
    0     a     1  nurse   0.26
    1     b     1  pilot  -0.59

    Returns
    -------
    DataFrame
        A row for each group and rank.

    See Also
    --------
    measure_bias, suggest_words

    References
    ----------
    Garg et al. (2018). Word embeddings quantify 100 years of gender and ethnic stereotypes.
    Proceedings of the National Academy of Sciences 115.
    """
    n = whole_number(n, "n")
    request = Request.of(None, a, b, groups, measure, None)
    if among is not None:
        request = replace(request, targets={"among": word_list(among, "among")})

    def ranked(one: Embedding) -> pd.DataFrame:
        question = request.question_for(require_embedding(one))
        words = None if among is None else question.target_words
        return pd.DataFrame(most_tied(one, question, n, words), columns=TOP_COLUMNS)

    if not isinstance(embedding, Mapping):
        return ranked(embedding)
    tables = {period: ranked(one) for period, one in embedding.items()}
    joined = pd.concat([table.assign(period=[x] * len(table)) for x, table in tables.items()])
    return joined[["period", *TOP_COLUMNS]].reset_index(drop=True)


def commonest_words(embedding: Embedding, n: int = COMMONEST) -> list[str]:
    """Without counts, the first words are taken for the commonest, as in published files."""
    rows = np.flatnonzero(embedding._lengths > 0)
    if embedding.counts is not None:
        rows = rows[np.argsort(-embedding.counts[rows], kind="stable")]
    return [embedding.words[row] for row in rows[:n]]


def most_tied(
    embedding: Embedding, question: Question, n: int, among: list[str] | None = None
) -> list[tuple[str, int, str, float]]:
    own = {form for term in question.group_words for form in forms_of(term)}
    words = [word for word in among or commonest_words(embedding) if word not in own]
    rows = question.prepared(rows_of(embedding, words) if among else embedding[words])
    known, groups = np.ones(len(words), bool), vectors_of(embedding, question.group_words)
    by_side = {x: question.scores_of_rows(known, rows, groups, x)[:, 0] for x in question.sides}
    ranked = []
    for group in question.groups:
        sign, scores = (1, by_side[group]) if group in by_side else (-1, by_side["a"])
        best = np.argsort(-sign * scores, kind="stable")[:n]
        ranked += [(group, rank, words[at], float(scores[at])) for rank, at in enumerate(best, 1)]
    return ranked
