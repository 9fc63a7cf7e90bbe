"""One fit of a study, as a job that any back end can run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pyembed._errors import DivergenceError, InputError, warn
from pyembed._parallel import Advance, RunWithin
from pyembed.corpus.content import in_content_order
from pyembed.corpus.corpus import Corpus, bare_corpus
from pyembed.corpus.vocabulary import Text, Vocabulary, word_counts
from pyembed.models.alc import AlcSettings
from pyembed.models.cost import fit_cost
from pyembed.models.settings import Word2VecSettings
from pyembed.study.model import Model
from pyembed.study.resampling import Purpose, Sample
from pyembed.study.sample import shared_vocabulary
from pyembed.vectors.convert import embedding_parts
from pyembed.vectors.embedding import Embedding, require_embedding

Ids = NDArray[np.int64]  # places in the corpus's words, in rising order


@dataclass(frozen=True)
class Link:
    """An embedding that word2vec starts from."""

    start: Embedding
    is_compass: bool


@dataclass(frozen=True)
class FitJob:
    """It returns the `kept` words' ids and vectors; or without `kept`, the whole embedding."""

    model: Model
    sample: Sample
    n_tokens: int  # its budget
    size: tuple[int, int]  # its period's tokens and words, for the forecast
    kept: Ids | None = None
    # The words to train. A replicate has its period's, or those near `min_count` would come and go.
    vocabulary: Ids | None = None
    wanted: Sequence[int] = ()  # further words to train, however rare
    link: Link | None = None

    def identity(self) -> Any:
        sample = self.sample
        cut = None if sample.halved_from is None else sample.halved_from()
        text = sample.documents, cut, self.vocabulary, list(self.wanted)
        seed = sample.seed.entropy, sample.seed.spawn_key
        return self.model, text, seed, self.n_tokens, self.kept, self.link

    def cost(self, on_disk: bool) -> tuple[float, float]:
        return self.model.cost(*self.size, self.n_tokens, on_disk)

    @property
    def device(self) -> str:
        return self.model.device

    def __call__(self, corpus: Corpus, advance: Advance) -> Any:
        return self._unless_thin(lambda: self._result(self._text(corpus, advance), advance))

    def started(self, corpus: Corpus, advance: Advance) -> tuple[Text, Any]:
        """Return its text and its untrained fit, which a device trains together with others."""
        text = self._text(corpus, advance)
        return text, self._unfitted(text, advance)

    def finished(self, text: Text, fit: Any) -> Any:
        return self._unless_thin(lambda: self._parts(text, fit.embedding()))

    def _unless_thin(self, result: Callable[[], Any]) -> Any:
        period = self.sample.period
        try:
            return result()
        except InputError as error:
            # A thin subgroup, or a part of a period, may be too little text for the model.
            is_whole = self.sample.purpose in (Purpose.WHOLE, Purpose.POOL)
            is_needed = self.kept is None or (is_whole and period.subgroup is None)
            if is_needed or isinstance(error, DivergenceError):
                raise InputError(f"Period {period.name}: {error}") from None
            warn(f"Some fits of {period.name} are left out. {error}")
            return {"ids": np.zeros(0, np.int32), "vectors": np.zeros((0, 0), np.float32)}

    def _text(self, corpus: Corpus, advance: Advance) -> Text:
        sample, documents, least = self.sample, self.sample.documents, self.model.min_count
        counts = word_counts(corpus, documents, advance)
        if self.vocabulary is not None:
            is_trained = np.zeros(len(counts), bool)
            is_trained[self.vocabulary] = True
        elif sample.halved_from is not None:
            is_trained = word_counts(corpus, sample.halved_from(), advance) >= least
        else:
            is_trained = counts >= least
        is_trained[list(self.wanted)] = True
        vocabulary = Vocabulary.of(corpus, counts * is_trained, 1)
        if not len(vocabulary):
            raise InputError(f"No word occurs {least} times. Lower `min_count` or widen `periods`.")
        text = Text(
            corpus, in_content_order(corpus, documents), vocabulary.weighted(corpus, documents)
        )
        return _scrambled(text, self._random) if sample.purpose == Purpose.SCRAMBLED else text

    @property
    def _random(self) -> Generator:
        return np.random.default_rng(self.sample.seed)

    def _unfitted(self, text: Text, advance: Advance) -> Any:
        fit = self.model.unfitted(text, self.n_tokens, self._random, advance)
        if self.link is not None:
            is_compass = self.link.is_compass
            fit.start_from(self.link.start, is_compass, fresh_vectors=is_compass)
        return fit

    def _result(self, text: Text, advance: Advance) -> Any:
        if self.link is None:
            return self._parts(text, self.model.fit(text, self.n_tokens, self._random, advance))
        fit = self._unfitted(text, advance)
        fit.run(advance)
        return self._parts(text, fit.embedding())

    def _parts(self, text: Text, embedding: Embedding) -> Any:
        if self.kept is None:
            return embedding_parts(embedding)
        ids = np.intersect1d(text.vocabulary.ids, self.kept, assume_unique=True)
        rows = np.array([embedding._rows.get(text.corpus.words[x], -1) for x in ids.tolist()], int)
        has_vector = (rows >= 0) & (embedding._lengths[rows] > 0)
        vectors = embedding.vectors[rows[has_vector]]
        return {"ids": ids[has_vector].astype(np.int32), "vectors": vectors}


def _scrambled(text: Text, random: Generator) -> Text:
    """The same words as often, in random order."""
    ids = np.repeat(text.vocabulary.ids.astype(np.int32), text.vocabulary.counts)
    ends = np.cumsum(np.diff(text.corpus.offsets)[text.documents]) * (len(ids) / text.n_tokens)
    offsets = np.append(0, np.rint(ends)).astype(np.int64)
    corpus = bare_corpus(text.corpus.words, random.permutation(ids), offsets)
    return Text(corpus, np.arange(len(corpus)), text.vocabulary)


@dataclass(frozen=True)
class SharedJob(FitJob):
    """A fit of the whole corpus. It also returns the context vectors of the commonest words."""

    n_contexts: int = 0

    def identity(self) -> Any:
        return "shared", self.n_contexts, super().identity()

    def _text(self, corpus: Corpus, advance: Advance) -> Text:
        assert self.kept is not None
        settings = {"budget": self.n_tokens, "min_count": self.model.min_count}
        documents = in_content_order(corpus, self.sample.documents)
        is_drawn = self.n_tokens < corpus.n_tokens or corpus.weights is not None
        vocabulary = shared_vocabulary(corpus, self.kept, settings)
        return Text(corpus, documents, vocabulary, self.kept if is_drawn else None)

    def _parts(self, text: Text, embedding: Embedding) -> Any:
        assert self.kept is not None
        assert embedding.context_vectors is not None
        rows = text.vocabulary.rows(len(text.corpus.words))[self.kept]
        contexts = embedding.context_vectors[: self.n_contexts]
        return {"vectors": embedding.vectors[rows], "contexts": np.array(contexts)}


@dataclass(frozen=True)
class AlcBaseJob(FitJob):
    """Makes the embedding and the transform that ALC uses in every period."""

    def identity(self) -> Any:
        return "alc base", super().identity()

    def cost(self, on_disk: bool) -> tuple[float, float]:
        settings = self.model.settings
        if settings.embedding is None:
            settings = Word2VecSettings(dim=settings.dim)
        return fit_cost(settings, *self.size, self.n_tokens / self.size[0], on_disk)

    def _result(self, text: Text, advance: Advance) -> Any:
        given: AlcSettings = self.model.settings
        done = given.completed(text, self._random, RunWithin(advance=advance, passes_on=True))
        trained = embedding_parts(require_embedding(done.embedding))
        return {
            "embedding": trained if given.embedding is None else None,
            "transform": done.transform,
        }
