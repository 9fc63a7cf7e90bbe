"""Reading .rds and .RData files, and writing .rds."""

from __future__ import annotations

from typing import Any

import pandas as pd
from scipy import sparse

from pyembed._checks import one_of
from pyembed._errors import InputError, missing_file
from pyembed._files import PathLike, as_path, refuse_other_kind, staged
from pyembed.compat.text2vec._named import unnamed
from pyembed.corpus.convert import as_corpus
from pyembed.corpus.corpus import Corpus
from pyembed.counts.matrix import Counts, as_counts
from pyembed.r._convert import from_r, to_r
from pyembed.r._session import run
from pyembed.vectors.convert import as_embedding
from pyembed.vectors.embedding import Embedding


def read(path: PathLike, name: str | None = None) -> Any:
    """Read an R object. `name` picks one from an .RData file that holds several.

    >>> write_rds(pd.DataFrame({"party": ["left", "right"]}), "parties.rds")
    >>> read("parties.rds").party.tolist()
    ['left', 'right']

    An R file can hold code that runs when it is read, so read only those that you trust.

    Returns
    -------
    object
        A data frame, or a quanteda or pyembed corpus or tokens, gives a data frame; a vector, a
        series; a list, a dict or list. A matrix gives a data frame, or an array if it has no names;
        a sparse one, a SciPy array with `row_names` and `column_names`.

    See Also
    --------
    read_corpus, read_counts, read_embedding, write_rds
    """
    file = as_path(path)
    if not file.is_file():
        raise missing_file(file)
    return from_r(run("read_plain", str(file), to_r(name)))


def read_corpus(
    path: PathLike, name: str | None = None, text: str = "text", time: Any = None, **options: Any
) -> Corpus:
    """Read a data frame, texts, token lists, or a quanteda or pyembed corpus or tokens.

    >>> write_rds(pd.DataFrame({"text": ["She flies."], "year": [1950]}), "speeches.rds")
    >>> read_corpus("speeches.rds")
    <Corpus: 1 document, 2 tokens, 2 distinct words, 1950 to 1950>

    The other arguments are those of `as_corpus`.

    Returns
    -------
    Corpus
        The documents, with their variables.

    See Also
    --------
    read, read_counts
    """
    content = read(path, name)
    if isinstance(content, dict):
        content = pd.DataFrame({"doc_id": list(content), text: [*map(list, content.values())]})
    if sparse.issparse(content):
        raise InputError(f"{path} holds counts, whose words have no order. Use `read_counts`.")
    return as_corpus(content, text, time, **options)


def read_embedding(path: PathLike, name: str | None = None) -> Embedding:
    """Read a matrix with the words as its row names, or a pyembed embedding or word2vec model.

    >>> write_rds(as_embedding([[1, 0], [0, 1]], ["she", "he"]), "vectors.rds")
    >>> list(read_embedding("vectors.rds").words)
    ['she', 'he']

    Returns
    -------
    Embedding
        The words and their vectors.

    See Also
    --------
    read, write_rds
    """
    content = read(path, name)
    if isinstance(content, pd.DataFrame) and pd.api.types.is_string_dtype(content.iloc[:, 0]):
        content = content.set_index(content.columns[0])
    if not isinstance(content, pd.DataFrame) or isinstance(content.index, pd.RangeIndex):
        raise InputError(f"{path} holds no matrix with words as its row names. Check `name`.")
    return as_embedding(content)


def read_counts(path: PathLike, name: str | None = None, *, documents: str = "rows") -> Counts:
    """Read a co-occurrence matrix, or a document-feature matrix such as quanteda's dfm.

    >>> write_rds(as_counts([[0, 2], [2, 0]], ["she", "flies"], ["she", "flies"]), "tcm.rds")
    >>> list(read_counts("tcm.rds").words)
    ['she', 'flies']

    Set `documents` to "columns" if the file's matrix has a row for each word.

    Returns
    -------
    Counts
        With one row a word.

    See Also
    --------
    read, read_corpus
    """
    content = read(path, name)
    if not (sparse.issparse(content) or isinstance(content, pd.DataFrame)):
        raise InputError(f"{path} holds no matrix with names. Check `name`.")
    values, rows, columns = unnamed(content, "matrix")
    if rows is not None and rows == columns:
        return as_counts(values, rows, columns)
    in_rows = one_of(documents, "documents", ("rows", "columns")) == "rows"
    if (words := columns if in_rows else rows) is None:
        raise InputError(f"The words of the matrix in {path} have no names. Check `documents`.")
    return as_counts(values.T if in_rows else values, words)


def write_rds(x: Any, path: PathLike) -> None:
    """Write a file that R's `readRDS` opens, with no need of Python or pyembed.

    >>> write_rds(as_embedding([[1, 0], [0, 1]], ["she", "he"]), "vectors.rds")

    An embedding becomes a matrix of its vectors with row names, a table a data frame, counts a
    sparse Matrix, and a Trend a list of its tables and settings.

    See Also
    --------
    read, call
    """
    refuse_other_kind(path, "an .rds file", lambda file: file.suffix.lower() == ".rds")
    value = to_r(x)
    with staged(path) as partial:
        run("write_rds", value, str(partial))
