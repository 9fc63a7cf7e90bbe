"""Turning samples of a corpus's periods into jobs, and running them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from pyembed._errors import counted
from pyembed.corpus.vocabulary import count_tokens
from pyembed.corpus.weights import unweighted
from pyembed.models.settings import enough_tokens
from pyembed.study.backends.executor import Executor
from pyembed.study.cells import Cells
from pyembed.study.design import Design
from pyembed.study.fit import AlcBaseJob, FitJob, Ids
from pyembed.study.model import Model
from pyembed.study.periods import Period
from pyembed.study.resampling import Purpose, Sample, Sampler
from pyembed.vectors.convert import embedding_from
from pyembed.vectors.embedding import Embedding


@dataclass(frozen=True)
class Trainer:
    """Gives any sample the budget of the period that it stands for."""

    cells: Cells
    design: Design
    executor: Executor

    def __post_init__(self) -> None:
        if not self.design.model.family.takes_weights:
            unweighted(self.cells.corpus, f"The {self.design.model.name} model")

    @property
    def periods(self) -> Sequence[Period]:
        return self.cells.periods

    @cached_property
    def frequent(self) -> dict[Period, Ids]:
        """The words that occur `min_count` times."""
        counts, least = self.cells.counts, self.design.model.min_count
        spans = map(slice, counts.indptr[:-1], counts.indptr[1:])
        ids = (counts.indices[x][counts.data[x] >= least].astype(np.int64) for x in spans)
        return dict(zip(self.periods, ids, strict=True))

    @cached_property
    def budgets(self) -> dict[Period, int]:
        return dict(
            zip(self.periods, self.design.budgets(list(self.cells.sizes.values())), strict=True)
        )

    @cached_property
    def model(self) -> Model:
        """The design's model, after the work that all the periods share."""
        model = self.design.model
        if not model.needs_base:
            return model
        sample, size = self.pooled()
        job = AlcBaseJob(model, sample, enough_tokens(5, size[0]), size)
        (done,) = self.executor.do([job], self.cells.corpus, "Training on all the text")
        base = model.settings.embedding or embedding_from(done["embedding"])
        settings = replace(model.settings, embedding=base, transform=done["transform"])
        return replace(model, settings=settings)

    def pooled(self) -> tuple[Sample, tuple[int, int]]:
        """Return all the periods as one sample, and its tokens and words."""
        documents = np.unique(np.concatenate([period.documents for period in self.periods]))
        whole = Period(f"{self.periods[0].label} to {self.periods[-1].label}", None, documents)
        sample = Sample(whole, Purpose.POOL, 0, SeedSequence([self.design.seed, int(Purpose.POOL)]))
        n_words = int((self.cells.counts.sum(axis=0) >= self.design.model.min_count).sum())
        return sample, (count_tokens(self.cells.corpus, documents), n_words)

    @property
    def sampler(self) -> Sampler:
        return Sampler(self.cells, self.design.seed)

    def job(self, sample: Sample, **options: Any) -> FitJob:
        period = sample.period
        budget, size = self.budgets[period], self.cells.sizes[period]
        if sample.purpose == Purpose.CUT and not self.design.equal_budget:
            budget = budget * sample.cut_to // size
        if sample.purpose == Purpose.REPLICATE:
            options["vocabulary"] = self.frequent[period]
        return FitJob(self.model, sample, budget, (size, len(self.frequent[period])), **options)

    def train(
        self,
        jobs: Sequence[FitJob],
        label: str | None = None,
        put_away: Callable[[Any], Any] = lambda result: result,
    ) -> list[Any]:
        label = label or f"Training {counted(len(jobs), 'model')}"
        return self.executor.do(jobs, self.cells.corpus, label, put_away)

    def embeddings(self, **options: Any) -> list[Embedding]:
        """Train on each period as it is."""
        jobs = [self.job(x, **options) for x in map(self.sampler.sample, self.periods)]
        return list(map(embedding_from, self.train(jobs)))
