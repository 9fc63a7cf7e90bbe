"""Training the models of a study."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from pyembed._errors import InputError, counted
from pyembed._parallel import Advance, Result, Run
from pyembed.diachronic.design import Design
from pyembed.diachronic.periods import Period
from pyembed.diachronic.resampling import Purpose, Sample, Sampler
from pyembed.text.corpus import Corpus
from pyembed.text.variables import cluster_numbers
from pyembed.text.vocabulary import Text, Vocabulary, word_counts
from pyembed.train.models import Model
from pyembed.vectors.embedding import Embedding


@dataclass(frozen=True)
class Trainer:
    """Trains on any sample of some periods, with the budget of the period it stands for."""

    corpus: Corpus
    periods: Sequence[Period]
    design: Design
    run: Run

    @cached_property
    def counts(self) -> Mapping[Period, NDArray[np.int64]]:
        return {period: word_counts(self.corpus, period.documents) for period in self.periods}

    @cached_property
    def budgets(self) -> Mapping[Period, int]:
        sizes = [int(counts.sum()) for counts in self.counts.values()]
        return dict(zip(self.periods, self.design.budgets(sizes), strict=True))

    def pooled(self) -> Text:
        documents = np.sort(np.concatenate([period.documents for period in self.periods]))
        counts = word_counts(self.corpus, documents)
        return Text(self.corpus, documents, Vocabulary.of(counts, self.design.model.min_count))

    @cached_property
    def model(self) -> Model:
        return self.design.model.prepared(self.pooled, self.pool_random(), self.run)

    def pool_random(self) -> np.random.Generator:
        return np.random.default_rng([self.design.seed, Purpose.POOL])

    def sampler(self, clusters: NDArray[np.int64] | None = None) -> Sampler:
        numbers = cluster_numbers(self.corpus, None) if clusters is None else clusters
        return Sampler(self.corpus, self.design.seed, numbers)

    def text(self, sample: Sample, wanted: Sequence[int] = ()) -> Text:
        """`wanted` words get a vector however rare, or those near `min_count` would come and go."""
        counts = word_counts(self.corpus, sample.documents)
        eligible = counts >= self.design.model.min_count
        if sample.purpose == Purpose.REPLICATE:
            eligible = self.counts[sample.period] >= self.design.model.min_count
        elif sample.purpose in (Purpose.CUT, Purpose.SHUFFLE):
            eligible[list(wanted)] = True
        vocabulary = Vocabulary.of(counts * eligible, 1)
        if not len(vocabulary):
            raise InputError(
                f"No word occurs {self.design.model.min_count} times in {sample.period.name}. "
                "Lower `min_count` or widen `periods`."
            )
        return Text(self.corpus, sample.documents, vocabulary, sample.left_out)

    def train(
        self,
        samples: Sequence[Sample],
        keep: Callable[[Sample, Text, Embedding], Result],
        wanted: Sequence[int] = (),
    ) -> list[Result]:
        """Return what `keep` takes from each sample's embedding, so that few are held at once."""
        model, budgets = self.model, [self.budgets[sample.period] for sample in samples]

        def fit(sample: Sample, budget: int, advance: Advance) -> Result:
            text = self.text(sample, wanted)
            try:
                embedding = model.fit(text, budget, np.random.default_rng(sample.seed), advance)
                return keep(sample, text, embedding)
            except InputError as error:
                raise InputError(f"Period {sample.period.name}: {error}") from None

        tasks = [partial(fit, *each) for each in zip(samples, budgets, strict=True)]
        return self.run(tasks, f"Training {counted(len(tasks), 'model')}", "tokens", sum(budgets))
