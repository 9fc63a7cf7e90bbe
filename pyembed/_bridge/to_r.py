"""Results in the form that the R package reads."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, fields
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from pyembed._bridge.answers import answer_parts
from pyembed._bridge.state import frozen
from pyembed._errors import InputError
from pyembed.bias.weat import WeatResult
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.originals import StoredTexts
from pyembed.corpus.parts import all_spans
from pyembed.counts.matrix import Counts
from pyembed.figures.count_layout import CountLayout
from pyembed.figures.senses_layout import SenseLayout
from pyembed.figures.word_map import MapLayout
from pyembed.report import text
from pyembed.report.curve import curve_layout
from pyembed.report.layout import Layout
from pyembed.report.scatter import scatter_points
from pyembed.results.answers import Answer
from pyembed.results.comparison import Comparison
from pyembed.results.dimensions import Dimensions
from pyembed.results.robustness import Robustness
from pyembed.results.trend import Trend
from pyembed.study.study import Study, fingerprint, study_bytes
from pyembed.tasks.classifier import Classifier
from pyembed.tasks.language_model import LanguageModel
from pyembed.trend.saving import trend_json
from pyembed.vectors.embedding import Embedding
from pyembed.vectors.subwords import Subwords

_LONGEST_RAW = 2**30  # bytes; reticulate counts them in 32 bits


class Handle(NamedTuple):
    """Marks a value that stays in Python."""

    value: Any


def to_r(value: Any) -> Any:
    if isinstance(value, Handle):
        return value.value
    if isinstance(value, pd.DataFrame):
        columns = [_column(column) for _, column in value.items()]
        table = {"_kind": "table", "names": list(value), "columns": columns, "rows": len(value)}
        if "dropped" in value.attrs:
            dropped = pd.DataFrame(value.attrs["dropped"], columns=["word", "list", "reason"])
            table["dropped"] = to_r(dropped)
        for name in (name for name in ("checks", "matches") if name in value.attrs):
            table[name] = to_r(pd.DataFrame(value.attrs[name]))
        return table | {x: to_r(value.attrs[x]) for x in ("settings", "asked") if x in value.attrs}
    if isinstance(value, dict):
        return {str(name): to_r(part) for name, part in value.items()}
    if sparse.issparse(value):
        return _sparse(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, int) and abs(value) >= 2**31:
        return float(value)  # R's integers have 32 bits
    for kind, parts in _PARTS.items():
        if isinstance(value, kind):
            return {"_kind": kind.__name__, **to_r(parts(value))}
    return value


def _sparse(matrix: Any) -> dict[str, Any]:
    if matrix.nnz >= 2**31:
        raise InputError(f"R cannot hold a matrix of {matrix.nnz:,} cells. Raise `min_count`.")
    columns = matrix.tocsc()
    rows, bounds = (x.astype(np.int32, copy=False) for x in (columns.indices, columns.indptr))
    parts = {"values": columns.data, "rows": rows, "bounds": bounds, "shape": list(matrix.shape)}
    return {"_kind": "sparse", **parts}


def _column(column: pd.Series[Any]) -> dict[str, Any]:
    missing = column.isna().to_numpy()
    kind, values = "character", None
    inferred = pd.api.types.infer_dtype(column, skipna=True)
    if inferred == "boolean":
        kind, values = "logical", column.to_numpy(bool, na_value=False)
    elif inferred in ("integer", "floating", "mixed-integer-float"):
        values = column.to_numpy(np.float64, na_value=0)
        fits = inferred == "integer" and np.abs(values).max(initial=0) < 2**31
        kind = "integer" if fits else "double"
    elif inferred in ("date", "datetime", "datetime64"):
        clocks = (
            getattr(each, "hour", 0) or getattr(each, "minute", 0) for each in column[~missing]
        )
        kind = "character" if any(clocks) else "date"
    texts = values if values is not None else [str(cell) for cell in column]
    return {"kind": kind, "values": texts, "missing": missing}


def _fields(result: Any) -> dict[str, Any]:
    return {each.name: getattr(result, each.name) for each in fields(result) if each.name[0] != "_"}


def _corpus_parts(corpus: Corpus) -> dict[str, Any]:
    """The tokens of a store stay on disk, and R keeps the way to them."""
    store = corpus.store
    return {
        # R's saved objects must not list the words of documents that a subset lacks.
        "words": list(corpus.words) if corpus.in_store is None else None,
        "ids": corpus.ids + 1 if store is None else None,
        "offsets": corpus.offsets.astype(np.float64),
        **{name: getattr(corpus, name) for name in ("years", "metadata", "last_years", "weights")},
        "store": store and {"folder": str(store.folder), "digest": store.digest},
        "starts": _doubles(corpus.in_store),
        "days": None if corpus.days is None else corpus.days.astype(np.int32),
        "cluster": corpus.cluster,
        "rules": corpus.rules and corpus.rules.json(),
        "originals": _original_parts(corpus),
    }


def _original_parts(corpus: Corpus) -> dict[str, Any] | None:
    if (originals := corpus.originals) is None:
        return None
    parts: dict[str, Any] = {"in_characters": originals.in_characters}
    if corpus.store is None:
        # R's strings cannot hold a zero byte.
        parts["texts"] = [originals.texts[row].replace("\0", " ") for row in range(len(corpus))]
        parts["spans"] = None if originals.spans is None else all_spans(corpus)
    elif corpus.in_store is not None and isinstance(originals.texts, StoredTexts):
        parts |= {"bounds": _doubles(originals.texts.bounds), "shifts": _doubles(originals.shifts)}
    return parts


def _doubles(array: Any) -> Any:
    return None if array is None else np.asarray(array).astype(np.float64, "F")


def _embedding_parts(embedding: Embedding) -> dict[str, Any]:
    names = "vectors", "context_vectors", "biases", "counts"
    arrays = {name: _doubles(getattr(embedding, name)) for name in names}
    others = {name: getattr(embedding, name) for name in ("subwords", "loss", "settings")}
    return {"words": embedding.words, **arrays, **others}


def _subword_parts(subwords: Subwords) -> dict[str, Any]:
    arrays = {"trained": np.asarray(subwords.trained), "vectors": _doubles(subwords.vectors)}
    return {**subwords.hashing._asdict(), **arrays}


def _model_parts(model: Classifier | LanguageModel) -> dict[str, Any]:
    shown = {"words": model.words, "settings": model.settings, "history": asdict(model.history)}
    labels = {"labels": model.labels} if isinstance(model, Classifier) else {}
    return {**shown, **labels, "state": frozen(model._parts())}


def _trend_parts(trend: Trend) -> dict[str, Any]:
    """With these, R prints and draws a saved trend without starting Python."""
    return {
        **_fields(trend),
        "passages": trend.passages.assign(document=trend.passages.document + 1),
        "summary": trend.summary(),
        "matches": trend.matches,
        "text": {"heading": text.heading(trend), "footnotes": text.footnotes(trend)},
        "layout": Layout.of(trend),
        "state": trend_json(trend),
        "held": None if trend._source is None else Handle(trend),
    }


def _study_parts(study: Study) -> dict[str, Any]:
    """R keeps the file's name or, so that `saveRDS` needs no file, its content."""
    state: dict[str, Any] = {"digest": fingerprint(study)}
    if study.path is None:
        content = memoryview(study_bytes(study))
        starts = range(0, len(content), _LONGEST_RAW)
        state["content"] = [bytearray(content[at : at + _LONGEST_RAW]) for at in starts]
    else:
        state["path"] = str(study.path)
    shown = {name: getattr(study, name) for name in ("periods", "words", "settings", "resampled")}
    return {**shown, "text": repr(study), "state": state}


_PARTS: dict[type, Callable[[Any], dict[str, Any]]] = {
    Classifier: _model_parts,
    LanguageModel: _model_parts,
    Corpus: _corpus_parts,
    Counts: lambda counts: {**_fields(counts), "word_counts": _doubles(counts.word_counts)},
    MapLayout: _fields,
    Subwords: _subword_parts,
    Embedding: _embedding_parts,
    Study: _study_parts,
    Trend: _trend_parts,
    Answer: lambda answer: {**answer_parts(answer), "held": Handle(answer)},
    Robustness: lambda each: {**_fields(each), "curve": curve_layout(each.table, each.varied)},
    Layout: _fields,
    CountLayout: _fields,
    SenseLayout: _fields,
    Comparison: lambda each: {**_fields(each), "points": scatter_points(each.table, each.words)},
    WeatResult: _fields,
    Dimensions: lambda each: {**_fields(each), **_fields(each._layout)},
}
