import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK, ROOT, assert_same_trend, documents_of, planted_texts

import pyembed as pe

SPEECHES = pd.DataFrame(
    {
        "date": ["1950-01-15", "1950-05-20", "1990-05-01", "1990-12-31"],
        "party": ["Red", "Blue", "Red", None],
        "text": [
            "Mr. Lee spoke. The Nurse, she said, was at the hospital! Nobody came.",
            "Nurses want wages.",
            "A social worker met the nurs-\ning staff. Social work pays.",
            "He flies.",
        ],
    }
)


@pytest.fixture(params=["memory", "store"])
def corpus(request, tmp_path):
    SPEECHES.to_csv(tmp_path / "a.csv", index=False)
    return pe.read_corpus(
        tmp_path / "a.csv", store=tmp_path / "s" if request.param == "store" else None
    )


def texts_of(corpus):
    return [corpus.text(row) for row in range(len(corpus))]


def test_the_text_and_dates_are_kept(corpus):
    assert texts_of(corpus) == SPEECHES.text.tolist()
    assert list(map(str, corpus.dates)) == SPEECHES.date.tolist()
    assert texts_of(pickle.loads(pickle.dumps(corpus))) == SPEECHES.text.tolist()


def test_without_the_text_it_says_so():
    old = pe.read_corpus(ROOT / "tests/formats/version-1.store")
    for corpus in (pe.as_corpus(["She flies"], keep_text=False), pe.as_corpus([["she"]]), old):
        with pytest.raises(pe.InputError, match="only its tokens"):
            corpus.text(0)
        assert "passage" not in pe.passages(corpus, "she")
    with pytest.raises(pe.InputError, match="by their years alone"):
        pe.count_by_period(old, "she", "month")


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("party == 'Red'", [0, 2]),
        ("year > 1960 and n_tokens < 5", [3]),
        ("date >= '1950-05-01' and party in ['Blue', 'Green']", [1]),
        ([False, True, True, False], [1, 2]),
        ([3, 0], [3, 0]),
    ],
)
def test_a_subset_is_the_corpus_of_those_rows(corpus, rows, kept):
    part, plain = corpus.subset(rows), pe.as_corpus(SPEECHES.iloc[kept])
    assert (documents_of(part), texts_of(part)) == (documents_of(plain), texts_of(plain))
    assert (part.dates == plain.dates).all()
    assert [part.words[x] for x in part.ids] == [plain.words[x] for x in plain.ids]
    counts = (pe.count_words(x).sort_values("word").values.tolist() for x in (part, plain))
    assert next(counts) == next(counts)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("party == 'red'", "leaves no document"),
        ("partie == 'Red'", "Did you mean 'party'"),
        ("party = 'Red'", "Compare with =="),
        ([True, False], "2 values for 4 documents"),
        ([0, 1, 1, 0], "only 0 and 1"),
        ([4], "the documents are 0 to 3"),
    ],
)
def test_a_faulty_condition(corpus, rows, message):
    with pytest.raises(pe.InputError, match=message):
        corpus.subset(rows)


@pytest.mark.parametrize("model", ["skipgram", "cbow", "glove", "svd", "alc"])
def test_a_part_of_a_store_trains_as_in_memory_without_a_copy(stored, planted, model):
    rows = np.arange(len(planted)) % 3 > 0
    part = stored.subset(rows)
    options = QUICK | {"model": model, "replicates": 2, "checks": False}
    for name in {"glove": ["sample"], "svd": ["sample", "budget"], "alc": ["sample", "budget"]}.get(
        model, []
    ):
        del options[name]
    trends = [
        pe.bias_over_time(x, "pilot", "she", "he", **options) for x in (part, planted.subset(rows))
    ]
    for trend in trends:  # only a part of a store keeps the whole corpus's list of words
        del trend.settings["corpus_checksum"]
    assert_same_trend(*trends)
    assert "ids" not in vars(part)


def test_variables_are_added_and_joined(corpus):
    seats = pd.DataFrame(
        {"party": ["Red", "Blue", "Red"], "decade": [1950, 1950, 1990], "seats": [3, 4, 5]}
    )
    wider = corpus.add_variables(
        decade=corpus.years // 10 * 10, red=lambda x: x.party == "Red", house="A"
    )
    with pytest.warns(pe.PyembedWarning, match="no row for 1 document"):
        joined = wider.join_variables(seats, ["party", "decade"])
    assert joined.metadata.seats.tolist()[:3] == [3, 4, 5]
    assert len(joined.subset("red and house == 'A'")) == 2
    assert list(corpus.metadata) == ["date", "party"]


def test_from_files_by_country_and_year_to_a_figure(tmp_path):
    (folder := tmp_path / "speeches").mkdir()
    for name, text in {
        "FRA_25_1970": "Women work",
        "FRA_45_1990": "Men and women",
        "KEN_45_1990": "Men",
    }.items():
        (folder / f"{name}.txt").write_text(text)
    speakers = {
        "Country": ["KEN", "FRA", "FRA"],
        "Year": [1990, 1990, 1970],
        "Post": ["Head", "Head", "Envoy"],
    }
    pd.DataFrame(speakers).to_excel(book := tmp_path / "speakers.xlsx", index=False)
    (regions := tmp_path / "regions.csv").write_text("country,region\nFRA,Europe\nKEN,Africa\n")

    corpus = pe.read_corpus(folder, pattern="{country}_{session}_{year}.txt", metadata=book)
    heads = corpus.join_variables(regions).subset("Post == 'Head'")
    counts = pe.count_by_period(heads, ["wom?n"], by="region")
    pe.plot_counts(counts, tmp_path / "women.png")

    assert counts[["by", "period", "count"]].values.tolist() == [
        ["Africa", "1990", 0],
        ["Europe", "1990", 1],
    ]
    assert (tmp_path / "women.png").stat().st_size > 10_000


def test_corpora_are_combined(corpus):
    other = pe.as_corpus({"year": [2000], "text": ["Nurses fly"], "paper": ["Times"]})
    both = pe.combine_corpora(
        {"house": corpus.subset([1, 3]), "press": pe.join_phrases(other, ["nurses fly"])}
    )
    assert documents_of(both) == ["nurses want wages", "he flies", "nurses_fly"]
    assert (both.years.tolist(), both.metadata.corpus.tolist()) == (
        [1950, 1990, 2000],
        ["house", "house", "press"],
    )
    assert pe.passages(both, "nurses*").written.tolist() == ["Nurses", "Nurses fly"]
    with pytest.raises(pe.InputError, match="different 'lowercase'"):
        pe.combine_corpora([corpus, pe.as_corpus(["A"], lowercase=False)])


def test_parts_of_a_document_stay_one_cluster(corpus, planted):
    parts = corpus.split_documents(5)
    assert np.diff(parts.offsets).max() <= 5
    assert pd.Series(texts_of(parts)).groupby(parts.metadata.parent).sum().tolist() == texts_of(
        corpus
    )
    assert documents_of(pe.as_corpus(texts_of(parts))) == documents_of(parts)
    study = pe.train_study(planted.split_documents(50), **QUICK | {"replicates": 0})
    assert (study.periods.n_documents.tolist(), study.periods.n_units.tolist()) == (
        [300, 300],
        [60, 60],
    )


def test_any_corpus_is_saved(corpus, tmp_path):
    changed = pe.join_phrases(corpus, ["social work*"]).split_documents(4).subset("year > 1960")
    for number, each in enumerate([corpus.subset([2, 0]), corpus.split_documents(4), changed]):
        each.save(tmp_path / str(number))
        again = pe.read_corpus(tmp_path / str(number))
        assert (documents_of(again), texts_of(again)) == (documents_of(each), texts_of(each))
        assert pe.passages(again, "social*").equals(pe.passages(each, "social*"))
        assert (again.dates == each.dates).all()
        assert again.cluster == each.cluster


def test_changed_texts_in_a_store_are_noticed(tmp_path):
    pe.as_corpus(["She flies"]).save(tmp_path / "s")
    next((tmp_path / "s").glob("*.originals")).write_bytes(b"She fries")
    with pytest.raises(pe.InputError, match="original texts have changed"):
        pe.read_corpus(tmp_path / "s").text(0)


def test_duplicates_are_those_of_comparing_every_pair():
    random = np.random.default_rng(0)
    texts = [list(map(str, random.integers(500, size=80))) for _ in range(30)]
    for first in random.integers(30, size=60):
        texts.append(copy := list(texts[first]))
        for place in random.integers(80, size=random.integers(5)):
            copy[place] = "other"
    with pytest.warns(pe.PyembedWarning, match="exact duplicates.*count copies as one"):
        corpus = pe.as_corpus(texts, time=[1950] * 90)
    runs, kept = [set(zip(x, x[1:], x[2:], strict=False)) for x in texts], []
    for row, own in enumerate(runs):
        if all(len(own & runs[x]) < 0.8 * len(own | runs[x]) for x in kept):
            kept.append(row)
    assert 30 < len(kept) < 60
    assert documents_of(corpus.drop_duplicates()) == [" ".join(texts[row]) for row in kept]
    assert len(corpus.drop_duplicates(1)) == len(set(map(tuple, texts)))


def test_passages_quote_sentences(corpus):
    found = pe.passages(corpus, "nurs*")
    assert found.passage.tolist() == [
        "The Nurse, she said, was at the hospital!",
        "Nurses want wages.",
        "A social worker met the nurs-\ning staff.",
    ]
    assert (found.word[2], found.written[2], found.party[2]) == ("nursing", "nurs-\ning", "Red")
    assert pe.passages(corpus, "lee").passage[0] == "Mr. Lee spoke."
    assert pe.passages(corpus, "social work*").written.tolist() == ["social worker", "Social work"]


@pytest.mark.parametrize(
    ("options", "documents"),
    [
        ({"where": "party == 'Red'"}, [0, 2]),
        ({"period": "1950Q2"}, [1]),
        ({"near": ["hospital", "wage*"], "window": 6}, [0, 1]),
        ({"near": ["hospital", "wage*"], "window": 5}, [1]),
        ({"near": "social worker", "window": 3}, [2]),
    ],
)
def test_passages_are_filtered(corpus, options, documents):
    assert pe.passages(corpus, "nurs*", **options).document.tolist() == documents


PIECES = [
    *(
        "she",
        "She",
        "ﬁne",
        "oﬀice",
        "ſun",
        "é",
        "e\u0301",
        "İ",
        "ΟΔΟΣ",
        "женщина",
        "नर्स",
        "ممرضة",
        "护士",
        "ß",
    ),
    *(
        " ",
        " ",
        "\n",
        "\n\n",
        ". ",
        "。",
        "’",
        "'",
        "_",
        "-",
        "-\n",
        "¬\n",
        "\u00ad",
        "\u00a0",
        "l'",
    ),
    *("&amp;", "&#39;", "&eacute;", "http://a.b/c ", "\U0001f600", "3.5", "x " * 600),
]


@pytest.mark.filterwarnings("ignore::pyembed.PyembedWarning")
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), min_size=1, max_size=3),
    st.sampled_from(
        [{}, {"language": "fr"}, {"language": "zh"}, {"stop_words": ["x"]}, {"clean": False}]
    ),
    st.sampled_from([None, 3]),
)
def test_every_passage_is_a_literal_piece_of_its_document(texts, options, most):
    corpus = pe.as_corpus(["she went", *texts], **{"language": "en"} | options)
    if most and corpus.n_tokens < 200:
        corpus = corpus.split_documents(most)
    found = pe.passages(corpus, [word for word in corpus.words if word != "x"], n=None, window=1)
    assert len(found) == sum(corpus.words[word] != "x" for word in corpus.ids)
    for row in found.itertuples():
        assert row.written in row.passage
        assert row.passage in corpus.text(row.document)
        again = pe.as_corpus([row.written], **options | {"language": "en"})
        assert "".join(again.tokens(0)) == "".join(
            pe.as_corpus([row.word], **options | {"language": "en"}).tokens(0)
        )


def test_counts_are_those_of_a_plain_count(corpus):
    counts = pe.count_by_period(
        corpus, {"care": ["nurs*", "social", "social work*"], "he": "he"}, 50
    )
    assert counts[["word", "period", "count", "n_tokens", "n_documents_with"]].values.tolist() == [
        ["care", "1950-1999", 5, 28, 3],
        ["he", "1950-1999", 1, 28, 1],
    ]
    assert counts.per_million[0] == pytest.approx(1e6 * 5 / 28)
    quarters = pe.count_by_period(corpus, "nurs*", "quarter")
    assert dict(quarters[["period", "count"]].values) == {
        "1950Q1": 1,
        "1950Q2": 1,
        "1990Q2": 1,
        "1990Q4": 0,
    }
    with pytest.warns(pe.PyembedWarning, match="no value for `by`"):
        parties = pe.count_by_period(corpus, "nurs*", False, by="party")
    assert dict(parties[["by", "count"]].values) == {"Blue": 1, "Red": 2}
    assert [bar.get_width() for bar in pe.plot_counts(parties, value="count").axes[0].patches] == [
        1,
        2,
    ]


@given(
    st.lists(st.text("ab", max_size=9), min_size=1),
    st.lists(st.text("ab", min_size=1, max_size=3), min_size=1),
)
@pytest.mark.filterwarnings("ignore::pyembed.PyembedWarning")
def test_overlapping_phrases_count_as_a_reader_would(documents, phrases):
    documents, expected = ["ab", *documents], 0
    for rest in documents:
        while rest:
            longest = max((len(x) for x in phrases if rest.startswith(x)), default=0)
            expected, rest = expected + bool(longest), rest[max(longest, 1) :]
    counts = pe.count_by_period(list(map(list, documents)), {"all": list(map(" ".join, phrases))})
    assert counts["count"].tolist() == [expected]


def test_a_study_by_month(tmp_path):
    texts = planted_texts().drop(columns="year")
    texts["date"] = np.repeat(["2020-01-05", "2020-02-05", "2020-03-05", "2020-04-05"], 30)
    trend = pe.bias_over_time(texts, "pilot", "she", "he", **QUICK | {"periods": "month"})
    values = trend.table.estimate.to_numpy()
    assert trend.table.period.tolist() == ["2020M01", "2020M02", "2020M03", "2020M04"]
    assert trend.estimate_slope(years=1 / 12).estimate[0] == pytest.approx(
        np.polyfit(np.arange(4) + 4.5 / np.array([31, 29, 31, 30]), values, 1)[0]
    )
    assert trend.estimate_break("2020M03").estimate[0] == pytest.approx(
        values[2:].mean() - values[:2].mean()
    )
    trend.save(tmp_path / "a.trend")
    pe.read_trend(tmp_path / "a.trend").report(tmp_path / "a.html")
    assert "2020M04" in (tmp_path / "a.html").read_text()


def test_months_need_the_order_of_day_and_month():
    times = ["01/02/2020", "03/04/2020"]
    with pytest.raises(pe.InputError, match="Set `day_first`"):
        pe.count_by_period(pe.as_corpus(["a", "a b"], time=times), "a", "month")
    counts = pe.count_by_period(
        pe.as_corpus(["a", "a b"], time=times, day_first=True), "a", "month"
    )
    assert counts.period.tolist() == ["2020M02", "2020M04"]


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_saved_subset_keeps_nothing_of_the_other_documents(tmp_path, on_disk):
    texts = ["zanzibar she told the nurse", "nurse the told she", "he told"]
    names = pd.Categorical(["quixote", "b", "c"])
    corpus = pe.as_corpus({"year": [1900, 1950, 1960], "name": names, "text": texts})
    if on_disk:
        corpus.save(tmp_path / "whole")
        corpus = pe.read_corpus(tmp_path / "whole")
    part = corpus.subset([1, 2])
    part.save(tmp_path / "part")
    again = pe.read_corpus(tmp_path / "part")
    assert again.words == ("nurse", "the", "told", "she", "he")
    assert documents_of(again) == texts[1:]
    assert again.digest == pe.as_corpus(texts[1:]).digest
    assert not re.search(
        b"zanzibar|quixote", b"".join(map(Path.read_bytes, tmp_path.glob("part/*")))
    )
    assert b"zanzibar" not in (pickled := pickle.dumps(part))
    assert documents_of(pickle.loads(pickled)) == texts[1:]
