"""word2vec's settings, checked once for training and for studies."""

from __future__ import annotations

from dataclasses import dataclass

from pyembed._checks import MAX_DIMENSIONS, fraction, one_of, whole_number

# The original word2vec's starting rates.
LEARNING_RATES = {"skipgram": 0.025, "cbow": 0.05}
MAX_WINDOW = 1000
MAX_NEGATIVE = 10_000


@dataclass
class Word2VecSettings:
    method: str = "skipgram"
    dim: int = 100
    window: int = 5
    negative: int = 5
    min_count: int = 5
    sample: float = 1e-3
    learning_rate: float | None = None

    def __post_init__(self) -> None:
        self.method = one_of(self.method, "method", LEARNING_RATES)
        self.dim = whole_number(self.dim, "dim", most=MAX_DIMENSIONS)
        self.window = whole_number(self.window, "window", most=MAX_WINDOW)
        self.negative = whole_number(self.negative, "negative", most=MAX_NEGATIVE)
        self.min_count = whole_number(self.min_count, "min_count", least=0)
        self.sample = fraction(self.sample, "sample", zero_allowed=True)
        self.learning_rate = self.first_rate

    @property
    def first_rate(self) -> float:
        if self.learning_rate is None:
            return LEARNING_RATES[self.method]
        return fraction(self.learning_rate, "learning_rate")
