"""Arguments from the form in which the R package sends them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyembed._bridge.answers import answer_from_json
from pyembed._bridge.state import thawed
from pyembed._bridge.to_r import to_r
from pyembed._errors import InputError
from pyembed._extras import require
from pyembed.corpus.base import on_disk
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.originals import HeldTexts, Originals, StoredTexts
from pyembed.corpus.store import reopened
from pyembed.counts.matrix import Counts, as_counts, checked_counts
from pyembed.regression.terms import Formula
from pyembed.results.robustness import Robustness
from pyembed.results.storage import trend_from_json
from pyembed.study.study import Study, fingerprint, read_study, study_from_bytes
from pyembed.tasks.files import KINDS
from pyembed.tokenising.language import Rules
from pyembed.vectors.convert import as_embedding
from pyembed.vectors.embedding import Embedding
from pyembed.vectors.subwords import Hashing, Subwords


def from_r(value: Any) -> Any:
    if isinstance(value, list) and not set(map(type, value)) <= {str}:
        return [from_r(each) for each in value]
    if not isinstance(value, dict):
        return value
    parts = {name: from_r(part) for name, part in value.items()}
    return _BUILDERS[parts.pop("_kind")](**parts) if "_kind" in parts else parts


def _corpus(
    years: Any,
    last_years: Any,
    offsets: Any,
    metadata: Any = None,
    store: Any = None,
    words: Any = None,
    ids: Any = None,
    days: Any = None,
    cluster: str | None = None,
    rules: str | None = None,
    starts: Any = None,
    originals: Any = None,
    ordered: Any = None,
    weights: Any = None,
) -> Corpus:
    # The metadata and the original texts stay in R, unless the call needs them.
    table = pd.DataFrame() if metadata is None else metadata.mask(metadata == "").infer_objects()
    for name, column in table.select_dtypes(float).items():
        if ((column % 1 == 0) & (column.abs() < 2**53)).all():  # or an id would be shown as 12.0
            table[name] = column.astype(np.int64)
    for name, levels in dict(ordered or {}).items():
        table[name] = pd.Categorical(table[name], levels, ordered=True)
    opened = None if store is None else reopened(**store)
    fields = {
        "years": years,
        "last_years": last_years,
        "metadata": table,
        "days": None if days is None else np.asarray(days, np.int16),
        "cluster": cluster,
        "weights": weights,
        "rules": rules and Rules.from_json(rules),
        "originals": originals and _originals(opened, **originals),
    }
    if opened is not None:
        return on_disk(Corpus, opened, starts, offsets, **fields)
    return Corpus(tuple(words), np.asarray(ids) - 1, offsets, **fields)


def _originals(
    store: Any,
    in_characters: bool,
    texts: Any = None,
    spans: Any = None,
    bounds: Any = None,
    shifts: Any = None,
) -> Originals:
    if store is None:
        spans = None if spans is None else np.ascontiguousarray(spans, np.int32)
        return Originals(HeldTexts.of(texts), spans, in_characters)
    whole: Originals = store.originals
    if bounds is None:
        return whole
    shifts = None if shifts is None else np.asarray(shifts, np.int64).ravel()
    return replace(whole, texts=StoredTexts(store, np.asarray(bounds, np.int64)), shifts=shifts)


def _token_lists(words: list[str], ids: Any, lengths: Any) -> Iterator[list[str]]:
    vocabulary = np.array(["", *words], object)  # R counts from 1
    for start, end in pairwise([0, *np.cumsum(lengths)]):
        yield vocabulary[ids[start:end]].tolist()


def _frame(
    names: list[str], columns: dict[str, Any], levels: Any = (), asked: str | None = None
) -> pd.DataFrame:
    series: list[pd.Series[Any]] = [pd.Series(list(x), dtype=object) for x in columns.values()]
    for at, own in enumerate(levels):
        if own:
            series[at] = series[at].where(series[at].isin(own)).astype(pd.CategoricalDtype(own))
    table = pd.concat(series, axis="columns", keys=names)
    if asked is not None:
        table = table.infer_objects()
        table.attrs["asked"] = asked
    return table


def _formula(
    variables: list[str], fixed: list[str], call: Callable[..., Any], text: str
) -> Formula:
    def terms(documents: Any) -> pd.DataFrame:
        design, names = call(documents.astype(np.float64))
        return pd.DataFrame(design, columns=names)

    return Formula(variables, fixed, terms, text)


def _sparse(values: Any, rows: Any, bounds: Any, shape: list[int]) -> Any:
    return sparse.csc_array((values, rows, bounds), shape=(shape[0], shape[1]))


def _triplets(values: Any, rows: Any, columns: Any, shape: list[int]) -> Any:
    return sparse.coo_array((values, (rows, columns)), shape=(shape[0], shape[1]))


def _counts(matrix: Any, words: Any, columns: Any, word_counts: Any, settings: Any) -> Counts:
    if settings is None:
        return as_counts(matrix, words, columns)
    counts = None if word_counts is None else np.asarray(word_counts, np.int64)
    return Counts(*checked_counts(matrix, words, columns), counts, settings or {})


def _subwords(min_n: int, max_n: int, buckets: int, trained: Any, vectors: Any) -> Subwords:
    arrays = np.array(trained, np.int32, ndmin=1), np.ascontiguousarray(vectors, np.float32)
    return Subwords(Hashing(min_n, max_n, buckets), *arrays)


def _sequences(values: Any, lengths: Any) -> list[Any]:
    return [values[start:end] for start, end in pairwise([0, *np.cumsum(lengths)])]


def _model(kind: str, state: dict[str, Any]) -> Any:
    require("torch")
    return KINDS[kind]._from_parts(thawed(state))


def _study(
    digest: str, path: str | None = None, content: Any = None, corpus: Corpus | None = None
) -> Study:
    if path is None:
        return study_from_bytes(b"".join(content), corpus)
    study = read_study(path, corpus)
    if fingerprint(study) != digest:
        raise InputError(f"{path} now holds another study. Open it again with `read_study`.")
    return study


def _own_model(call: Callable[..., Any], name: str) -> Callable[..., Embedding]:
    def train(documents: list[list[str]], seed: int) -> Embedding:
        vectors, words = call(documents, seed)
        return as_embedding(vectors, words)

    train.__name__ = name
    return train


def _own_measure(call: Callable[..., Any], name: str) -> Callable[..., Any]:
    def score(targets: Any, a: Any, b: Any) -> Any:
        return call(targets, a, b)

    score.__name__ = name
    return score


def _own_tokeniser(call: Callable[..., Any], name: str) -> Callable[..., Any]:
    def split(text: str) -> Any:
        return call(text)

    split.__name__ = name
    return split


def _own_format(call: Callable[..., Any], name: str) -> Callable[..., Any]:
    return lambda path: from_r(call(str(path)))


def _own_estimate(call: Callable[..., Any], name: str) -> Callable[..., Any]:
    return lambda trend: from_r(call(to_r(trend))).infer_objects()


_BUILDERS: dict[str, Callable[..., Any]] = {
    "answer": answer_from_json,
    "model": _model,
    "sequences": _sequences,
    "corpus": _corpus,
    "counts": _counts,
    "embedding": Embedding,
    "formula": _formula,
    "frame": _frame,
    "own_estimate": _own_estimate,
    "own_format": _own_format,
    "own_tokeniser": _own_tokeniser,
    "own_measure": _own_measure,
    "own_model": _own_model,
    "robustness": lambda table, **parts: Robustness(table.infer_objects(), **parts),
    "sparse": _sparse,
    "study": _study,
    "subwords": _subwords,
    "trend": lambda state: trend_from_json(state, "This object"),
    "triplets": _triplets,
    "token_lists": _token_lists,
}
