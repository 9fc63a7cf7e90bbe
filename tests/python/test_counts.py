import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from support import CASES, documents_of

import pyembed as pe
from pyembed.counts import cooccurrence, words

DOCUMENTS = st.lists(st.lists(st.sampled_from("aaabbcdefg"), min_size=1, max_size=30), min_size=1)


def cells(counts):
    table = counts.matrix.tocoo()
    columns = counts.columns or range(table.shape[1])
    return {
        (counts.words[row], columns[column]): value
        for row, column, value in zip(table.row, table.col, table.data, strict=True)
    }


def plain_count(documents, known, side, weights):
    total = Counter()
    for document in documents:
        for at, word in enumerate(document):
            for place in range(
                max(at - len(weights), 0), min(at + len(weights) + 1, len(document))
            ):
                on_side = {"both": place != at, "left": place < at, "right": place > at}[side]
                if on_side and word in known and document[place] in known:
                    total[word, document[place]] += weights[abs(place - at) - 1]
    return dict(+total)


@given(
    documents=DOCUMENTS,
    window=st.integers(1, 12),
    side=st.sampled_from(["both", "left", "right"]),
    kind=st.sampled_from(["harmonic", "linear", "uniform", "own"]),
    min_count=st.integers(1, 4),
)
def test_cooccurrence_equals_a_plain_count(documents, window, side, kind, min_count):
    documents = [*documents, ["a"] * 4]
    distances = np.arange(1, window + 1)
    weights = {
        "harmonic": 1 / distances,
        "linear": distances[::-1] / window,
        "uniform": distances**0,
        "own": distances % 3 * 1.5,
    }[kind]
    counts = pe.count_cooccurrence(
        documents,
        window=window,
        side=side,
        weights=weights if kind == "own" else kind,
        min_count=min_count,
    )
    totals = Counter(word for document in documents for word in document)
    known = {word: count for word, count in totals.items() if count >= min_count}
    assert dict(zip(counts.words, counts.word_counts, strict=True)) == known
    assert cells(counts) == pytest.approx(plain_count(documents, known, side, weights))


def test_many_words_in_many_parts_on_any_threads(monkeypatch):
    monkeypatch.setattr(cooccurrence, "_PAIRS_A_CALL", 5000)
    monkeypatch.setattr(words, "_TOKENS_AT_ONCE", 5000)
    random = np.random.default_rng(0)
    documents = [[f"w{word}" for word in random.zipf(1.1, 400) % 9000] for _ in range(60)]
    one, three = (
        pe.count_cooccurrence(documents, window=2, min_count=1, threads=n) for n in (1, 3)
    )
    assert len(one.words) > 4096
    assert one.matrix.has_canonical_format
    assert cells(one) == cells(three) == plain_count(documents, set(one.words), "both", [1, 0.5])
    expected = Counter((word, n) for n, document in enumerate(documents) for word in document)
    assert cells(pe.count_by_document(documents, min_count=1)) == expected


def test_windows_stop_at_the_ends_of_documents():
    corpus = pe.read_corpus(CASES / "corpus_boundaries.csv")
    early = [corpus.tokens(index) for index in np.flatnonzero(corpus.years == 1950)]
    pairs = cells(pe.count_cooccurrence(early, window=50, min_count=1))
    assert pairs == {
        ("pilot", "he"): 2,
        ("he", "pilot"): 2,
        ("she", "nurse"): 1,
        ("nurse", "she"): 1,
    }


def test_chosen_words_keep_their_order():
    with pytest.warns(pe.PyembedWarning, match="lacks 1 word of `words`: 'he'"):
        counts = pe.count_cooccurrence(["she never flies"], words=["flies", "he", "she"])
    assert counts.matrix.toarray().tolist() == [[0, 0, 0.5], [0, 0, 0], [0.5, 0, 0]]
    assert counts["she"].to_dict() == {"flies": 0.5}
    with pytest.raises(pe.UnknownWordError, match="Did you mean 'flies'"):
        counts["she", "flie"]


@pytest.mark.parametrize("by_document", [False, True])
@given(documents=DOCUMENTS, smoothing=st.floats(0.1, 1), shift=st.floats(0.5, 3))
def test_weightings_follow_their_formulas(by_document, documents, smoothing, shift):
    count = pe.count_by_document if by_document else pe.count_cooccurrence
    counts = count([*documents, ["a", "b"]], min_count=1)
    x = counts.matrix.toarray()
    terms = x if by_document else x.T  # words by documents, or neighbours by words
    with np.errstate(all="ignore"):
        share = terms / terms.sum(axis=0)
        tfidf = share * np.log(terms.shape[1] / (terms > 0).sum(axis=1, keepdims=True))
        context = x.sum(axis=0) ** smoothing / (x.sum(axis=0) ** smoothing).sum()
        pmi = np.log(x / x.sum() / np.outer(x.sum(axis=1) / x.sum(), context)) - math.log(shift)
    expected = {
        "raw": x,
        "relative": share if by_document else share.T,
        "tfidf": tfidf if by_document else tfidf.T,
        "log": np.log(1 + x),
        "ppmi": np.maximum(pmi, 0),
    }
    for name, values in expected.items():
        options = {"smoothing": smoothing, "shift": shift} if name == "ppmi" else {}
        weighted = pe.weight_counts(counts, name, **options).matrix.toarray()
        np.testing.assert_allclose(weighted, np.nan_to_num(values), atol=1e-12)
    assert np.array_equal(counts.matrix.toarray(), x)


def test_one_triangle_is_mirrored():
    ours = pe.count_cooccurrence(["a a b c a c"], min_count=1)
    upper = sparse.triu(ours.matrix) - sparse.diags_array(ours.matrix.diagonal() / 2)
    for matrix in (upper, upper.T, ours.matrix):
        assert cells(pe.as_counts(matrix, ours.words, ours.words)) == pytest.approx(cells(ours))


def test_one_hot():
    assert pe.one_hot(["b", "a", "b"]).toarray().tolist() == [[1, 0], [0, 1], [1, 0]]
    with pytest.warns(pe.PyembedWarning, match="lacks 'c'"):
        assert pe.one_hot(["c", "a"], ["b", "a"]).toarray().tolist() == [[0, 0], [0, 1]]


def test_mistakes_name_their_cause():
    counts = pe.count_cooccurrence(["a b"], min_count=1)
    for mistake, message in [
        (lambda: pe.count_cooccurrence(["a b"], weights=[1, 2]), r"up to `window` \(5\)"),
        (lambda: pe.count_cooccurrence(["a b"], window=1, weights=[-1]), "none negative"),
        (lambda: pe.count_by_document(["a b"], words=["a", "a"]), "`words` repeats 'a'"),
        (lambda: pe.weight_counts(pe.weight_counts(counts)), "already weighted"),
        (lambda: pe.weight_counts(counts, "log", shift=5), "belong to the ppmi"),
        (lambda: pe.weight_counts(counts.matrix), "`as_counts`"),
        (lambda: pe.as_counts([[1], [-2]], ["a", "b"]), "The row of 'b' holds -2"),
        (lambda: pe.as_counts([[1, 2]], ["a", "b"]), "does not fit its 2 words"),
        (lambda: pe.join_phrases(["a b"], ["new_york"]), "two words or more"),
    ]:
        with pytest.raises(pe.InputError, match=message):
            mistake()


@pytest.mark.filterwarnings("ignore:Found no place")
@given(DOCUMENTS, st.lists(st.lists(st.sampled_from("abcz"), min_size=2, max_size=4), max_size=8))
def test_joining_equals_a_plain_search(documents, phrases):
    expected = []
    for rest in documents:
        tokens = []
        while rest:
            size = max([1] + [len(phrase) for phrase in phrases if rest[: len(phrase)] == phrase])
            tokens, rest = [*tokens, "_".join(rest[:size])], rest[size:]
        expected.append(" ".join(tokens))
    joined = pe.join_phrases(documents, [" ".join(phrase) for phrase in phrases])
    assert documents_of(joined) == expected
    assert joined.words == pe.as_corpus(expected).words


def test_frequent_phrases_are_found():
    random = np.random.default_rng(0)
    texts = [
        " ".join(f"w{n}" for n in random.integers(50, size=200)) + " New York" for _ in range(30)
    ]
    corpus = pe.as_corpus(texts, time=range(1900, 1930))
    found = pe.find_phrases(corpus)
    assert found.to_numpy().tolist() == [["new york", 30, pytest.approx(25 * 6060 / 30 / 30)]]
    joined = pe.join_phrases(corpus)
    assert joined.tokens(29)[-1] == "new_york"
    assert (joined.n_tokens, joined.years[29]) == (6030, 1929)
    with pytest.warns(pe.PyembedWarning, match="no place to join 1 phrase: 'York New'"):
        assert pe.join_phrases(corpus, ["York New", "New York"]).n_tokens == 6030
