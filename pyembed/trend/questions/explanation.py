"""The documents, words and neighbours that make an estimate, in parts that add up to it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyembed.bias.intervals import Interval, Values
from pyembed.corpus.content import date_ranks
from pyembed.corpus.occurrences import Uses
from pyembed.corpus.passages import passage_texts
from pyembed.trend.inference import Contrast
from pyembed.trend.ledger import TEXT, Ledger, Source
from pyembed.trend.questions.linear import Split, strands_of
from pyembed.trend.scores import Integers
from pyembed.trend.variance import Part

REMAINDER, FREQUENCIES = "(remainder)", "(all words' frequencies)"
_QUOTED_DOCUMENTS, _QUOTATIONS_EACH = 10, 2


def contrast_splits(source: Source, contrast: Contrast) -> list[Split]:
    """A score counts from the middle of the cells compared or, for a level, from the usual one."""
    parts, splits = source.inference.parts(contrast), []
    for subject in dict.fromkeys(part.subject for part in parts):
        own = [part for part in parts if part.subject == subject]
        weights = np.zeros(len(source.inference.periods))
        weights[[x.cell for x in own]] = [x.weight for x in own]
        for strand in strands_of(source, contrast.side, own):
            rows = strand.rows
            loadings = weights[rows.cells] * rows.shares
            middle = np.average(rows.score, weights=np.abs(loadings)) * np.isclose(weights.sum(), 0)
            blocks = np.unique(rows.words * len(weights) + rows.cells, return_inverse=True)[1]
            splits.append(
                Split(strand, loadings, loadings * (rows.score - middle), rows.shares, blocks)
            )
    return splits


def explanation(
    source: Source, splits: Sequence[Split], keys: Mapping[str, Any], interval: Interval
) -> dict[str, pd.DataFrame]:
    """Each table starts with what does most to take the estimate where it is."""
    estimate, low, high = (float(np.ravel(x)[0]) for x in interval[:3])
    rows = Ledger.joined(x.strand.rows for x in splits)
    parts = np.concatenate([x.parts for x in splits])
    explained = float(parts.sum())
    base = 0.0 if abs(estimate - explained) < 1e-9 else estimate - explained
    sign = 1 if explained >= 0 else -1
    documents, owners = np.unique(rows.documents, return_inverse=True)
    by_document = np.bincount(owners, parts)
    order = np.lexsort((date_ranks(source.corpus)[documents], -sign * by_document))
    without = estimate + _removals(splits, np.argsort(order)[owners], len(order))
    n_uses = np.bincount(owners, rows.n_uses * (rows.roles != TEXT)).astype(np.int64)
    columns = {"document": documents[order], "part": by_document[order], "n_uses": n_uses[order]}
    # The interval is taken to keep its width.
    margin = estimate - low if sign > 0 else high - estimate
    summary = {
        "estimate": estimate,
        "low": low,
        "high": high,
        "base": base,
        "n_documents": len(order),
    }
    for name, goal in (("n_to_blur", margin), ("n_to_undo", 0)):
        reached = np.flatnonzero(sign * (np.append(estimate, without) - base) <= goal)
        summary[name] = reached[0] if len(reached) else np.nan
    tables = {
        "table": pd.DataFrame([summary]),
        "documents": pd.DataFrame(columns | {"without": without}),
        "words": _words(source, rows, parts, sign),
        "neighbours": _neighbours(source, splits, explained, sign),
        "passages": _passages(source, splits, documents[order[:_QUOTED_DOCUMENTS]], sign),
    }
    return {name: table.assign(**keys)[[*keys, *table]] for name, table in tables.items()}


def _removals(splits: Sequence[Split], ranks: Integers, n_documents: int) -> Values:
    """How far the estimate moves without the first document, the first two, and so on."""
    moves = np.zeros(n_documents)
    for split, own in zip(
        splits, np.split(ranks, np.cumsum([len(x.parts) for x in splits])), strict=False
    ):
        table = pd.DataFrame({"part": split.parts, "mass": split.masses, "block": split.blocks})
        table = table.iloc[np.argsort(own, kind="stable")]
        blocks = table.groupby("block")[["part", "mass"]]
        total = blocks.transform("sum")
        rest = total - blocks.cumsum()
        # A word that has no use left is taken to add nothing.
        value = (rest.part * total.mass / rest.mass).where(rest.mass > 1e-9 * total.mass, 0)
        steps = value - value.groupby(table.block).shift().fillna(total.part)
        moves += np.bincount(own[table.index], steps, n_documents)
    return np.cumsum(moves)


def _in_order(table: pd.DataFrame, sign: int) -> pd.DataFrame:
    order = np.lexsort((table.word.to_numpy(str), -sign * table.part.to_numpy().round(12)))
    return table.iloc[order].reset_index(drop=True)


def _words(source: Source, rows: Ledger, parts: Values, sign: int) -> pd.DataFrame:
    table = pd.DataFrame(
        {"place": rows.words, "part": parts, "n_uses": rows.n_uses * (rows.words >= 0)}
    )
    table = table.groupby("place", as_index=False).sum()
    table = table[(table.place >= 0) | (table.part.abs() > 1e-9)]
    words = [str(source.words[x]) if x >= 0 else FREQUENCIES for x in table.place]
    return _in_order(
        table.assign(word=words).astype({"n_uses": np.int64})[["word", "part", "n_uses"]], sign
    )


def _by_cell(
    source: Source, splits: Sequence[Split]
) -> Iterator[tuple[int, Part, Ledger, Values, Values]]:
    """Yield a side, a cell, its ledger, and the loading and the part of each row of that."""
    found: dict[tuple[str, int], tuple[int, Part, Ledger, Values, Values]] = {}
    for (side, cells, rows, *_), loadings, parts, *_ in splits:
        for cell, at in pd.Series(rows.cells).groupby(rows.cells).indices.items():
            part = cells[int(cell)]  # type: ignore[call-overload]
            ledger = source.ledger(side, part)
            empty = np.zeros((2, len(ledger.shares)))
            own = found.setdefault(
                (part.subject, part.cell), (side, part, ledger, empty[0], empty[1])
            )
            places = ledger.rows_for(rows.take(at))
            own[3][places] += loadings[at]
            own[4][places] += parts[at]
    return (own for own in found.values() if own[3].any())


def _neighbours(
    source: Source, splits: Sequence[Split], explained: float, sign: int
) -> pd.DataFrame:
    each = [source.neighbours(side, part, x) for side, part, _, x, _ in _by_cell(source, splits)]
    parts = pd.concat(each).groupby(level=0).sum()
    table = _in_order(
        pd.DataFrame({"word": parts.index.astype(str), "part": parts.to_numpy()}), sign
    )
    if abs(rest := explained - parts.sum()) > 1e-9:
        table.loc[len(table)] = [REMAINDER, rest]
    return table


def _passages(
    source: Source, splits: Sequence[Split], documents: Integers, sign: int
) -> pd.DataFrame:
    """The uses that do most in the first documents."""
    tables = []
    for side, part, ledger, loadings, parts in _by_cell(source, splits):
        if not np.isin(documents, ledger.documents[ledger.roles != TEXT]).any():
            continue
        uses = source.uses(side, part, documents)
        uses = uses.take(uses.roles != TEXT)
        at = ledger.rows_for(uses)
        own = (
            uses.shares
            / ledger.shares[at]
            * (parts[at] + loadings[at] * (uses.score - ledger.score[at]))
        )
        columns = {
            "document": uses.documents,
            "word": [str(source.words[x]) for x in uses.words],
            "part": own,
        }
        score = source.base(side, part) + uses.score
        tables.append(
            pd.DataFrame(columns | {"score": score, "start": uses.starts, "end": uses.ends})
        )
    if not tables:
        return pd.DataFrame(columns=["document", "word", "part", "score", "passage"])
    table = _in_order(pd.concat(tables), sign).groupby("document").head(_QUOTATIONS_EACH)
    rising = table.sort_values("start")
    texts = passage_texts(source.corpus, Uses(rising.start.to_numpy(), rising.end.to_numpy()))
    return (
        table.assign(passage=texts.set_axis(rising.index))
        .drop(columns=["start", "end"])
        .reset_index(drop=True)
    )
