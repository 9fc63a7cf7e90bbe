"""The R package text2vec's functions, so that a script reads alike in Python.

>>> it = itoken(["She flies planes", "she flies kites"], str.lower, word_tokenizer)
>>> vocabulary = prune_vocabulary(create_vocabulary(it), term_count_min=2)
>>> tcm = create_tcm(it, vocab_vectorizer(vocabulary))
>>> glove = GlobalVectors(rank=3, x_max=10)
>>> vectors = glove.fit_transform(tcm) + glove.components.T
>>> sim2(vectors, vectors.loc[["she"]]).index.tolist()
['flies', 'she']

A dense matrix is a data frame, whose index holds the row names. A sparse one is a SciPy array with
`row_names` and `column_names`. Row numbers count from 0. docs/compatibility.md has the differences.
"""

from __future__ import annotations

from typing import NoReturn

from pyembed.compat.text2vec._analogies import check_analogy_accuracy, prepare_analogy_questions
from pyembed.compat.text2vec._distances import dist2, normalize, pdist2, psim2, sim2
from pyembed.compat.text2vec._glove import GlobalVectors
from pyembed.compat.text2vec._iterators import idir, ifiles, itoken
from pyembed.compat.text2vec._matrices import (
    create_dtm,
    create_tcm,
    hash_vectorizer,
    vocab_vectorizer,
)
from pyembed.compat.text2vec._tfidf import TfIdf, fit, fit_transform, transform
from pyembed.compat.text2vec._tokenizers import char_tokenizer, space_tokenizer, word_tokenizer
from pyembed.compat.text2vec._unsupported import UNSUPPORTED, unsupported
from pyembed.compat.text2vec._vocabulary import create_vocabulary, prune_vocabulary

GloVe, ifiles_parallel, itoken_parallel = GlobalVectors, ifiles, itoken

__all__ = [
    "GloVe",
    "GlobalVectors",
    "TfIdf",
    "char_tokenizer",
    "check_analogy_accuracy",
    "create_dtm",
    "create_tcm",
    "create_vocabulary",
    "dist2",
    "fit",
    "fit_transform",
    "hash_vectorizer",
    "idir",
    "ifiles",
    "ifiles_parallel",
    "itoken",
    "itoken_parallel",
    "normalize",
    "pdist2",
    "prepare_analogy_questions",
    "prune_vocabulary",
    "psim2",
    "sim2",
    "space_tokenizer",
    "transform",
    "vocab_vectorizer",
    "word_tokenizer",
]


def __getattr__(name: str) -> NoReturn:
    if name in UNSUPPORTED:
        unsupported(name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
