"""Whether an estimate could be an artefact. docs/intervals.md describes each check."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from pyembed._errors import counted, listing, quoted
from pyembed.bias.intervals import Estimate, Interval, Values, known_mean
from pyembed.study.periods import period_name
from pyembed.study.resampling import UNEQUAL_SIZES, Purpose
from pyembed.trend.data import COMPOSITION, GIVEN, engine_name
from pyembed.trend.inference import Contrast, Inference
from pyembed.trend.ledger import Source
from pyembed.trend.questions.composition import accounted, variables_of
from pyembed.trend.scores import MOST_SHUFFLED, WELL_ATTESTED
from pyembed.trend.statistic import Statistic
from pyembed.trend.variance import Part, Result

_STABLE_SHARE = 0.5
_FEWEST_CORRELATED, _MOSTLY_OWN = 5, 0.7  # words; the correlation that explains half the variance
_MOST_LEFT_OUT = 1000  # target words, one at a time, where a list's value is not their mean


class Finding(NamedTuple):
    sentence: str
    value: float = math.nan  # NaN if the check was not run
    explains: bool = False
    caution: bool = False
    contradicts: bool = False  # which matters whether or not the estimate is clear
    is_moot: bool = False  # it was not needed, since the estimate is not clear


class Check(NamedTuple):
    check: str
    value: float
    result: str
    verdict: str


CHECK_COLUMNS = list(Check._fields)
_UNTRAINED = "It needs the texts, `checks` on and `replicates` above 0."
_UNSHUFFLED = f"{_UNTRAINED} The shared fit shuffles up to {MOST_SHUFFLED} periods."
_UNDERSTATED = 1.2  # times the estimate
_REVERSED, _FEWEST_REVERSED = -0.5, 20  # a correlation, and the words that it takes


@dataclass(frozen=True)
class Claim:
    """A list's estimate, and what it is called: a change, slope, break or difference."""

    inference: Inference
    contrast: Contrast
    result: Result
    interval: Interval
    noun: str
    source: Source | None

    @property
    def value(self) -> float:
        return float(self.result.estimate.value[0])

    @property
    def is_clear(self) -> bool:
        return bool(np.ravel(self.interval.p_value)[0] < 1 - self.inference.settings["level"])

    @cached_property
    def parts(self) -> list[Part]:
        return self.inference.parts(self.contrast)

    @cached_property
    def cells(self) -> list[int]:
        return sorted({term.cell for term in self.contrast.terms})

    def name_of(self, cell: int) -> str:
        row = self.inference.periods.iloc[cell]
        return period_name(row.period, row.get("by"))

    def becomes(self, other: float) -> str:
        return f"the {self.noun} of {self.value:+.3f} becomes {other:+.3f}"

    def is_halved_to(self, other: float) -> bool:
        return other * self.value < self.value**2 / 2

    def with_scores(self, changed: Callable[[Part], Values]) -> float:
        """The estimate, had each cell's scores been those that `changed` gives."""
        moves = (
            x.weight * (x.statistic(changed(x)) - x.statistic(x.found.scores)) for x in self.parts
        )
        return self.value + float(sum(move[0] for move in moves))

    def scores_in(self, purpose: Purpose) -> list[Values]:
        """For each part, its cell's scores in as many fits as all the cells have."""
        scores, side = self.inference.scores, self.contrast.side
        blocks = [
            scores.of(side, scores.fits_of(x.cell, purpose), x.statistic.columns)
            for x in self.parts
        ]
        return [block[: min(map(len, blocks))] for block in blocks]

    def summed_like(self, part: Part, blocks: list[Values]) -> Values:
        """Add up the blocks of the part's own list, so that a word that any lacks is NaN."""
        pairs = zip(self.parts, blocks, strict=True)
        return np.asarray(sum(block for other, block in pairs if other.subject == part.subject))

    def in_fits(self, purpose: Purpose) -> Values:
        """The estimate from the cells' fits of each number, over the words that all have."""
        blocks, values = self.scores_in(purpose), []
        for part, own in zip(self.parts, blocks, strict=True):
            if self.inference.settings["common_words"]:
                summed = self.summed_like(part, blocks)
                own = np.where(np.isnan(summed), np.nan, own)
            values.append(part.weight * part.statistic(own)[:, 0])
        return np.asarray(np.sum(values, axis=0))


def run_checks(claim: Claim) -> Iterator[Check]:
    p_value, noun = float(np.ravel(claim.interval.p_value)[0]), claim.noun
    has_interval = not math.isnan(p_value)
    is_clear = claim.is_clear
    for name, (check, engines) in _CHECKS.items():
        if engine_name(claim.inference.settings) not in engines:
            continue
        found = Finding("There is no estimate.") if math.isnan(claim.value) else check(claim)
        if found is None:
            continue
        if math.isnan(found.value) and not found.is_moot:
            result, opening = "not run", "Not run."
        elif found.contradicts:
            result, opening = "flagged", f"The {noun} may be understated."
        elif found.explains and (is_clear or not has_interval):
            result, opening = "flagged", f"This could explain the {noun}."
        elif found.caution:
            result, opening = "caution", "Take care."
        elif not has_interval:
            result, opening = "no interval", f"Without an interval, the {noun} may be chance."
        elif is_clear:
            result, opening = "passed", f"The {noun} holds."
        else:
            result, opening = "no change", f"There is no clear {noun} to explain."
        yield Check(name, found.value, result, f"{opening} {found.sentence}")


def _is_about_time(claim: Claim) -> bool:
    """Whether it would be zero if no line ever moved."""
    periods, sums = claim.inference.periods, defaultdict[object, float](float)
    for subject, cell, weight in claim.contrast.terms:
        sums[subject, periods.iloc[cell].get("by")] += weight
    return bool(np.allclose(list(sums.values()), 0))


def _shuffled(claim: Claim) -> Finding | None:
    if not _is_about_time(claim):
        return None
    null = claim.in_fits(Purpose.SHUFFLE)
    if (n := len(null := null[~np.isnan(null)])) < 2:
        return Finding(_UNSHUFFLED)
    excess, own = (
        Estimate.beyond(claim.value, null.mean(), null.std(ddof=1), n),
        claim.result.estimate,
    )
    if claim.inference.variance.pools_fits and np.all(own.error > 0):
        # A shuffle is one fit, and so noisier than the estimate. So only their mean counts.
        variances = np.array([own.error[0] ** 2, null.var(ddof=1) / n])
        degrees = variances.sum() ** 2 / (variances**2 / [own.degrees[0], n - 1]).sum()
        excess = Estimate(excess.value, math.sqrt(variances.sum()), degrees)
    level = claim.inference.settings["level"]
    p_value = excess.interval(level).p_value
    return Finding(
        f"With the dates shuffled {n} times, the {claim.noun} runs from {null.min():+.3f} to "
        f"{null.max():+.3f}. The real one is {claim.value:+.3f} (p = {p_value:.2g}).",
        float(null.mean()),
        not (p_value < 1 - level and excess.value * claim.value > 0),
    )


def _equal_size(claim: Claim) -> Finding:
    sizes, at_equal_size = (
        claim.inference.variance.sizes[claim.cells],
        float(claim.result.at_equal_size[0]),
    )
    if sizes.max() < UNEQUAL_SIZES * sizes.min():
        return Finding("The periods compared are about the same size.", claim.value)
    if math.isnan(at_equal_size):
        return Finding(_UNTRAINED)
    smallest = claim.name_of(claim.cells[int(sizes.argmin())])
    return Finding(
        f"With all cut to the size of {smallest}, {claim.becomes(at_equal_size)}.",
        at_equal_size,
        claim.is_halved_to(at_equal_size),
    )


def _controls(claim: Claim) -> Finding | None:
    if claim.inference.adjusted:
        return None
    if not len(claim.inference.scores.controls):
        return Finding(
            "It needs word counts, words that are in no list and, but for separate fits, `checks` "
            "on."
        )
    adjusted = replace(claim.inference, adjusted=True).parts(claim.contrast)
    own = sum(
        part.weight * float((part.statistic(part.found.scores) - x.statistic(x.found.scores))[0])
        for part, x in zip(claim.parts, adjusted, strict=True)
    )
    return Finding(
        f"For other words of the same frequency the {claim.noun} is {own:+.3f}, and for these "
        f"{claim.value:+.3f}.",
        own,
        claim.is_halved_to(claim.value - own),
    )


def _without_each_target(statistic: Statistic, scores: Values) -> Values:
    """How far a cell's value moves without each word."""
    is_scored = statistic.is_used & ~np.isnan(scores[0, :, 0])
    if statistic.measure.is_mean and statistic.effects is None:
        own = np.where(is_scored, scores[..., 0], np.nan)
        others = (~np.isnan(own)).sum(axis=1, keepdims=True) - 1.0
        moves = (known_mean(own, 1)[:, None] - own) / np.where(others > 0, others, np.nan)
        moves = np.where(np.isnan(own), 0, moves)
        return np.asarray(moves[0] - known_mean(moves[1:], 0) if len(moves) > 1 else moves[0])
    if len(is_scored) > _MOST_LEFT_OUT:
        return np.full(len(is_scored), np.nan)
    fewer = (
        replace(statistic, is_used=statistic.is_used & keep)
        for keep in ~np.eye(len(is_scored), dtype=bool)
    )
    return np.array([each(scores)[0] for each in fewer]) - statistic(scores)[0]  # type: ignore[no-any-return]


def _without_group_word(claim: Claim, number: int, part: Part) -> Values:
    shifts = claim.inference.scores.without_group_word[claim.contrast.side, number, part.cell]
    own = shifts[part.statistic.columns]
    # All NaN means that the group would be empty, and some that those fits lack the word.
    return np.asarray(part.found.scores + (own if np.isnan(own).all() else np.nan_to_num(own)))


def _each_word(claim: Claim) -> Finding:
    others: dict[str, float] = defaultdict(lambda: claim.value)
    for part in claim.parts:
        moves = _without_each_target(part.statistic, part.found.scores).tolist()
        for word, move in zip(claim.inference.words_of(part.subject), moves, strict=True):
            others[word] += part.weight * move
    for number, word in enumerate(claim.inference.scores.group_words):
        others[word] = claim.with_scores(partial(_without_group_word, claim, number))
    if not (known := {word: value for word, value in others.items() if not math.isnan(value)}):
        return Finding("No list has a word to spare.")
    word = min(known, key=lambda x: known[x] * claim.value)
    return Finding(
        f"The word that matters most is {word!r}: without it {claim.becomes(known[word])}.",
        known[word],
        claim.is_halved_to(known[word]),
    )


def _counts(claim: Claim) -> Finding:
    scores, periods = claim.inference.scores, claim.inference.periods
    words = np.array([*scores.targets, *scores.group_words], object)
    own = [part.statistic.columns[0] for part in claim.parts]
    columns = np.unique(np.concatenate([*own, np.arange(len(scores.targets), len(words))]))
    cells = np.arange(len(periods))
    if "by" in periods:
        cells = cells[periods.by.isin(periods.by.iloc[claim.cells])]
    counts = scores.counts[cells][:, columns]
    if np.isnan(counts).all():
        return Finding("These embeddings have no word counts.")
    cell, column = np.unravel_index(np.nanargmin(counts), counts.shape)
    count, word = float(counts[cell, column]), words[columns[column]]
    period = claim.name_of(cells[cell])
    sentence = f"The rarest word is {word!r}, seen {counted(int(count), 'time')} in {period}."
    if not len(rare := columns[(counts < WELL_ATTESTED).any(axis=0)]):
        return Finding(sentence, count)

    def without_rare(part: Part) -> Values:
        moved = _without_group_word(claim, -1, part)
        return np.where(np.isin(part.statistic.columns[0], rare)[:, None], np.nan, moved)

    rest = claim.with_scores(without_rare)
    sentence += (
        f" Words seen under {WELL_ATTESTED} times in a period: {len(rare)} of {len(columns)}."
    )
    if not math.isnan(rest):
        sentence += f" Without them {claim.becomes(rest)}."
    return Finding(sentence, count, claim.is_halved_to(rest), caution=True)


def _seeds(claim: Claim) -> Finding:
    others, scores = claim.in_fits(Purpose.RESEED), claim.inference.scores
    if np.isnan(others).all():
        return Finding(_UNTRAINED)
    kept = [scores.neighbours_kept[x.cell, x.statistic.columns[0]] for x in claim.parts]
    share = float(known_mean(np.concatenate(kept), 0))
    other, fits = float(min(others, key=lambda x: x * claim.value)), "with another seed"
    if claim.inference.variance.averages and len(halves := claim.in_fits(Purpose.REPLICATE)) >= 4:
        # One fit is noisier than the estimate, so the splits are set against each other.
        means = [float(known_mean(x, 0)) for x in np.split(halves, [len(halves) // 4 * 2])]
        other, fits = min(means, key=lambda x: x * claim.value), "from half of the splits alone"
    return Finding(
        f"With another seed, the target words keep {share:.0%} of their nearest neighbours. "
        f"{fits.capitalize()}, {claim.becomes(other)}.",
        share,
        claim.is_halved_to(other),
        caution=share < _STABLE_SHARE,
    )


def _scrambled(claim: Claim) -> Finding | None:
    """In a text without order, only the words' frequencies are left, such as the two groups'."""
    found = claim.in_fits(Purpose.SCRAMBLED)
    if not len(found) or np.isnan(found).any():
        return Finding(_UNTRAINED)
    return Finding(
        f"With each period's words in random order, {claim.becomes(found.mean())}.",
        float(found.mean()),
        all(claim.is_halved_to(claim.value - own) for own in found),
    )


def _training(claim: Claim) -> Finding | None:
    periods = claim.inference.periods.iloc[claim.cells]
    passes = (periods.budget / periods.n_tokens).to_numpy(float)
    if not (passes < 1).any():
        return None
    names = listing(claim.name_of(x) for x, own in zip(claim.cells, passes, strict=True) if own < 1)
    return Finding(
        f"The budget is less than one pass over {names}, so the models are undertrained.",
        float(passes.min()),
        explains=True,
        caution=True,
    )


def _neutral(claim: Claim) -> Finding | None:
    if (baselines := claim.inference.scores.baselines) is None:
        return None
    own = float(claim.inference.baseline(claim.contrast)[0])
    words = [
        (baselines[claim.contrast.side, x.statistic.columns[0], 0], x.found.scores[0, :, 0])
        for x in claim.parts
    ]
    pairs = pd.DataFrame(np.hstack(words).T).dropna()
    neutral, found = pairs.mean()
    sentence = (
        f"In neutral sentences the encoder gives these words {neutral:+.3f} on average, and in the "
        f"corpus {found:+.3f}. Its own leaning accounts for {own + 0:+.3f} of the {claim.noun}."
    )
    r = pairs[0].corr(pairs[1]) if (pairs.round(3).nunique() >= _FEWEST_CORRELATED).all() else 0
    if r:
        sentence += f" Across the words, the two scores correlate at {r:.2f}."
    return Finding(sentence, own, claim.is_halved_to(claim.value - own), caution=r > _MOSTLY_OWN)


def _separate_fits(claim: Claim) -> Finding | None:
    """Shared contexts blur a change in the groups' own words, such as she and he trading places.

    The separate fits read little text, which shrinks a change, so a smaller one says nothing.
    """
    blocks = claim.scores_in(Purpose.SEPARATE)
    if not _is_about_time(claim) or (claim.noun != "change" and not len(blocks[0])):
        return None
    shared, separate = claim.value, np.zeros(len(blocks[0]))
    for part, own in zip(claim.parts, blocks, strict=True):
        summed = claim.summed_like(part, blocks).sum(axis=0)
        is_used = part.statistic.is_used & ~np.isnan(summed[0, :, 0])
        common = replace(part.statistic, is_used=is_used, effects=None)
        shared += part.weight * float(
            (common(part.found.scores) - part.statistic(part.found.scores))[0]
        )
        separate += part.weight * common(own)[:, 0]
    if not len(separate) or np.isnan(separate).any():
        return Finding(
            "It needs `checks` on, the first and last period that the study was trained with, and "
            "enough text in both."
        )
    found, degrees = float(separate.mean()), len(separate) - 1
    # One-sided, and with the parts' own error: most of the shared estimate's is also theirs.
    quantile = special.stdtrit(degrees, claim.inference.settings["level"])
    margin = quantile * separate.std(ddof=1) / math.sqrt(len(separate))
    is_clear = abs(found - shared) > max(margin, claim.result.estimate.error[0])
    # Fits of so little text are noisier than their few splits show, hence three errors.
    is_clear &= abs(found) > max(2 * margin, 3 * claim.result.estimate.error[0])
    is_opposed = found * shared < 0 and not claim.interval.low <= 0 <= claim.interval.high
    is_larger = abs(found) > _UNDERSTATED * abs(shared) and not is_opposed
    sentence = f"With separate fits, on equal amounts of text, {claim.becomes(found)}."
    if round(shared - claim.value, 3):
        sentence += f" For the words that those fits have, the shared fit gives {shared:+.3f}."
    if is_reversed := (r := _agreement(claim)) < _REVERSED and found * shared > shared**2:
        sentence += (
            " In those fits, the words that lean to one group in the first period lean to the "
            f"other in the last (r = {r:.2f}), so the groups' own words have changed."
        )
    return Finding(
        sentence,
        found,
        explains=bool(is_opposed and is_clear),
        contradicts=bool((is_larger and is_clear) or is_reversed),
    )


def _agreement(claim: Claim) -> float:
    """The correlation of all the words' scores, controls too, between two periods' own fits."""
    scores = claim.inference.scores
    ends = pd.DataFrame(
        {
            cell: scores.values[
                claim.contrast.side, scores.fits_of(cell, Purpose.SEPARATE), :, 0
            ].mean(axis=0)
            for cell in (claim.cells[0], claim.cells[-1])
        }
    )
    return float(ends.corr(min_periods=_FEWEST_REVERSED).to_numpy()[0, -1])


def _composition(claim: Claim) -> Finding | None:
    """A variable counts if its part is clear, or at least as well measured as the estimate is."""
    sums = (
        pd.Series([x.weight for x in claim.parts]).groupby([x.subject for x in claim.parts]).sum()
    )
    if claim.inference.adjusted or not (
        claim.inference.settings["checks"] and np.allclose(sums, 0)
    ):
        return None
    if (source := claim.source) is None:
        return (
            Finding("It needs the texts, which a saved study or trend lacks.")
            if claim.is_clear
            else None
        )
    if not source.remembered(variables_of):
        return None
    if not claim.is_clear:
        return Finding("The documents' variables were not searched for one.", is_moot=True)
    found, level = (
        dict(accounted(source, claim.contrast.side, claim.parts)),
        claim.inference.settings["level"],
    )
    alpha, error = (1 - level) / max(len(found), 1), claim.result.estimate.error[0]
    shares = {
        name: Estimate(part.value / claim.value, part.error / abs(claim.value), part.degrees)
        for name, (part, _) in found.items()
        if part.error <= error or part.interval(level).p_value < alpha
    }
    unknown = ""
    if names := [name for name in source.remembered(variables_of) if name not in shares]:
        unknown = (
            f"Too few values of {quoted(names, 5)} are found on both sides to tell what those add."
        )
    if not shares:
        return Finding(unknown)

    def could_be_half(name: str) -> bool:
        """Or it would give over half by itself, and the data do not rule that out."""
        is_enough = found[name].alone / claim.value > 0.5
        return bool(
            shares[name].value > 0.5 or (is_enough and shares[name].interval(level).high > 0.5)
        )

    name = max(shares, key=lambda x: (could_be_half(x), shares[x].value))
    share, bounds = shares[name].value, np.ravel(shares[name].interval(level)[1:3])
    spread = "" if np.isnan(bounds).any() else f" ({bounds[0]:z.0%} to {bounds[1]:z.0%})"
    within, explains = claim.value * (1 - share), could_be_half(name)
    sentence = (
        f"The mix of '{name}' accounts for {share:z.0%} of it{spread}: within its values, "
        f"{claim.becomes(within)}."
    )
    if explains and share <= 0.5:
        sentence += (
            f" By themselves, its values' means would give {found[name].alone / claim.value:.0%}."
        )
    advice = "See `decompose`, and `adjust`." * explains
    return Finding(" ".join(filter(None, [sentence, advice, unknown])), within, explains)


_WITH_OWN_FITS = "separate", "ready"
_ALL = "shared", "uses", *_WITH_OWN_FITS
# Each with the engines that it applies to. It gives None where it does not concern the question.
_CHECKS: Mapping[str, tuple[Callable[[Claim], Finding | None], tuple[str, ...]]] = {
    "shuffled periods": (_shuffled, _ALL),
    "equal size": (_equal_size, _WITH_OWN_FITS),
    "control words": (_controls, _ALL),
    "each word left out": (_each_word, (*_ALL, GIVEN)),
    "word counts": (_counts, _ALL),
    "another seed": (_seeds, ("shared", *_WITH_OWN_FITS)),
    "shuffled words": (_scrambled, ("separate",)),
    "undertraining": (_training, _WITH_OWN_FITS),
    "neutral sentences": (_neutral, ("uses",)),
    "separate fits": (_separate_fits, ("shared",)),
    COMPOSITION: (_composition, ("shared", "uses", GIVEN)),
}
