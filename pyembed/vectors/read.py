"""Reading a vector file of any format."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pyembed._checks import flag
from pyembed._errors import InputError
from pyembed._files import PathLike, as_path, codec_name
from pyembed._unpacking import open_bytes
from pyembed.vectors import fasttext_model, native
from pyembed.vectors.embedding import Embedding
from pyembed.vectors.histwords import is_histwords
from pyembed.vectors.layout import SAMPLE_BYTES, find_layout
from pyembed.vectors.matrix_file import matrix_dialect, read_matrix
from pyembed.vectors.rows import read_rows
from pyembed.vectors.selection import Selection


def read_embedding(
    path: PathLike,
    *,
    limit: int | None = None,
    words: Iterable[str] | None = None,
    encoding: str = "utf-8",
    progress: bool = True,
) -> Embedding:
    r"""Read word2vec text or binary, GloVe, fastText's .vec or .bin, CSV or pyembed's own format.

    The content tells the format, and whether it is compressed. If a word appears twice, its first
    vector is kept, with a warning.

    >>> from pathlib import Path
    >>> import pyembed as pe
    >>> _ = Path("vectors.txt").write_text("she 1 0\nhe 0 1\n")
    >>> pe.read_embedding("vectors.txt")
    <Embedding: 2 words, 2 dimensions>

    Parameters
    ----------
    path : str or path
        One file of a zip archive is named like ``glove.6B.zip/glove.6B.50d.txt``.
    limit : int, optional
        Read only this many rows. Published files list the commonest words first.
    words : list of str, optional
        Keep only these words, in the file's order. A warning names those it lacks.
    encoding : str
        That of the words.
    progress : bool
        Whether work that lasts over two seconds shows a bar.

    Returns
    -------
    Embedding
        The words and their vectors, in the file's order.

    See Also
    --------
    write_embedding, load_pretrained, read_histwords
    """
    file, progress = as_path(path), flag(progress, "progress")
    selection = Selection(limit, words, encoding)
    codec_name(encoding)
    if is_histwords(file):
        raise InputError(f"{file} holds one embedding a decade. Read it with `read_histwords`.")
    with open_bytes(file) as stream:
        sample = stream.read(SAMPLE_BYTES)
    if sample.startswith(native.SIGNATURE):
        return native.read_native(file, selection)
    if sample.startswith(fasttext_model.SIGNATURE):
        return fasttext_model.read_fasttext_model(file, selection, encoding, progress)
    if re.match(rb"\x80[\x02-\x05]", sample):
        raise InputError(
            f"{file} is a Python pickle, as gensim's `save` writes. Opening one can run any code, "
            "so pyembed never does. If you trust it, load it with gensim, then use `as_embedding`."
        )
    if (dialect := matrix_dialect(sample, encoding)) is not None:
        return read_matrix(file, dialect, selection, encoding, progress)
    return read_rows(find_layout(file, sample, encoding), selection, encoding, progress)
