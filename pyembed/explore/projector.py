"""Files for the TensorFlow Embedding Projector."""

from __future__ import annotations

import os
from collections.abc import Iterable

import numpy as np

from pyembed._checks import strings, whole_number
from pyembed._errors import InputError, quoted
from pyembed._files import PathLike, own_folder, replacing
from pyembed.vectors.embedding import Embedding, require_embedding

_VECTORS, _WORDS, _CONFIG = "vectors.tsv", "metadata.tsv", "projector_config.pbtxt"
_SETTINGS = f'embeddings {{ tensor_path: "{_VECTORS}" metadata_path: "{_WORDS}" }}\n'.encode()


def write_projector(
    embedding: Embedding,
    folder: PathLike,
    *,
    words: Iterable[str] | None = None,
    limit: int | None = None,
) -> None:
    """Write vectors.tsv and metadata.tsv, to load at projector.tensorflow.org.

    TensorBoard opens the folder too. `words`, or the first `limit` words, picks what to write; the
    projector is slow past about 10,000.

    >>> import pyembed as pe
    >>> toy = pe.as_embedding([[1, 0], [0, 1], [0.8, 0.6]], ["she", "he", "nurse"])
    >>> pe.write_projector(toy, "projector")

    See Also
    --------
    plot_words, write_embedding
    """
    chosen = require_embedding(embedding).words if words is None else strings(words, "words")
    chosen = chosen[: None if limit is None else whole_number(limit, "limit")]
    # The projector skips blank lines, and takes a tab for a second column.
    if unfit := [word for word in chosen if not word.strip() or set(word) & set("\t\r\n")]:
        raise InputError(f"The projector cannot show {quoted(unfit)}. Leave them out of `words`.")
    vectors, destination = embedding[chosen], own_folder(folder, "folder")
    config = destination / _CONFIG
    taken = [x for x in (_VECTORS, _WORDS, _CONFIG) if os.path.lexists(destination / x)]
    if taken and not (config.is_file() and config.read_bytes() == _SETTINGS):
        raise InputError(
            f"{destination} holds {quoted(taken)}, which `write_projector` did not write. Choose "
            "another `folder`."
        )
    with replacing(config) as stream:  # first, since it marks the others as ours
        stream.write(_SETTINGS)
    with replacing(destination / _VECTORS) as stream:
        np.savetxt(stream, vectors, "%.9g", "\t")
    with replacing(destination / _WORDS) as stream:
        stream.write("".join(f"{word}\n" for word in chosen).encode())
