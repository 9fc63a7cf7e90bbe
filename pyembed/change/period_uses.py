"""Words' uses by period as vectors in context, from a corpus or from a table of uses."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import flag, seed_number
from pyembed._errors import InputError, quoted, warn
from pyembed._files import PathLike
from pyembed._parallel import progress_bar
from pyembed.bias.formulas import Matrix
from pyembed.corpus.convert import as_corpus
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.grouping import groupings_of
from pyembed.corpus.occurrences import Finder, documents_at
from pyembed.corpus.parts import locate
from pyembed.corpus.spans import in_order_of_time
from pyembed.corpus.variables import label_of_value
from pyembed.corpus.weights import unweighted
from pyembed.reading.columns import find_column, same_name
from pyembed.study.periods import split_into_periods
from pyembed.tokenising.sentences import sentence_around
from pyembed.tokenising.splitting import NOWHERE
from pyembed.uses.models import checked_options, most_uses, warn_of_unscored
from pyembed.uses.opening import open_encoder
from pyembed.uses.options import VectorOptions
from pyembed.uses.pretrained import check_readable
from pyembed.uses.sampling import sample_by_document
from pyembed.uses.windows import Window, window_around
from pyembed.vectors.embedding import unit_rows
from pyembed.wordlists.patterns import forms_of

MAX_USES = 200  # of a word in a period
_COLUMNS = "word", "period", "text", "start", "end"


@dataclass
class PeriodUses:
    """`table` has word, period (its place in `labels`), unit, count, window and passage."""

    labels: list[str]
    table: pd.DataFrame
    options: VectorOptions
    seed: int

    @classmethod
    def of(
        cls,
        source: Any,
        words: Sequence[str] | None,
        periods: Any,
        given: Mapping[str, Any],
        seed: Any,
        ends_only: bool,
    ) -> PeriodUses:
        own = dict(given)
        most, cluster = most_uses(own.pop("max_uses", None), MAX_USES), own.pop("cluster", None)
        allowed = [*(each.name for each in fields(VectorOptions)), "max_uses", "cluster"]
        options, seed = (
            checked_options(VectorOptions, allowed, own, "contextual"),
            seed_number(seed),
        )
        reader: _Table | _Corpus
        if is_table_of_uses(source):
            if periods is not None:
                raise InputError("A table of uses has its periods already. Leave out `periods`.")
            reader = _Table(pd.DataFrame(source), words, cluster)
        else:
            reader = _Corpus(
                unweighted(as_corpus(source), "The contextual model"),
                words,
                periods,
                cluster,
                options,
            )
        table = reader.uses
        if ends_only:
            table = table[table.period.isin([0, len(reader.labels) - 1])]
        table = table.assign(count=table.groupby(["word", "period"]).word.transform("size"))
        table = pd.concat(_sampled(table, most, seed)).sort_values("place", kind="stable")
        windows, passages = [], []
        for text, span in reader.located(table):
            is_found = span != NOWHERE
            windows.append(
                window_around(text, *span, options.characters, reader.clean) if is_found else None
            )
            passages.append(text[slice(*sentence_around(text, *span))] if is_found else None)
        table = table.assign(
            window=pd.Series(windows, table.index, object), passage=pd.Series(passages, table.index)
        )
        return cls(reader.labels, table, options, seed)

    def vectors(
        self, cache: PathLike | None, workers: Any, progress: Any, settings: dict[str, Any]
    ) -> Iterator[tuple[str, pd.DataFrame, Matrix]]:
        """Yield each word, its uses and their unit vectors. `settings` gets the encoder's."""
        encoder, n_unscored = open_encoder(self.options, cache, workers), 0
        settings |= {"model": "contextual", **encoder.settings, "seed": self.seed}
        with progress_bar("Encoding", "uses", flag(progress, "progress"), len(self.table)) as bar:
            for word, own in self.table.groupby("word", sort=False):
                windows: list[Window | None] = own.window.tolist()
                found = encoder.vectors(encoder.pieces(windows), bar.update)
                is_known = ~np.isnan(found[:, 0])
                n_unscored += int((~is_known).sum())
                if is_known.any():
                    yield str(word), own[is_known], unit_rows(found[is_known].astype(np.float64))
        warn_of_unscored(n_unscored, len(self.table))


def is_table_of_uses(source: Any) -> bool:
    """A table of texts has no column word beside its text."""
    names = list(source) if isinstance(source, pd.DataFrame | Mapping) else []
    has = {wanted for wanted in _COLUMNS if any(same_name(name, wanted) for name in names)}
    return "word" in has and bool(has & {"start", "end"})


def _sampled(table: pd.DataFrame, most: int | None, seed: int) -> Iterator[pd.DataFrame]:
    for (word, _), own in table.groupby(["word", "period"], sort=False):
        if most is not None and len(own) > most:
            random = np.random.default_rng([seed, zlib.crc32(str(word).encode(errors="replace"))])
            own = own.iloc[
                sample_by_document(own.unit.to_numpy(), np.zeros(len(own)), most, random)[0]
            ]
        yield own


def _require_words(asked: Sequence[str], found: pd.Series[Any]) -> None:
    if found.empty:
        raise InputError(f"There is no use of {quoted(asked)} in these periods. Check `words`.")
    if absent := [word for word in dict.fromkeys(asked) if word not in set(found)]:
        warn(f"Left out {quoted(absent)}: there is no use of it in these periods.")


class _Corpus:
    def __init__(
        self,
        corpus: Corpus,
        words: Sequence[str] | None,
        periods: Any,
        cluster: Any,
        options: VectorOptions,
    ) -> None:
        if not words:
            raise InputError("An encoder is too slow for a whole vocabulary. Name the `words`.")
        check_readable(corpus, options)
        self._corpus, self.clean = corpus, corpus.rules is None or corpus.rules.clean
        split = split_into_periods(corpus, periods)
        # A shuffle moves one kind of unit, so of crossed ones it takes the largest.
        clusters = min(groupings_of(corpus, cluster).units, key=np.max)
        finder, tables = Finder(corpus), []
        items = {
            str(term): forms_of(term) if finder.speller.knows(term) else (item,)
            for item in words
            for term in finder.speller.terms(item)
        }
        for word, uses in zip(items, finder.uses(items.values()), strict=True):
            documents = documents_at(corpus, uses.starts)
            own = pd.DataFrame({"word": word, "place": uses.starts, "end": uses.ends})
            own = own.assign(document=documents, unit=clusters[documents])
            tables += [
                own[np.isin(documents, period.documents)].assign(period=number)
                for number, period in enumerate(split)
            ]
        self.labels, self.uses = [x.label for x in split], pd.concat(tables, ignore_index=True)
        _require_words(list(items), self.uses.word)

    def located(self, uses: pd.DataFrame) -> Iterator[tuple[str, tuple[int, int]]]:
        documents = uses.document.to_numpy()
        starts, ends = (
            uses[x].to_numpy() - self._corpus.offsets[documents] for x in ("place", "end")
        )
        return locate(self._corpus, documents, starts, ends)


class _Table:
    clean = False

    def __init__(self, table: pd.DataFrame, words: Sequence[str] | None, cluster: Any) -> None:
        def column(name: Any, argument: str = "corpus") -> pd.Series[Any]:
            return pd.Series(table[find_column(list(table), name, argument, "The table of uses")])

        if lacking := [x for x in _COLUMNS if not any(same_name(name, x) for name in table)]:
            raise InputError(f"The table of uses needs the columns {quoted(lacking)} too.")
        word, period = (column(name).astype(object).map(label_of_value) for name in _COLUMNS[:2])
        self._texts = column("text").tolist()
        self._spans = _spans(self._texts, column("start"), column("end"))
        if (is_empty := ((word == "") | (period == "")).to_numpy()).any():
            raise InputError(f"Row {is_empty.argmax() + 1} of the uses lacks its word or period.")
        self.labels = in_order_of_time(dict.fromkeys(period))
        if isinstance(kind := column("period").dtype, pd.CategoricalDtype):
            self.labels = [x for x in map(label_of_value, kind.categories) if x in self.labels]
        if cluster is None and any(same_name(name, "document") for name in table):
            cluster = "document"
        # Uses in one text are not independent either.
        units = pd.factorize(column(cluster or "text", "cluster"), use_na_sentinel=False)[0]
        uses = pd.DataFrame({"word": word.to_numpy(), "unit": units, "place": range(len(table))})
        self.uses = uses.assign(period=pd.Index(self.labels).get_indexer(pd.Index(period)))
        if words is not None:
            self.uses = self.uses[self.uses.word.isin(words)]
        _require_words(words or [], self.uses.word)

    def located(self, uses: pd.DataFrame) -> Iterator[tuple[str, tuple[int, int]]]:
        return ((self._texts[row], self._spans[row]) for row in uses.place)


def _spans(texts: list[Any], starts: pd.Series[Any], ends: pd.Series[Any]) -> list[tuple[int, int]]:
    spans, n_torn = [], 0
    numbers = (pd.to_numeric(edges, errors="coerce").astype(float) for edges in (starts, ends))
    for row, (text, start, end) in enumerate(zip(texts, *numbers, strict=True), start=1):
        if not (
            isinstance(text, str) and 0 <= start < end <= len(text) and start % 1 == end % 1 == 0
        ):
            raise InputError(
                f"In row {row} of the uses, start and end do not mark a piece of the text. They "
                "count its characters, from 0 in Python and from 1 in R."
            )
        spans.append(span := (int(start), int(end)))
        pairs = (text[max(edge - 1, 0) : edge + 1] for edge in span)
        is_torn = any(len(x) == 2 and x.isalpha() and x.lower() != x.upper() for x in pairs)
        n_torn += is_torn or text[span[0]].isspace() or text[span[1] - 1].isspace()
    if n_torn > len(spans) / 2:
        raise InputError(
            f"In {n_torn:,} of {len(spans):,} uses, start and end cut through a word or take in a "
            "space. In Python, text[start:end] must be the word; in R, substr(text, start, end)."
        )
    return spans
