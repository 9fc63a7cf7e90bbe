"""Bias over time as the mean score of each word's uses. A replicate only reweighs the uses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from pyembed._checks import one_of, whole_number
from pyembed._errors import InputError
from pyembed.bias.intervals import Values
from pyembed.bias.question import Question, Request
from pyembed.corpus.content import alphabetical_ranks
from pyembed.corpus.convert import CorpusLike
from pyembed.study.cells import Cells, Division
from pyembed.study.design import Resampling
from pyembed.study.mix import at_same_mix
from pyembed.study.model import USE_MODELS
from pyembed.study.resampling import Purpose, Sampler
from pyembed.study.tally import Flags, Tally
from pyembed.trend.controls import control_lists
from pyembed.trend.engines.base import Engine
from pyembed.trend.engines.uses_source import ScoredUses, UsesSource
from pyembed.trend.inference import Inference
from pyembed.trend.ledger import Source
from pyembed.trend.matching import question_from, used_words
from pyembed.trend.pooling import Terms
from pyembed.trend.scores import Integers, Scores
from pyembed.uses.models import group_rule, options_of, scorer_for, warn_of_unscored
from pyembed.uses.sampling import Drawn, draw_uses
from pyembed.uses.scorer import ALL, Variant

_SHARES, _MOST_SHARES, _SHUFFLES = 100, 1000, 50


def scores_uses(model: Any) -> bool:
    return isinstance(model, str) and model in USE_MODELS


def use_options(model: str) -> list[str]:
    return [*options_of(model), "max_uses", "min_count"]


def _without_each(shares: Integers, n: int) -> list[Variant]:
    """A way of dealing may have fewer units, and so fewer shares, than another."""
    return [Variant(share) if share <= shares.max() else ALL for share in range(n)]


class UsesEngine(Engine):
    """It has `bias_over_time`'s options."""

    cells: Tally
    _scored: ScoredUses

    def __init__(
        self,
        texts: CorpusLike,
        request: Request,
        common_words: bool | str | None,
        division: Division,
        running: Mapping[str, Any],  # workers, cache and progress
        *,
        model: str,
        interval: str = "jackknife",
        replicates: int = _SHARES,
        checks: bool = True,
        min_count: int = 5,
        max_uses: float | None = None,
        seed: int = 1,
        **options: Any,
    ) -> None:
        if model == "contextual":
            raise InputError(
                "An encoder's vector of a use shows mostly what the encoder knows of the word. "
                "Where women and men traded places in the texts, it saw none of that. For bias "
                "over time, set `model` to masked. The contextual model serves `semantic_change`."
            )
        if interval not in ("jackknife", "words"):
            one_of(interval, "interval", ("halves", "seeds", "jackknife", "words"))
            raise InputError(
                f"The {model} model is not trained again, and its intervals come from a jackknife "
                "over the documents. Leave out `interval`."
            )
        self._min_count = whole_number(min_count, "min_count")
        replicates = whole_number(replicates, "replicates", 0, _MOST_SHARES)
        resampling = Resampling.checked(interval, replicates, checks)
        self._scorer, request = scorer_for(
            texts, request, model, options, max_uses=max_uses, seed=seed, **running
        )
        corpus, seed = self._scorer.corpus, self._scorer.setting.seed
        cells = Cells.of(corpus, resampling.for_division(division), min_count=1)
        self._resampling = replace(resampling, clustered=cells.is_clustered)
        settings = {"model": model, "per_use": True, **self._scorer.settings, "seed": seed}
        settings |= {"max_uses": self._scorer.setting.max_uses, "min_count": self._min_count}
        self._settings = settings
        self._lay_out(cells, request, common_words)

    def _lay_out(self, cells: Cells, request: Request, common_words: bool | str | None) -> None:
        self._cells, self._sampler = list(cells.periods), Sampler(cells, self._settings["seed"])
        self._cells_of, kept = cells.membership(), np.argsort(alphabetical_ranks(cells.corpus))
        tally = Tally.of(cells, kept, [], self._settings, self._resampling)
        # The groups are estimated from all the periods, which are therefore one stratum.
        super().__init__(replace(tally, strata=np.minimum(tally.strata, 0)), request, common_words)

    def at_same_mix(self, variables: Any) -> UsesEngine:
        cells, engine = at_same_mix(self._sampler.cells, variables), copy(self)
        engine._lay_out(cells, self.question.request, self.common_words)
        return engine

    def source(self, inference: Inference) -> Source:
        return UsesSource(inference, self._sampler.cells, self._scored)

    def _draw(self, terms: Sequence[str]) -> Drawn:
        setting = self._scorer.setting
        drawn = draw_uses(setting.corpus, terms, setting.max_uses, setting.seed)
        return drawn.take(np.diff(self._cells_of.indptr)[drawn.documents] > 0)

    def _has(self, terms: Sequence[str], drawn: Drawn) -> Flags:
        """Cell, term. One document alone would not show how much a word's score varies."""
        pairs = self._cells_of[drawn.documents].tocoo()
        units = self._sampler.cells.groupings[0][drawn.documents[pairs.row]]
        distinct = np.unique(np.column_stack([pairs.col, drawn.terms[pairs.row], units]), axis=0)
        n_units = np.zeros((len(self._cells), len(terms)), np.int64)
        np.add.at(n_units, (distinct[:, 0], distinct[:, 1]), 1)
        fewest = self.cells.periods.n_units.to_numpy().clip(1, 1 + self._resampling.varies_text)
        is_frequent = Terms(self.cells, terms).counts() >= self._min_count
        return np.asarray(is_frequent & (n_units >= fewest[:, None]))

    def _question(self, request: Request) -> Question:
        speller, of_groups, _ = group_rule(self._scorer, request)
        targets = replace(request, groups={}).words
        terms = list(dict.fromkeys(term for item in targets for term in speller.terms(item)))
        has = dict(zip(terms, self._has(terms, self._draw(terms)).T, strict=True))

        def why_lacking(term: str, cells: Integers) -> str:
            if Terms(self.cells, [term]).counts()[cells].max() < self._min_count:
                return self.cells.lack(term, cells)
            unit = self._resampling.resampled.removesuffix("s")
            return f"too rare, or found or sampled in only one {unit},"

        return question_from(
            self.cells, request, self.common_words, speller, has, why_lacking, of_groups
        )

    def score(self, progress: bool, checks: bool = True) -> Scores:
        scorer, question, n_cells = self._scorer, self.question, len(self._cells)
        targets, group_words = question.target_words, question.group_words
        checks = checks and self._resampling.checks
        controls = control_lists(self.cells, question, scorer.n_controls * checks)
        columns = list(dict.fromkeys([*targets, *(word for words in controls for word in words)]))
        drawn = self._draw(columns)
        used = used_words(self.cells, self._has(columns, drawn), self.common_words)
        pairs = self._cells_of[drawn.documents].tocoo()
        drawn = drawn.take(np.unique(pairs.row[used[pairs.col, drawn.terms[pairs.row]]]))
        n_shares = self._resampling.replicates if self._resampling.varies_text else 1
        ways = self._sampler.cells.shares(n_shares, self._sampler.seed)
        n_each = ways.max() + 1 if self._resampling.varies_text else 0
        n_replicates, further = n_each * len(ways), []
        for shares in ways[1:] if n_each else ():
            scorer.prepare(question, shares)
            further.append(
                self._means(drawn, shares, _without_each(shares, n_each), len(columns))[0]
            )
        scorer.prepare(question, ways[0])
        variants = [ALL, *_without_each(ways[0], n_each), *(Variant(word=x) for x in group_words)]
        means, of_uses = self._means(drawn, ways[0], variants, len(columns))
        warn_of_unscored(int(np.isnan(of_uses[:, 0, 0]).sum()), len(of_uses))
        means = np.concatenate([means[: 1 + n_each], *further, means[1 + n_each :]])
        is_listed = drawn.terms < len(targets)
        self._scored = ScoredUses(
            drawn.take(is_listed), of_uses[is_listed, :, 0], *scorer.neighbours()
        )
        shuffled = list(self._shuffled(drawn, of_uses, len(columns))) if checks else []
        fits = [(Purpose.WHOLE, cell, 0) for cell in range(n_cells)]
        fits += [
            (Purpose.REPLICATE, cell, x) for x in range(n_replicates) for cell in range(n_cells)
        ]
        fits += [(Purpose.SHUFFLE, cell, number) for cell, number, _ in shuffled]
        table = np.array([(*fit, 0) for fit in fits], np.int64)
        values = np.array([*np.concatenate(means[: 1 + n_replicates]), *(x for *_, x in shuffled)])
        values[~used[table[:, 1]]] = np.nan
        # The last stands for the rare group words, which here are no rarer in one period.
        shifts = np.concatenate([means[1 + n_replicates :], means[:1]]) - means[0]
        counts = np.where(used[:, : len(targets)], Terms(self.cells, targets).counts(), np.nan)
        baselines = scorer.baselines(len(columns))
        return Scores.of_columns(
            question,
            columns,
            controls,
            strata=self.cells.strata.astype(np.int64),
            fits=table,
            values=np.moveaxis(values, 2, 0).copy(),
            without_group_word=np.moveaxis(shifts, 3, 0).astype(np.float32),
            counts=np.hstack([counts, np.full((n_cells, len(group_words)), np.nan)]),
            neighbours_kept=np.full((n_cells, len(targets)), np.nan),
            baselines=None if baselines is None else np.moveaxis(baselines, 1, 0).copy(),
        )

    def _means(
        self, drawn: Drawn, shares: Integers, variants: list[Variant], n_columns: int
    ) -> tuple[Values, Values]:
        """Return the means by variant, cell, column, side and part; and each use's own score."""
        n_rows, scorer, of_uses = len(self._cells) * n_columns, self._scorer, []
        sums, weights = [np.zeros((n_rows, 1))] * len(variants), np.zeros((len(variants), n_rows))
        for chunk, features in scorer.features(drawn):
            of_uses.append(whole := scorer.scores(features))
            pairs = self._cells_of[chunk.documents].tocoo()
            rows, uses = pairs.col * n_columns + chunk.terms[pairs.row], pairs.row
            adding = sparse.csr_array(
                (chunk.weights[uses] * pairs.data, (rows, uses)), (n_rows, len(whole))
            )
            for at, variant in enumerate(variants):
                is_own = variant.word is not None or (scorer.learns_groups and variant != ALL)
                scores = scorer.scores(features, variant) if is_own else whole
                is_kept = ~np.isnan(whole[:, 0, 0]) & (shares[chunk.documents] != variant.share)
                kept = np.where(is_kept[:, None, None], scores, np.zeros(whole.shape[1:]))
                sums[at] = sums[at] + adding @ kept.reshape(len(kept), -1)
                weights[at] += adding @ is_kept.astype(np.float64)
        scores = np.concatenate(of_uses)
        with np.errstate(invalid="ignore"):
            means = np.array(sums) / weights[..., None]
        return means.reshape(len(variants), -1, n_columns, *scores.shape[1:]), scores

    def _shuffled(
        self, drawn: Drawn, scores: Values, n_columns: int
    ) -> Iterator[tuple[int, int, Values]]:
        """Yield a cell, a shuffle's number, and the means of the documents that are dealt to it."""
        if not self._resampling.shuffles:
            return
        uses = np.flatnonzero(~np.isnan(scores[:, 0, 0]))
        cells = drawn.weights[uses], (drawn.terms[uses], uses)
        adding: Any = sparse.csr_array(cells, (n_columns, len(scores)))
        flat = np.nan_to_num(scores).reshape(len(scores), -1)
        for periods in self._sampler.cells.by_subgroup:
            for sample in self._sampler.shuffles(periods, _SHUFFLES) if periods[1:] else ():
                is_dealt = np.isin(drawn.documents, sample.documents).astype(np.float64)
                with np.errstate(invalid="ignore"):
                    means = adding @ (flat * is_dealt[:, None]) / (adding @ is_dealt)[:, None]
                cell = self._cells.index(sample.period)
                yield cell, sample.number, means.reshape(n_columns, *scores.shape[1:])
