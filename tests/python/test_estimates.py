"""Slopes, breaks and contrasts, against regressions on the trend's own tables."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import CASES, FEMALE, MALE, planted_texts

import pyembed as pe
from pyembed.bias.intervals import percentile_interval
from pyembed.trend.variance import Halves, Stratum

LISTS = {"moving": ["pilot"], "steady": ["nurse", "judge", "f1"]}
PERIODS = ["1900-1909", "1910-1919", "1920-1929", "1930-1939"]


@pytest.fixture(scope="module")
def study():
    """In party "up" a pilot is a woman in the 1910s and 1920s alone, and in "flat" never."""
    texts = planted_texts(documents=(120, 40))
    years = [1900] * 20 + [1930] * 20 + [1900, 1910, 1920, 1930] * 20 + [1910, 1920] * 20
    texts = texts.assign(year=years, party=["up"] * 40 + ["flat"] * 80 + ["up"] * 40)
    return pe.train_study(texts, 10, by="party", dim=8, budget=40_000, sample=0, replicates=12)


@pytest.fixture(scope="module")
def trend(study):
    return pe.bias_over_time(study, LISTS, FEMALE, MALE)


def line(trend, by="up", targets="moving"):
    return trend.table.query("by == @by and targets == @targets").estimate.to_numpy()


def test_a_rise_that_fell_back_is_found(trend):
    assert abs(trend.change.query("by == 'up'").estimate.iloc[0]) < 0.3
    found = trend.test_any_change().set_index(["by", "targets"])
    assert found.p_value["up", "moving"] < 0.001
    assert abs(found.estimate["up", "moving"]) > 1
    pair = found.period["up", "moving"].split(" minus ")
    alone = trend.estimate_contrast(period=pair, by="up", targets="moving")
    assert found.p_value["up", "moving"] == pytest.approx(6 * alone.p_value[0])
    assert "Slope, per decade" in repr(trend)


def test_slopes_and_breaks_are_least_squares(trend):
    values, one, time = line(trend), {"by": "up", "targets": "moving"}, np.arange(4) - 1.5
    assert trend.estimate_slope(**one).estimate[0] == pytest.approx(np.polyfit(time, values, 1)[0])
    after = time > 0
    designs = {"level": [after], "jump": [time, after], "slope": [time, after, time * after]}
    for kind, columns in designs.items():
        expected = np.linalg.lstsq(np.column_stack([np.ones(4), *columns]), values)[0][-1]
        assert trend.estimate_break(1920, kind=kind, **one).estimate[0] == pytest.approx(expected)
    assert trend.estimate_break(1915, **one).equals(trend.estimate_break(1920, **one))
    with pytest.warns(pe.PyembedWarning, match="leaves out 1910-1919"):
        found = trend.estimate_break("1910-07", **one).estimate[0]
    assert found == pytest.approx(values[2:].mean() - values[0])


def test_a_difference_of_differences_and_its_error_from_the_replicates(trend):
    found = trend.estimate_contrast(
        period=("1910s", PERIODS[0]), by=("up", "flat"), targets="steady"
    )
    up, flat = (line(trend, by, "steady") for by in ("up", "flat"))
    assert found.estimate[0] == pytest.approx(up[1] - up[0] - flat[1] + flat[0])
    own = trend.replicates.query("word != 'pilot' and period in @PERIODS[:2]")
    pairs = own.groupby(["by", "period", "replicate"]).score.mean().to_numpy().reshape(4, 6, 2)
    total = ((np.diff(pairs)[..., 0] / 2) ** 2).mean(axis=1).sum()
    noise = pairs.mean(axis=2).var(axis=1).sum()
    assert found.std_error[0] == pytest.approx(np.sqrt(max(total - noise, 0.3 * total)))
    lists = trend.estimate_contrast(targets=("moving", "steady"), by="up")
    assert lists.estimate.tolist() == pytest.approx(line(trend) - up)


def test_intervals_agree_with_p_values_and_rest_on_the_rows_numbers(trend):
    for per in ("list", "word"):
        tables = trend.estimate_slope(per=per), trend.estimate_contrast(by=("up", "flat"), per=per)
        for rows in (*tables, trend.test_any_change(per=per)):
            assert ((rows.p_value < 0.05) == ((rows.low > 0) | (rows.high < 0))).all()
        for rows in tables:
            margin = stats.t.ppf(0.975, rows.df) * rows.std_error
            assert rows.low.tolist() == pytest.approx((rows.estimate - margin).tolist())
    expected = stats.false_discovery_control(tables[0].p_value)
    assert tables[0].p_adjusted.tolist() == pytest.approx(expected)
    random = np.random.default_rng(0)
    for shift in np.linspace(1.9, 2.1, 200):
        found = percentile_interval(shift, random.normal(shift, size=300), 0.95)
        assert (found.p_value < 0.05) == (found.low > 0)


def test_adjusting_subtracts_what_the_control_words_did():
    def period(shift):
        leans = {"she": 1, "he": -1, "job": 0.2 + 2 * shift, **{f"w{n}": shift for n in range(12)}}
        return pe.Embedding([(x, 1) for x in leans.values()], leans, counts=[100] * len(leans))

    periods = {"1900s": period(0), "1910s": period(0.1), "1920s": period(0.3)}
    jobs, others = (pe.bias_over_time(periods, x, "she", "he") for x in ("job", "w0"))
    for per in ("list", "word"):
        found = jobs.estimate_slope(adjust="controls", per=per).estimate[0]
        assert found == pytest.approx(jobs.slope.estimate[0] - others.slope.estimate[0])


def test_the_checks_follow_the_question(trend):
    verdicts = trend.check(trend.estimate_break(1910, by="up", targets="moving")).verdict
    assert verdicts[0].startswith("The break holds. With the dates shuffled 10 times, the break")
    between = trend.check(trend.estimate_contrast(by=("up", "flat"), period=PERIODS[1]))
    assert "shuffled periods" not in set(between.check)


def test_a_slope_allows_for_unequal_sizes():
    def by_size(documents, seed):
        size = np.log(sum(map(len, documents)))
        noise = np.random.default_rng(seed).normal(0, 0.01)
        return pd.DataFrame([[1, 0], [0, 1], [size + noise, 1]], ["she", "he", "job"])

    texts = pd.DataFrame({"year": np.repeat([1900, 1910, 1920, 1930], [20, 40, 60, 160])})
    options = {"model": by_size, "measure": lambda targets, a, b: targets[:, 0], "normalize": False}
    trend = pe.bias_over_time(texts.assign(text="she he job"), "job", "she", "he", 10, **options)
    later = trend.estimate_contrast(period=(PERIODS[3], PERIODS[2]))
    for row in (trend.slope, trend.estimate_break(1920), later, trend.change):
        assert row.estimate[0] > 20 * row.std_error[0]
        assert row.at_equal_size[0] == pytest.approx(0, abs=0.02)
        assert row.low[0] <= row.at_equal_size[0]


@pytest.mark.parametrize("noise", [0, 1, 2])
@pytest.mark.parametrize("n_strata", [1, 3])
def test_halves_cover_a_mean_with_any_share_of_training_noise(noise, n_strata):
    random, n_trials, n = np.random.default_rng(noise), 2000, 100
    strata, estimates = [], 0
    for _ in range(n_strata):
        values = random.normal(size=(n, n_trials))
        splits = [random.permutation(n).reshape(2, -1) for _ in range(20)]
        halves = np.array([values[half].mean(axis=0) for split in splits for half in split])
        halves += random.normal(0, noise / (2 * n) ** 0.5, halves.shape)
        strata.append(Stratum(halves, n))
        estimates += halves.mean(axis=0)
    found = Halves.of_strata(estimates, strata).interval(0.95)
    assert 0.93 < ((found.low < 0) & (found.high > 0)).mean() < 0.98
    assert (found.high - found.low).mean() / (2 * 1.96 * estimates.std()) < 1.2


def test_yearly_and_subgroup_references(trend, tmp_path):
    yearly = pd.DataFrame({"year": range(1900, 1940), "share": np.arange(40) % 7})
    found = trend.compare(yearly).table.query("by == 'up' and targets == 'moving'").iloc[0]
    means = yearly.share.to_numpy().reshape(4, 10).mean(axis=1)
    assert (found.correlation, found.p_value) == pytest.approx(
        tuple(stats.pearsonr(line(trend), means))
    )
    both = pd.concat([yearly.assign(Party="UP"), yearly.assign(Party="flat", share=-yearly.share)])
    comparison = trend.compare(both)
    assert comparison.words.query("by == 'flat'").reference.tolist() == pytest.approx(
        -means.repeat(2)
    )
    assert trend.compare(both, across="subgroups").table.n_subgroups.tolist() == [2] * 8
    assert len(comparison.plot(tmp_path / "a.png").axes) == 4


def test_a_correlations_interval_agrees_with_its_p_value():
    from pyembed.results.comparison import correlation_of

    random = np.random.default_rng(0)
    for n in (3, 4, 5, 30):
        for _ in range(100):
            x = random.normal(size=n)
            points = pd.DataFrame({"estimate": x, "reference": x + random.normal(0, n / 10, n)})
            found = correlation_of(points, 0.95)
            assert (found.p_value < 0.05) == (found.low > 0 or found.high < 0)


def test_a_decade_spans_ten_years():
    decades = pe.read_histwords(CASES / "histwords")
    for keyed in (decades, {f"{year}s": x for year, x in decades.items()}):
        trend = pe.bias_over_time(keyed, "nurse", "she", "he")
        assert trend.periods["last"].tolist() == [1909, 1999]


def test_lists_that_could_be_misread(toy):
    named = pe.measure_bias(toy, "nurse", {"women": ["she"]}, "he")
    assert named.equals(pe.measure_bias(toy, "nurse", "she", "he"))
    with pytest.raises(pe.InputError, match="must be one word list"):
        pe.measure_bias(toy, "nurse", {"she": ["she"], "woman": ["woman"]}, "he")
    with pytest.raises(pe.InputError, match="is a set, which has no order"):
        pe.measure_bias(toy, "nurse", {"she", "woman"}, ["he", "man"], "ripa")


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        ("estimate_contrast", {}, "Give a pair to compare"),
        ("estimate_contrast", {"by": ("up", "falt")}, "Did you mean 'flat'"),
        ("estimate_contrast", {"by": ("up", "up")}, "each value once"),
        ("estimate_contrast", {"period": PERIODS}, "one value, or a pair"),
        ("estimate_contrast", {"by": {"up", "flat"}}, "A set has no order"),
        ("estimate_slope", {"targets": tuple(LISTS), "per": "word"}, "different words"),
        ("estimate_break", {"at": 1990}, "one period on each side"),
        ("estimate_break", {"at": 1910, "kind": "slope"}, "two periods on each side"),
    ],
)
def test_mistakes_name_their_cause(trend, question, options, message):
    with pytest.raises(pe.InputError, match=message):
        getattr(trend, question)(**options)
