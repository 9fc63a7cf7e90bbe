import numpy as np
import pandas as pd
import pytest
from support import CASES, FEMALE, MALE, QUICK, documents_of, planted_texts

import pyembed as pe
from pyembed.bias.measures import MEASURES
from pyembed.study.model import Model
from pyembed.study.periods import split_into_periods

TARGETS = {"moving": ["pilot"], "steady": ["nurse", "judge"]}


def study(corpus, targets=TARGETS, a=FEMALE, b=MALE, **options):
    return pe.bias_over_time(corpus, targets, a, b, **{**QUICK, **options})


@pytest.fixture(scope="module")
def trend(planted):
    return study(planted, workers=2)


@pytest.fixture
def fits(monkeypatch):
    """Record the documents and the tokens trained on in each fit."""
    records, fit = [], Model.fit

    def recording(self, text, budget, random, advance):
        spent = []
        embedding = fit(self, text, budget, random, spent.append)
        records.append((text, sum(spent)))
        return embedding

    monkeypatch.setattr(Model, "fit", recording)
    return records


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
def test_a_planted_change_is_found(planted, model):
    result = study(planted, model=model, replicates=8)
    before, after = result.table[result.table.targets == "moving"].itertuples()
    assert before.high < 0 < after.low
    change = result.change.set_index("targets")
    assert change.estimate.moving == pytest.approx(after.estimate - before.estimate)
    assert change.p_value.moving < 0.01
    assert abs(change.estimate.steady) < change.estimate.moving / 5


def test_the_tables(trend, planted):
    interval = ["estimate", "low", "high"]
    assert list(trend.table) == [
        "targets",
        "period",
        *interval,
        "n_documents",
        "n_tokens",
        "std_error",
    ]
    assert list(trend.words) == ["targets", "word", "period", *interval, "count", "std_error"]
    assert list(trend.change) == [
        "targets",
        *interval,
        "p_value",
        "std_error",
        "df",
        "at_equal_size",
    ]
    assert list(trend.dropped) == ["word", "list", "reason"]
    assert trend.table.period.tolist() == ["1900-1949"] * 2 + ["1950-1999"] * 2
    assert trend.table[["n_documents", "n_tokens"]].values.tolist() == [[60, 14_400]] * 4
    means = trend.words.groupby(["period", "targets"]).estimate.mean()
    assert trend.table.estimate.tolist() == pytest.approx(means.tolist())
    nurses = trend.words["count"][trend.words.word == "nurse"].sum()
    assert nurses == (planted.ids == planted.words.index("nurse")).sum()


def test_a_trend_says_how_it_was_made(trend):
    assert trend.resampled == "documents"
    assert trend.word_lists == {**TARGETS, "a": FEMALE, "b": MALE}
    assert trend.settings.items() >= {"seed": 1, "dim": 16, "version": pe.__version__}.items()
    assert "95% intervals from resampling each period's documents" in repr(trend)


def test_workers_do_not_change_the_numbers_but_the_seed_does(trend, planted):
    alone = study(planted, workers=1)
    for name in ("table", "words", "change"):
        pd.testing.assert_frame_equal(getattr(alone, name), getattr(trend, name), check_exact=True)
    assert (study(planted, seed=2).table.estimate != trend.table.estimate).all()


def test_no_replicates_gives_the_estimates_of_one_fit_alone(planted):
    alone = study(planted, replicates=0)
    assert alone.table.estimate.equals(study(planted, interval="seeds").table.estimate)
    assert alone.table.low.isna().all()
    assert alone.change.p_value.isna().all()
    assert alone.resampled == "nothing"


@pytest.mark.parametrize(
    ("options", "budgets"),
    [
        ({"budget": 50_000}, [50_000, 50_000]),
        ({"budget": None, "epochs": 2}, [28_800, 28_800]),
        ({"budget": None}, [360_000, 360_000]),
        ({"budget": None, "epochs": 2, "equal_budget": False}, [7_200, 28_800]),
    ],
)
def test_periods_of_unequal_size_get_the_same_training(fits, options, budgets):
    result = study(
        planted_texts(documents=(15, 60)), fit="separate", replicates=2, workers=1, **options
    )
    assert [spent for _, spent in fits[:6]] == [*budgets, *np.repeat(budgets, 2)]
    assert {spent for _, spent in fits} == set(budgets)
    assert result.periods.budget.tolist() == budgets


def test_seeds_change_no_text(fits, planted):
    seeds = study(planted, interval="seeds", replicates=2, checks=False, workers=1)
    assert [sorted(text.documents) for text, _ in fits[-2:]] == [[*range(60, 120)]] * 2
    assert seeds.resampled == "seeds"
    assert (seeds.table.low < seeds.table.high).all()
    assert "ignores the choice of texts" in " ".join(repr(seeds).split())


def test_clusters_are_resampled_whole(fits):
    texts = planted_texts().assign(Author=np.arange(120) // 5)
    result = study(texts, cluster="author", checks=False, workers=1)
    for text, _ in fits[2:]:
        drawn = texts.Author[text.documents].value_counts()
        assert len(drawn) < 12
        assert set(drawn % 5) == {0}
    assert result.periods.n_units.tolist() == [12, 12]
    assert result.resampled == "clusters"
    with pytest.warns(pe.PyembedWarning, match="fewer than 10 clusters.*misses the kinds"):
        study(texts, cluster=np.arange(120) // 20, checks=False)


def test_by_gives_each_value_its_own_trend():
    texts = planted_texts()
    both = pd.concat([texts.assign(party="up"), texts.assign(party="down", year=3850 - texts.year)])
    result = study(both, "pilot", by="party", checks=False)
    assert result.change.by.tolist() == ["down", "up"]
    assert result.change.high[0] < 0 < result.change.low[1]
    assert result.periods.n_documents.tolist() == [60] * 4


def test_several_groups_are_each_set_against_the_rest(trend, planted):
    result = study(planted, a=None, b=None, groups={"women": FEMALE, "men": MALE})
    women, men = (result.table[result.table.group == name] for name in ("women", "men"))
    assert women.estimate.tolist() == trend.table.estimate.tolist()
    assert men.high.tolist() == pytest.approx((-trend.table.low).tolist())


@pytest.mark.parametrize("measure", MEASURES)
def test_a_study_gives_each_measure_of_its_periods_embeddings(planted, measure):
    lists = {"x": ["pilot", "f1", "f2", "the"], "y": ["judge", "m1", "m2", "and"]}
    result = study(planted, lists, measure=measure, interval="seeds", checks=False, budget=30_000)
    last = pe.train_periods(planted, 50, dim=16, sample=0, budget=30_000)["1950-1999"]
    for per, table in (("word", result.words), ("list", result.table)):
        expected = pe.measure_bias(last, lists, FEMALE, MALE, measure, per=per).score
        assert table.estimate[table.period == "1950-1999"].tolist() == expected.tolist()
    assert (result.words.low < result.words.high).all()


def test_a_study_keeps_top_words_and_passages(trend, planted):
    top = trend.top_words.groupby(["period", "group"]).word.agg(set)
    assert "pilot" in top["1900-1949", "b"] & top["1950-1999", "a"]
    assert "she" not in set(trend.top_words.word)
    assert set(trend.passages.word) == {*FEMALE, *MALE, "pilot", "nurse", "judge"}
    for row in trend.passages.itertuples():
        assert f"{row.before} {row.word} {row.after}".strip() in documents_of(planted)[row.document]
        assert row.period.startswith(str(row.year))


def test_only_words_of_every_period_count():
    texts = planted_texts()
    texts.loc[texts.year == 1950, "text"] += " she coder her"
    with pytest.warns(pe.PyembedWarning, match="Left out 2 words"):
        common = study(texts, ["nurse", "coder"], a=[*FEMALE, "lass"])
    assert set(common.words.word) == {"nurse"}
    assert common.dropped.values.tolist() == [
        ["coder", "targets", "seen fewer than 5 times in 1900-1949"],
        ["lass", "a", "seen fewer than 5 times in every period"],
    ]
    words = study(texts, ["nurse", "coder"], common_words=False).words
    assert words.estimate[words.word == "coder"].isna().tolist() == [True, False]


def test_a_word_of_one_document_gets_a_warning():
    texts = planted_texts()
    texts.loc[[0, 60], "text"] += " she coder her" * 5
    with pytest.warns(pe.PyembedWarning, match="'coder'.*may be too narrow"):
        study(texts, ["nurse", "coder"], replicates=20, budget=20_000, checks=False)


@pytest.mark.parametrize(
    ("documents", "message"),
    [((5, 30), r"fewer than 10 documents in 1900-1949 \(5\)"), ((10, 110), "Size alone")],
)
def test_weak_periods_get_a_warning(documents, message):
    with pytest.warns(pe.PyembedWarning, match=message):
        study(planted_texts(documents=documents))


def test_periods_include_both_ends_and_count_what_they_leave_out():
    corpus = pe.as_corpus(["a"] * 5, time=[1899, 1900, 1919, 1920, 1935])
    by_width = {each.label: each.documents.tolist() for each in split_into_periods(corpus, 20)}
    assert by_width == {"1880-1899": [0], "1900-1919": [1, 2], "1920-1939": [3, 4]}
    with pytest.warns(pe.PyembedWarning, match="1 document outside the periods"):
        listed = split_into_periods(corpus, [(1935, 1935), (1900, 1920)])
    assert [(x.label, len(x.documents)) for x in listed] == [("1900-1920", 3), ("1935", 1)]


@pytest.mark.filterwarnings("ignore:.*corpus_missing")
def test_undated_documents_make_no_period():
    with pytest.warns(pe.PyembedWarning, match="1 document without words and 2 .* without a date"):
        periods = split_into_periods(pe.read_corpus(CASES / "corpus_missing.csv"), 10)
    assert [(x.label, len(x.documents)) for x in periods] == [("1950-1959", 1), ("1960-1969", 2)]


def test_ready_embeddings_are_scored_as_they_are():
    words = ["he", "she", "nurse", "programmer"]
    early = pe.as_embedding([[1, 0, 0], [0, 1, 0], [0, 0.6, 0.8], [0, 0, 0]], words)
    late = pe.as_embedding([[1, 0, 0], [0, 1, 0], [0, 0.8, 0.6], [0.8, 0, 0.6]], words)
    with pytest.warns(pe.PyembedWarning, match="programmer"):
        result = pe.bias_over_time({1990: late, 1900: early}, words[2:], "she", "he")
    assert result.table.period.tolist() == [1900, 1990]
    assert result.table.estimate.tolist() == pytest.approx([0.519786, 0.781758], abs=1e-6)
    assert result.dropped.values.tolist() == [["programmer", "targets", "no vector in 1900"]]
    assert "no intervals" in repr(result)
    with pytest.raises(pe.InputError, match="already trained, so leave out `dim`"):
        pe.bias_over_time({1990: late}, "nurse", "she", "he", dim=5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"periods": [(1925, 1949)]}, "No document falls in the period 1925-1949"),
        ({"periods": [(1900, 1949), (1900, 1949)]}, "twice"),
        ({"breaks": [1950]}, "leave out `periods`"),
        ({"periods": [1900, 1950]}, "pairs"),
        ({"periods": [(1950, 1900)]}, "ends before it begins"),
        ({"targets": ["pilott"]}, "No word of the list `targets` is left.*Did you mean 'pilot'"),
        ({"b": ["he", "she"]}, "Both `a` and `b` hold 'she'"),
        ({"replicates": 1}, "at least 2"),
        ({"epochs": 3}, "Leave out `epochs`"),
        ({"dims": 3}, "`dims` is not an option.*Did you mean 'dim'"),
        ({"interval": "seeds", "cluster": "year"}, "Leave out `cluster`"),
        ({"cluster": "author"}, "no column 'author'"),
        ({"by": [1, 2]}, "a value for each of its 120 documents"),
        ({"threads": 2}, "Use `workers`"),
        ({"targets": [["nurse"], ["judge"]]}, "Give each a name"),
        ({"period": 2}, "Did you mean 'periods'"),
        ({"text": "body"}, "Give it to `as_corpus`"),
        ({"periods": "decade"}, "a width in years, such as 10"),
        ({"targets": "pilot of"}, "is several words. A phrase has a vector only"),
        ({"targets": ["nurse, judge"]}, "several words in one string"),
        ({"targets": ["doct*"]}, "has a wildcard that matches no word"),
        ({"targets": "jobs.txt"}, "Read it with `read_words`"),
        ({"targets": "pilot", "min_count": 900}, r"\)\. Choose commoner words"),
        ({"learning_rate": 0.99}, "Period 19.*diverged"),
    ],
)
def test_mistakes_name_their_cause(planted, options, message):
    with pytest.raises(pe.InputError, match=message):
        study(planted, **options)


def test_a_phrase_counts_once_it_is_joined(planted):
    options = {
        "targets": ["pilot", "She-Nurse"],
        "periods": [range(1900, 1950), "1950s"],
        "replicates": 0,
    }
    words = study(pe.join_phrases(planted, ["she-nurse"]), **options).words
    assert words.equals(study(planted, **options).words)
    assert words[["word", "period"]].values[-1].tolist() == ["she_nurse", "1950-1959"]


def test_a_table_with_other_names_points_to_as_corpus():
    table = pd.DataFrame({"body": ["she flies"]})
    with pytest.raises(pe.InputError, match="Set `text` in `as_corpus` to one of"):
        study(table)
    with pytest.raises(pe.InputError, match="a column's name, in quotes"):
        pe.as_corpus(table, table.body)


def test_undated_texts_are_refused():
    with pytest.raises(pe.InputError, match="Its columns are 'Published'"):
        study(pd.DataFrame({"Published": [1950], "text": "she flies"}))
    with pytest.raises(pe.InputError, match="texts or token lists, not Embedding"):
        study(pe.as_embedding([[1]], ["she"]))
    with pytest.raises(pe.InputError, match="no dates. Set `time`"):
        study(["she flies"])


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("glove", {"budget": 200_000}),
        ("svd", {"dim": 2}),
        ("svd", {"dim": 8, "matrix": "documents", "exponent": 1}),
        ("alc", {"dim": 4}),
        ("fasttext", {"budget": 150_000, "sample": 0}),
    ],
)
def test_every_model_finds_the_planted_change_at_any_number_of_workers(planted, model, options):
    options = {
        "periods": 50,
        "dim": 16,
        "replicates": 4,
        "checks": False,
        "model": model,
        **options,
    }
    one, two = (
        pe.bias_over_time(planted, "pilot", FEMALE, MALE, workers=n, **options) for n in (1, 2)
    )
    assert one.table.estimate[0] < 0 < one.table.estimate[1]
    assert one.change.low[0] > 0
    assert one.table.equals(two.table)
    assert ("not evened out" in " ".join(repr(one).split())) == (model in ("svd", "alc"))


def test_svd_has_no_budget(planted):
    with pytest.raises(pe.InputError, match="leave out `budget`"):
        pe.bias_over_time(planted, "pilot", FEMALE, MALE, 50, model="svd", budget=10**6)


def test_a_word_that_svd_gives_no_vector_stops_the_study(planted):
    options = {"model": "svd", "dim": 4, "matrix": "documents", "weighting": "tfidf"}
    with pytest.raises(pe.InputError, match="given no vector by the model"):
        pe.bias_over_time(planted, "the", "she", "he", 50, replicates=0, workers=1, **options)
