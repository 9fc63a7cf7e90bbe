import numpy as np
import pytest
from matplotlib import pyplot
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group
from support import CASES, planted_texts

import pyembed as pe
from pyembed.vectors.embedding import unit_rows

QUICK = {"periods": 50, "dim": 8, "budget": 60_000, "sample": 0}
WORDS = [f"w{n}" for n in range(30)]


def random_embedding(seed):
    return pe.as_embedding(np.random.default_rng(seed).normal(size=(30, 5)), WORDS)


@pytest.mark.parametrize("seed", range(5))
def test_alignment_undoes_a_rotation_and_agrees_with_scipy(seed):
    base, other = random_embedding(seed), random_embedding(seed + 9)
    turned = pe.as_embedding(
        base.vectors[::-1] @ ortho_group.rvs(5, random_state=seed), WORDS[::-1]
    )
    assert pe.align(turned, base)[WORDS] == pytest.approx(base.vectors, abs=1e-5)
    turn = orthogonal_procrustes(unit_rows(other.vectors), unit_rows(base.vectors))[0]
    chain = pe.align({1920: other, 1910: turned, 1900: base})
    assert list(chain) == [1900, 1910, 1920]
    assert chain[1920].vectors == pytest.approx(other.vectors @ turn, abs=1e-5)


def test_alignment_turns_subwords_too(planted):
    one, two = (pe.train_fasttext(planted, dim=4, epochs=1, seed=seed) for seed in (1, 2))
    aligned = pe.align(one, two)
    assert aligned.similarity("pilots", "she") == pytest.approx(one.similarity("pilots", "she"))


def test_a_zero_row_is_missing():
    table = pe.semantic_change(pe.read_histwords(CASES / "histwords"))
    assert set(table.word) == {"he", "she", "nurse", "café"}
    assert table.word[0] == "nurse"
    assert table.p_value.isna().all()


def test_linked_periods_share_their_axes_and_the_compass_stays_fixed():
    steady = planted_texts(documents=(120, 0)).assign(year=[1900, 1950] * 60)
    closeness = {}
    for link in ("apart", "previous", "compass"):
        early, late = pe.train_periods(steady, link=link, **QUICK).values()
        closeness[link] = (
            unit_rows(early[["she", "he"]]) * unit_rows(late[["she", "he"]])
        ).sum() / 2
    assert closeness["apart"] < 0.9 < min(closeness["previous"], closeness["compass"])
    rows = [late.words.index(word) for word in early.words]
    assert np.array_equal(early.context_vectors, late.context_vectors[rows])
    assert early.context_vectors.any()
    with pytest.raises(pe.InputError, match="needs skipgram or cbow"):
        pe.train_periods(steady, 50, model="glove", link="compass")


@pytest.mark.parametrize("measure", ["cosine", "neighbours"])
def test_the_word_that_moved_stands_out_from_shuffled_periods(planted, measure):
    one, two = (
        pe.semantic_change(planted, measure=measure, k=10, shuffles=6, workers=n, **QUICK)
        for n in (1, 2)
    )
    assert one.equals(two)
    assert one.word[0] == "pilot"
    assert one.p_value[0] < 0.05
    assert one.excess[0] == pytest.approx(one.change[0] - one.expected[0])
    assert one.count_first[0] + one.count_last[0] == len(pe.passages(planted, "pilot", n=None))


def test_neighbour_overlap_agrees_with_nearest():
    early, late = random_embedding(0), random_embedding(1)
    table = pe.semantic_change(
        {1900: early, 1950: late}, measure="neighbours", k=6, words=WORDS[5:]
    )
    for word, change in zip(table.word, table.change, strict=True):
        kept = set(early.nearest(word, 6).word) & set(late.nearest(word, 6).word)
        assert change == pytest.approx(1 - len(kept) / 6)


def test_neighbours_through_time():
    periods = {1950: random_embedding(1), 1900: random_embedding(0)}
    table = pe.nearest_by_period(periods, "W0", 3)
    assert table.word[:3].tolist() == periods[1900].nearest("w0", 3).word.tolist()
    figure = pe.plot_neighbours(periods, "w0", n=3)
    assert [text.get_text() for text in figure.axes[0].texts] == table.word.tolist()
    pyplot.close(figure)


def test_passages_stay_in_their_document_and_name_it():
    texts = [
        ("Ann", 1851, "The ship sank. She"),
        ("Bo", 1859, "She was lost"),
        ("Cy", 1900, "so she"),
    ]
    corpus = pe.as_corpus([dict(zip(("author", "year", "text"), x, strict=True)) for x in texts])
    table = pe.passages(corpus, "She", "1850s", window=2)
    assert table.values.tolist() == [
        [0, 1851, "ship sank", "she", "", "Ann", "She", "She"],
        [1, 1859, "", "she", "was lost", "Bo", "She", "She was lost"],
    ]
    assert pe.passages(corpus, "she", (1852, 1900)).author.tolist() == ["Bo", "Cy"]
    assert len(pe.passages(corpus, "she", n=1)) == 1
    with pytest.raises(pe.InputError, match="No document dated 1700"):
        pe.passages(corpus, "she", 1700)
    with pytest.raises(pe.UnknownWordError, match="Did you mean 'ship'"):
        pe.passages(corpus, "shipp")


def test_numbers_are_ranked_last_and_p_values_adjusted(planted):
    from scipy.stats import false_discovery_control

    texts = [
        " ".join(planted.tokens(x)).replace("f", "g").replace("pilot", "1914") for x in range(120)
    ]
    corpus = pe.as_corpus(texts, time=planted.years)
    options = {"periods": 50, "model": "svd", "dim": 4, "shuffles": 3}
    table = pe.semantic_change(corpus, **options)
    assert table.word[table.excess.idxmax()] == "1914"
    assert table.word.str.contains(r"\d").is_monotonic_increasing
    assert table.p_adjusted.tolist() == pytest.approx(false_discovery_control(table.p_value))
