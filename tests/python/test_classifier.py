import tracemalloc

import numpy as np
import pandas as pd
import pytest

import pyembed as pe
from pyembed.tasks.classify import MODELS

FILLERS = [f"w{n}" for n in range(6)]
QUICK = {"dim": 16, "units": 16, "learning_rate": 0.01, "progress": False}


def who_bites(n, seed):
    """Both classes have the same words, so a bag of words is right half the time."""
    random = np.random.default_rng(seed)
    labels, texts = random.choice(["dull", "news"], n), []
    for label in labels:
        middle = ["dog", "bites", "man"][:: 1 if label == "dull" else -1]
        before, after = (random.choice(FILLERS, random.integers(3)) for _ in range(2))
        texts.append(" ".join([*before, *middle, *after]))
    return texts, labels


@pytest.fixture(scope="module")
def classifier():
    return pe.train_classifier(*who_bites(300, 0), epochs=5, **QUICK)


@pytest.mark.parametrize("model", MODELS)
def test_every_model_learns_word_order_and_reloads(model, tmp_path):
    trained = pe.train_classifier(*who_bites(600, 0), model, epochs=12, **QUICK)
    texts, labels = who_bites(200, 1)
    assert trained.accuracy(texts, labels) >= 0.9
    trained.save(tmp_path / "model")
    reloaded = pe.read_model(tmp_path / "model")
    pd.testing.assert_frame_equal(reloaded.probabilities(texts), trained.probabilities(texts))
    alone = pd.concat([trained.probabilities(text) for text in texts[:8]])
    assert np.allclose(alone, trained.probabilities(texts)[:8], atol=1e-5)


def test_a_seed_repeats_a_fit(classifier):
    texts, labels = who_bites(300, 0)
    same, other = (pe.train_classifier(texts, labels, epochs=5, seed=s, **QUICK) for s in (1, 2))
    assert same.probabilities(texts).equals(classifier.probabilities(texts))
    assert not other.probabilities(texts).equals(classifier.probabilities(texts))


@pytest.mark.parametrize("freeze", [True, False])
def test_pretrained_rows_are_matched_by_word(freeze):
    words = ["hound", "man", "bites", "dog"]
    vectors = pe.as_embedding(np.random.default_rng(0).normal(size=(4, 16)), words)
    trained = pe.train_classifier(*who_bites(100, 0), "gru", vectors, freeze, epochs=1, **QUICK)
    rows = trained.network.get_weights()[0][[trained.words.index(word) for word in words[1:]]]
    assert np.allclose(rows, vectors[words[1:]], atol=0.1)
    assert np.array_equal(rows, vectors[words[1:]]) == freeze
    assert ("hound" in trained.words, "w0" in trained.words) == (freeze, not freeze)


def test_labels_may_be_a_column_of_any_kind():
    texts, labels = who_bites(300, 0)
    table = pd.DataFrame({"text": texts, "News": labels == "news"})
    trained = pe.train_classifier(table, "news", epochs=5, **QUICK)
    assert trained.predict(["Man BITES dog!", "dog bites man"]).tolist() == [True, False]


def test_embeddings_are_compared_on_the_same_texts():
    words = ["dog", "man", "bites"]
    apart, alike = (pe.as_embedding(np.eye(16)[rows], words) for rows in ([0, 1, 2], [0, 0, 2]))
    table = pe.compare_embeddings(*who_bites(400, 0), {"apart": apart, "alike": alike}, **QUICK)
    assert table.n_test.tolist() == [80, 80]
    assert table.low[0] > 0.9 > 0.7 > table.accuracy[1]
    assert table.coverage[0] == pytest.approx(0.6, abs=0.03)


def test_attention_is_a_table_and_a_figure(classifier, tmp_path):
    texts = [["$x$", "man", "bites", "dog"], ["dog"]]
    table = classifier.attention(texts)
    assert table.word.tolist() == [*texts[0], "dog"]
    assert np.allclose(table.groupby("text").weight.sum(), 1)
    classifier.plot_attention(texts, tmp_path / "attention.svg")
    assert "$x$" in (tmp_path / "attention.svg").read_text()


def test_nothing_is_cut_or_guessed_silently(classifier):
    with pytest.warns(pe.PyembedWarning, match="No word is known in text 2"):
        classifier.predict(["man", "zebra"])
    with pytest.warns(pe.PyembedWarning, match="first 1,000 words are read of 1 longer text"):
        classifier.predict("man " * 1001)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["x", "y"], {}, "4 texts but 2 labels"),
        (["x"] * 4, {}, "Two kinds"),
        (["x", "y", None, "x"], {}, "Label 3 is None"),
        (["x", 1, 1, "x"], {}, "mixes words and numbers"),
        (["x", "y"] * 2, {"model": "lsmt"}, "lstm"),
        (["x", "y"] * 2, {"embedding": pe.as_embedding([[1]], ["z"])}, "none of the texts' words"),
    ],
)
def test_mistakes_are_named(labels, options, message):
    with pytest.raises(pe.InputError, match=message):
        pe.train_classifier(["a b"] * 4, labels, **options)


@pytest.mark.parametrize(
    "train",
    [
        lambda corpus: pe.train_classifier(
            corpus, [0, 1] * (len(corpus) // 2), "feedforward", dim=2, units=2, epochs=1
        ),
        lambda corpus: pe.train_language_model(corpus, dim=2, layers=1, epochs=0.01),
    ],
)
def test_memory_grows_by_no_more_than_the_token_ids(train):
    def peak(n_texts):
        corpus = pe.as_corpus([FILLERS * 100] * n_texts)
        tracemalloc.start()
        train(corpus)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(40)  # loads what is loaded once
    assert peak(1200) - peak(200) < 1.2 * 4 * 1000 * 600


def test_a_class_spelt_in_two_ways_is_refused():
    with pytest.raises(pe.InputError, match="differ only in case or spaces"):
        pe.train_classifier(["a text"] * 9, ["news", "News ", "sport"] * 3)


def test_new_texts_are_cut_as_the_training_texts_were(tmp_path):
    texts = ["L'homme chantait", "L'usine fermait"]
    options = {"language": "fr", "forms": "stems"}
    corpus = pe.as_corpus(texts * 10, **options)
    pe.train_classifier(corpus, ["a", "b"] * 10, epochs=1).save(tmp_path / "a")
    model, cut = pe.read_model(tmp_path / "a"), pe.as_corpus(texts, **options)
    assert model.probabilities(texts).equals(model.probabilities(cut))
    model = pe.train_language_model(corpus, epochs=1)
    assert model.perplexity(texts) == model.perplexity(cut)
