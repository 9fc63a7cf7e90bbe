"""The passages that a study keeps for its report."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pyembed.bias.question import Question
from pyembed.diachronic.passages import in_context
from pyembed.diachronic.periods import Period
from pyembed.diachronic.results import Series
from pyembed.text.corpus import Corpus
from pyembed.text.occurrences import documents_at, positions_of
from pyembed.text.variables import label_of_value

COLUMNS = ["list", "period", "document", "year", "before", "word", "after", "source"]
_WORDS_A_LIST, _PASSAGES_A_WORD, _WINDOW = 3, 2, 10
_SOURCE_COLUMNS, _SOURCE_CHARACTERS = 3, 60


def example_passages(
    corpus: Corpus, periods: Sequence[Period], question: Question, series: list[Series], seed: int
) -> pd.DataFrame:
    """Draw a few uses of each list's commonest words in each period."""
    counts = [counts for each in series for counts in each.counts]
    random, tables = np.random.default_rng(seed), []
    for name, words in (question.groups | question.targets).items():
        for word in sorted(words, key=lambda x: -sum(seen[x] for seen in counts))[:_WORDS_A_LIST]:
            positions = positions_of(corpus, word)
            documents = documents_at(corpus, positions)
            for period in periods:
                if len(own := positions[np.isin(documents, period.documents)]):
                    table = in_context(corpus, own, _PASSAGES_A_WORD, _WINDOW, random)
                    tables.append(table.assign(by=period.level, list=name, period=period.label))
    table = pd.concat(tables, ignore_index=True).astype({"year": np.int64})
    rows = zip(table.document, table.year, strict=True)
    table["source"] = [_source(corpus, *each) for each in rows]
    return table[COLUMNS if periods[0].level is None else ["by", *COLUMNS]]


def _source(corpus: Corpus, document: int, year: int) -> str:
    cells = [] if corpus.metadata.empty else map(label_of_value, corpus.metadata.iloc[document])
    telling = [x for x in cells if 0 < len(x) <= _SOURCE_CHARACTERS and x != str(year)]
    return ", ".join(telling[:_SOURCE_COLUMNS])
