from collections import Counter

import numpy as np
import pandas as pd
import pytest
import torch
from support import FEMALE, MALE

import pyembed as pe
from pyembed.tasks.language_fit import inclusion_chances, sampled_loss

# The last word follows from the order of the first two, and not from which words they are.
TEXTS = list(np.random.default_rng(0).choice(["dog man then dull", "man dog then news"], 800))
QUICK = {"dim": 32, "layers": 1, "context": 12, "epochs": 10}


@pytest.fixture(scope="module", params=["lstm", "feedforward", "transformer"])
def model(request):
    return pe.train_language_model(TEXTS, request.param, **QUICK)


def test_every_model_learns_word_order_and_reloads(model, tmp_path):
    for prompt, word in [("Dog, man, then", "dull"), ("man dog then", "news")]:
        best = model.next_words(prompt).iloc[0]
        assert (best.word, best.probability > 0.9) == (word, True)
    model.save(tmp_path / "model")
    reloaded = pe.read_model(tmp_path / "model")
    pd.testing.assert_frame_equal(reloaded.next_words("man"), model.next_words("man"))


def test_perplexity_is_that_of_the_next_words_probabilities(model):
    words, losses = ["man", "then", "dog", "</s>"], []
    for place, word in enumerate(words):
        chances = model.next_words(words[:place], n=100).set_index("word").probability
        assert chances.sum() == pytest.approx(1)
        losses.append(-np.log(chances[word]))
    assert model.perplexity("man then dog") == pytest.approx(np.exp(np.mean(losses)), rel=1e-4)


def test_sampling_follows_the_probabilities(model):
    chance = model.next_words().set_index("word").probability["dog"]
    drawn = Counter(model.generate(n=1, seed=seed) for seed in range(300))
    assert drawn["dog"] / 300 == pytest.approx(chance, abs=0.1)
    assert model.generate(seed=3) == model.generate(seed=3)
    assert model.generate("man", top_k=1) == model.generate("man", temperature=0) == "dog then news"


def test_an_unknown_word_in_a_prompt_is_named(model):
    with pytest.warns(pe.PyembedWarning, match="zebra"):
        model.next_words("zebra")


def test_the_sampled_sum_is_unbiased_and_exact_when_every_word_is_drawn():
    random = np.random.default_rng(0)
    predictions, vectors, bias = (
        torch.tensor(random.normal(size=size) / 2) for size in [(1, 4), (200, 4), 200]
    )
    target = torch.tensor([7])
    exact = torch.nn.functional.cross_entropy(predictions @ vectors.T + bias, target)

    def sampled(samples):
        chances = inclusion_chances(10_000 // np.arange(1, 201), samples)
        drawn = np.flatnonzero(random.random(200) < chances)
        rivals = torch.tensor(drawn), torch.tensor(chances[drawn])
        return sampled_loss(predictions, vectors, bias, target, *rivals).item()

    assert sampled(200) == pytest.approx(exact.item())
    sums = np.exp([sampled(40) for _ in range(400)])
    assert sums.mean() == pytest.approx(exact.exp().item(), rel=0.04)


@pytest.mark.parametrize("tied", [True, False])
def test_tied_weights_are_one_matrix(tied):
    trained = pe.train_language_model(TEXTS[:50], dim=8, tie_weights=tied, validation=TEXTS[:2])
    assert (pe.as_embedding(trained).context_vectors is None) == tied
    losses = trained.history.history["val_loss"]
    assert np.exp(losses[-1]) == pytest.approx(trained.perplexity(TEXTS[:2]))


def test_a_study_with_an_lstm_finds_the_trend_at_any_number_of_workers(planted):
    options = {"periods": 50, "model": "lstm", "dim": 16, "budget": 60_000, "replicates": 0}
    one, two = (
        pe.bias_over_time(planted, ["pilot"], FEMALE, MALE, workers=n, **options) for n in (1, 2)
    )
    assert one.table.estimate[0] < 0 < one.table.estimate[1]
    pd.testing.assert_frame_equal(one.table, two.table, check_exact=True)
