"""The measures by name. docs/measures.md defines them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pyembed.bias import formulas
from pyembed.bias.formulas import Matrix


class Measure(NamedTuple):
    title: str
    source: str
    of_words: Callable[[Matrix, Matrix, Matrix], Matrix]  # targets, a, b -> a row a target
    of_list: Callable[[Sequence[Matrix]], float] = formulas.mean_score
    paired: bool = False  # the groups' words belong together by position
    normalize: bool = True  # whether the words are scaled to unit length by default
    reading: str | None = None  # of a list's value, where its sign does not point to a group

    @property
    def is_mean(self) -> bool:
        return self.of_list is formulas.mean_score


MEASURES = {
    "rnd": Measure("Relative norm distance", "Garg et al. 2018", formulas.relative_norm_distance),
    "weat": Measure(
        "WEAT effect size", "Caliskan et al. 2017", formulas.mean_cosine, formulas.effect_size
    ),
    "sc_weat": Measure("SC-WEAT", "Caliskan et al. 2017", formulas.single_category_weat),
    "mac": Measure("Mean average cosine", "Manzini et al. 2019", formulas.mean_cosine),
    "ripa": Measure("RIPA", "Ethayarajh et al. 2019", formulas.ripa, paired=True, normalize=False),
    "ect": Measure(
        "Embedding coherence",
        "Dev and Phillips 2019",
        formulas.cosines_with_means,
        formulas.coherence,
        reading="1 means that the groups rank the words alike",
    ),
    "rnsb": Measure(
        "RNSB",
        "Sweeney and Najafian 2019",
        formulas.probability_margin,
        formulas.divergence_from_parity,
        reading="0 means that all the words lean alike",
    ),
    "semaxis": Measure("Cosine with the SemAxis", "An et al. 2018", formulas.semaxis),
    "paired_axis": Measure(
        "Cosine with the pairs' axis", "Kozlowski et al. 2019", formulas.paired_axis, paired=True
    ),
    "direct": Measure(
        "Direct bias",
        "Bolukbasi et al. 2016",
        formulas.along_bias_direction,
        formulas.mean_size,
        paired=True,
        reading="0 means that no word leans either way",
    ),
}
