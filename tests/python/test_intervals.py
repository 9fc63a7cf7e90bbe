import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import FEMALE, MALE, bursty_corpus, planted_texts

import pyembed as pe
from pyembed.bias.intervals import Estimate
from pyembed.trend.variance import Jackknife, Stratum


def test_the_jackknife_of_a_mean_is_students_interval_and_its_change_is_welchs():
    random = np.random.default_rng(0)
    early, late = random.normal(0, 1, 11), random.normal(1, 3, 8)
    one, two = (
        Jackknife.of_strata(x.mean(), [Stratum((x.sum() - x) / (len(x) - 1))])
        for x in (early, late)
    )
    assert one.interval(0.9)[1:3] == pytest.approx(
        stats.ttest_1samp(early, 0).confidence_interval(0.9)
    )
    welch = stats.ttest_ind(late, early, equal_var=False)
    strata = [Stratum((x.sum() - x) / (len(x) - 1)) for x in (early, late)]
    change = Jackknife.of_strata(two.value - one.value, strata)
    assert change.interval(0.95)[1:4] == pytest.approx((*welch.confidence_interval(), welch[1]))


def test_the_bootstrap_of_a_few_values_mean_is_students_interval():
    random = np.random.default_rng(0)
    values = random.normal(size=5)
    means = [*random.choice(values, (100_000, 5)).mean(axis=1), np.nan]
    found = Estimate.of_resamples(values.mean(), means, units=5).interval(0.95)
    assert found[1:3] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), rel=0.02)


@pytest.mark.parametrize("size_matched", [-1, 0.5, 1.9, 4])
def test_a_change_must_also_hold_at_equal_size(size_matched):
    both = [Estimate(value, 0.5, 19).interval(0.95) for value in (2, size_matched)]
    joint = Estimate(2, 0.5, 19).interval(0.95, size_matched)
    assert joint[:3] == (2, min(x.low for x in both), max(x.high for x in both))
    assert (joint.p_value < 0.05) == (joint.low > 0)


def test_the_word_bootstrap_agrees_with_scipy():
    random, words = np.random.default_rng(0), [f"w{n}" for n in range(40)]
    periods = {x: pe.as_embedding(random.normal(size=(40, 5)), words) for x in (1900, 1950)}
    trend = pe.bias_over_time(periods, words[2:], "w0", "w1", interval="words", level=0.68)
    early, late = (own.estimate.to_numpy() for _, own in trend.words.groupby("period"))
    for scores, row in ((early, trend.table.iloc[0]), (late - early, trend.change.iloc[0])):
        found = stats.bootstrap(
            [scores], np.mean, confidence_level=0.68, method="percentile", rng=1
        )
        assert (row.low, row.high) == pytest.approx(found.confidence_interval, abs=0.004)
    assert trend.words.low.isna().all()
    assert trend.resampled == "words"


def test_the_default_interval_holds_where_seeds_alone_do_not():
    """benchmarks/halves.py, in small: 60 trials, with periods of sizes 1 to 4."""
    options = {"dim": 8, "sample": 0, "epochs": 2, "replicates": 16, "checks": False, "workers": 1}
    coverage = {}
    for method in ("halves", "seeds"):
        tables = []
        for seed in range(60 if method == "halves" else 20):
            corpus = bursty_corpus(np.random.default_rng(seed), (25, 100))
            lists = ["job1", "job2", "job3"], "she", "he"
            trend = pe.bias_over_time(corpus, *lists, 50, interval=method, seed=seed, **options)
            tables += [getattr(trend, x).assign(kind=x) for x in ("table", "words", "change")]
        rows = pd.concat(tables, ignore_index=True)
        cells = rows.groupby(["kind", "period", "word"], dropna=False).estimate
        truth = cells.transform("mean").where(rows.kind != "change", 0)
        coverage[method] = truth.between(rows.low, rows.high).groupby(rows.kind).mean()
        if method == "halves":
            widths = (rows.high - rows.low) / (2 * 1.96 * cells.transform("std"))
            assert widths[rows.kind != "change"].mean() < 1.5
    assert coverage["halves"].min() >= 0.9
    assert coverage["seeds"].max() < 0.8


def test_a_period_of_one_document_has_no_interval():
    texts = planted_texts().groupby("year").text.agg(" ".join).reset_index()
    with pytest.warns(pe.PyembedWarning, match="With one there is no interval"):
        trend = pe.bias_over_time(texts, "pilot", FEMALE, MALE, 50, dim=8, epochs=1, replicates=2)
    assert trend.table.low.isna().all()
    assert trend.table.estimate.notna().all()
