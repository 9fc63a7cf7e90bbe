"""Checking a pair of word lists against people's ratings of words."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pyembed._checks import fraction
from pyembed._errors import InputError, counted, listing, quoted, warn
from pyembed._files import PathLike
from pyembed.bias.measures import OwnMeasure
from pyembed.bias.question import Request, vectors_of
from pyembed.bias.wordlists import Dropped, dropped_table, why_no_vector
from pyembed.results.comparison import Comparison, correlation_of
from pyembed.validation.ratings import read_ratings
from pyembed.vectors.embedding import Embedding, require_embedding
from pyembed.wordlists.patterns import Speller, forms_of

_RATED = "rated words"


@dataclass(frozen=True, eq=False, repr=False)
class RatingsComparison(Comparison):
    dropped: pd.DataFrame  # word, list, reason


def compare_ratings(
    embedding: Embedding,
    ratings: PathLike | pd.DataFrame | Mapping[str, float],
    a: Iterable[str],
    b: Iterable[str] | None = None,
    measure: str | OwnMeasure = "rnd",
    *,
    rating: str | None = None,
    word: str | None = None,
    level: float = 0.95,
    encoding: str = "utf-8",
) -> RatingsComparison:
    """Correlate words' scores between two lists with people's ratings of those words.

    The words of `a` and `b` themselves are left out, since they score high or low by construction.

    >>> import pyembed as pe
    >>> words = ["good", "bad", "gift", "table", "storm", "war"]
    >>> toy = pe.as_embedding([[1, 0], [0, 1], [4, 1], [1, 1], [1, 2], [1, 5]], words)
    >>> ratings = {"gift": 8, "table": 5, "storm": 4, "war": 1}
    >>> found = pe.compare_ratings(toy, ratings, a=["good"], b=["bad"])
    >>> found.table[["n_words", "correlation", "low", "high"]].round(2)
       n_words  correlation   low  high
    0        4         0.98  0.37   1.0

    Parameters
    ----------
    ratings : path, DataFrame or dict
        A CSV file, workbook or table with a column of words and one of ratings. A word with
        several rows, such as one for each rater, gets their mean.
    a, b, measure
        As in `measure_bias`. The correlation is positive if high ratings go with `a`.
    rating, word : str, optional
        The columns of the ratings and the words, where the table leaves a doubt.
    level : float
        The interval's confidence level. It takes the rated words for a random sample, and does not
        cover the choice of texts or of the lists' words.
    encoding : str
        That of a file.

    Returns
    -------
    Comparison
        Its `table` has Pearson's correlation with its interval, `words` has each word's score
        (estimate) and rating (reference), and `plot` draws them. `dropped` has each word that was
        left out, with the reason.

    See Also
    --------
    score_dimensions, load_words, Trend.compare
    """
    embedding, level = require_embedding(embedding), fraction(level, "level")
    question = Request.of(None, a, b, None, measure, None).question_for(embedding)
    heading, rated = read_ratings(ratings, rating, word, encoding)
    speller = Speller([embedding])
    by_word = rated.rating.groupby([speller(each) for each in rated.word], sort=False)
    if repeated := [x for x, n in by_word.count().items() if n > 1 and x]:
        warn(f"Took the mean of several ratings for {quoted(repeated, 5)}.")
    own = {form for terms in question.given.values() for x in terms for form in forms_of(x)}

    def why_not(each: str, value: float) -> str | None:
        if not each or pd.isna(value):
            return "no rating" if each else "a rating without a word"
        return "in `a` or `b`" if each in own else why_no_vector(embedding, each)

    means: dict[Any, float] = by_word.mean().to_dict()
    reasons = {x: reason for x, value in means.items() if (reason := why_not(x, value))}
    kept = {x: value for x, value in means.items() if x not in reasons}
    causes = listing(f"{n:,} {x}" for x, n in pd.Series(reasons, dtype=str).value_counts().items())
    if len(kept) < 3 or len(set(kept.values())) < 2:
        raise InputError(
            "A correlation needs three or more words whose ratings differ, but "
            f"{counted(len(kept), 'word')} of {len(means):,} can be used (left out: "
            f"{causes or 'none'}). Check the columns, and that the ratings are in the embedding's "
            "language."
        )
    if reasons:
        warn(
            f"Left out {len(reasons):,} of {len(means):,} rated words: {causes}. The result's "
            "`dropped` lists them."
        )
    scores = question.scores(vectors_of(embedding, [*kept, *question.words]), "a", list(kept))[:, 0]
    points = pd.DataFrame(
        {"targets": _RATED, "word": list(kept), "estimate": scores, "reference": kept.values()}
    )
    row = (_RATED, len(points), *correlation_of(points, level)[:5])
    columns = ["targets", "n_words", "correlation", "low", "high", "p_value", "std_error"]
    labels = [heading, question.measure.word_title or question.measure.title]
    dropped = [*question.dropped, *(Dropped(x, "ratings", why) for x, why in reasons.items())]
    table = pd.DataFrame([row], columns=columns)
    return RatingsComparison(table, points, labels, dropped_table(dropped))
