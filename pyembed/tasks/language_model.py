"""A trained language model."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyembed._archive import write_archive
from pyembed._checks import flag, number_in, seed_number, whole_number
from pyembed._errors import InputError, counted, quoted, warn
from pyembed._files import PathLike
from pyembed._parallel import progress_bar
from pyembed.models.settings import LanguageSettings
from pyembed.tasks.reading import UNKNOWN, Lexicon
from pyembed.vectors.embedding import Embedding

if TYPE_CHECKING:
    from pyembed.neural import History
    from pyembed.tasks.language_network import LanguageNetwork


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel:
    """Get one from `train_language_model` or `read_model`.

    Attributes
    ----------
    words : list of str
        The first two are </s>, which ends a text, and <unk>, which stands for any other word.
    history : pyembed.neural.History
        Each epoch's training loss, and the loss on any validation texts.
    settings : dict
    """

    _network: LanguageNetwork
    _counts: Any
    words: list[str]
    history: History
    settings: dict[str, Any]

    def __repr__(self) -> str:
        return f"<LanguageModel: {self.settings['model']}, {counted(len(self.words) - 2, 'word')}>"

    def perplexity(self, texts: Any, *, device: str = "auto", progress: bool = True) -> float:
        """Return exp of the mean loss of these texts' words and ends, read one after another.

        An unknown word counts as <unk>, so compare only models with the same `words`.

        >>> import pyembed as pe
        >>> texts = ["she flies a plane", "he sews a coat"] * 200
        >>> options = {"dim": 32, "layers": 1, "epochs": 10, "progress": False}
        >>> model = pe.train_language_model(texts, **options)
        >>> model.perplexity(["she flies a plane"]) < model.perplexity(["plane a flies she"])
        True

        Returns
        -------
        float
            The number of words that the model hesitates between, so lower is better.

        See Also
        --------
        next_words
        """
        from pyembed.tasks.language_use import mean_loss

        corpus = self._lexicon.corpus(texts, flag(progress, "progress"))
        with progress_bar("Scoring", "tokens", progress, corpus.n_tokens + len(corpus)) as bar:
            threads = self.settings["threads"]
            return math.exp(
                mean_loss(self._network, self._lexicon, corpus, device, threads, bar.update)
            )

    def next_words(self, prompt: Any = "", n: int = 10, *, device: str = "auto") -> pd.DataFrame:
        """Return the `n` likeliest words after `prompt`, with columns word and probability.

        >>> import pyembed as pe
        >>> texts = ["she flies a plane", "he sews a coat"] * 200
        >>> options = {"dim": 32, "layers": 1, "epochs": 10, "progress": False}
        >>> model = pe.train_language_model(texts, **options)
        >>> model.next_words("she flies a", n=1).word.tolist()
        ['plane']

        Returns
        -------
        DataFrame
            A row for each word, with the likeliest first.

        See Also
        --------
        generate, perplexity
        """
        from pyembed.tasks.language_use import Reader

        chances = Reader(self._network, device, self.settings["threads"]).after(self._ids(prompt))
        best = np.argsort(-chances, kind="stable")[: whole_number(n, "n")]
        return pd.DataFrame({"word": [self.words[id] for id in best], "probability": chances[best]})

    def generate(
        self,
        prompt: Any = "",
        n: int = 50,
        *,
        temperature: float = 1.0,
        top_k: int | None = None,
        seed: int = 1,
        device: str = "auto",
    ) -> str:
        """Draw up to `n` known words to follow `prompt`, and stop where the model ends the text.

        A `temperature` below 1 favours likely words, and 0 takes the likeliest. `top_k` draws among
        that many of the likeliest.

        >>> import pyembed as pe
        >>> texts = ["she flies a plane", "he sews a coat"] * 200
        >>> options = {"dim": 32, "layers": 1, "epochs": 10, "progress": False}
        >>> model = pe.train_language_model(texts, **options)
        >>> model.generate("he", temperature=0)
        'sews a coat'

        Returns
        -------
        str
            The new words, without the prompt.

        See Also
        --------
        next_words
        """
        from pyembed.tasks.language_use import Reader

        n, random = whole_number(n, "n", most=100_000), np.random.default_rng(seed_number(seed))
        temperature = number_in(temperature, "temperature", 0)
        limit = None if top_k is None else whole_number(top_k, "top_k")
        reader = Reader(self._network, device, self.settings["threads"])
        ids, drawn = self._ids(prompt), list[str]()
        while len(drawn) < n:
            scores = np.log(np.maximum(reader.after(ids), 1e-300))
            scores[UNKNOWN] = -np.inf
            allowed = (
                np.argsort(-scores, kind="stable")[:limit] if limit else np.arange(len(scores))
            )
            # The largest of scores plus Gumbel noise is a draw from their softmax.
            ids = [
                allowed[np.argmax(scores[allowed] + temperature * random.gumbel(size=len(allowed)))]
            ]
            if ids[0] == 0:
                break
            drawn.append(self.words[ids[0]])
        return " ".join(drawn)

    def embedding(self) -> Embedding:
        """Return the words' input vectors, with the output vectors as context if they differ.

        >>> import pyembed as pe
        >>> texts = ["she flies a plane", "he sews a coat"] * 200
        >>> options = {"dim": 32, "layers": 1, "epochs": 10, "progress": False}
        >>> model = pe.train_language_model(texts, **options)
        >>> model.embedding().vectors.shape[1]
        32

        Returns
        -------
        Embedding
            A vector for each of the model's words.

        See Also
        --------
        train_lstm
        """
        network = self._network
        context = None if network.outputs is network.inputs else network.outputs.array()[2:]
        return Embedding(
            network.inputs.array()[2:],
            self.words[2:],
            context_vectors=context,
            counts=self._counts[2:],
            loss=self.history.history["loss"],
            settings=self.settings,
        )

    def save(self, path: PathLike) -> None:
        """Write a file that `read_model` opens, in Python or R.

        >>> import pyembed as pe
        >>> texts = ["she flies a plane", "he sews a coat"] * 200
        >>> options = {"dim": 32, "layers": 1, "epochs": 10, "progress": False}
        >>> model = pe.train_language_model(texts, **options)
        >>> model.save("language.model")

        See Also
        --------
        read_model
        """
        write_archive(path, "language model", self._parts())

    def _parts(self) -> dict[str, Any]:
        return {
            "weights": [each.array() for each in self._network.tables + self._network.shared],
            "counts": self._counts.tolist(),
            "words": self.words,
            "history": asdict(self.history),
            "settings": self.settings,
        }

    @classmethod
    def _from_parts(cls, parts: dict[str, Any]) -> LanguageModel:
        from pyembed.neural import History
        from pyembed.neural._weights import assign
        from pyembed.tasks.language_network import LanguageNetwork

        settings, counts = parts["settings"], np.array(parts["counts"], np.int64)
        network = LanguageNetwork(LanguageSettings.picked_from(settings), counts, blank=True)
        assign(network.tables + network.shared, parts["weights"], "The language model")
        return cls(network, counts, parts["words"], History(**parts["history"]), settings)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.words, self.settings.get("rules"))

    def _ids(self, prompt: Any) -> list[Any]:
        """A prompt is a text or a list of words, and starts where another text has ended."""
        if not isinstance(prompt, str | list | tuple):
            raise InputError(f"`prompt` must be one text, not {type(prompt).__name__}.")
        if not any(map(str.isalnum, "".join(map(str, prompt)))):
            return [0]
        corpus = self._lexicon.corpus([prompt], progress=False)
        ids = self._lexicon.renumbering(corpus)
        strange = [word for word, id in zip(corpus.words, ids, strict=True) if id == UNKNOWN]
        if strange := [word for word in strange if word != self.words[UNKNOWN]]:
            warn(f"The model does not know {quoted(strange)}, and reads each as <unk>.")
        return [0, *ids[corpus.ids]]
