"""Each model's settings, checked once for training and for studies."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from pyembed._checks import flag, fraction, number_in, one_of, positive, whole_number
from pyembed._errors import InputError
from pyembed._limits import MAX_DIMENSIONS, MAX_NEGATIVE, MAX_NGRAM, MAX_WINDOW
from pyembed.counts.weighting import SHIFT, SMOOTHING, checked_weighting
from pyembed.counts.window import Weights, checked_window
from pyembed.models.device.choice import checked_device, glove_device
from pyembed.vectors.subwords import Hashing

_FASTEST_IN_BLOCKS = 0.1  # learning rate; at 0.2 blocks diverge, while single tokens still train
# Scores drift, and can change sign, until about this many tokens have been trained on.
_ENOUGH_TOKENS = 10_000_000
_WIDEST_ON_A_DEVICE, _MOST_ON_A_DEVICE = 32, 25  # window, negatives
_USUAL_PATH = 10  # nodes above a token in hierarchical softmax
_MEMORY_FOR_A_STORE = 0.5  # GB
_MOST_PASSES = 25  # reaching that on a toy corpus would only waste time


def decisive(settings: Any) -> dict[str, Any]:
    """Return the settings that can change a result."""
    return {each.name: getattr(settings, each.name) for each in fields(settings) if each.compare}


def enough_tokens(epochs: int, size: int) -> int:
    """The default training budget for a text of `size` tokens."""
    return max(epochs * size, min(_ENOUGH_TOKENS, _MOST_PASSES * size))


@dataclass(kw_only=True)
class _Settings:
    dim: int = 100
    window: int = 5
    min_count: int = 5

    def __post_init__(self) -> None:
        self.dim = whole_number(self.dim, "dim", most=MAX_DIMENSIONS)
        self.window = whole_number(self.window, "window", most=MAX_WINDOW)
        self.min_count = whole_number(self.min_count, "min_count", least=0)


@dataclass(kw_only=True)
class PredictionSettings(_Settings):
    """What word2vec and fastText share."""

    RATES: ClassVar[Mapping[str, float]]
    method: str = "skipgram"
    negative: int = 5
    sample: float = 1e-3
    learning_rate: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.method = one_of(self.method, "method", self.RATES)
        least = 0 if self.hierarchical else 1
        self.negative = whole_number(self.negative, "negative", least, MAX_NEGATIVE)
        self.sample = fraction(self.sample, "sample", zero_allowed=True)
        self.learning_rate = self.first_rate

    @property
    def hierarchical(self) -> bool:
        return False

    @property
    def suits_blocks(self) -> bool:
        return not self.hierarchical and self.first_rate <= _FASTEST_IN_BLOCKS

    @property
    def first_rate(self) -> float:
        if self.learning_rate is None:
            return self.RATES[self.method]
        return fraction(self.learning_rate, "learning_rate")

    @property
    def pull(self) -> float:
        """The pairs that a token is in, times the learning rate. It is about 1 by default."""
        outputs = _USUAL_PATH if self.hierarchical else self.negative + 1
        return (self.window + 1) * outputs * self.first_rate


@dataclass(kw_only=True)
class Word2VecSettings(PredictionSettings):
    RATES: ClassVar = {"skipgram": 0.025, "cbow": 0.05}  # the original program's
    hierarchical_softmax: bool = False
    device: str = "cpu"

    def __post_init__(self) -> None:
        self.hierarchical_softmax = flag(self.hierarchical_softmax, "hierarchical_softmax")
        super().__post_init__()
        unsupported = {
            "`hierarchical_softmax`": self.hierarchical_softmax,
            f"a `window` above {_WIDEST_ON_A_DEVICE}": self.window > _WIDEST_ON_A_DEVICE,
            f"more than {_MOST_ON_A_DEVICE} as `negative`": self.negative > _MOST_ON_A_DEVICE,
        }
        self.device = checked_device(self.device, unsupported)
        if self.hierarchical_softmax:
            if self.negative not in (0, PredictionSettings.negative):
                raise InputError("`hierarchical_softmax` draws no negatives. Leave out `negative`.")
            self.negative = 0

    @property
    def hierarchical(self) -> bool:
        return self.hierarchical_softmax

    @property
    def suits_blocks(self) -> bool:
        return self.device != "cpu" or super().suits_blocks


@dataclass(kw_only=True)
class FastTextSettings(PredictionSettings):
    RATES: ClassVar = {"skipgram": 0.05, "cbow": 0.05}  # the original program's
    min_n: int = 3
    max_n: int = 6
    buckets: int = 2_000_000

    def __post_init__(self) -> None:
        super().__post_init__()
        self.min_n = whole_number(self.min_n, "min_n", most=MAX_NGRAM)
        self.max_n = whole_number(self.max_n, "max_n", self.min_n, MAX_NGRAM)
        self.buckets = whole_number(self.buckets, "buckets", most=2**30)

    @property
    def hashing(self) -> Hashing:
        return Hashing(self.min_n, self.max_n, self.buckets)


@dataclass(kw_only=True)
class CountSettings(_Settings):
    """What the models that start from a count matrix share."""

    side: str = "both"
    weights: Weights = "harmonic"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.window, self.side, self.weights = checked_window(self.window, self.side, self.weights)

    def require_defaults(self, names: tuple[str, ...], reason: str) -> None:
        for name in names:
            if getattr(self, name) != getattr(type(self), name):
                raise InputError(f"{reason}, so leave out `{name}`.")


@dataclass(kw_only=True)
class GloveSettings(CountSettings):
    x_max: float = 10.0
    alpha: float = 0.75
    learning_rate: float = 0.15
    tolerance: float | None = None
    vectors: str = "sum"
    memory: float | None = field(default=None, compare=False)  # it changes no result
    device: str = "cpu"

    def budget(self, on_disk: bool) -> float:
        """The bytes that the counts may take."""
        return 1e9 * (self.memory or (_MEMORY_FOR_A_STORE if on_disk else math.inf))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.memory is not None:
            self.memory = positive(self.memory, "memory")
        self.x_max, self.alpha = positive(self.x_max, "x_max"), number_in(self.alpha, "alpha", 0)
        self.learning_rate = positive(self.learning_rate, "learning_rate")
        if self.tolerance is not None:
            self.tolerance = fraction(self.tolerance, "tolerance", zero_allowed=True)
        self.vectors = one_of(self.vectors, "vectors", ("sum", "main"))
        unsupported = {f"`{x}`": getattr(self, x) is not None for x in ("tolerance", "memory")}
        self.device = glove_device(self.device, unsupported)


@dataclass(kw_only=True)
class SvdSettings(CountSettings):
    matrix: str = "cooccurrence"
    weighting: str = "ppmi"
    smoothing: float = SMOOTHING
    shift: float = SHIFT
    exponent: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if one_of(self.matrix, "matrix", ("cooccurrence", "documents")) == "documents":
            self.require_defaults(("window", "side", "weights"), "Documents have no window")
        self.weighting = self.weighting_options["weighting"]
        self.exponent = number_in(self.exponent, "exponent", 0, 2)

    @property
    def weighting_options(self) -> dict[str, Any]:
        return checked_weighting(self.weighting, self.smoothing, self.shift)


@dataclass(kw_only=True)
class LanguageSettings:
    model: str = "lstm"
    dim: int = 200
    layers: int = 2
    context: int = 35
    dropout: float = 0.2
    tie_weights: bool = True
    min_count: int = 2
    max_words: int | None = None
    samples: int = 1024
    batch_size: int = 20
    learning_rate: float = 0.004

    @classmethod
    def picked_from(cls, values: Mapping[str, Any]) -> LanguageSettings:
        return cls(**{each.name: values[each.name] for each in fields(cls)})

    def __post_init__(self) -> None:
        self.model = one_of(self.model, "model", ("lstm", "feedforward", "transformer"))
        limits = {"dim": MAX_DIMENSIONS, "layers": 100, "context": 10_000, "batch_size": 10_000}
        for name in (*limits, "samples"):
            setattr(
                self, name, whole_number(getattr(self, name), name, most=limits.get(name, 2**31))
            )
        self.min_count = whole_number(self.min_count, "min_count", least=0)
        if self.max_words is not None:
            self.max_words = whole_number(self.max_words, "max_words")
        self.dropout = fraction(self.dropout, "dropout", zero_allowed=True)
        self.tie_weights = flag(self.tie_weights, "tie_weights")
        self.learning_rate = fraction(self.learning_rate, "learning_rate")


@dataclass(kw_only=True)
class LstmSettings(LanguageSettings):
    """A smaller model, for its word vectors alone."""

    dim: int = 100
    layers: int = 1
    dropout: float = 0.1
    min_count: int = 5
    samples: int = 512
