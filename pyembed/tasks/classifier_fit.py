"""The networks that `train_classifier` offers, and their training."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed._device import computing
from pyembed._errors import InputError
from pyembed.corpus.vocabulary import Documents, Vocabulary, word_counts
from pyembed.neural import Sequential, callbacks, layers, optimizers
from pyembed.neural._data import Ragged
from pyembed.neural._random import drawing_from
from pyembed.tasks.classifier import CNN_WIDTH, Classifier, encode
from pyembed.tasks.labels import Labelled
from pyembed.tasks.reading import UNKNOWN, Lexicon, rules_of
from pyembed.vectors.embedding import Embedding

_RECURRENT = {"lstm": layers.LSTM, "gru": layers.GRU, "rnn": layers.SimpleRNN}
_FURTHER_WORDS = 50_000  # of a frozen embedding, which new texts may use
_STEPS_BEFORE_STOPPING = 300  # a small set has few steps an epoch, and would stop before it learns


def _words_and_rows(
    data: Labelled, documents: Documents, embedding: Embedding | None, settings: dict[str, Any]
) -> tuple[list[str], NDArray[np.float32] | None]:
    counts = word_counts(data.corpus, documents)
    seen = [data.corpus.words[id] for id in Vocabulary.of(data.corpus, counts, 1).ids]
    frequent = seen[: len(Vocabulary.of(data.corpus, counts, settings["min_count"]))]
    if embedding is None:
        if not frequent:
            raise InputError(f"No word occurs {settings['min_count']} times. Lower `min_count`.")
        return ["", "<unk>", *frequent], None
    further = embedding.words[:_FURTHER_WORDS] if settings["freeze"] else []
    found = {word: embedding._vector_if_any(word) for word in seen}
    vectors = {word: vector for word, vector in found.items() if vector is not None}
    if not vectors:
        raise InputError("`embedding` has none of the texts' words. Check its language and case.")
    lowercase = all(word == word.lower() for word in data.corpus.words)
    for word, vector in zip(further, embedding.vectors, strict=False):
        if word == word.lower() or not lowercase:
            vectors.setdefault(word, vector)
    for word in () if settings["freeze"] else frequent:
        vectors.setdefault(word, np.zeros(embedding.dim, np.float32))
    return ["", "<unk>", *vectors], np.vstack(
        [np.zeros((2, embedding.dim), "f"), *vectors.values()]
    )


def _body(settings: dict[str, Any]) -> list[layers.Layer]:
    model, units, dropout = (settings[name] for name in ("model", "units", "dropout"))
    if model in _RECURRENT:
        reader: layers.Layer = _RECURRENT[model](units, return_sequences=True)
        reader = layers.Bidirectional(reader) if settings["bidirectional"] else reader  # type: ignore[arg-type]
        return [reader, layers.AttentionPooling()]
    if model == "cnn":
        window = layers.Conv1D(2 * units, CNN_WIDTH, padding="causal", activation="relu")
        return [window, layers.GlobalMaxPooling1D()]
    placed = [layers.Dense(units), layers.PositionEmbedding(settings["max_length"], "uniform")]
    if model == "feedforward":
        hidden = layers.Dense(2 * units, "relu")
        return [*placed, hidden, layers.GlobalAveragePooling1D(), layers.Dense(units, "relu")]
    block = layers.TransformerEncoder(2 * units, min(units, 2), dropout / 2, normalize_first=True)
    return [*placed, block, layers.AttentionPooling()]


def fit_classifier(
    data: Labelled,
    documents: Documents,
    embedding: Embedding | None,
    settings: dict[str, Any],
    device: str,
    progress: bool,
) -> tuple[Classifier, Ragged]:
    """Train on some of the documents. Also return them all, as the classifier reads them."""
    random = np.random.default_rng(settings["seed"])
    training, held = data.split(documents, settings["validation_split"], random)
    words, rows = _words_and_rows(data, training, embedding, settings)
    encoded = encode(data.corpus, Lexicon(words), settings)
    with drawing_from(random), computing(settings["threads"]):
        table = layers.Embedding(
            len(words),
            settings["dim"],
            mask_zero=True,
            trainable=not settings["freeze"],
            weights=None if rows is None else [rows],  # type: ignore[call-arg]
        )
        rate = settings["dropout"]
        head = [layers.Dropout(rate), layers.Dense(len(data.classes), "softmax")]
        network = Sequential([table, layers.SpatialDropout1D(rate / 2), *_body(settings), *head])
        adam = optimizers.Adam(settings["learning_rate"], global_clipnorm=1)
        network.compile(adam, "sparse_categorical_crossentropy", ["accuracy"])
        sizes = np.bincount(data.codes[training])
        weights = dict(enumerate(sizes.mean() / sizes)) if settings["balance"] else None
        examples = network._examples(encoded, data.codes, class_weight=weights)
        stopping = callbacks.EarlyStopping(patience=3, restore_best_weights=True)
        stopping._least_epochs = _STEPS_BEFORE_STOPPING * settings["batch_size"] // len(training)
        history = network._loop(device, settings["batch_size"], int(progress)).fit(
            replace(examples, rows=training),
            replace(examples, rows=held) if len(held) else None,
            range(settings["epochs"]),
            [stopping] if len(held) else [],
            prints=progress,
        )
    counts = word_counts(data.corpus, documents)
    coverage = float(counts[encoded.renumbered != UNKNOWN].sum() / counts.sum())
    settings = settings | {"coverage": coverage} | rules_of(data.corpus)
    return Classifier(network, words, data.classes, history, settings), encoded
