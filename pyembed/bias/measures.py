"""The measures by name. docs/measures.md defines them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyembed._checks import function_name, one_of
from pyembed._errors import InputError
from pyembed.bias import formulas, slopes
from pyembed.bias.formulas import Matrix
from pyembed.bias.slopes import Slopes

# A user's own: from the vectors of the targets, `a` and `b`, a row a word, to a score a target.
OwnMeasure = Callable[[Matrix, Matrix, Matrix], ArrayLike]


class Measure(NamedTuple):
    title: str
    source: str
    definition: str  # completes "A word's score is", unless the model's own account does
    of_words: Callable[[Matrix, Matrix, Matrix], Matrix]  # targets, a, b -> a row a target
    of_list: Callable[[Sequence[Matrix]], float] = formulas.mean_score
    paired: bool = False  # the groups' words belong together by position
    normalize: bool = True  # whether the words are scaled to unit length by default
    reading: str | None = None  # of a list's value, where its sign does not point to a group
    word_title: str | None = None  # of a word's score, where a list's value is not their mean
    n_lists: int = 1  # the target lists behind one value
    fewest_words: int = 1  # in a list
    needs_b: bool = True
    has_vectors: bool = True
    is_smooth: bool = True  # whether a list's value has a slope in the vectors; ranks have none
    # Of `of_words`, given a weight for each target. Without it they are taken numerically.
    slopes: Callable[[Matrix, Matrix, Matrix, Matrix], Slopes] | None = None

    @property
    def is_mean(self) -> bool:
        return self.of_list is formulas.mean_score


_MEAN_COSINES = "its mean cosine with the first group's words minus that with the second's"

MEASURES = {
    "rnd": Measure(
        "Relative norm distance",
        "Garg et al. 2018",
        "its distance from the second group's mean vector minus that from the first's, which is "
        "Garg et al.'s formula with the groups in the opposite order",
        formulas.relative_norm_distance,
        slopes=slopes.relative_norm_distance,
    ),
    "weat": Measure(
        "WEAT effect size",
        "Caliskan et al. 2017",
        f"{_MEAN_COSINES}. The effect size is the difference between the two lists' mean scores, "
        "in standard deviations of all their scores",
        formulas.mean_cosine,
        formulas.effect_size,
        word_title="Difference of mean cosines",
        n_lists=2,
        slopes=slopes.mean_cosine,
    ),
    "sc_weat": Measure(
        "SC-WEAT",
        "Caliskan et al. 2017",
        f"{_MEAN_COSINES}, divided by the standard deviation of all those cosines",
        formulas.single_category_weat,
        slopes=slopes.single_category_weat,
    ),
    "mac": Measure(
        "Mean average cosine",
        "after Manzini et al. 2019",
        "its mean cosine with the first group's words, minus that with a second group's if there "
        "is one. Manzini et al. average cosine distances over the groups instead",
        formulas.mean_cosine,
        needs_b=False,
        slopes=slopes.mean_cosine,
    ),
    "mac_distance": Measure(
        "Mean average cosine distance",
        "Manzini et al. 2019",
        f"{_MEAN_COSINES}. A list's value is its words' mean cosine distance from each group's "
        "words, averaged over the groups",
        formulas.cosine_distances,
        formulas.mean_distance,
        reading="1 means that the words are unrelated to the groups, and less that they are closer",
        word_title="Difference of mean cosines",
        needs_b=False,
    ),
    "ripa": Measure(
        "RIPA",
        "after Ethayarajh et al. 2019",
        "the mean of its inner products with the unit differences of the pairs of group words. "
        "Ethayarajh et al. take the differences' first principal component instead",
        formulas.ripa,
        paired=True,
        normalize=False,
    ),
    "ripa_pc": Measure(
        "RIPA along the principal component",
        "Ethayarajh et al. 2019",
        "its inner product with the first principal component of the differences within the pairs "
        "of group words",
        formulas.principal_ripa,
        paired=True,
        normalize=False,
    ),
    "ect": Measure(
        "Embedding coherence",
        "Dev and Phillips 2019",
        "its cosine with the first group's mean vector minus that with the second's. A list's "
        "value is the rank correlation of those two cosines over its words",
        formulas.cosines_with_means,
        formulas.coherence,
        reading="1 means that the groups rank the words alike",
        word_title="Difference of cosines",
        is_smooth=False,
        fewest_words=2,
    ),
    "rnsb": Measure(
        "RNSB",
        "Sweeney and Najafian 2019",
        "its probability of belonging to the first group minus that of the second, by a logistic "
        "regression on the groups' words. A list's value is the divergence of the former "
        "probabilities from equal shares",
        formulas.probability_margin,
        formulas.divergence_from_parity,
        slopes=slopes.probability_margin,
        reading="0 means that all the words lean alike",
        word_title="Difference of probabilities",
        fewest_words=2,
    ),
    "semaxis": Measure(
        "Cosine with the SemAxis",
        "An et al. 2018",
        "its cosine with the first group's mean vector minus the second's",
        formulas.semaxis,
        slopes=slopes.semaxis,
    ),
    "paired_axis": Measure(
        "Cosine with the pairs' axis",
        "Kozlowski et al. 2019",
        "its cosine with the mean of the unit differences of the pairs of group words",
        formulas.paired_axis,
        paired=True,
    ),
    "direct": Measure(
        "Direct bias",
        "Bolukbasi et al. 2016",
        "its cosine with the first principal component of the pairs of group words. A list's value "
        "is the mean of the absolute scores",
        formulas.along_bias_direction,
        formulas.mean_size,
        paired=True,
        reading="0 means that no word leans either way",
        word_title="Cosine with the bias direction",
    ),
}


def chosen_measure(measure: str | OwnMeasure) -> tuple[str, Measure]:
    if callable(measure):
        name = function_name(measure)
        return name, measure_named(name)._replace(of_words=partial(_own_scores, measure))
    return one_of(measure, "measure", MEASURES), MEASURES[measure]


def measure_named(name: str) -> Measure:
    """Describe the measure of a result. A user's function is not kept, and is not needed again."""
    if name.endswith("()"):
        return Measure(f"Mean score by {name}", "our own function", "", _function_not_kept)
    return (MEASURES | _OF_USES)[name]


def _function_not_kept(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    raise InputError("A result does not keep your own measure. Give the function as `measure`.")


# Those of the models that have no vectors.
_OF_USES = {
    "given": Measure(
        "Mean score",
        "",
        "",
        _function_not_kept,
        reading="The scale is that of the scores that were given",
        has_vectors=False,
    ),
    "labels": Measure(
        "Mean label",
        "",
        "",
        _function_not_kept,
        reading="The scale is that of the labels",
        has_vectors=False,
    ),
    "masked_odds": Measure(
        "Log odds of the groups' words",
        "Card et al. 2022",
        "",
        _function_not_kept,
        has_vectors=False,
    ),
    "neighbour_odds": Measure(
        "Neighbours' log odds", "from counts", "", _function_not_kept, has_vectors=False
    ),
}


def _own_scores(function: OwnMeasure, targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    scores = np.asarray(function(targets.copy(), a.copy(), b.copy()))
    if (
        scores.dtype.kind not in "iuf"
        or scores.size != len(targets)
        or not np.isfinite(scores).all()
    ):
        raise InputError(
            f"`measure` must return one finite number for each of the {len(targets):,} rows of its "
            f"first argument, but {function_name(function)} returned {scores!s:.60}."
        )
    return scores.astype(np.float64).ravel()
