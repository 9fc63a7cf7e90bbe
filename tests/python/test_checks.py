"""Each check must flag the artefact it is for, and pass a real change."""

import numpy as np
import pytest
from support import FEMALE, MALE, QUICK, planted_texts

import pyembed as pe


def results(trend):
    return trend.check().set_index("check").result.to_dict()


def ready(early, late, counts=None, **options):
    """Two periods in which each word has the given lean."""
    periods = {}
    for year, leans in ((1900, early), (1950, late)):
        leans = {"she": 1, "he": -1, **leans}
        rows = [(lean, 1) for lean in leans.values()]
        seen = [(counts or {}).get(word, 100) for word in leans]
        periods[year] = pe.Embedding(rows, leans, counts=seen)
    return pe.bias_over_time(periods, [x for x in early if "job" in x], "she", "he", **options)


STILL = dict.fromkeys(["job1", "job2", "job3", "other1", "other2"], 0)


def test_a_real_change_passes_and_no_change_is_not_flagged(planted):
    lists = {"moving": ["pilot"], "steady": ["nurse", "judge"]}
    trend = pe.bias_over_time(planted, lists, FEMALE, MALE, **QUICK)
    found = trend.check().groupby("targets").result.agg(list)
    assert found.to_dict() == {"moving": ["passed"] * 7, "steady": ["no change"] * 7}
    assert trend.summary().flagged.tolist() == ["", ""]
    assert trend.summary().change.tolist() == trend.change.estimate.tolist()


def test_a_change_made_by_size_is_flagged():
    texts = planted_texts(documents=(60, 60))[60:].assign(year=[1900] * 10 + [1950] * 50)
    options = {**QUICK, "budget": None, "epochs": 1, "equal_budget": False, "replicates": 8}
    trend = pe.bias_over_time(texts, "pilot", FEMALE, MALE, interval="seeds", **options)
    assert trend.change.p_value[0] < 0.05
    assert results(trend)["shuffled periods"] == results(trend)["equal size"] == "flagged"
    assert trend.summary().flagged[0].startswith("shuffled periods, equal size")
    assert "may be an artefact" in repr(trend)


def test_a_drift_of_all_words_is_flagged():
    assert results(ready(STILL, dict.fromkeys(STILL, 0.3)))["control words"] == "flagged"
    jobs_alone = {word: 0.3 * ("job" in word) for word in STILL}
    assert results(ready(STILL, jobs_alone))["control words"] == "no interval"


def test_control_words_match_in_frequency():
    others = {f"other{n}": 0 for n in range(20)}
    counts = {"job1": 1000} | {word: 900 if n < 10 else 60 for n, word in enumerate(others)}
    moved = {word: 0.3 * (count > 100) for word, count in counts.items()}
    trend = ready({"job1": 0, **others}, moved, counts)
    assert trend.check().value[2] == pytest.approx(trend.change.estimate[0])


def test_a_change_made_by_one_rare_word_is_flagged():
    trend = ready(STILL, {**STILL, "job2": 0.9}, {"job2": 7})
    assert trend.summary().flagged[0] == "each word left out, word counts"
    assert "The word that matters most is 'job2'" in trend.check().verdict[3]
    assert "'job2', seen 7 times in 1900" in trend.check().verdict[4]
    assert results(trend)["shuffled periods"] == "not run"


def test_neighbours_that_are_only_noise_get_a_caution():
    random = np.random.default_rng(0)
    texts = [[f"w{n}" for n in random.integers(300, size=300)] for _ in range(40)]
    corpus = pe.as_corpus(texts, time=[1900, 1950] * 20)
    trend = pe.bias_over_time(corpus, "w0", "w1", "w2", 50, dim=16, budget=6000, replicates=4)
    assert trend.check().set_index("check").value["another seed"] < 0.2
    assert results(trend)["another seed"] in ("caution", "flagged")


def test_without_an_interval_no_change_holds():
    assert set(results(ready(STILL, STILL)).values()) == {"no interval", "not run"}


def test_with_each_periods_own_words_the_word_that_came_in_is_blamed():
    early, late = {"she": 1, "he": -1, "job1": 0, "job2": 0.1}, {"job3": 0.9}
    periods = {
        year: pe.Embedding([(lean, 1) for lean in leans.values()], leans)
        for year, leans in ((1900, early), (1950, early | late))
    }
    trend = pe.bias_over_time(periods, ["job1", "job2", "job3"], "she", "he", common_words=False)
    assert "matters most is 'job3'" in trend.check().verdict[3]
    assert trend.check().value[3] == pytest.approx(0)
    assert "Left out" not in repr(trend)


def test_ready_embeddings_ignore_no_argument_in_silence():
    with pytest.raises(pe.InputError, match="leave out `replicates`"):
        ready(STILL, STILL, replicates=20)


def test_one_period_has_nothing_to_check(toy):
    trend = pe.bias_over_time({1900: toy}, "nurse", "she", "he")
    assert trend.summary()["first"][0] == trend.table.estimate[0]
    with pytest.raises(pe.InputError, match="only one period"):
        trend.check()
