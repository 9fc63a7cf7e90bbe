"""The passages that a study keeps for its report."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pyembed.bias.question import Question
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.occurrences import Finder, Uses
from pyembed.corpus.passages import in_context, quotations
from pyembed.corpus.variables import label_of_value
from pyembed.reading.columns import find_column
from pyembed.study.cells import variables_used
from pyembed.study.tally import Counted
from pyembed.trend.pooling import Terms
from pyembed.wordlists.patterns import forms_of

_QUOTATION = ["passage", "start", "end"]
COLUMNS = ["list", "period", "document", "year", "before", "word", "after", "source", *_QUOTATION]
_WORDS_A_LIST, _PASSAGES_A_WORD, _WINDOW = 3, 2, 10
_SOURCE_CHARACTERS = 60
_MOST_USES = 300_000  # of a word, to draw from


def example_passages(study: Counted, question: Question, seed: int) -> pd.DataFrame:
    """Draw a few uses of each list's commonest words in each period, if the corpus is at hand."""
    columns = ["by", *COLUMNS] if "by" in study.periods else COLUMNS
    if (corpus := study.corpus) is None:
        return pd.DataFrame(columns=columns)
    random, rows, parts = np.random.default_rng(seed), [], []
    periods = study.periods.to_dict("records")
    chosen = [
        (name, terms[place])
        for name, terms in (question.groups | question.targets).items()
        for place in np.argsort(-Terms(study, terms).counts().sum(axis=0), kind="stable")[
            :_WORDS_A_LIST
        ]
    ]
    found = Finder(corpus).uses((forms_of(term) for _, term in chosen), _MOST_USES)
    for (name, _), uses in zip(chosen, found, strict=True):
        # A document's uses are next to each other, so a cell's are drawn without listing them.
        firsts = np.searchsorted(uses.starts, corpus.offsets)
        n_uses = np.diff(firsts)
        for period, documents in zip(periods, study.documents, strict=True):
            ends = np.cumsum(n_uses[documents])
            if n := int(ends[-1:].sum()):
                ranks = np.sort(random.choice(n, min(_PASSAGES_A_WORD, n), replace=False))
                at = np.searchsorted(ends, ranks, side="right")
                picked = firsts[documents[at] + 1] - ends[at] + ranks
                parts.append(uses.take(picked))
                rows += [(period.get("by"), name, period["period"])] * len(ranks)
    if not rows:
        return pd.DataFrame(columns=columns)
    every = Uses(*map(np.concatenate, zip(*parts, strict=True)))
    table = pd.DataFrame(rows, columns=["by", "list", "period"]).join(
        in_context(corpus, every, _WINDOW)
    )
    table["year"] = table.year.astype(np.float64 if table.year.isna().any() else np.int64)
    table["source"] = _sources(corpus, _shown(study.settings, corpus), table.document)
    return table.join(_quoted(corpus, pd.Series(every.starts)))[columns]


def _quoted(corpus: Corpus, positions: pd.Series[int]) -> pd.DataFrame:
    """Each token's sentence as it was written, and where in it the token starts and ends."""
    rising = positions.sort_values()
    starts = np.array(rising, np.int64)
    uses = Uses(starts, starts + 1)
    found = [None] * len(rising) if corpus.originals is None else quotations(corpus, uses)
    rows = [("".join(x), len(x[0]), len(x[0] + x[1])) if x else ("", 0, 0) for x in found]
    return pd.DataFrame(rows, rising.index, _QUOTATION)


def _shown(settings: dict[str, Any], corpus: Corpus) -> list[str]:
    """Only variables that the user named say where a passage is from. Others may be private."""
    of_cells, of_clusters = variables_used(settings, corpus)
    return of_cells if settings.get("cluster_chosen") else [*of_cells, *of_clusters]


def _sources(corpus: Corpus, variables: list[str], documents: pd.Series[int]) -> list[str]:
    columns = [
        find_column(list(corpus.metadata), name, "corpus", "The corpus") for name in variables
    ]
    rows = corpus.table.iloc[documents][columns].to_numpy(object)
    labels = (map(label_of_value, row) for row in rows)
    return [", ".join(x for x in own if 0 < len(x) <= _SOURCE_CHARACTERS) for own in labels]
