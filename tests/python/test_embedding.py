import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors

import pyembed as pe


def test_queries_agree_with_gensim():
    words = [f"w{index}" for index in range(500)]
    vectors = np.random.default_rng(0).normal(size=(500, 20))
    ours, theirs = pe.as_embedding(vectors, words), KeyedVectors(20)
    theirs.add_vectors(words, vectors)
    assert ours.similarity("w1", "w2") == pytest.approx(theirs.similarity("w1", "w2"), abs=1e-6)
    for table, pairs in [
        (ours.nearest("w1"), theirs.most_similar("w1")),
        (ours.nearest(vectors[3], n=5), theirs.similar_by_vector(vectors[3], 5)),
        (ours.analogy("w1", "w2", "w3"), theirs.most_similar(["w2", "w3"], ["w1"])),
    ]:
        assert table.word.tolist() == [word for word, _ in pairs]
        assert table.similarity.tolist() == pytest.approx([x for _, x in pairs], abs=1e-6)


def test_query_words_can_compete_in_an_analogy(toy):
    for exclude, word, cosine in ((True, "nurse", 0.862273), (False, "woman", 0.903046)):
        best = toy.analogy("man", "engineer", "woman", exclude_query=exclude).iloc[0]
        assert (best.word, best.similarity) == (word, pytest.approx(cosine, abs=1e-6))


@pytest.mark.parametrize("typed", ["nurce", "Nurse"])
def test_an_unknown_word_offers_close_spellings(toy, typed):
    assert typed not in toy
    with pytest.raises(KeyError, match=f"'{typed}' is not in the embedding. Did you mean 'nurse'"):
        toy[typed]


def test_a_zero_vector_is_nobodys_neighbour():
    embedding = pe.as_embedding([[1, 0], [0, 0], [-1, 0]], ["a", "zero", "b"])
    assert embedding.nearest("a").word.tolist() == ["b"]


def test_an_embedding_owns_its_numbers_and_pickles():
    matrix = np.eye(2, dtype="f4")
    embedding = pe.as_embedding(matrix, ["she", "he"])
    matrix[:] = 9
    assert pickle.loads(pickle.dumps(embedding))["she"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("matrix", "words", "message"),
    [
        ([[1], [2]], ["a"], "one row for each"),
        ([[1], [2]], ["a", "a"], "repeats 'a'"),
        ([[1], [np.nan]], ["a", "b"], "'b' hold non-finite"),
        ([["x"]], ["a"], "only numbers"),
        ([[1]], None, "Give `words`"),
    ],
)
def test_a_bad_matrix_names_its_cause(matrix, words, message):
    with pytest.raises(pe.InputError, match=message):
        pe.as_embedding(matrix, words)
