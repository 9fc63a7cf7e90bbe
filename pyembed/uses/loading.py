"""A pretrained encoder, from a model hub or a folder."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from huggingface_hub.utils.tqdm import enable_progress_bars
from transformers.utils import logging
from transformers.utils.hub import cached_file

from pyembed._errors import InputError, quoted

_MODEL_FILES = ".safetensors", ".bin", ".json", ".txt", ".model"


class Loaded(NamedTuple):
    tokenizer: Any
    model: Any
    revision: str
    layer: int  # the last that the model has been left with
    precision: str


def load(
    name: str, revision: str | None, masked: bool, layer: int | None, precision: str
) -> Loaded:
    """`layer` is the last that is needed; None takes the middle one. "auto" prefers bfloat16."""
    files = _files_in(Path(name)) if Path(name).is_dir() else []
    if files and revision is not None:
        raise InputError(f"{name} is a folder, which has no other `revision`. Leave that out.")
    state = tuple((x, x.stat().st_size, x.stat().st_mtime_ns) for x in files)
    return _loaded(name, revision, masked, layer, precision, state)


def _files_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.suffix in _MODEL_FILES)


@lru_cache(maxsize=2)
def _loaded(
    name: str,
    revision: str | None,
    masked: bool,
    layer: int | None,
    precision: str,
    files: tuple[Any, ...],
) -> Loaded:
    options: dict[str, Any] = {"revision": revision or "main", "trust_remote_code": False}
    kind: Any = transformers.AutoModelForMaskedLM if masked else transformers.AutoModel
    try:
        with _quietly():
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
            model, report = kind.from_pretrained(
                name, dtype=torch.float32, output_loading_info=True, **options
            )
    except Exception as error:  # the hub, the files and the model's code each have their own kinds
        raise _not_loaded(name, masked, error) from None
    # Weights that the files lack are drawn at random, and would give scores that mean nothing.
    if lacking := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise InputError(
            f"The encoder {name} has no weights for {quoted(lacking, 2)}. "
            + ("It cannot fill in a masked word, so set `model` to contextual, or choose" * masked)
            + ("Choose" * (not masked))
            + " another `encoder`."
        )
    if not tokenizer.is_fast or model.config.is_encoder_decoder or len(tokenizer) < 10:
        raise InputError(
            f"{name} is not an encoder of BERT's kind with a tokenizer that tells where each piece "
            "stands in the text. Choose another `encoder`."
        )
    if masked and not _ends_in_one_layer(model.eval(), tokenizer):
        raise InputError(
            f"{name} fills in a masked word in another way than BERT does. Set `model` to "
            "contextual, or choose another `encoder`."
        )
    if model.config.model_type == "deberta":  # whose attention overflows in bfloat16
        if precision == "bfloat16":
            raise InputError(f"{name} cannot compute in bfloat16. Leave out `precision`.")
        precision = "float32"
    layer = _cut(model.eval(), tokenizer, name, masked, layer)
    if precision != "float32":
        precision = "bfloat16"
        for module in model.base_model.modules():
            if isinstance(module, torch.nn.Linear):  # once, where autocast would for every batch
                module.to(torch.bfloat16)
    found = _digest([file for file, _, _ in files]) if files else _commit(name, revision)
    return Loaded(tokenizer, model, found, layer, precision)


def _ends_in_one_layer(model: Any, tokenizer: Any) -> bool:
    """The cache keeps what the output layer gets, so nothing may come after that."""
    output = model.get_output_embeddings()
    if tokenizer.mask_token is None or not isinstance(output, torch.nn.Linear):
        return False
    seen: list[torch.Tensor] = []
    with output.register_forward_hook(lambda _, __, x: seen.append(x.clone())), torch.no_grad():
        logits = model(torch.tensor([tokenizer(f"a {tokenizer.mask_token}").input_ids])).logits
    return len(seen) == 1 and torch.equal(seen[0], logits)


def _not_loaded(name: str, masked: bool, error: Exception) -> InputError:
    if "trust_remote_code" in str(error):
        return InputError(
            f"The encoder {name} brings code of its own, which pyembed never runs. Choose another "
            "`encoder`."
        )
    if masked and "Unrecognized configuration" in str(error):
        return InputError(f"{name} cannot fill in a masked word. Choose another `encoder`.")
    cause = str(error).strip().partition("\n")[0][:300].rstrip(".")
    return InputError(
        f"The encoder {name} could not be loaded: {cause}. Check its name. Without internet, set "
        "`encoder` to a folder that holds a copy."
    )


def _cut(model: Any, tokenizer: Any, name: str, masked: bool, layer: int | None) -> int:
    """Drop the layers above the one that is read."""
    n_layers = int(model.config.num_hidden_layers)
    if masked:
        return n_layers
    layer = (n_layers + 1) // 2 if layer is None else layer
    if layer > n_layers:
        raise InputError(f"`layer` is {layer}, but {name} has {n_layers}.")
    stacks = (x for x in model.modules() if isinstance(x, torch.nn.ModuleList))
    if (stack := next((x for x in stacks if len(x) == n_layers), None)) is not None:
        ids = torch.tensor([tokenizer("a word").input_ids])

        def states() -> Any:
            with torch.no_grad():
                return model(input_ids=ids, output_hidden_states=True).hidden_states[layer]

        whole, following = states(), list(stack[layer : layer + 1])
        del stack[layer:]
        # Some, such as ModernBERT, give their last layer only after a final norm.
        if not torch.allclose(states(), whole, atol=1e-5):
            stack.extend(following)
    return layer


def _commit(name: str, revision: str | None) -> str:
    """The hub's files are kept in a folder that is named after their commit."""
    file = cached_file(name, "config.json", revision=revision, local_files_only=True)
    return Path(str(file)).parent.name


def _digest(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return f"sha256:{digest.hexdigest()[:40]}"


@contextmanager
def _quietly() -> Iterator[None]:
    """transformers lists the weights that a task leaves unused, and has a bar for reading them.

    A download keeps its bar.
    """
    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    if has_bars:
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        enable_progress_bars()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()  # type: ignore[no-untyped-call]
