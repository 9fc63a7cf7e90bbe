"""Raw texts to token ids, inside a model or before it."""

from __future__ import annotations

import string
from collections import Counter
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np
import torch
from numpy.typing import NDArray

from pyembed._checks import strings
from pyembed._errors import InputError, quoted
from pyembed.neural._config import Flag, OptionalCount, among, optional
from pyembed.neural._flow import Flow, Pass, Shape
from pyembed.neural.layers._base import Layer, Node
from pyembed.neural.preprocessing import pad_sequences, read_texts

_UNKNOWN = "[UNK]"
_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_STANDARDS = "lower_and_strip_punctuation", "lower", "strip_punctuation"


@dataclass(eq=False, repr=False)
class TextVectorization(Layer):
    """Learn the words with `adapt`. Id 0 is padding and 1 is an unknown word.

    As in Keras, only ASCII letters are lowered and only ASCII punctuation is removed. The modes
    that give one column a word have no padding, so the unknown word comes first.
    """

    max_tokens: OptionalCount = None
    standardize: Annotated[str | None, optional(among(*_STANDARDS))] = _STANDARDS[0]
    split: Annotated[str, among("whitespace", "character")] = "whitespace"
    _: KW_ONLY
    output_mode: Annotated[str, among("int", "multi_hot", "binary", "count")] = "int"
    output_sequence_length: OptionalCount = None
    pad_to_max_tokens: Flag = False
    vocabulary: Annotated[list[str] | None, optional(strings)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._special = ["", _UNKNOWN] if self.output_mode == "int" else [_UNKNOWN]
        if self.output_sequence_length and self.output_mode != "int":
            raise InputError("`output_sequence_length` needs `output_mode` 'int'. Leave it out.")
        if self.pad_to_max_tokens and self.max_tokens is None:
            raise InputError("`pad_to_max_tokens` needs `max_tokens`. Give that too.")
        if (self.max_tokens or np.inf) <= len(self._special):
            raise InputError(f"`max_tokens` must be more than {len(self._special)}.")
        if self.vocabulary is not None:
            self.set_vocabulary(self.vocabulary)

    def __call__(self, *inputs: Any) -> Any:
        """Join the layer to an `Input`, or turn texts into an array at once."""
        first = inputs[0][0] if isinstance(inputs[0], list | tuple) and inputs[0] else inputs[0]
        return super().__call__(*inputs) if isinstance(first, Node) else self._encode(*inputs)

    def adapt(self, data: Any) -> None:
        """Keep the commonest words of these texts.

        >>> layer = TextVectorization()
        >>> layer.adapt(["She flies.", "She sews."])
        >>> layer(["she sails"]).tolist()
        [[2, 1]]

        See Also
        --------
        get_vocabulary, set_vocabulary
        """
        counts = Counter(token for text in read_texts(data) for token in self._tokens(text))
        ranked = sorted(counts, key=lambda word: (counts[word], word.encode()), reverse=True)
        words = [word for word in ranked if word not in self._special]
        self.set_vocabulary(words[: self.max_tokens and self.max_tokens - len(self._special)])

    def set_vocabulary(self, vocabulary: Any) -> None:
        """Give the words yourself, in place of `adapt`.

        >>> layer = TextVectorization()
        >>> layer.set_vocabulary(["she", "he"])
        >>> layer(["he and she"]).tolist()
        [[3, 1, 2]]

        See Also
        --------
        adapt, get_vocabulary
        """
        words = [word for word in strings(vocabulary, "vocabulary") if word not in ("", _UNKNOWN)]
        if repeated := [word for word, count in Counter(words).items() if count > 1]:
            raise InputError(f"`vocabulary` repeats {quoted(repeated)}.")
        if len(self._special) + len(words) > (self.max_tokens or np.inf):
            raise InputError(f"Raise `max_tokens` to {len(self._special) + len(words)}.")
        self.vocabulary = words
        self._ids = {word: id for id, word in enumerate(words, start=len(self._special))}

    def get_vocabulary(self, include_special_tokens: bool = True) -> list[str]:
        """List the words, by default after the marks for padding and for an unknown word.

        >>> TextVectorization(vocabulary=["she", "he"]).get_vocabulary()
        ['', '[UNK]', 'she', 'he']

        Returns
        -------
        list of str
            With those marks, a word's place in the list is its id.

        See Also
        --------
        vocabulary_size, adapt
        """
        return [*(self._special if include_special_tokens else []), *(self.vocabulary or [])]

    def vocabulary_size(self) -> int:
        """Count the ids, those for padding and for an unknown word included.

        >>> TextVectorization(vocabulary=["she", "he"]).vocabulary_size()
        4

        Returns
        -------
        int
            The `input_dim` that a following `Embedding` needs.

        See Also
        --------
        get_vocabulary, Embedding
        """
        return len(self.get_vocabulary())

    def _tokens(self, text: str) -> list[str]:
        steps = self.standardize or ""
        removed = string.punctuation.encode() if "strip" in steps else b""
        plain = text.encode().translate(_LOWER if "lower" in steps else None, removed)
        if self.split == "character":
            return list(plain.decode())
        return [token.decode() for token in plain.split()]

    def _encode(self, texts: Any) -> NDArray[Any]:
        if self.vocabulary is None:
            raise InputError(f"{self._label} has no words yet. Call `adapt` on it with the texts.")
        unknown = len(self._special) - 1
        rows = [
            [self._ids.get(token, unknown) for token in self._tokens(text)]
            for text in read_texts(texts)
        ]
        if self.output_mode == "int":
            length = self.output_sequence_length or max([1, *map(len, rows)])
            return pad_sequences(rows, length, padding="post", truncating="post")
        size = self._output_shape(())[0] or 0
        counts = np.array([np.bincount(np.array(row, int), minlength=size) for row in rows])
        return np.asarray(counts if self.output_mode == "count" else counts > 0, np.float32)

    def _output_shape(self, *shapes: Shape) -> Shape:
        if shapes[0] not in ((), (1,)):
            raise self._mismatch("one text a row, in the shape (None, 1)", *shapes)
        if self.output_mode == "int":
            return (self.output_sequence_length,)
        if self.pad_to_max_tokens:
            return (self.max_tokens,)
        return (None if self.vocabulary is None else self.vocabulary_size(),)

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        return Flow(torch.as_tensor(self._encode(flows[0].values), device=run.device))
