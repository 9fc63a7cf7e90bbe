"""`bias_regression` and its least squares, against dense formulas. The R tests have fixest."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag
from support import FEMALE, MALE, planted_texts

import pyembed as pe
from pyembed.regression.least_squares import Clustered, Fit, degrees_of_freedom


@pytest.fixture(scope="module")
def table():
    random, n = np.random.default_rng(0), 600
    speakers, days = random.integers(20, size=n), random.integers(30, size=n)
    columns = {"speaker": speakers, "sitting": days, "party": np.array(list("abc"))[speakers % 3]}
    columns |= {"year": random.integers(1990, 2010, n), "size": random.uniform(0.5, 2, n)}
    tone = random.normal(size=n) + random.normal(size=20)[speakers] + random.normal(size=30)[days]
    return pd.DataFrame({"text": [f"w{x}" for x in range(n)], "tone": tone, **columns})


def regression(table, formula, **options):
    return pe.bias_regression(pe.as_trend(table, "tone", "all", cluster=False), formula, **options)


def dense_cr2(design, outcome, units):
    """Return the covariance, and for each term the matrix from the errors to the influences."""
    loadings = np.linalg.pinv(design)
    rest, rows = np.eye(len(design)) - design @ loadings, []
    for own in (units == x for x in np.unique(units)):
        values, vectors = np.linalg.eigh(rest[np.ix_(own, own)])
        root = vectors * np.where(values > 1e-9, np.abs(values) ** -0.5, 0) @ vectors.T
        rows.append(loadings[:, own] @ root @ rest[own])
    influences = np.array(rows) @ np.asarray(outcome)
    return influences.T @ influences, np.swapaxes(rows, 0, 1)


def test_errors_are_cr2_with_weights_and_nested_effects(table):
    found = regression(table, "~ year + year:party | speaker", cluster="speaker", weights="size")
    parties = pd.get_dummies(table.party).to_numpy()[:, 1:] * table.year.to_numpy()[:, None]
    roots = np.sqrt(table["size"].to_numpy())
    design = np.c_[table.year, parties, pd.get_dummies(table.speaker)] * roots[:, None]
    covariance = dense_cr2(design, table.tone * roots, table.speaker)[0][:3, :3]
    assert found.table.estimate[1:].tolist() == pytest.approx(
        np.linalg.lstsq(design, table.tone * roots, rcond=None)[0][:3]
    )
    assert found.vcov().to_numpy()[1:, 1:] == pytest.approx(covariance, rel=1e-5)
    assert found.table.std_error.tolist() == pytest.approx(np.sqrt(np.diagonal(found.vcov())))


def test_crossed_effects_are_within_two_per_cent_of_cr2(table):
    found = regression(table, "~ year | speaker + sitting", cluster="speaker").table
    design = np.c_[table.year, pd.get_dummies(table.speaker), pd.get_dummies(table.sitting)].astype(
        float
    )
    assert found.estimate[1] == pytest.approx(np.linalg.lstsq(design, table.tone, rcond=None)[0][0])
    assert found.std_error[1] ** 2 == pytest.approx(
        dense_cr2(design, table.tone, table.speaker)[0][0, 0], rel=0.04
    )


def test_degrees_of_freedom_are_those_of_imbens_and_kolesar(table):
    rows = table.sort_values("speaker")
    design, units = (
        np.c_[np.ones(600), rows.party == "a", rows.year - 2000],
        rows.speaker.to_numpy(),
    )
    way = Clustered(Fit(design, rows[["tone"]].to_numpy()), units)
    habit, total = way._habit() / 600, np.mean(way.fit.residuals**2)
    model = block_diag(*(np.full((n, n), habit) for n in np.bincount(units))) + (
        total - habit
    ) * np.eye(600)
    values = [np.linalg.eigvalsh(x @ model @ x.T) for x in dense_cr2(design, rows.tone, units)[1]]
    found = degrees_of_freedom([way.expected(np.eye(3), np.full(600, total))])
    assert habit > 0.2 * total
    assert found.tolist() == pytest.approx([x.sum() ** 2 / (x**2).sum() for x in values])


def test_two_ways_add_up_and_a_prediction_does_not_depend_on_the_coding(table):
    one, other, both = (
        regression(table, "~ 1 + size", cluster=x).vcov().to_numpy()
        for x in ("speaker", "sitting", ["speaker", "sitting"])
    )
    assert np.linalg.eigvalsh(both - (one + other) / 2).min() > -1e-12
    assert (np.diagonal(both) < np.diagonal(one + other)).all()
    at, cluster = pd.DataFrame({"year": [1995, 2005], "party": ["a", "c"]}), ["speaker", "sitting"]
    first, second = (
        regression(table, x, cluster=cluster).predict(at)
        for x in ("~ year + party", "~ I(year - 2000) + party")
    )
    assert first[["estimate", "std_error"]].to_numpy() == pytest.approx(
        second[["estimate", "std_error"]].to_numpy(), rel=1e-5
    )


def test_the_level_allows_for_the_speakers_even_with_their_effects(table):
    means = regression(table, "~ I(year - 2000) | speaker", cluster="speaker").predict(
        {"year": table.year.mean()}
    )
    plain = pe.as_trend(table, "tone", "all", cluster="speaker").table
    assert means.estimate[0] == pytest.approx(table.tone.mean())
    assert means.std_error[0] == pytest.approx(plain.std_error[0], rel=0.05)


def test_a_spline_keeps_its_knots_in_predictions(table):
    found = regression(
        table.assign(tone=(table.year - 2000.0) ** 2 + table.tone / 100), "~ bs(year, df=5)"
    )
    assert found.predict({"year": [1993, 2000]}).estimate.tolist() == pytest.approx(
        [49, 0], abs=0.02
    )
    with pytest.raises(pe.InputError, match="outside the regression's own"):
        found.predict({"year": 2050})
    with pytest.raises(pe.InputError, match=r"Row 2 of `data` has .*'z'.* as party"):
        regression(table, "~ party").predict({"party": ["a", "z"]})


def test_a_shift_among_a_lists_words_is_no_effect():
    """Nurses give way to judges, and neither changes."""
    texts = planted_texts()
    late = texts.year == 1950
    for word, rows in (("nurse", late), ("judge", ~late)):
        texts.loc[rows & (texts.index % 4 > 0), "text"] = texts.text.str.replace(word, "the")
    lists = ["nurse", "judge"], FEMALE, MALE
    uses = pe.score_uses(texts, *lists, model="counts")
    found = pe.bias_regression(texts, *lists, "~ year", model="counts").table.iloc[1]
    roots = np.sqrt(1 / uses.groupby("word").word.transform("size").to_numpy())
    design = np.c_[uses.year, pd.get_dummies(uses.word)] * roots[:, None]
    assert found.estimate == pytest.approx(
        np.linalg.lstsq(design, uses.score * roots, rcond=None)[0][0]
    )
    assert found.n_uses == len(uses)
    assert abs(found.estimate) < abs(np.polyfit(uses.year, uses.score, 1)[0]) / 10


def test_a_study_finds_the_word_that_moved():
    study = pe.train_study(planted_texts(), 50, dim=8, epochs=3, sample=0.01, checks=False)
    found = pe.bias_regression(
        study, {"moving": ["pilot"], "steady": ["nurse"]}, FEMALE, MALE, "~ year"
    )
    moving, steady = found.table.query("term == 'year'").itertuples()
    assert moving.low > 10 * abs(steady.estimate)
    with pytest.raises(pe.InputError, match="one list"):
        found.vcov()


def test_rows_that_are_left_out_are_counted(table):
    gaps = table.assign(
        party=table.party.where(table.index >= 7), size=table["size"].where(table.index < 597)
    )
    with pytest.warns(
        pe.PyembedWarning, match="10 uses of 600 lack a value: party in 7, the weight in 3"
    ):
        found = regression(gaps, "~ party", weights="size")
    assert found.table.n_uses.tolist() == [590] * 3


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("~ party | speaker", {}, r"'party\[T.b\]', 'party\[T.c\]' cannot be told"),
        ("~ year + I(2 * year)", {}, r"'I\(2 \* year\)' cannot be told"),
        ("~ wealth", {}, "has the variables"),
        ("~ year | nobody", {}, "nobody"),
        ("tone ~ year", {}, "starts with ~"),
        ("year", {}, "Give a `formula`"),
        ("~ year", {"weights": "tone"}, "0 or more, but document"),
        ("~ year", {"cluster": np.zeros(600)}, "one cluster"),
    ],
)
def test_bad_input_is_named(table, formula, options, message):
    with pytest.raises(pe.InputError, match=message):
        regression(table, formula, **options)


@pytest.mark.parametrize("n_apart", [1, 2])
def test_loosely_linked_fixed_effects_are_taken_out_as_dummies_would_be(n_apart):
    """Each speaker shares a day with the next alone, and the chain may be cut in two."""
    random, rows = np.random.default_rng(0), np.arange(600)
    speakers, days = rows // 4, (rows + 2) // 4 + (n_apart - 1) * (rows >= 300)
    fixed = [speakers, days, random.integers(3, size=600)]
    values = np.column_stack([random.normal(size=600), speakers + 2.0 * days, 0 * rows + 0.1])
    fit = Fit(values, values, fixed, np.exp(2 * random.normal(size=600)))
    dummies, roots = np.hstack([np.eye(x.max() + 1)[x] for x in fixed]), fit.shares[:, None] ** 0.5
    left = values - dummies @ np.linalg.lstsq(dummies * roots, values * roots, None)[0]
    assert fit.within(values) == pytest.approx(left + fit.shares @ values, abs=1e-6)


def test_a_small_error_is_not_shown_as_zero(tmp_path):
    random, years = np.random.default_rng(0), np.arange(1600, 2000)
    texts = {"text": [f"w{x}" for x in years], "year": years}
    trend = pe.as_trend(texts, years / 4000 + random.normal(0, 0.1, 400), 200)
    model = pe.bias_regression(trend, "~ year")
    pe.write_table(model, tmp_path / "table.md")
    estimate, error = model.table.loc[1, ["estimate", "std_error"]]
    assert 1e-5 < error < 1e-4
    for shown in (str(model), (tmp_path / "table.md").read_text()):
        assert f"{estimate:.6f}" in shown
        assert f"{error:.6f}" in shown
