"""Training in blocks, against plain NumPy and against training token by token."""

import hashlib
import os
import platform
import subprocess
import sys
from collections import Counter
from unittest import mock

import numpy as np
import pytest
from scipy.special import expit

import pyembed as pe
from pyembed.corpus.vocabulary import Text
from pyembed.kernels.balance import balance
from pyembed.kernels.blocks import Layout, room_for
from pyembed.kernels.cbow_blocks import cbow_blocks
from pyembed.kernels.fasttext import RUN, Ngrams, fasttext_blocks, means_for
from pyembed.kernels.matrices import padded_zeros
from pyembed.kernels.sampling import draw_spans, empty_block_plan
from pyembed.kernels.skipgram_blocks import skipgram_blocks
from pyembed.models.sampling import EvenNegatives, keeping_table
from pyembed.models.schedule import cut_into_pieces
from pyembed.models.settings import Word2VecSettings

N_WORDS = 25  # so few that every block repeats words, and draws some of its own as negatives


def planned(documents, layout, sample=0):
    corpus = pe.as_corpus(documents)
    text = Text.whole(corpus, 1)
    pieces, window = cut_into_pieces(corpus, text.documents), layout.window
    size = corpus.n_tokens + 2 * window * len(pieces)
    plan = empty_block_plan(size, window, layout.length, layout.n_negatives)
    keeping = keeping_table(text, sample)
    n = draw_spans(corpus.ids, pieces, keeping, window, layout.cbow, np.uint64(7), plan)
    EvenNegatives(text.vocabulary.counts).fill(plan.negatives, np.uint64(8))
    return text, plan, -(-n // layout.length)


def windows(plan, places):
    for at in places:
        back, end = plan.spans[at]
        if near := [x for x in range(at - back, at + end) if x != at]:
            yield at, near


def numpy_blocks(inputs, contexts, plan, blocks, rates, layout):
    """One prediction at a time, all of a block's from the rows as they were before it."""
    loss, n_predictions, words = 0.0, 0.0, plan.words
    for block in range(*blocks):
        old_inputs, old_contexts, rate = inputs.copy(), contexts.copy(), rates[0] + rates[1] * block
        drawn = plan.negatives[block * layout.n_negatives :][: layout.n_negatives]
        first = layout.window + block * layout.length
        for at, near in windows(plan, range(first, first + layout.length)):
            negatives = np.split(drawn, layout.n_groups)[(at - first) % layout.n_groups]
            predictions = [
                ([words[at]], words[x], 1 - (abs(x - at) - 1) / layout.window) for x in near
            ]
            if layout.cbow:
                predictions = [(words[near], words[at], 1)]
            for sources, word, weight in predictions:
                rows = np.array([word, *negatives[negatives != word]])
                labels, hidden = np.arange(len(rows)) == 0, old_inputs[sources].mean(axis=0)
                weights = weight * np.where(labels, 1, layout.negative / len(negatives))
                scores = old_contexts[rows] @ hidden
                loss += weights @ np.logaddexp(0, np.where(labels, -scores, scores))
                steps = rate * weights * (labels - expit(scores))
                np.add.at(inputs, sources, steps @ old_contexts[rows])
                np.add.at(contexts, rows, np.outer(steps, hidden) * (not layout.frozen))
                n_predictions += weight
    return loss, n_predictions


def random_case(layout, lengths, n_extra_rows=0):
    random, dim = np.random.default_rng(layout.dim), layout.dim
    documents = [[f"w{word}" for word in random.integers(N_WORDS, size=n)] for n in lengths]
    text, plan, n_blocks = planned(documents, layout)
    sizes = len(text.vocabulary) + n_extra_rows, len(text.vocabulary)
    matrices = [padded_zeros(size, dim, 16) for size in sizes]
    for matrix in matrices:
        matrix[:, :dim] = random.normal(size=(len(matrix), dim)) / dim**0.25
    return *matrices, plan, n_blocks


@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize("dim", [1, 8, 17, 48, 70, 100, 300])
@pytest.mark.parametrize(
    ("length", "n_negatives", "negative", "window", "frozen", "n_groups"),
    [
        (16, 16, 5, 5, False, 4),
        (32, 16, 1, 1, False, 4),
        (4, 32, 5, 10, False, 1),
        (12, 48, 15, 6, False, 1),
        (28, 16, 3, 23, False, 1),
        (24, 16, 5, 4, False, 2),
        (16, 16, 5, 5, True, 2),
    ],
)
def test_blocks_agree_with_numpy(
    cbow, dim, length, n_negatives, negative, window, frozen, n_groups
):
    layout = Layout(length, n_negatives, negative, window, dim, cbow, frozen, n_groups**cbow)
    inputs, contexts, plan, n_blocks = random_case(layout, (37, 1, 2, 17))
    slow_inputs, slow_contexts = inputs.astype(float), contexts.astype(float)
    steps = plan, (0, n_blocks), (0.004, -0.002 / n_blocks), layout
    expected = numpy_blocks(slow_inputs, slow_contexts, *steps)
    take = cbow_blocks if cbow else skipgram_blocks
    found = take(inputs, contexts, plan.words, *steps, room_for(layout))
    assert found == pytest.approx(expected, 1e-5)
    np.testing.assert_allclose(inputs, slow_inputs, atol=2e-5)
    np.testing.assert_allclose(contexts, slow_contexts, atol=2e-5)


@pytest.mark.parametrize(("cbow", "length"), [(False, 12), (True, 32)])
@pytest.mark.parametrize("dim", [5, 100])
def test_fasttext_blocks_agree_with_numpy(cbow, length, dim):
    layout = Layout(length, 16, 5, 3, dim, cbow)
    table, contexts, plan, n_blocks = random_case(layout, (300, 2, 40), n_extra_rows=30)
    n_words, random, rates = len(contexts), np.random.default_rng(0), (0.002, -0.001 / n_blocks)
    parts = [[word, *n_words + random.integers(30, size=word % 9)] for word in range(n_words)]
    slow_table, slow_contexts, expected = table.astype(float), contexts.astype(float), np.zeros(2)
    for first in range(0, n_blocks, RUN // length):
        before = np.array([slow_table[rows].mean(axis=0) for rows in parts])
        after, run = before.copy(), (first, min(first + RUN // length, n_blocks))
        expected += numpy_blocks(after, slow_contexts, plan, run, rates, layout)
        for rows, gain in zip(parts, after - before, strict=True):
            np.add.at(slow_table, rows, gain)
    ngrams = Ngrams(np.cumsum([0, *map(len, parts)]), np.concatenate(parts).astype("i4"))
    steps = plan, (0, n_blocks), rates, layout, room_for(layout)
    found = fasttext_blocks(table, contexts, ngrams, means_for(table, ngrams, 3), *steps)
    assert found == pytest.approx(expected, 1e-5)
    np.testing.assert_allclose(table, slow_table, atol=5e-5)
    np.testing.assert_allclose(contexts, slow_contexts, atol=5e-5)


def pairs_of(text, plan):
    words = text.words
    return Counter(
        (int(words[plan.words[at]]), int(words[plan.words[x]]), x - at)
        for at, near in windows(plan, range(len(plan.words)))
        for x in near
    )


def test_every_pair_of_a_document_is_met_once_and_no_other():
    documents = [range(700), range(700, 701), range(701, 703), range(703, 961)]
    text, plan, _ = planned([list(map(str, x)) for x in documents], Layout(16, 16, 5, 3, 4, False))
    near = [(a, b, b - a) for x in documents for a in x for b in x if 0 < abs(a - b) <= 3]
    assert pairs_of(text, plan) == Counter(near)


def test_draws_follow_word2vecs_distributions():
    counts = np.array([60_000, 30_000, 8_000, 1_500, 500])
    tokens = np.random.default_rng(0).permutation(np.repeat(list("abcde"), counts))
    _, plan, _ = planned([list(tokens)], Layout(16, 16, 5, 4, 4, True), sample=0.02)
    is_centre, share = plan.spans[:, 1] > 0, counts / counts.sum()
    kept = np.minimum((np.sqrt(share / 0.02) + 1) * 0.02 / share, 1)
    assert np.bincount(plan.words[is_centre]) == pytest.approx(kept * counts, rel=0.04)
    reaches = np.bincount(plan.spans[is_centre, 0])[1:] / is_centre.sum()
    assert reaches == pytest.approx([0.25] * 4, abs=0.01)


@pytest.mark.parametrize("size", [1, 2, 1000])
def test_each_negative_comes_as_often_as_expected_to_within_a_few_draws(size):
    counts = np.random.default_rng(size).geometric(0.01, size)
    source, negatives, turn = EvenNegatives(counts), np.zeros(200_000, "i4"), np.uint64(5)
    for part in np.split(negatives, 100):
        turn = source.fill(part, turn)
    expected = len(negatives) * counts**0.75 / (counts**0.75).sum()
    assert np.bincount(negatives) == pytest.approx(expected, abs=5)  # chance would miss by 40


def test_balancing_changes_no_score_and_only_one_direction():
    random = np.random.default_rng(0)
    inputs, contexts = padded_zeros(50, 20, 16), padded_zeros(50, 20, 16)
    inputs[:, :20], contexts[:, :20] = random.normal([[[0.2]], [[-3]]], size=(2, 50, 20))
    scores, before = inputs @ contexts.T, inputs.copy()
    mean = before.mean(axis=0) / np.linalg.norm(before.mean(axis=0))
    balance(inputs, contexts)
    np.testing.assert_allclose(inputs @ contexts.T, scores, atol=1e-4)
    np.testing.assert_allclose(inputs - before, np.outer((inputs - before) @ mean, mean), atol=1e-5)
    assert ((contexts @ mean) ** 2).sum() / ((inputs @ mean) ** 2).sum() == pytest.approx(1.5, 1e-4)


def in_blocks_and_by_tokens(corpus, **options):
    with mock.patch.object(Word2VecSettings, "suits_blocks", True):
        blocks = pe.train_word2vec(corpus, **options)
    with mock.patch.object(Word2VecSettings, "suits_blocks", False):
        return blocks, pe.train_word2vec(corpus, **options)


def test_words_lie_as_close_together_as_in_gensim():
    from gensim.models import Word2Vec

    def mean_cosine(vectors):
        return ((vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).mean(axis=0) ** 2).sum()

    corpus = pe.as_corpus(pe.load_sotu())
    texts = [corpus.tokens(row) for row in range(200, 225)]
    lines = [x[at : at + 100] for x in texts for at in range(0, len(x), 100)]
    theirs = mean_cosine(Word2Vec(lines, vector_size=32, sg=1, alpha=0.05, workers=1).wv.vectors)
    blocks, tokens = (
        mean_cosine(x.vectors) for x in in_blocks_and_by_tokens(lines, dim=32, learning_rate=0.05)
    )
    assert blocks == pytest.approx(theirs, abs=0.05)
    assert tokens < theirs - 0.1


def two_topics(random, n_words, length, skew):
    """Each text draws from the even or the odd words. Word 0, the commonest, is in both."""
    chances = 1 / np.arange(1, n_words // 2 + 1) ** skew
    ranks = random.choice(n_words // 2, (12_000 // length, length), p=chances / chances.sum())
    words = np.where(ranks > 0, 2 * ranks + random.integers(2, size=(len(ranks), 1)), 0)
    return pe.as_corpus([[f"w{word}" for word in row] for row in words])


@pytest.mark.parametrize("seed", range(40))
def test_small_vocabularies_and_short_texts_train_as_well_as_token_by_token(seed):
    random = np.random.default_rng(seed)
    corpus = two_topics(random, *(random.choice(x) for x in ([10, 40], [2, 3, 50], [0, 1])))
    options = {
        "method": str(random.choice(["skipgram", "cbow"])),
        "window": random.choice([1, 5, 10]),
        "negative": random.choice([1, 5, 15]),
        "learning_rate": random.choice([0.025, 0.05]),
        "dim": 16,
        "sample": 0,
    }
    blocks, tokens = in_blocks_and_by_tokens(corpus, **options)
    assert blocks.loss[-1] < 1.05 * tokens.loss[-1]
    assert blocks.similarity("w2", "w4") > blocks.similarity("w2", "w5") + 0.1


def test_the_algorithm_is_chosen_and_recorded(planted):
    def chosen(train=pe.train_word2vec, **options):
        return train(planted, dim=4, **options).settings["algorithm"]

    assert chosen() == chosen(method="cbow", window=2) == chosen(pe.train_fasttext) == "blocks"
    assert chosen(hierarchical_softmax=True) == chosen(learning_rate=0.15) == "tokens"
    assert chosen(pe.train_fasttext, learning_rate=0.15) == "tokens"
    crowded = pe.train_word2vec(["a a a b a c"] * 50, window=10, negative=15, sample=0)
    assert crowded.settings["algorithm"] == "tokens"
    with (
        mock.patch.object(Word2VecSettings, "suits_blocks", True),
        pytest.raises(pe.InputError, match="diverged in epoch 1"),
    ):
        chosen(learning_rate=0.99, sample=0, window=2, negative=2)


TEXTS = [f"a{i % 7} bb{i % 5} ccc{i % 3} dddd{i % 11}" for i in range(500)]
ON_X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 processor")


def digest(embedding):
    return hashlib.md5(embedding.vectors.tobytes()).hexdigest()[:12]


@ON_X86
def test_the_width_of_the_registers_changes_no_bit(tmp_path):
    program = (
        f"import hashlib, pyembed; texts = {TEXTS}\n"
        "for method in 'skipgram', 'cbow':\n"
        "    vectors = pyembed.train_word2vec(texts, method, sample=0, progress=False).vectors\n"
        "    print(hashlib.md5(vectors.tobytes()).hexdigest()[:12])"
    )
    processor = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+64bit,+avx,+avx2,+fma"}
    environment = {**os.environ, **processor, "NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, env=environment)
    own = [digest(pe.train_word2vec(TEXTS, x, sample=0)) for x in ("skipgram", "cbow")]
    assert printed.split() == own
