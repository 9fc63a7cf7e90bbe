"""What a corpus holds, and how the rest of pyembed reads it. `corpus.py` adds the user's verbs.

Besides the attributes in the help of `Corpus`, other code may use these:

    token_ids, starts, ends   Document i is `token_ids[starts[i]:ends[i]]`. Unlike `ids`, this
                              copies nothing from a store, of which it may hold all the tokens.
    digest                    A checksum of the words, the tokens and the weights.
    rules, originals          How the texts were tokenised, and the texts themselves.
    days, cluster, table      The dates within the year, the default cluster, and the variables.
    store, in_store           For a corpus on disk.
    pads                      The ids that stand for no word.

The functions below read tokens by their places in `ids`, and make one corpus from another.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed.corpus.days import dates_of
from pyembed.corpus.originals import Integers, Originals
from pyembed.corpus.store import TOKENS_AT_ONCE, Store, are_below, content_digest, id_blocks
from pyembed.tokenising.language import Rules

PAD = "<padding>"  # holds the place of a token that quanteda removed, and is never counted


@dataclass(frozen=True, eq=False, repr=False)
class CorpusBase:
    words: tuple[str, ...]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    years: NDArray[np.float64]
    metadata: pd.DataFrame
    last_years: NDArray[np.float64] | None = None
    days: NDArray[np.int16] | None = None  # within the year, in the codes of days.py
    cluster: str | None = None  # the column that studies resample by default
    rules: Rules | None = None
    originals: Originals | None = None
    weights: NDArray[np.float64] | None = None

    store: ClassVar[Any] = None  # set in a corpus on disk
    in_store: ClassVar[Any] = None  # in a part of a store: where each document starts there

    def __post_init__(self) -> None:
        # Kernels index with these arrays unchecked, so they are checked here and then locked.
        self._lock(ids=np.int32)
        self._check_documents(len(self.ids))
        if not all(are_below(block, len(self.words)) for block in id_blocks(self.ids)):
            raise _misfit()

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name != "ids" or self.store is None:
                raise AttributeError(f"'Corpus' object has no attribute {name!r}")
            if self.in_store is None:
                return self.store.checked_ids()
            vars(self)["ids"] = np.concatenate([np.zeros(0, np.int32), *blocks_of(self)])
            return self.ids

    def __getstate__(self) -> dict[str, Any]:
        # The store has these, and its words include those of documents that a subset lacks.
        in_store = () if self.store is None else ("words", "ids")
        return {name: value for name, value in vars(self).items() if name not in in_store}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # In earlier pickles, the names of the interface start with an underscore.
        vars(self).update({name.removeprefix("_"): value for name, value in state.items()})
        if self.store is not None:
            vars(self)["words"] = self.store.words

    def __len__(self) -> int:
        return self.n_documents

    @property
    def n_documents(self) -> int:
        return len(self.offsets) - 1

    @property
    def n_tokens(self) -> int:
        return int(self.offsets[-1])

    @property
    def dates(self) -> NDArray[np.datetime64]:
        """Each document's date, or NaT where its month or day is not known."""
        return dates_of(self.years, self.days)

    @property
    def token_ids(self) -> NDArray[np.int32]:
        return self.ids if self.store is None else self.store.checked_ids()

    @property
    def starts(self) -> Integers:
        return self.offsets[:-1] if self.in_store is None else self.in_store

    @cached_property
    def ends(self) -> Integers:
        return self.offsets[1:] if self.in_store is None else self.starts + np.diff(self.offsets)

    @cached_property
    def digest(self) -> str | None:
        if self.store is not None and self.in_store is None:
            of_text: str | None = self.store.digest
        else:
            of_text = content_digest(self.words, blocks_of(self), self.offsets)
        if self.weights is None:
            return of_text
        return hashlib.sha256(str(of_text).encode() + self.weights.tobytes()).hexdigest()

    @property
    def is_of_ngrams(self) -> bool:
        return self.rules is not None and self.rules.ngrams > 0

    @cached_property
    def pads(self) -> list[int]:
        return [self.words.index(PAD)] if PAD in self.words else []

    @property
    def table(self) -> pd.DataFrame:
        # Unlike `metadata`, it has a row for each document even where there is no column.
        return self.metadata.reset_index(drop=True).reindex(range(self.n_documents))

    def _lock(self, **types: type) -> None:
        for name, dtype in types.items():
            array: NDArray[Any] = np.ascontiguousarray(getattr(self, name), dtype)
            if dtype is np.float64:  # R's NA has other bits, which would hash otherwise and warn
                array = np.where(np.isnan(array), np.nan, array)
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    def _check_documents(self, n_tokens: int) -> None:
        self._lock(offsets=np.int64, years=np.float64)
        if self.last_years is None or np.array_equal(self.last_years, self.years, equal_nan=True):
            object.__setattr__(self, "last_years", None)
        else:
            self._lock(last_years=np.float64)
        offsets, last = self.offsets, self.years if self.last_years is None else self.last_years
        if not (
            offsets.shape == (len(self.years) + 1,) == (len(last) + 1,)
            and (offsets[0], offsets[-1]) == (0, n_tokens)
            and (offsets[1:] >= offsets[:-1]).all()
        ):
            raise _misfit()
        if self.weights is not None:
            self._lock(weights=np.float64)
            is_valid = np.isfinite(self.weights) & (self.weights >= 0)
            if self.weights.shape != self.years.shape or not is_valid.all():
                raise _misfit()


AnyCorpus = TypeVar("AnyCorpus", bound=CorpusBase)


def ids_at(corpus: CorpusBase, positions: Integers) -> NDArray[np.int32]:
    if corpus.in_store is not None:
        documents = np.searchsorted(corpus.offsets, positions, side="right") - 1
        positions = positions + corpus.starts[documents] - corpus.offsets[documents]
    return corpus.token_ids[positions]


def ids_between(corpus: CorpusBase, first: int, end: int) -> NDArray[np.int32]:
    if corpus.in_store is None:
        return corpus.ids[first:end]
    rows = np.arange(*np.searchsorted(corpus.offsets, [first + 1, end]) - [1, 0])
    low, high = (corpus.offsets[x].clip(first, end) for x in (rows, rows + 1))
    shifts = corpus.starts[rows] - corpus.offsets[rows]
    return corpus.token_ids[np.arange(first, end) + np.repeat(shifts, high - low)]


def blocks_of(corpus: CorpusBase) -> Iterator[NDArray[np.int32]]:
    """`ids`, a part at a time."""
    size = TOKENS_AT_ONCE if corpus.in_store is None else TOKENS_AT_ONCE // 8
    for first in range(0, corpus.n_tokens, size):
        yield ids_between(corpus, first, min(first + size, corpus.n_tokens))


def replaced(corpus: AnyCorpus, **changes: Any) -> AnyCorpus:
    """Like `dataclasses.replace`. Without new `ids`, a store stays on disk."""
    own = {x.name: getattr(corpus, x.name) for x in fields(corpus) if x.name != "ids"}
    if corpus.store is None or "ids" in changes:
        if "ids" not in changes:
            own["ids"] = corpus.ids
        return type(corpus)(**(own | changes))
    del own["words"]
    return on_disk(type(corpus), corpus.store, **({"starts": corpus.in_store} | own | changes))


def on_disk(
    kind: type[AnyCorpus], store: Store, starts: Any = None, offsets: Any = None, **variables: Any
) -> AnyCorpus:
    """Leave out `ids`, which `__getattr__` has the store check when they are first used."""
    corpus = object.__new__(kind)
    vars(corpus).update(variables, store=store, words=store.words)
    if starts is None:
        vars(corpus).update(offsets=store.offsets)
        corpus._check_documents(len(store.unchecked_ids))
        return corpus
    vars(corpus).update(offsets=offsets, in_store=starts)
    corpus._lock(in_store=np.int64)
    corpus._check_documents(offsets[-1])
    if len(starts) != len(corpus) or not (
        corpus.starts.min() >= 0 and corpus.ends.max() <= store.offsets[-1]
    ):
        raise _misfit()
    return corpus


def _misfit() -> InputError:
    return InputError(
        "This corpus's words, ids, offsets, years and weights do not fit together. "
        "Make it again with `read_corpus` or `as_corpus`."
    )
