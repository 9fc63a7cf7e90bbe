"""The passages that a study keeps for its report."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pyembed.bias.question import Question
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.occurrences import Finder, Uses, documents_at
from pyembed.corpus.passages import drawn, in_context, quotations
from pyembed.corpus.variables import label_of_value
from pyembed.study.precomputed import Trained
from pyembed.study.study import Study
from pyembed.trend.pooling import Terms
from pyembed.wordlists.patterns import forms_of

_QUOTATION = ["passage", "start", "end"]
COLUMNS = ["list", "period", "document", "year", "before", "word", "after", "source", *_QUOTATION]
_WORDS_A_LIST, _PASSAGES_A_WORD, _WINDOW = 3, 2, 10
_SOURCE_COLUMNS, _SOURCE_CHARACTERS = 3, 60


def example_passages(study: Trained, question: Question, seed: int) -> pd.DataFrame:
    """Draw a few uses of each list's commonest words in each period, if the corpus is at hand."""
    columns = ["by", *COLUMNS] if "by" in study.periods else COLUMNS
    if not isinstance(study, Study) or (corpus := study._corpus) is None:
        return pd.DataFrame(columns=columns)
    random, tables = np.random.default_rng(seed), []
    periods = study.periods.to_dict("records")
    chosen = [
        (name, terms[place])
        for name, terms in (question.groups | question.targets).items()
        for place in np.argsort(-Terms(study, terms).counts().sum(axis=0), kind="stable")[
            :_WORDS_A_LIST
        ]
    ]
    found = Finder(corpus).uses(forms_of(term) for _, term in chosen)
    for (name, _), uses in zip(chosen, found, strict=True):
        documents = documents_at(corpus, uses.starts)
        for period, own_documents in zip(periods, study._documents, strict=True):
            if (is_own := np.isin(documents, own_documents)).any():
                own = drawn(uses.take(is_own), _PASSAGES_A_WORD, random)
                keys = {"by": period.get("by"), "list": name, "period": period["period"]}
                table = in_context(corpus, own, _WINDOW).assign(**keys, _first=own.starts)
                tables.append(table.sort_values("year", kind="stable"))
    table = pd.concat(tables, ignore_index=True)
    table["year"] = table.year.astype(np.float64 if table.year.isna().any() else np.int64)
    rows = zip(table.document, table.year, strict=True)
    table["source"] = [_source(corpus, *each) for each in rows]
    return table.join(_quoted(corpus, table._first))[columns]


def _quoted(corpus: Corpus, positions: pd.Series[int]) -> pd.DataFrame:
    """Each token's sentence as it was written, and where in it the token starts and ends."""
    rising = positions.sort_values()
    starts = np.array(rising, np.int64)
    uses = Uses(starts, starts + 1)
    found = [None] * len(rising) if corpus.originals is None else quotations(corpus, uses)
    rows = [("".join(x), len(x[0]), len(x[0] + x[1])) if x else ("", 0, 0) for x in found]
    return pd.DataFrame(rows, rising.index, _QUOTATION)


def _source(corpus: Corpus, document: int, year: float) -> str:
    cells = [] if corpus.metadata.empty else map(label_of_value, corpus.metadata.iloc[document])
    telling = [x for x in cells if 0 < len(x) <= _SOURCE_CHARACTERS and x != label_of_value(year)]
    return ", ".join(telling[:_SOURCE_COLUMNS])
