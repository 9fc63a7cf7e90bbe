import gzip

import fasttext
import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model
from hypothesis import given
from hypothesis import strategies as st
from support import planted_texts

import pyembed as pe
from pyembed.vectors.subwords import Hashing

UNSEEN = ["nursery", "caféx", "врачи", "医"]
TEXTS = [f"{text} café врач 医生 a" for text in planted_texts().text]


def their_model(folder, name, train=fasttext.train_unsupervised, prefix="", **options):
    (folder / "texts.txt").write_text("".join(f"{prefix}{text}\n" for text in TEXTS), "utf-8")
    # With fewer than ten threads, fastText leaves part of its matrix uninitialised.
    options = {"dim": 10, "bucket": 5000, "epoch": 1, "thread": 11, "verbose": 0, **options}
    model = train(str(folder / "texts.txt"), **options)
    model.save_model(str(folder / name))
    return model, folder / name


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    return their_model(tmp_path_factory.mktemp("fasttext"), "model.bin", minn=1, maxn=5)


@given(word=st.text("ab<é医😀", min_size=1, max_size=9))
def test_ngrams_are_hashed_as_fasttext_hashes_them(theirs, word):
    model, _ = theirs
    rows = model.get_subwords(word)[1] - len(model.words)
    assert Hashing(1, 5, 5000).of([word])[1].tolist() == rows[rows >= 0].tolist()


@pytest.mark.parametrize("options", [{}, {"loss": "hs"}, {"model": "cbow", "minn": 2, "maxn": 2}])
def test_fasttexts_models_give_fasttexts_vectors(tmp_path, options):
    model, path = their_model(tmp_path, "model.bin", **options)
    embedding = pe.read_embedding(path)
    assert embedding.words == model.words
    assert embedding.counts.tolist() == model.get_words(include_freq=True)[1].tolist()
    for word in model.words + UNSEEN:
        np.testing.assert_allclose(embedding[word], model[word], atol=1e-6)
    if "loss" not in options:
        assert np.array_equal(embedding.context_vectors, model.get_output_matrix())


def test_part_of_a_compressed_model(theirs, tmp_path):
    model, path = theirs
    (tmp_path / "model.bin.gz").write_bytes(gzip.compress(path.read_bytes()))
    for options in ({"limit": 3}, {"words": ["café", "</s>", "she"]}):
        part = pe.read_embedding(tmp_path / "model.bin.gz", **options)
        assert (len(part), part.subwords) == (3, None)
        np.testing.assert_allclose(part.vectors, [model[word] for word in part.words], atol=1e-6)


def test_classifiers_and_broken_models(theirs, tmp_path):
    model, path = their_model(
        tmp_path, "labels.bin", fasttext.train_supervised, "__label__x ", wordNgrams=2
    )
    with pytest.warns(pe.PyembedWarning, match="classifier"):
        assert np.array_equal(pe.read_embedding(path)["she"], model["she"])
    model.quantize()
    model.save_model(str(path))
    with pytest.warns(pe.PyembedWarning), pytest.raises(pe.InputError, match="quantised"):
        pe.read_embedding(path)
    for size in (20, 200, 5000, -10):
        path.write_bytes(theirs[1].read_bytes()[:size])
        with pytest.raises(pe.InputError, match="damaged or incomplete"):
            pe.read_embedding(path)


def test_gensims_models(tmp_path):
    model = FastText(
        [text.split() for text in TEXTS], vector_size=9, bucket=999, epochs=1, workers=1
    )
    save_facebook_model(model, str(tmp_path / "model.bin"))
    for embedding in (pe.read_embedding(tmp_path / "model.bin"), pe.as_embedding(model)):
        words = embedding.words + UNSEEN
        np.testing.assert_allclose(embedding[words], model.wv[words], atol=1e-6)


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
@pytest.mark.parametrize("threads", [1, 2])
def test_an_old_spelling_lands_by_its_word(planted, method, threads):
    embedding = pe.train_fasttext(planted, method, dim=20, sample=0, threads=threads)
    assert "nursse" not in embedding
    assert embedding.similarity("nursse", "she") > embedding.similarity("nursse", "he") + 0.3
    assert embedding.similarity("iudge", "he") > embedding.similarity("iudge", "she") + 0.3
    with pytest.raises(pe.UnknownWordError, match="None of its n-grams"):
        embedding["xyzzy"]


def test_a_seed_repeats(planted):
    one, two = (pe.train_fasttext(planted, dim=8, epochs=1, window=40) for _ in range(2))
    assert np.array_equal(one.vectors, two.vectors)
    assert np.array_equal(one["nursery"], two["nursery"])
