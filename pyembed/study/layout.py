"""What a study says of its periods, whatever its model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyembed import __version__
from pyembed._errors import listing, warn
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.vocabulary import count_tokens, word_counts
from pyembed.study.design import Resampling
from pyembed.study.periods import Period
from pyembed.study.resampling import Sampler

PERIOD_COLUMNS = ["period", "first", "last", "n_documents", "n_tokens", "budget", "n_units"]
UNNAMED = "the values given"  # in the settings, for a variable that is no column
_FEW_UNITS = 10


def counts_by_period(corpus: Corpus, periods: Sequence[Period]) -> Any:
    """Periods by the corpus's words. Sparse, since a period has few of them."""
    rows = (word_counts(corpus, period.documents)[None] for period in periods)
    return sparse.csr_array(sparse.vstack(list(map(sparse.csr_array, rows))))


def period_table(
    corpus: Corpus,
    periods: Sequence[Period],
    units: Mapping[Period, Sized],
    budgets: Mapping[Period, float],
) -> pd.DataFrame:
    """A period that has no `units` is too thin to be used."""
    rows = [
        (
            *(x.subgroup, x.label, *(x.span or [np.nan] * 2)),
            *(len(x.documents), count_tokens(corpus, x.documents)),
            *((budgets[x], len(units[x])) if x in units else (0, 0)),
        )
        for x in periods
    ]
    table = pd.DataFrame(rows, columns=["by", *PERIOD_COLUMNS])
    return table.drop(columns="by") if periods[0].subgroup is None else table


def describe_division(
    sampler: Sampler, periods: Any, by: Any, cluster: Any, resampling: Resampling
) -> dict[str, Any]:
    """The settings that say how the corpus was divided and resampled."""
    corpus = sampler.corpus
    documents = np.unique(np.concatenate([period.documents for period in sampler.periods]))
    return {
        **({"periods": periods} if isinstance(periods, str) else {}),
        "by": _name_of(by),
        "cluster": _name_of(cluster),
        "interval": None if resampling.resampled == "nothing" else resampling.interval,
        "replicates": resampling.replicates,
        "checks": resampling.checks,
        # Periods may overlap, so their own sizes do not add up to these.
        "n_documents": len(documents),
        "n_tokens": count_tokens(corpus, documents),
        **(corpus.rules.settings() if corpus.rules else {}),
        "corpus_checksum": corpus.digest,
        "seed": sampler.seed,
        "version": __version__,
    }


def _name_of(variable: Any) -> str | None:
    return variable if variable is None or isinstance(variable, str) else UNNAMED


def warn_of_few_units(units: Mapping[Period, Sized], resampling: Resampling) -> None:
    few = [f"{x.name} ({len(own)})" for x, own in units.items() if len(own) < _FEW_UNITS]
    if few and resampling.varies_text:
        kind = resampling.resampled
        warn(
            f"There are fewer than {_FEW_UNITS} {kind} in {listing(few)}. An interval there "
            f"shows only how those few differ, and misses the kinds of {kind} that are not "
            "among them. With one there is no interval. Widen `periods` or add text."
        )
