"""A study that is checked and laid out, and then trained."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import SeedSequence

from pyembed._checks import one_of, strings, whole_number
from pyembed._errors import InputError, counted, warn
from pyembed._spool import Spool
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.vocabulary import count_tokens, total_counts
from pyembed.counts.phrases import frequent_phrases, with_phrases
from pyembed.models.settings import enough_tokens
from pyembed.study.backends.executor import Executor
from pyembed.study.cells import Cells, Division, Integers
from pyembed.study.design import Design, Resampling
from pyembed.study.fit import FitJob, SharedJob
from pyembed.study.fits import Fits
from pyembed.study.model import Model, OwnModel, model_name
from pyembed.study.periods import Period
from pyembed.study.resampling import Purpose, Sample, Sampler
from pyembed.study.sample import FEWEST_TOKENS, MOST_TOKENS
from pyembed.study.separate import FIT_COLUMNS, FitVectors, SeparateFits
from pyembed.study.shared import INFLUENCE, SHARES, SharedFit
from pyembed.study.sums import N_CONTEXTS
from pyembed.study.tally import Tally, kept_words
from pyembed.study.trainer import Trainer

MAX_WORDS = 30_000
_IN_MEMORY = 0.5e9  # bytes of vectors; the rest go to a temporary file
_WORTH_SAYING = 0.1e9  # bytes
_UNEVEN_SIZES = 10
# Shared fits, whose scores are averaged. In a small corpus the seed matters more, and costs less.
_SEEDS, _SEEDS_IF_SMALL, _SMALL = 3, 5, 3_000_000
_MOST_SHARES = 1000
_SCRAMBLES = 2
_CHECK_SPLITS, _SMALLEST_CHECK = 2, 1000  # of each end into two parts; the tokens of a part
_CHECK_PASSES = 5


def chosen_fit(options: Mapping[str, Any]) -> str:
    """Return the kind of fit that `train_study` makes with these arguments."""
    fit, name = options.get("fit"), model_name(options.get("model"))
    interval = options.get("interval")
    needs_separate = {
        f"the {name} model": name != "skipgram",
        "`hierarchical_softmax`": bool(options.get("hierarchical_softmax")),
        f"the `interval` {interval!r}": interval not in (None, INFLUENCE),
        "`equal_budget`": options.get("equal_budget") not in (None, True),
    }
    reasons = [reason for reason, applies in needs_separate.items() if applies]
    if fit is None:
        # A budget is given to even out the periods' own fits.
        return "separate" if reasons or options.get("budget") is not None else "shared"
    if one_of(fit, "fit", ("shared", "separate")) == "shared" and reasons:
        raise InputError(f"Only separate fits take {reasons[0]}. Leave out `fit`.")
    return str(fit)


def planned(
    texts: CorpusLike,
    executor: Executor,
    division: Division,
    *,
    model: str | OwnModel | None = None,
    fit: str | None = None,
    interval: str | None = None,
    replicates: int | None = None,
    checks: bool = True,
    budget: int | None = None,
    epochs: int | None = None,
    equal_budget: bool = True,
    max_words: int = MAX_WORDS,
    words: Iterable[str] | None = None,
    seed: int = 1,
    **training: Any,
) -> Plan:
    """It has `train_study`'s options."""
    design = Design(Model.of(model, training), budget, epochs, equal_budget, seed)
    choice = {"model": model, "fit": fit, "interval": interval, "budget": budget}
    fit = chosen_fit(choice | {"equal_budget": equal_budget} | training)
    kind = {"shared": SharedPlan, "separate": SeparatePlan}[fit]
    resampling = kind.resampling_of(design.model, interval, replicates, checks)
    further = [] if words is None else strings(words, "words")
    settings = {"fit": fit, "model": design.model.name, **design.model.options, "seed": design.seed}
    settings["max_words"] = whole_number(max_words, "max_words")
    corpus = as_corpus(texts, progress=executor.run.progress)
    if phrases := frequent_phrases(corpus, further, design.model.min_count):
        corpus, settings["phrases"] = with_phrases(corpus, phrases), phrases
    division = resampling.for_division(division)
    cells = Cells.of(corpus, division, design.model.min_count)
    resampling = replace(resampling, clustered=cells.is_clustered)
    return kind(Trainer(cells, design, executor), division, resampling, settings, further)


@dataclass(frozen=True, eq=False)
class Plan(ABC):
    trainer: Trainer
    division: Division
    resampling: Resampling
    settings: dict[str, Any]
    further_words: list[str]

    @staticmethod
    @abstractmethod
    def resampling_of(model: Model, interval: Any, replicates: Any, checks: Any) -> Resampling: ...

    @property
    @abstractmethod
    def untrained(self) -> Fits:
        """The study without its vectors, which is enough to check word lists against."""

    @abstractmethod
    def train(self) -> Fits: ...

    def _kept(self, totals: Integers, frequent: Integers) -> tuple[Integers, list[str]]:
        corpus, most = self.trainer.cells.corpus, self.settings["max_words"]
        return kept_words(corpus, totals, frequent, most, self.further_words)


class _Shelf:
    """Takes the cells' own fits as they finish, and keeps the later ones in a temporary file."""

    def __init__(self, kept: Integers) -> None:
        self._order, self.ids = np.argsort(kept), np.sort(kept)
        self._spool = Spool(_IN_MEMORY, "study's vectors", "lower `max_words`")

    def put(self, result: Any) -> Any:
        places = self._order[np.searchsorted(self.ids, result["ids"])].astype(np.int32)
        order = np.argsort(places)
        vectors = result["vectors"][order]
        return self._spool.put(places[order]), self._spool.put(vectors.ravel()), vectors.shape

    def contents(
        self, periods: Sequence[Period], samples: Sequence[Sample], done: Sequence[Any]
    ) -> tuple[pd.DataFrame, Callable[[int], FitVectors]]:
        """`done` has what `put` returned for each sample."""

        def vectors_of_fit(number: int) -> FitVectors:
            places, vectors = map(self._spool.get, done[number][:2])
            return places.view(np.int32), vectors.view(np.float32).reshape(done[number][2])

        place = {period: row for row, period in enumerate(periods)}
        rows = [
            (int(x.purpose), place[x.period], x.number, x.cut_to, *shape)
            for x, (_, _, shape) in zip(samples, done, strict=True)
        ]
        return pd.DataFrame(rows, columns=FIT_COLUMNS, dtype=np.int64), vectors_of_fit


class SharedPlan(Plan):
    """The fits are of the whole corpus, so that they are the same whatever the periods."""

    @staticmethod
    def resampling_of(model: Model, interval: Any, replicates: Any, checks: Any) -> Resampling:
        shares = whole_number(
            SHARES if replicates is None else replicates, "replicates", 0, _MOST_SHARES
        )
        return Resampling.checked(INFLUENCE, shares, checks)

    @cached_property
    def _totals(self) -> Integers:
        return total_counts(self.trainer.cells.corpus)

    @cached_property
    def _vocabulary(self) -> tuple[Integers, list[str]]:
        least = self.trainer.design.model.min_count
        return self._kept(self._totals, np.flatnonzero(self._totals >= least))

    @cached_property
    def untrained(self) -> SharedFit:
        design, size = self.trainer.design, self.trainer.cells.corpus.n_tokens
        if (design.budget or size) < (least := min(size, FEWEST_TOKENS)):
            raise InputError(
                f"The shared fit reads {'all' if least == size else 'at least'} {least:,} tokens, "
                f"but `budget` is {design.budget:,}. Raise `budget`, or leave it out."
            )
        budget = design.budget or design.budgets([size])[0]
        if design.budget is None and design.epochs is None:
            budget = min(budget, MOST_TOKENS)
        own = {"budget": budget, "n_tokens_trained": size}
        own["n_fits"] = (
            (_SEEDS_IF_SMALL if size < _SMALL else _SEEDS) if self.resampling.replicates else 1
        )
        return SharedFit.laid_out(
            self.trainer.cells,
            self.division,
            *self._vocabulary,
            self.settings | own,
            self.resampling,
        )

    def train(self) -> SharedFit:
        study, trainer, kept = self.untrained, self.trainer, self._vocabulary[0]
        corpus, shelf = trainer.cells.corpus, _Shelf(kept)
        everything = Period("all periods", None, np.arange(len(corpus)))
        n_read = min(corpus.n_tokens, study.settings["budget"])
        size = n_read, int((self._totals * (n_read / corpus.n_tokens) >= study.min_count).sum())
        jobs: list[FitJob] = []
        for number in range(study.n_fits):
            seed = SeedSequence([trainer.design.seed, int(Purpose.POOL), number])
            sample, budget = (
                Sample(everything, Purpose.POOL, number, seed),
                study.settings["budget"],
            )
            jobs.append(SharedJob(trainer.model, sample, budget, size, kept, n_contexts=N_CONTEXTS))
        checks = self._checks(shelf.ids, sum(job.n_tokens for job in jobs))
        done = trainer.train(jobs + checks, put_away=lambda x: shelf.put(x) if "ids" in x else x)
        shared, separate = done[: len(jobs)], done[len(jobs) :]
        table, vectors = shelf.contents(trainer.periods, [x.sample for x in checks], separate)
        return replace(
            study,
            vectors=np.stack([fit["vectors"] for fit in shared]),
            contexts=np.stack([fit["contexts"] for fit in shared], axis=1),
            totals=self._totals[kept],
            check_table=table,
            check_vectors=vectors,
        )

    def _checks(self, kept: Integers, shared_budget: int) -> list[FitJob]:
        """Separate fits of each subgroup's first and last period, on parts of equal size."""
        trainer, cells = self.trainer, self.trainer.cells
        parts: list[tuple[Sample, int]] = []
        passes = self.untrained.settings["budget"] // cells.corpus.n_tokens
        most = cells.corpus.n_tokens
        if self.untrained.settings["budget"] >= MOST_TOKENS or not passes:
            # The check may grow with the corpus no more than the shared fit does.
            passes = max(passes, _CHECK_PASSES)
            n_fits = 4 * _CHECK_SPLITS * len(cells.by_subgroup)
            most = max(shared_budget // (3 * n_fits * passes), _SMALLEST_CHECK)
        for periods in cells.by_subgroup if self.resampling.shuffles else []:
            ends = periods[0], periods[-1]
            size = min(min(cells.sizes[period] for period in ends) // 2, most)
            can_split = all(len(period.documents) > 1 for period in ends)
            if len(periods) > 1 and can_split and size >= _SMALLEST_CHECK:
                for period in ends:
                    samples = trainer.sampler.equal_parts(period, size, _CHECK_SPLITS)
                    parts += [(sample, size) for sample in samples]
        jobs = []
        for sample, size in parts:
            # Small parts need more passes, but the check must stay the lesser part of the work.
            affordable = min(enough_tokens(passes, size), shared_budget // (3 * len(parts)))
            sizes = (
                count_tokens(cells.corpus, sample.documents),
                len(trainer.frequent[sample.period]),
            )
            jobs.append(FitJob(trainer.model, sample, max(affordable, passes * size), sizes, kept))
        return jobs


class SeparatePlan(Plan):
    @staticmethod
    def resampling_of(model: Model, interval: Any, replicates: Any, checks: Any) -> Resampling:
        return Resampling.of(model, interval, replicates, checks)

    @cached_property
    def _vocabulary(self) -> tuple[Integers, list[str]]:
        """Of the words that some period has often enough."""
        frequent = np.unique(np.concatenate(list(self.trainer.frequent.values())))
        return self._kept(self.trainer.cells.counts.sum(axis=0), frequent)

    @cached_property
    def untrained(self) -> SeparateFits:
        trainer = self.trainer
        settings = self.settings | {"equal_budget": trainer.design.equal_budget}
        tally = Tally.of(
            trainer.cells, *self._vocabulary, settings, self.resampling, trainer.budgets
        )
        self._warn_of_uneven_sizes()
        return SeparateFits(**tally.tallied)

    def train(self) -> SeparateFits:
        study, trainer, shelf = self.untrained, self.trainer, _Shelf(self._vocabulary[0])
        samples = list(self._samples(trainer.sampler))
        self._announce_size(samples)
        done = trainer.train([trainer.job(x, kept=shelf.ids) for x in samples], put_away=shelf.put)
        table, vectors = shelf.contents(trainer.periods, samples, done)
        if not table.n_words[table.purpose == Purpose.WHOLE].any():
            raise InputError("No period could be trained. The warnings say why.")
        return replace(study, table=table, vectors=vectors)

    def _samples(self, sampler: Sampler) -> Iterator[Sample]:
        cells, resampling = sampler.cells, self.resampling
        yield from map(sampler.sample, cells.units)
        if resampling.retrains:
            yield from sampler.replicates(resampling.replicates, resampling.varies_text)
        smallest = min(cells.sizes[period] for period in cells.units)
        for periods in cells.by_subgroup:
            if resampling.varies_text or resampling.shuffles:
                yield from sampler.cuts(periods, smallest, resampling.varies_text)
            if len(periods) > 1:
                yield from sampler.shuffles(periods, resampling.shuffles)
        if len(cells.units) > 1 and resampling.shuffles:
            for period in cells.units:
                yield sampler.sample(period, Purpose.RESEED)
                yield from (sampler.sample(period, Purpose.SCRAMBLED, x) for x in range(_SCRAMBLES))

    def _announce_size(self, samples: list[Sample]) -> None:
        trainer, n_kept = self.trainer, len(self._vocabulary[0])
        n_vectors = sum(min(len(trainer.frequent[x.period]), n_kept) for x in samples)
        size = 4 * n_vectors * (self.settings.get("dim", 0) + 1)
        if trainer.executor.run.progress and size > _WORTH_SAYING and sys.stderr is not None:
            where = ", most of it in a temporary file" if size > 2 * _IN_MEMORY else ""
            print(
                f"The study keeps {counted(n_kept, 'word')} of {counted(len(samples), 'fit')}, in "
                f"at most {size / 1e9:,.1f} GB{where}.",
                file=sys.stderr,
                flush=True,
            )

    def _warn_of_uneven_sizes(self) -> None:
        cells = self.trainer.cells
        sizes = {period.name: cells.sizes[period] for period in cells.units}
        small, large = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
        if sizes[large] > _UNEVEN_SIZES * sizes[small]:
            warn(
                f"{small} has {sizes[small]:,} tokens and {large} has {sizes[large]:,}. Size "
                "alone can move a score, so choose `periods` that hold more even amounts of text."
            )
