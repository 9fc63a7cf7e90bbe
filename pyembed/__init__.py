"""Fast word embeddings, and bias over time with intervals."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from pyembed._errors import InputError, PyembedWarning, UnknownWordError
    from pyembed.bias.measures import measure_bias
    from pyembed.bias.weat import WeatResult, weat_test
    from pyembed.datasets.sotu import load_sotu
    from pyembed.diachronic.study import bias_over_time
    from pyembed.diachronic.trend import Trend
    from pyembed.text.convert import as_corpus
    from pyembed.text.corpus import Corpus
    from pyembed.text.read import read_corpus
    from pyembed.train.word2vec import train_word2vec
    from pyembed.vectors.embedding import Embedding, as_embedding
    from pyembed.vectors.read import read_embedding
    from pyembed.vectors.write import write_embedding

__all__ = [
    "Corpus",
    "Embedding",
    "InputError",
    "PyembedWarning",
    "Trend",
    "UnknownWordError",
    "WeatResult",
    "as_corpus",
    "as_embedding",
    "bias_over_time",
    "load_sotu",
    "measure_bias",
    "read_corpus",
    "read_embedding",
    "train_word2vec",
    "weat_test",
    "write_embedding",
]

# Names load on first use, so that `pyembed --help` does not wait for numba and pandas.
_MODULES = {
    "_errors": ("InputError", "PyembedWarning", "UnknownWordError"),
    "bias.measures": ("measure_bias",),
    "bias.weat": ("WeatResult", "weat_test"),
    "datasets.sotu": ("load_sotu",),
    "diachronic.study": ("bias_over_time",),
    "diachronic.trend": ("Trend",),
    "text.convert": ("as_corpus",),
    "text.corpus": ("Corpus",),
    "text.read": ("read_corpus",),
    "train.word2vec": ("train_word2vec",),
    "vectors.embedding": ("Embedding", "as_embedding"),
    "vectors.read": ("read_embedding",),
    "vectors.write": ("write_embedding",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"pyembed.{module}"), name)
    raise AttributeError(f"module 'pyembed' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
