import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from keras_peer import keras

from pyembed import InputError
from pyembed.neural import datasets
from pyembed.neural.preprocessing import Tokenizer, pad_sequences, to_categorical

TEXTS = st.lists(st.text("abAB' ,.\t\n’é", max_size=20), min_size=1, max_size=6)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "num_words": st.integers(2, 6),
        "oov_token": st.sampled_from(["?", "a"]),
        "lower": st.booleans(),
        "char_level": st.booleans(),
        "filters": st.sampled_from(["", ".'"]),
        "split": st.sampled_from([",", ", "]),
    },
)


@given(TEXTS, TEXTS, OPTIONS, st.sampled_from(["binary", "count", "freq", "tfidf"]))
def test_the_tokenizer_agrees_with_keras(texts, others, options, mode):
    from keras.src.legacy.preprocessing.text import Tokenizer as Real

    results = []
    for tokenizer in (Tokenizer(**options), Real(**options)):
        tokenizer.fit_on_texts([*texts, "b"])
        tokenizer.fit_on_texts(texts[:1])
        sequences = tokenizer.texts_to_sequences(others)
        matrix = tokenizer.texts_to_matrix(others, mode).round(10).tolist()
        results.append(
            (tokenizer.word_index, sequences, tokenizer.sequences_to_texts(sequences), matrix)
        )
    assert results[0] == results[1]


@given(
    st.lists(st.lists(st.integers(0, 9), max_size=6), min_size=1),
    st.none() | st.integers(1, 8),
    *[st.sampled_from(["pre", "post"])] * 2,
)
def test_padding_agrees_with_keras(rows, maxlen, padding, truncating):
    arguments = rows, maxlen, "int32", padding, truncating, 7
    np.testing.assert_array_equal(pad_sequences(*arguments), keras.utils.pad_sequences(*arguments))


def test_classes_agree_with_keras():
    for labels in ([1, 2], [[0], [3]], [[0, 1], [2, 0]]):
        np.testing.assert_array_equal(to_categorical(labels), keras.utils.to_categorical(labels))
    with pytest.raises(InputError, match="class 2, but `num_classes` is 2"):
        to_categorical([1, 2], 2)


@pytest.mark.parametrize(
    "options", [{}, {"num_words": 20, "skip_top": 5, "maxlen": 9, "oov_char": None}]
)
def test_the_reviews_are_read_as_keras_reads_them(tmp_path, monkeypatch, options):
    random = np.random.default_rng(1)
    reviews = np.array([random.integers(1, 30, n).tolist() for n in range(1, 21)], object)
    labels = random.integers(2, size=20)
    parts = {
        "x_train": reviews[::2],
        "x_test": reviews[1::2],
        "y_train": labels[:10],
        "y_test": labels[10:],
    }
    np.savez(tmp_path / "imdb.npz", **parts)
    monkeypatch.setattr("keras.src.datasets.imdb.get_file", lambda **_: str(tmp_path / "imdb.npz"))
    options = {"num_words": 25, **options}
    ours, theirs = (
        datasets.load_imdb(cache=tmp_path, **options),
        keras.datasets.imdb.load_data(**options),
    )
    assert [(x, list(y)) for x, y in ours] == [(list(map(list, x)), list(y)) for x, y in theirs]


def test_a_reviews_file_cannot_run_code(tmp_path):
    np.savez(tmp_path / "imdb.npz", x_train=np.array([os.getcwd], object))
    with pytest.raises(InputError, match="it holds .*getcwd"):
        datasets.load_imdb(cache=tmp_path)
