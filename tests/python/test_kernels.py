"""The compiled kernels against plain NumPy."""

from collections import Counter

import numpy as np
import pytest
from scipy.special import expit
from support import CASES

import pyembed as pe
from pyembed.corpus.vocabulary import Text
from pyembed.kernels.cbow import cbow_steps
from pyembed.kernels.draws import CERTAIN, alias_table
from pyembed.kernels.fasttext import RUN, Ngrams, fasttext_steps, means_for
from pyembed.kernels.huffman import huffman_tree
from pyembed.kernels.matrices import padded_zeros
from pyembed.kernels.sampling import Steps, draw_windows, empty_plan
from pyembed.kernels.skipgram import skipgram_steps
from pyembed.kernels.tiles import TILE
from pyembed.models.sampling import HierarchicalSoftmax, NegativeSampling, keeping_table
from pyembed.models.schedule import cut_into_pieces, stretches


def planned(corpus, window, negative, sample=0, documents=None):
    """With no negatives, the plan is one for hierarchical softmax."""
    text = Text.whole(corpus, 1)
    counts = text.vocabulary.counts
    objective = (
        NegativeSampling(counts, negative, "cbow") if negative else HierarchicalSoftmax(counts)
    )
    pieces = cut_into_pieces(corpus, text.documents if documents is None else documents)
    plan = empty_plan(corpus.n_tokens, len(pieces), window, objective.most_outputs, len(counts))
    keeping = keeping_table(text, sample)
    n_steps = draw_windows(corpus.ids, pieces, keeping, window, np.uint64(7), plan)
    objective.fill(plan, n_steps, np.uint64(8))
    return text, plan, n_steps


def steps_of(plan, n_steps):
    for step, (first, centre, end) in enumerate(plan.windows[:n_steps]):
        outputs = plan.outputs[plan.bounds[step] : plan.bounds[step + 1]]
        yield [plan.words[at] for at in range(first, end) if at != centre], outputs


def numpy_steps(method, inputs, contexts, plan, taken):
    loss, n_predictions = 0.0, 0
    for step, (sources, outputs) in list(enumerate(steps_of(plan, taken.end)))[taken.first :]:
        rate = taken.rate + taken.slope * step
        mean, change = inputs[sources].mean(axis=0, keepdims=True), 0
        n_predictions += len(sources) if method == "skipgram" else 1
        for at in range(0, len(outputs), TILE):
            places = [k for k in range(at, at + TILE) if outputs[k] != len(inputs)]
            rows, labels = outputs[places], plan.signs[plan.bounds[step] :][places] == 1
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
            np.add.at(contexts, rows, pulls * (not taken.frozen))
        np.add.at(inputs, sources, change)
    return loss, n_predictions


def random_case(dim, window, negative, lengths, n_extra_rows=0):
    random = np.random.default_rng(dim)
    documents = [[f"w{word}" for word in random.integers(25, size=n)] for n in lengths]
    text, plan, n_steps = planned(pe.as_corpus(documents), window, negative)
    n_words = len(text.vocabulary)
    inputs, contexts = padded_zeros(n_words + n_extra_rows, dim), padded_zeros(n_words + 1, dim)
    inputs[:, :dim] = random.normal(size=(len(inputs), dim)) / dim**0.25
    contexts[:-1, :dim] = random.normal(size=(n_words, dim)) / dim**0.25
    return inputs, contexts, plan, n_steps


@pytest.mark.parametrize(("method", "kernel"), [("skipgram", skipgram_steps), ("cbow", cbow_steps)])
@pytest.mark.parametrize("dim", [1, 7, 8, 17, 48, 100])
@pytest.mark.parametrize(
    ("window", "negative", "frozen"),
    [(1, 1, False), (5, 5, False), (3, 6, False), (10, 15, False), (5, 0, False), (5, 5, True)],
)
def test_steps_agree_with_numpy(method, kernel, dim, window, negative, frozen):
    inputs, contexts, plan, n_steps = random_case(dim, window, negative, (30, 1, 2, 17))
    slow_inputs, slow_contexts = inputs.astype(float), contexts.astype(float)
    taken = Steps(0, n_steps, window, 0.05, -0.03 / n_steps, frozen)
    expected = numpy_steps(method, slow_inputs, slow_contexts, plan, taken)
    assert kernel(inputs, contexts, plan, taken) == pytest.approx(expected, 1e-5)
    np.testing.assert_allclose(inputs, slow_inputs, atol=2e-5)
    np.testing.assert_allclose(contexts, slow_contexts, atol=2e-5)


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
@pytest.mark.parametrize("dim", [5, 16, 100])
def test_fasttext_steps_agree_with_numpy(method, dim):
    table, contexts, plan, n_steps = random_case(dim, 3, 5, (130, 2, 40), n_extra_rows=30)
    n_words, random = len(contexts) - 1, np.random.default_rng(0)
    parts = [[word, *n_words + random.integers(30, size=word % 9)] for word in range(n_words)]
    slow_table, slow_contexts, expected = table.astype(float), contexts.astype(float), np.zeros(2)
    taken = Steps(0, n_steps, 3, 0.01, -0.005 / n_steps, False)
    for first in range(0, n_steps, RUN):
        before = np.array([slow_table[rows].mean(axis=0) for rows in parts])
        after, run = before.copy(), taken._replace(first=first, end=min(first + RUN, n_steps))
        expected += numpy_steps(method, after, slow_contexts, plan, run)
        for rows, gain in zip(parts, after - before, strict=True):
            np.add.at(slow_table, rows, gain)
    ngrams = Ngrams(np.cumsum([0, *map(len, parts)]), np.concatenate(parts).astype("i4"))
    means = means_for(table, ngrams, 3)
    result = fasttext_steps(table, contexts, ngrams, means, method == "cbow", plan, taken)
    assert result == pytest.approx(expected, 1e-5)
    np.testing.assert_allclose(table, slow_table, atol=2e-5)
    np.testing.assert_allclose(contexts, slow_contexts, atol=2e-5)


def test_only_the_centre_is_a_positive_example():
    _, _, plan, n_steps = random_case(4, 2, 8, [50])
    outputs, signs = (each.reshape(-1, 12)[:n_steps] for each in (plan.outputs, plan.signs))
    assert (outputs[:, 0] == plan.words[plan.windows[:n_steps, 1]]).all()
    assert (signs == [1] + [-1] * 11).all()


@pytest.mark.parametrize("size", [2, 3, 40, 300])
def test_the_tree_is_optimal_and_its_probabilities_sum_to_one(size):
    random = np.random.default_rng(size)
    counts = random.geometric(0.05, size)
    tokens = random.permutation(np.repeat([f"w{word}" for word in range(size)], counts))
    text, plan, n_steps = planned(pe.as_corpus([list(tokens)]), 1, 0)
    scores, chances, n_turns = random.normal(size=size), {}, 0
    for step, (_, outputs) in enumerate(steps_of(plan, n_steps)):
        path = outputs[outputs != size]
        signs = plan.signs[plan.bounds[step] :][: len(path)]
        chances[plan.words[plan.windows[step, 1]]] = expit(signs * scores[path]).prod()
        n_turns += len(path)
    assert sum(chances.values()) == pytest.approx(1)
    weights, fewest_turns = sorted(counts), 0
    while len(weights) > 1:
        fewest_turns += weights[0] + weights[1]
        weights = sorted([weights[0] + weights[1], *weights[2:]])
    assert n_turns == fewest_turns
    depth = huffman_tree(text.vocabulary.counts, text.vocabulary.counts.argsort(kind="stable"))[1]
    assert depth == max((outputs != size).sum() for _, outputs in steps_of(plan, n_steps))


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
    _, plan, n_steps = planned(pe.as_corpus([[f"w{index:03}" for index in range(1000)]]), 1, 1)
    pairs = [(x, outputs[0]) for sources, outputs in steps_of(plan, n_steps) for x in sources]
    assert sorted(pairs) == sorted(p for i in range(999) for p in ((i, i + 1), (i + 1, i)))


def test_draws_follow_word2vecs_distributions():
    counts = np.array([60_000, 30_000, 8_000, 1_500, 500])
    tokens = np.random.default_rng(0).permutation(np.repeat(list("abcde"), counts))
    _, plan, n_steps = planned(pe.as_corpus([list(tokens)]), 4, 5, sample=0.02)
    outputs, windows = plan.outputs.reshape(-1, TILE)[:n_steps], plan.windows[:n_steps]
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
    for stretch in stretches(
        pieces, budget, lambda done: 300 + done // 4, np.random.default_rng(0)
    ):
        for _, start, end, _ in stretch.pieces:
            visits[start:end] += 1
    assert visits.sum() == budget
    assert np.ptp(visits) <= 1
