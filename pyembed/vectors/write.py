"""Writing vectors in the formats that other programs read."""

from __future__ import annotations

from pyembed._checks import one_of
from pyembed._errors import InputError, quoted
from pyembed._files import PathLike, as_path, format_suffix, replacing
from pyembed._parallel import progress_bar
from pyembed.vectors.embedding import Embedding, require_embedding

FORMATS = ("word2vec", "word2vec_binary", "glove")


def write_embedding(
    embedding: Embedding, path: PathLike, format: str | None = None, *, progress: bool = True
) -> None:
    """Write words and vectors, in UTF-8. Reading them back gives the same numbers.

    These formats have no room for context vectors, counts, loss or settings.

    Parameters
    ----------
    path : str or path
        A name that ends in .gz, .bz2 or .xz is compressed.
    format : {"word2vec", "word2vec_binary", "glove"}, optional
        By default binary for a .bin file, and otherwise word2vec text. GloVe is the same text
        without its header.
    """
    words, vectors = require_embedding(embedding).words, embedding.vectors
    if format is None:
        format = "word2vec_binary" if format_suffix(as_path(path)) == ".bin" else "word2vec"
    binary = one_of(format, "format", FORMATS) == "word2vec_binary"
    separators = set("\n\r\t " if binary else "\n\r\t")
    unwritable = [
        word for word in words if not word or word != word.strip(" ") or separators & set(word)
    ]
    if unwritable:
        raise InputError(
            f"The {format} format cannot hold the words {quoted(unwritable)}. "
            "Replace their spaces and line breaks, for example with underscores."
        )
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
