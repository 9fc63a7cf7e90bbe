"""The models that a study can train, behind one interface."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from inspect import signature
from typing import Any, NamedTuple

from numpy.random import Generator

from pyembed._checks import one_of
from pyembed._errors import InputError, did_you_mean, listing
from pyembed._parallel import Advance, RunWithin
from pyembed.tasks.language import fit_lstm, train_lstm
from pyembed.text.vocabulary import Text
from pyembed.train import alc
from pyembed.train.counted import count_text
from pyembed.train.fasttext import FastTextFit, train_fasttext
from pyembed.train.glove import fit_glove, train_glove
from pyembed.train.settings import (
    FastTextSettings,
    GloveSettings,
    LstmSettings,
    SvdSettings,
    Word2VecSettings,
    decisive,
)
from pyembed.train.svd import fit_svd, train_svd
from pyembed.train.word2vec import train_word2vec
from pyembed.train.word2vec_fit import Word2VecFit
from pyembed.vectors.embedding import Embedding

# text, settings, budget in tokens, generator, progress in tokens
Fit = Callable[[Text, Any, int, Generator, Advance], Embedding]


def _predicting(kind: type[Word2VecFit]) -> Fit:
    def fit(
        text: Text, settings: Any, budget: int, random: Generator, advance: Advance
    ) -> Embedding:
        training = kind(text, settings, budget, random)
        training.run(advance)
        return training.embedding()

    return fit


def _glove(
    text: Text, settings: Any, budget: int, random: Generator, advance: Advance
) -> Embedding:
    run = RunWithin(advance=advance)
    epochs = budget / text.n_tokens
    embedding = fit_glove(text.kept, settings, epochs, random, run)
    advance(budget)
    return embedding


def _svd(text: Text, settings: Any, budget: int, random: Generator, advance: Advance) -> Embedding:
    run = RunWithin(advance=advance)
    counts = count_text(text.kept, settings, run, documents=settings.matrix == "documents")
    embedding = fit_svd(counts, settings, random, run)
    advance(budget)
    return embedding


class _Family(NamedTuple):
    settings: type
    fixed: dict[str, Any]  # settings that the model's name decides
    fit: Fit
    train: Callable[..., Embedding]  # the public function
    epochs: int | None  # None if it makes no passes over the text


_FAMILIES = {
    **{
        name: _Family(
            Word2VecSettings, {"method": name}, _predicting(Word2VecFit), train_word2vec, 5
        )
        for name in ("skipgram", "cbow")
    },
    "glove": _Family(GloveSettings, {}, _glove, train_glove, 10),
    "svd": _Family(SvdSettings, {}, _svd, train_svd, None),
    "fasttext": _Family(FastTextSettings, {}, _predicting(FastTextFit), train_fasttext, 5),
    "lstm": _Family(LstmSettings, {"model": "lstm"}, fit_lstm, train_lstm, 5),
    "alc": _Family(alc.AlcSettings, {}, alc.fit_in_study, alc.train_alc, None),
}
MODELS = tuple(_FAMILIES)
# For the hint at an unknown option, which may be meant for the study or the corpus.
_OF_A_STUDY = "periods", "replicates", "measure", "interval", "cluster", "workers", "epochs"
_INSTEAD = {
    "threads": " Use `workers`.",
    "method": " Use `model`.",
    **dict.fromkeys(
        ["text", "time", "stop_words", "lowercase"], " Give it to `as_corpus`, and pass the result."
    ),
}


@dataclass(frozen=True)
class Model:
    """A kind of model with its checked settings."""

    name: str
    settings: Any

    @classmethod
    def of(cls, name: str, options: Mapping[str, Any]) -> Model:
        family = _FAMILIES[one_of(name, "model", MODELS)]
        allowed = [each.name for each in fields(family.settings) if each.name not in family.fixed]
        for option in options:
            if option not in allowed:
                hint = _INSTEAD.get(option) or did_you_mean(option, [*allowed, *_OF_A_STUDY])
                raise InputError(
                    f"`{option}` is not an option of a {name} study."
                    f"{hint} "
                    f"Its training options are {listing(allowed, 20)}."
                )
        return cls(name, family.settings(**family.fixed, **options))

    @property
    def usual_epochs(self) -> int | None:
        return _FAMILIES[self.name].epochs

    @property
    def min_count(self) -> int:
        return max(int(self.settings.min_count), 1)

    @property
    def options(self) -> dict[str, Any]:
        """The settings as plain values. An embedding or a matrix is only described."""
        fixed = _FAMILIES[self.name].fixed
        return {name: _plain(x) for name, x in decisive(self.settings).items() if name not in fixed}

    def fit(self, text: Text, budget: int, random: Generator, advance: Advance) -> Embedding:
        return _FAMILIES[self.name].fit(text, self.settings, budget, random, advance)


def _plain(value: Any) -> Any:
    if isinstance(value, Embedding):
        return repr(value)
    return "given" if hasattr(value, "shape") else value


def train_model(name: str, options: Mapping[str, Any]) -> Callable[[Any], Embedding]:
    """Return the public trainer of a model, with its options bound, ready for a corpus."""
    family = _FAMILIES[one_of(name, "model", MODELS)]
    parameters = signature(family.train).parameters
    for option in options.keys() - parameters.keys():
        raise InputError(f"`{option}` does not apply to the {name} model. Leave it out.")
    for option in options.keys() & family.fixed.keys():
        raise InputError(f"`model` already sets `{option}`. Leave it out.")
    fixed = {name: value for name, value in family.fixed.items() if name in parameters}
    return partial(family.train, **fixed, **options)
