"""Writing vector files."""

from __future__ import annotations

from pathlib import Path

from pyembed._checks import one_of
from pyembed._errors import InputError, collected_warnings, quoted, warn
from pyembed._files import PathLike, as_path, format_suffix, refuse_other_kind, replacing
from pyembed._parallel import progress_bar
from pyembed.vectors.embedding import Embedding, require_embedding
from pyembed.vectors.native import write_native
from pyembed.vectors.read import read_embedding

FORMATS = ("pyembed", "word2vec", "word2vec_binary", "glove")
_KIND = "a file of word vectors"
_FORMAT_OF_SUFFIX = {".pyembed": "pyembed", ".bin": "word2vec_binary"}


def write_embedding(
    embedding: Embedding, path: PathLike, format: str | None = None, *, progress: bool = True
) -> None:
    """Write words and vectors, in UTF-8. Reading them back gives the same numbers.

    Only pyembed's own format keeps context vectors, n-grams, counts, loss and settings.

    >>> import pyembed as pe
    >>> toy = pe.as_embedding([[1, 0], [0, 1], [0.8, 0.6]], ["she", "he", "nurse"])
    >>> pe.write_embedding(toy, "vectors.bin")
    >>> pe.read_embedding("vectors.bin")
    <Embedding: 3 words, 2 dimensions>

    Parameters
    ----------
    path : str or path
        A name that ends in .gz, .bz2 or .xz is compressed. Only a file of vectors is replaced.
    format : {"pyembed", "word2vec", "word2vec_binary", "glove"}, optional
        By default pyembed's own for a .pyembed file, binary for .bin, and otherwise word2vec text.
        GloVe is the same text without its header.

    See Also
    --------
    read_embedding, write_projector
    """
    words, vectors = require_embedding(embedding).words, embedding.vectors
    if format is None:
        format = _FORMAT_OF_SUFFIX.get(format_suffix(as_path(path)), "word2vec")
    if one_of(format, "format", FORMATS) == "pyembed":
        refuse_other_kind(path, _KIND, _holds_vectors)
        write_native(embedding, path)
        return
    if embedding.subwords is not None:
        warn(f"The {format} format has no n-grams. To keep them for unseen words, write .pyembed.")
    binary = format == "word2vec_binary"
    separators = set("\n\r\t " if binary else "\n\r\t")
    unwritable = [
        word for word in words if not word or word != word.strip(" ") or separators & set(word)
    ]
    if unwritable:
        raise InputError(
            f"The {format} format cannot hold the words {quoted(unwritable)}. "
            "Replace their spaces and line breaks, for example with underscores, or write .pyembed."
        )
    refuse_other_kind(path, _KIND, _holds_vectors)
    numbers = " ".join(["%.9g"] * embedding.dim)  # nine digits tell every float32 apart
    with (
        replacing(path) as stream,
        progress_bar("Writing", "words", progress, items=words) as bar,
    ):
        if format != "glove":
            stream.write(f"{len(words)} {embedding.dim}\n".encode())
        for word, row in zip(bar, vectors.astype("<f4", copy=False), strict=True):
            body = row.tobytes() if binary else (numbers % tuple(row.tolist())).encode()
            stream.write(word.encode() + b" " + body + b"\n")


def _holds_vectors(file: Path) -> bool:
    try:
        with collected_warnings():
            read_embedding(file, limit=5, progress=False)
    except InputError:
        return False
    return True
