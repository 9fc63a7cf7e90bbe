"""A trained classifier of texts."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._archive import write_archive
from pyembed._errors import InputError, counted, listing, quoted, warn
from pyembed._files import PathLike
from pyembed.corpus.corpus import Corpus
from pyembed.figures.attention import attention_layout
from pyembed.tasks.labels import read_labels
from pyembed.tasks.reading import UNKNOWN, Lexicon

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pyembed.neural import History, Model
    from pyembed.neural._data import Ragged

CNN_WIDTH = 5


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """Get one from `train_classifier` or `read_model`.

    Attributes
    ----------
    network : pyembed.neural.Model
    words : list of str
        The word of each row of the network's embedding. The first two are padding and any unknown
        word.
    labels : list
        The classes, in the order of the network's outputs.
    history : pyembed.neural.History
    settings : dict
        With `coverage`, the share of the training texts' tokens that the classifier knows.
    """

    network: Model
    words: list[str]
    labels: list[Any]
    history: History
    settings: dict[str, Any]

    def __repr__(self) -> str:
        return (
            f"<Classifier: {self.settings['model']}, {counted(len(self.words) - 2, 'word')}, "
            f"labels {listing(self.labels)}>"
        )

    def predict(self, texts: Any, *, device: str = "auto") -> NDArray[Any]:
        """Return the likeliest label of each text.

        >>> import pyembed as pe
        >>> texts, labels = ["dog bites man", "man bites dog"] * 50, ["dull", "news"] * 50
        >>> classifier = pe.train_classifier(texts, labels, progress=False)
        >>> classifier.predict(["Man bites dog!"]).tolist()
        ['news']

        Returns
        -------
        array
            A label for each text, of the same kind as the labels it was trained on.

        See Also
        --------
        probabilities, accuracy
        """
        return np.array(self.labels)[self._probabilities(texts, device).argmax(1)]  # type: ignore[no-any-return]

    def probabilities(self, texts: Any, *, device: str = "auto") -> pd.DataFrame:
        """Return one row a text and one column a label.

        >>> import pyembed as pe
        >>> texts, labels = ["dog bites man", "man bites dog"] * 50, ["dull", "news"] * 50
        >>> classifier = pe.train_classifier(texts, labels, progress=False)
        >>> classifier.probabilities(["Man bites dog!"]).columns.tolist()
        ['dull', 'news']

        Returns
        -------
        DataFrame
            The probabilities, which add up to 1 in each row.

        See Also
        --------
        predict
        """
        return pd.DataFrame(self._probabilities(texts, device), columns=self.labels)

    def accuracy(self, texts: Any, labels: Any, *, device: str = "auto") -> float:
        """Return the share of these texts that get their own label.

        >>> import pyembed as pe
        >>> texts, labels = ["dog bites man", "man bites dog"] * 50, ["dull", "news"] * 50
        >>> classifier = pe.train_classifier(texts, labels, progress=False)
        >>> classifier.accuracy(["man bites dog", "dog bites man"], ["news", "news"])
        0.5

        Returns
        -------
        float
            A share from 0 to 1.

        See Also
        --------
        predict, compare_embeddings
        """
        corpus = self._lexicon.corpus(texts, progress=True)
        given = read_labels(labels, corpus)
        if strange := [label for label in dict.fromkeys(given) if label not in self.labels]:
            raise InputError(f"The classifier knows {quoted(self.labels)}, not {quoted(strange)}.")
        codes = self._probabilities(corpus, device).argmax(1)
        return float(np.mean(codes == [self.labels.index(label) for label in given]))

    def attention(self, texts: Any, *, device: str = "auto") -> pd.DataFrame:
        """Return columns text and position (both from 1), word and weight. A text's add up to 1.

        >>> import pyembed as pe
        >>> texts, labels = ["dog bites man", "man bites dog"] * 50, ["dull", "news"] * 50
        >>> classifier = pe.train_classifier(texts, labels, progress=False)
        >>> classifier.attention(["man bites dog"]).word.tolist()
        ['man', 'bites', 'dog']

        Returns
        -------
        DataFrame
            A row for each token. The weights show what the last layer averaged over.

        See Also
        --------
        plot_attention
        """
        if self.settings["model"] in ("cnn", "feedforward"):
            raise InputError(f"A {self.settings['model']} has no attention. Train an lstm.")
        corpus = self._lexicon.corpus(texts, progress=True)
        encoded = self._encoded(corpus)
        weights = self.network.attention_weights(encoded, device=device)
        rows, steps = np.nonzero(np.arange(weights.shape[1]) < encoded.lengths[:, None])
        words = [corpus.words[id] for id in corpus.ids[encoded.starts[rows] + steps]]
        columns = {"text": rows + 1, "position": steps + 1, "word": words}
        return pd.DataFrame({**columns, "weight": weights[rows, steps].astype(float)})

    def plot_attention(self, texts: Any, path: PathLike | None = None) -> Figure:
        """Write out a few texts, with each word shaded by its attention.

        >>> import pyembed as pe
        >>> texts, labels = ["dog bites man", "man bites dog"] * 50, ["dull", "news"] * 50
        >>> classifier = pe.train_classifier(texts, labels, progress=False)
        >>> figure = classifier.plot_attention(["man bites dog"], "attention.png")

        Returns
        -------
        Figure
            A matplotlib figure, which you can change further.

        See Also
        --------
        attention
        """
        from pyembed.figures.network_figures import draw_attention

        return draw_attention(attention_layout(self.attention(texts)), path)

    def save(self, path: PathLike) -> None:
        """Write a file that `read_model` opens, in Python or R.

        >>> import pyembed as pe
        >>> texts, labels = ["dog bites man", "man bites dog"] * 50, ["dull", "news"] * 50
        >>> classifier = pe.train_classifier(texts, labels, progress=False)
        >>> classifier.save("news.model")

        See Also
        --------
        read_model
        """
        write_archive(path, "classifier", self._parts())

    def _parts(self) -> dict[str, Any]:
        from pyembed.neural._saving import model_parts

        return {
            "network": model_parts(self.network, with_optimizer=False),
            "history": asdict(self.history),
            **{name: getattr(self, name) for name in ("words", "labels", "settings")},
        }

    @classmethod
    def _from_parts(cls, parts: dict[str, Any]) -> Classifier:
        from pyembed.neural import History
        from pyembed.neural._loading import model_from

        made = {"network": model_from(parts["network"]), "history": History(**parts["history"])}
        return cls(**{**parts, **made})

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.words, self.settings.get("rules"))

    def _encoded(self, corpus: Corpus) -> Ragged:
        encoded = encode(corpus, self._lexicon, self.settings)
        known = np.append(0, np.cumsum(encoded.renumbered[corpus.ids] != UNKNOWN))
        blank = np.flatnonzero(known[encoded.starts + encoded.lengths] == known[encoded.starts])
        if len(blank):
            warn(f"No word is known in text {listing(blank + 1)}, so the result there is a guess.")
        return encoded

    def _probabilities(self, texts: Any, device: str) -> NDArray[np.float64]:
        from pyembed._device import computing

        encoded = self._encoded(self._lexicon.corpus(texts, progress=True))
        with computing(self.settings["threads"]):
            return self.network.predict(encoded, device=device).astype(np.float64)


def encode(corpus: Corpus, lexicon: Lexicon, settings: dict[str, Any]) -> Ragged:
    from pyembed.neural._data import Ragged

    lengths, limit = np.diff(corpus.offsets), settings["max_length"]
    if n_long := int((lengths > limit).sum()):
        warn(
            f"Only the first {limit:,} words are read of {counted(n_long, 'longer text')}. To read "
            f"all, train with `max_length` {lengths.max():,}."
        )
    # With a whole window of padding after every text, a longer batch changes no maximum.
    margin = CNN_WIDTH if settings["model"] == "cnn" else 0
    starts, kept = corpus.offsets[:-1], np.minimum(lengths, limit)
    return Ragged(corpus.ids, lexicon.renumbering(corpus), starts, kept, margin)
