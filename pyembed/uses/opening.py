"""Opening an encoder, which is what first imports torch."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyembed._extras import require
from pyembed._files import PathLike
from pyembed._parallel import worker_count
from pyembed.uses.encodings import Encodings
from pyembed.uses.options import EncoderOptions

if TYPE_CHECKING:
    from pyembed.uses.encoder import Encoder


def open_encoder(options: EncoderOptions, cache: PathLike | None, workers: Any) -> Encoder:
    encodings, n_workers = Encodings(cache), worker_count(workers)
    require("torch")
    require("transformers")
    from pyembed.uses.encoder import Encoder  # torch is slow to load

    return Encoder(options, encodings, n_workers)
