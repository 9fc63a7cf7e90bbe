import hashlib
import math
import subprocess
import sys

import numpy as np
import pytest
from support import CASES, planted_texts

import pyembed as pe

SMALL = {"dim": 20, "sample": 0}


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
@pytest.mark.parametrize("threads", [1, 2])
def test_words_of_one_topic_end_up_together(planted, method, threads):
    embedding = pe.train_word2vec(planted, method, threads=threads, **SMALL)
    assert embedding.similarity("she", "nurse") > embedding.similarity("she", "judge") + 0.3
    assert embedding.similarity("he", "judge") > embedding.similarity("he", "nurse") + 0.3


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_the_loss_is_a_mean_for_each_epoch(planted, method):
    barely_trained = pe.train_word2vec(planted, method, learning_rate=1e-9, epochs=2, **SMALL)
    # Every score is 0, and about one negative in 25 is the word itself, which is skipped.
    assert barely_trained.loss == pytest.approx([(1 + 5 * 24 / 25) * math.log(2)] * 2, rel=0.01)
    loss = pe.train_word2vec(planted, method, epochs=4, **SMALL).loss
    assert len(loss) == 4
    assert barely_trained.loss[0] > loss[0] > loss[-1] > 0


def test_a_seed_repeats_in_a_new_process():
    program = (
        "import hashlib, pyembed; texts = [f'a{i % 7} b{i % 5} c{i % 3}' for i in range(500)]\n"
        "print(hashlib.md5(pyembed.train_word2vec(texts, seed=3).vectors).hexdigest())"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True).strip()
    texts = [f"a{i % 7} b{i % 5} c{i % 3}" for i in range(500)]
    digests = [hashlib.md5(pe.train_word2vec(texts, seed=n).vectors).hexdigest() for n in (3, 4)]
    assert digests[0] == printed != digests[1]


def test_both_matrices_are_kept_and_summed(planted):
    embedding = pe.train_word2vec(planted, **SMALL)
    assert embedding.context_vectors.any()
    summed = embedding.summed().vectors
    assert np.array_equal(summed, embedding.vectors + embedding.context_vectors)
    assert embedding.counts.sum() == planted.n_tokens


def test_the_end_of_a_long_document_is_trained():
    corpus = pe.read_corpus(CASES / "corpus_long_document.csv.gz")
    start = pe.train_word2vec(corpus, learning_rate=1e-12, **SMALL)["nurse"]
    assert np.linalg.norm(pe.train_word2vec(corpus, **SMALL)["nurse"] - start) > 0.5


def test_a_generator_is_trained_on_whole():
    texts = ["she flies a plane", "he cooks a meal"] * 20
    from_generator = pe.train_word2vec(iter(texts), **SMALL)
    assert np.array_equal(from_generator.vectors, pe.train_word2vec(texts, **SMALL).vectors)


def test_whole_floats_are_whole_numbers(planted):
    assert pe.train_word2vec(planted, dim=10.0, epochs=np.int64(1)).dim == 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 2.5}, "`dim` must be a whole number, not 2.5"),
        ({"window": 0}, "`window` must be at least 1"),
        ({"epochs": True}, "`epochs` must be a whole number"),
        ({"dim": 10**9}, "`dim` must be at most"),
        ({"method": "sg"}, "'skipgram', 'cbow'"),
        ({"min_count": 10**6}, "Lower `min_count`"),
        ({"learning_rate": 0.99, "sample": 0}, "diverged in epoch 1. Lower `learning_rate`"),
    ],
)
def test_mistakes_name_their_cause(planted, options, message):
    with pytest.raises(pe.InputError, match=message):
        pe.train_word2vec(planted, **options)


def test_single_words_are_nothing_to_train_on():
    with pytest.raises(pe.InputError, match="nothing to train on"):
        pe.train_word2vec(["she", "flies"] * 10)


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_hierarchical_softmax_learns_the_topics(planted, method):
    embedding = pe.train_word2vec(planted, method, hierarchical_softmax=True, **SMALL)
    assert embedding.similarity("she", "nurse") > embedding.similarity("she", "judge") + 0.3
    assert embedding.loss[-1] < embedding.loss[0] < math.log(2) * 5  # 25 words, so 5 turns
    assert (embedding.context_vectors, embedding.settings["negative"]) == (None, 0)


def test_a_start_is_matched_by_word(planted):
    rows = np.random.default_rng(0).normal(size=(3, 20))
    start = pe.as_embedding(rows, ["nurse", "unheard", "she"])
    embedding = pe.train_word2vec(planted, init=start, learning_rate=1e-12, **SMALL)
    np.testing.assert_allclose(embedding[["nurse", "she"]], rows[[0, 2]], atol=1e-6)
    assert "unheard" not in embedding
    assert np.abs(embedding["he"]).max() <= 1 / 20


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_a_frozen_context_matrix_does_not_move(planted, method):
    compass = pe.train_word2vec(planted, method, **SMALL)
    later = pe.as_corpus(planted_texts().query("year == 1950"))
    moved = pe.train_word2vec(later, method, init=compass, freeze_context=True, **SMALL)
    rows = [compass.words.index(word) for word in moved.words]
    assert rows != sorted(rows)
    assert np.array_equal(moved.context_vectors, compass.context_vectors[rows])
    assert moved.similarity("pilot", "she") > compass.similarity("pilot", "she") + 0.1


def test_a_start_that_does_not_fit_names_the_cause(planted, toy):
    for options, message in [
        ({"init": toy}, "set `dim` to 4"),
        ({"init": toy, "dim": 4, "freeze_context": True}, "`init` with context vectors"),
        ({"init": pe.as_embedding([[1]], ["elle"]), "dim": 1}, "shares no word"),
        ({"hierarchical_softmax": True, "negative": 10}, "Leave out `negative`"),
    ]:
        with pytest.raises(pe.InputError, match=message):
            pe.train_word2vec(planted, **options)
