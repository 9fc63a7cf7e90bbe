"""The models that a study can train, behind one interface."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from inspect import signature
from typing import Any, NamedTuple

from numpy.random import Generator

from pyembed._checks import function_name, one_of, whole_number
from pyembed._errors import InputError, did_you_mean, listing
from pyembed._parallel import Advance, RunWithin
from pyembed.corpus.vocabulary import Text
from pyembed.models import alc
from pyembed.models.cost import fit_cost
from pyembed.models.counted import count_text
from pyembed.models.device.choice import checked_device
from pyembed.models.fasttext import FastTextFit, train_fasttext
from pyembed.models.glove import device_glove, fit_glove, train_glove
from pyembed.models.settings import (
    FastTextSettings,
    GloveSettings,
    LstmSettings,
    SvdSettings,
    Word2VecSettings,
    decisive,
)
from pyembed.models.svd import fit_svd, train_svd
from pyembed.models.word2vec import train_word2vec, word2vec_fit
from pyembed.models.word2vec_fit import Word2VecFit
from pyembed.tasks.language import fit_lstm, train_lstm
from pyembed.vectors.convert import as_embedding
from pyembed.vectors.embedding import Embedding

# text, settings, budget in tokens, generator, progress in tokens
Fit = Callable[[Text, Any, int, Generator, Advance], Embedding]
# A user's own: from the documents, each a list of words, and a seed to what `as_embedding` takes.
OwnModel = Callable[[list[list[str]], int], Any]


def _predicting(kind: Callable[..., Word2VecFit]) -> Fit:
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
    embedding = fit_glove(text, settings, epochs, random, run)
    advance(budget)
    return embedding


def _svd(text: Text, settings: Any, budget: int, random: Generator, advance: Advance) -> Embedding:
    run = RunWithin(advance=advance)
    counts = count_text(text, settings, run, documents=settings.matrix == "documents")
    embedding = fit_svd(counts, settings, random, run)
    advance(budget)
    return embedding


@dataclass(kw_only=True)
class OwnSettings:
    min_count: int = 5
    function: OwnModel = field(compare=False)

    def __post_init__(self) -> None:
        self.min_count = whole_number(self.min_count, "min_count", least=0)


def _own(
    text: Text, settings: OwnSettings, budget: int, random: Generator, advance: Advance
) -> Embedding:
    documents = [text.corpus.tokens(row) for row in text.documents.tolist()]
    embedding = as_embedding(settings.function(documents, int(random.integers(2**31 - 1))))
    advance(budget)
    return embedding


class _Family(NamedTuple):
    settings: type
    fixed: dict[str, Any]  # settings that the model's name decides
    fit: Fit
    train: Callable[..., Embedding] | None  # the public function
    epochs: int | None  # None if it makes no passes over the text, and so has no budget
    is_random: bool = True  # whether the seed changes more than the last digits
    can_link: bool = False  # whether it can start from another embedding
    takes_weights: bool = True  # of the documents


_FAMILIES = {
    **{
        name: _Family(
            Word2VecSettings,
            {"method": name},
            _predicting(word2vec_fit),
            train_word2vec,
            5,
            can_link=True,
        )
        for name in ("skipgram", "cbow")
    },
    "glove": _Family(GloveSettings, {}, _glove, train_glove, 10),
    "svd": _Family(SvdSettings, {}, _svd, train_svd, None, is_random=False),
    "fasttext": _Family(FastTextSettings, {}, _predicting(FastTextFit), train_fasttext, 5),
    "lstm": _Family(LstmSettings, {"model": "lstm"}, fit_lstm, train_lstm, 5, takes_weights=False),
    "alc": _Family(
        alc.AlcSettings,
        {},
        alc.fit_in_study,
        alc.train_alc,
        None,
        is_random=False,
        takes_weights=False,
    ),
}
_OWN = _Family(OwnSettings, {"function": None}, _own, None, None, takes_weights=False)
MODELS = tuple(_FAMILIES)
USE_MODELS = "masked", "contextual", "counts"  # which `bias_over_time` takes besides
# For the hint at an unknown option, which may be meant for the study or the corpus.
_OF_A_STUDY = "periods", "replicates", "measure", "interval", "cluster", "workers", "epochs"
_INSTEAD = {
    "threads": " Use `workers`.",
    "method": " Use `model`.",
    **dict.fromkeys(
        ["text", "time", "stop_words", "lowercase", "weights"],
        " Give it to `as_corpus`, and pass the result.",
    ),
}


@dataclass(frozen=True)
class Model:
    """A kind of model with its checked settings."""

    name: str
    settings: Any

    @classmethod
    def of(cls, model: str | OwnModel | None, options: Mapping[str, Any]) -> Model:
        name, family = model_name(model), _family(model)
        allowed = training_options(model)
        if "device" in options and "device" not in allowed:
            options = dict(options)
            checked_device(options.pop("device"), {f"the {name} model": True})
        for option in options:
            if option not in allowed:
                hint = _INSTEAD.get(option) or did_you_mean(option, [*allowed, *_OF_A_STUDY])
                raise InputError(
                    f"`{option}` is not an option of a {name} study."
                    f"{hint} "
                    f"Its training options are {listing(allowed, 20)}."
                )
        fixed = {"function": model} if callable(model) else family.fixed
        return cls(name, family.settings(**fixed, **options))

    @property
    def family(self) -> _Family:
        return _FAMILIES.get(self.name, _OWN)

    @property
    def is_own(self) -> bool:
        return self.family is _OWN

    @property
    def needs_base(self) -> bool:
        """Whether something must first be fitted on all the text."""
        return isinstance(self.settings, alc.AlcSettings) and self.settings.transform is None

    @property
    def min_count(self) -> int:
        return max(int(self.settings.min_count), 1)

    @property
    def options(self) -> dict[str, Any]:
        """The settings as plain values. An embedding or a matrix is only described."""
        settings, fixed = decisive(self.settings), self.family.fixed
        return {name: _plain(value) for name, value in settings.items() if name not in fixed}

    def fit(self, text: Text, budget: int, random: Generator, advance: Advance) -> Embedding:
        return self.family.fit(text, self.settings, budget, random, advance)

    @property
    def device(self) -> str:
        return str(getattr(self.settings, "device", "cpu"))

    def unfitted(self, text: Text, budget: int, random: Generator, advance: Advance) -> Any:
        """Of a model that can link or has a device: a fit with `run` and `embedding`."""
        if isinstance(self.settings, GloveSettings):
            run, epochs = RunWithin(advance=advance), budget / text.n_tokens
            return device_glove(text, self.settings, epochs, random, run, budget)
        return word2vec_fit(text, self.settings, budget, random)

    def cost(self, n_tokens: int, n_words: int, budget: int, on_disk: bool) -> tuple[float, float]:
        """Return a fit's rough seconds and bytes. Those of a user's model are not known."""
        if self.is_own:
            return 0, 0
        return fit_cost(self.settings, n_tokens, n_words, budget / n_tokens, on_disk)


def model_name(model: str | OwnModel | None) -> str:
    if callable(model):
        return function_name(model)
    if isinstance(model, str) and model in USE_MODELS:
        raise InputError(
            f"The {model} model scores the uses of given words, and trains no vectors. Give the "
            "corpus to `bias_over_time` or `score_uses`."
        )
    return one_of("skipgram" if model is None else model, "model", [*MODELS, *USE_MODELS])


def _family(model: str | OwnModel | None) -> _Family:
    return _FAMILIES.get(model_name(model), _OWN)


def training_options(model: str | OwnModel | None) -> list[str]:
    family = _family(model)
    return [each.name for each in fields(family.settings) if each.name not in family.fixed]


def has_budget(model: str | OwnModel | None) -> bool:
    return _family(model).epochs is not None


def _plain(value: Any) -> Any:
    if isinstance(value, Embedding):
        return repr(value)
    return "given" if hasattr(value, "shape") else value


def train_model(name: str, options: Mapping[str, Any]) -> Callable[[Any], Embedding]:
    """Return the public trainer of a model, with its options bound, ready for a corpus."""
    family = _FAMILIES[one_of(name, "model", MODELS)]
    assert family.train is not None
    parameters = signature(family.train).parameters
    for option in options:
        if option not in parameters:
            raise InputError(f"`{option}` does not apply to the {name} model. Leave it out.")
        if option in family.fixed:
            raise InputError(f"`model` already sets `{option}`. Leave it out.")
    fixed = {name: value for name, value in family.fixed.items() if name in parameters}
    return partial(family.train, **fixed, **options)
