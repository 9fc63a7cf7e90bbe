"""How much of a large corpus the shared fit is trained on. docs/large.md has the evidence."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyembed.corpus.corpus import Corpus
from pyembed.corpus.vocabulary import Vocabulary, total_counts
from pyembed.study.cells import Integers

# The default budget stops here. A corpus with more tokens is sampled, since reading more text once
# teaches more than reading less of it again.
MOST_TOKENS = 100_000_000
FEWEST_TOKENS = 10_000_000  # of a sample that a user asks for


def shared_vocabulary(corpus: Corpus, kept: Integers, settings: Mapping[str, Any]) -> Vocabulary:
    """The words that the sample should have `min_count` times, and all that are `kept`."""
    totals, share = total_counts(corpus), min(settings["budget"] / corpus.n_tokens, 1)
    is_trained = totals * share >= settings["min_count"]
    is_trained[kept] = True
    return Vocabulary.of(corpus, totals * is_trained, 1).weighted(corpus, np.arange(len(corpus)))
