"""The compiled kernels against plain NumPy."""

from collections import Counter

import numpy as np
import pytest
from scipy.special import expit
from support import CASES

import pyembed as pe
from pyembed.train.fit import padded_zeros
from pyembed.train.kernels.cbow import cbow_steps
from pyembed.train.kernels.sampling import CERTAIN, alias_table, draw_plan, empty_plan
from pyembed.train.kernels.skipgram import skipgram_steps
from pyembed.train.kernels.tiles import TILE
from pyembed.train.schedule import cut_into_pieces, stretches
from pyembed.train.vocabulary import Text


def planned(corpus, window, negative, sample=0, documents=None):
    text = Text.whole(corpus, 1)
    pieces = cut_into_pieces(corpus, text.documents if documents is None else documents)
    plan = empty_plan(corpus.n_tokens, len(pieces), window, negative, len(text.vocabulary))
    lookup, noise = text.vocabulary.lookup(len(corpus.words), sample), text.vocabulary.noise()
    n_steps = draw_plan(corpus.ids, pieces, lookup, noise, window, negative, np.uint64(7), plan)
    return text, plan, n_steps


def steps_of(plan, n_steps):
    for (first, centre, end), outputs in zip(plan.windows[:n_steps], plan.outputs, strict=False):
        yield [plan.words[at] for at in range(first, end) if at != centre], outputs


def numpy_steps(method, inputs, contexts, plan, n_steps, rates):
    loss, n_predictions = 0.0, 0
    for step, (sources, outputs) in enumerate(steps_of(plan, n_steps)):
        rate = rates[0] + (rates[1] - rates[0]) * step / n_steps
        mean, change = inputs[sources].mean(axis=0, keepdims=True), 0
        n_predictions += len(sources) if method == "skipgram" else 1
        for at in range(0, len(outputs), TILE):
            places = [k for k in range(at, at + TILE) if outputs[k] != len(inputs)]
            rows, labels = outputs[places], np.array(places) == 0
            hidden = inputs[sources] if method == "skipgram" else mean
            scores = hidden @ contexts[rows].T
            loss += np.logaddexp(0, np.where(labels, -scores, scores)).sum()
            gradient = rate * (labels - expit(scores))
            if method == "skipgram":
                pulls = np.zeros((len(rows), inputs.shape[1]))
                for source, weights in zip(sources, gradient, strict=True):
                    pulls += np.outer(weights, inputs[source])
                    inputs[source] += weights @ contexts[rows]
            else:
                pulls = gradient.T @ mean
                change += gradient[0] @ contexts[rows]
            np.add.at(contexts, rows, pulls)
        np.add.at(inputs, sources, change)
    return loss, n_predictions


@pytest.mark.parametrize(("method", "kernel"), [("skipgram", skipgram_steps), ("cbow", cbow_steps)])
@pytest.mark.parametrize("dim", [1, 7, 8, 17, 48, 100])
@pytest.mark.parametrize(("window", "negative"), [(1, 1), (5, 5), (3, 6), (10, 15)])
def test_steps_agree_with_numpy(method, kernel, dim, window, negative):
    random = np.random.default_rng(dim)
    documents = [[f"w{word}" for word in random.integers(25, size=n)] for n in (30, 1, 2, 17)]
    text, plan, n_steps = planned(pe.as_corpus(documents), window, negative)
    n_words = len(text.vocabulary)
    inputs, contexts = padded_zeros(n_words, dim), padded_zeros(n_words + 1, dim)
    inputs[:, :dim] = random.normal(size=(n_words, dim)) / dim**0.25
    contexts[:-1, :dim] = random.normal(size=(n_words, dim)) / dim**0.25
    slow_inputs, slow_contexts = inputs.astype(float), contexts.astype(float)
    expected = numpy_steps(method, slow_inputs, slow_contexts, plan, n_steps, (0.05, 0.02))
    assert kernel(inputs, contexts, plan, n_steps, window, 0.05, 0.02) == pytest.approx(
        expected, 1e-5
    )
    np.testing.assert_allclose(inputs, slow_inputs, atol=2e-5)
    np.testing.assert_allclose(contexts, slow_contexts, atol=2e-5)


def test_windows_never_cross_documents():
    corpus = pe.read_corpus(CASES / "corpus_boundaries.csv")
    text, plan, n_steps = planned(corpus, 10, 1, documents=np.flatnonzero(corpus.years == 1950))
    pairs = Counter(
        frozenset((text.words[source], text.words[outputs[0]]))
        for sources, outputs in steps_of(plan, n_steps)
        for source in sources
    )
    # Each pair is met from both sides.
    assert pairs == {frozenset(("pilot", "he")): 4, frozenset(("she", "nurse")): 2}


def test_cutting_a_document_into_pieces_loses_no_pair():
    _, plan, n_steps = planned(pe.as_corpus([[f"w{index}" for index in range(1000)]]), 1, 1)
    pairs = [(x, outputs[0]) for sources, outputs in steps_of(plan, n_steps) for x in sources]
    assert sorted(pairs) == sorted(p for i in range(999) for p in ((i, i + 1), (i + 1, i)))


def test_draws_follow_word2vecs_distributions():
    counts = np.array([60_000, 30_000, 8_000, 1_500, 500])
    tokens = np.random.default_rng(0).permutation(np.repeat(list("abcde"), counts))
    _, plan, n_steps = planned(pe.as_corpus([list(tokens)]), 4, 5, sample=0.02)
    outputs, windows = plan.outputs[:n_steps], plan.windows[:n_steps]
    share = counts / counts.sum()
    kept = np.minimum((np.sqrt(share / 0.02) + 1) * 0.02 / share, 1)
    assert np.bincount(outputs[:, 0]) == pytest.approx(kept * counts, rel=0.04)
    # A negative that is the centre itself is replaced by the spare row.
    negatives = np.where(outputs[:, 1:] == 5, outputs[:, :1], outputs[:, 1:]).ravel()
    noise = counts**0.75 / (counts**0.75).sum()
    assert np.bincount(negatives) / len(negatives) == pytest.approx(noise, abs=0.005)
    reaches = np.bincount(windows[:, 1] - windows[:, 0])[1:] / n_steps
    assert reaches == pytest.approx([0.25] * 4, abs=0.01)


@pytest.mark.parametrize("size", [1, 2, 50, 1000])
def test_the_alias_table_holds_the_weights(size):
    weights = np.random.default_rng(size).pareto(1, size)
    table = alias_table(weights)
    shares = table[:, 0] / CERTAIN
    np.add.at(shares, table[:, 1], 1 - table[:, 0] / CERTAIN)
    assert shares / size == pytest.approx(weights / weights.sum(), abs=1e-7)


@pytest.mark.parametrize("budget", [1, 700, 1303, 5000])
def test_the_schedule_spends_exactly_its_budget_evenly(budget):
    corpus = pe.as_corpus([["a"] * length for length in (700, 3, 600)])
    pieces = cut_into_pieces(corpus, np.arange(3))
    visits = np.zeros(corpus.n_tokens, int)
    for stretch in stretches(pieces, budget, 300, np.random.default_rng(0)):
        for _, start, end, _ in stretch.pieces:
            visits[start:end] += 1
    assert visits.sum() == budget
    assert np.ptp(visits) <= 1
