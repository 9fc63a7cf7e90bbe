"""Named dimensions, and checking a pair of lists against ratings."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr

import pyembed as pe
from pyembed.cli.values import word_list

NAMES = ["valence", "potency", "warmth", "competence", "affluence", "threat"]
TARGETS = ["nurse", "pilot", "judge", "clerk", "null"]
OWN = {"wealth": (["rich"], ["poor"]), "force": {"b": ["weak"], "a": ["strong"]}}
RATINGS = pd.DataFrame({"word": TARGETS, "valence": [7.5, 6, 3, 4.25, 5]})


def embedding_of(seed):
    words = {word for name in NAMES for end in pe.load_words(name).values() for word in end}
    words = [*sorted(words), *TARGETS]
    return pe.as_embedding(np.random.default_rng(seed).normal(size=(len(words), 5)), words)


@pytest.fixture(scope="module")
def embedding():
    return embedding_of(0)


@pytest.mark.parametrize("name", NAMES)
def test_a_dimension_is_two_lists_of_opposites(name):
    a, b = pe.load_words(name.title()).values()
    assert [a, b] == [pe.load_words(f"{name}-{end}") for end in ("high", "low")]
    assert len(a) == len(b) == len({*a, *b}) / 2 == 12
    assert "model-labelled" in pe.list_words().set_index("name").source[f"{name}-low"]
    with pytest.raises(pe.InputError, match=f"Give @{name}-high or"):
        word_list([f"@{name}"], "utf-8")


def test_each_dimension_has_the_scores_of_measure_bias(embedding, tmp_path):
    found = pe.score_dimensions(embedding, iter(TARGETS), measure="semaxis")
    assert list(found.table.dimension.unique()) == NAMES
    for name, own in found.table.groupby("dimension"):
        alone = pe.measure_bias(embedding, TARGETS, **pe.load_words(name), measure="semaxis")
        assert own.score.tolist() == alone.score.tolist()
    pe.write_table(found.table, tmp_path / "scores.csv")
    assert pd.read_csv(tmp_path / "scores.csv").shape == (30, 3)
    assert "threat" in repr(found)


def test_the_figure_puts_each_score_beside_its_word(embedding, tmp_path):
    found = pe.score_dimensions(embedding, {"x": TARGETS[:3], "y": TARGETS[2:]}, OWN)
    figure = found.plot(tmp_path / "words.png")
    assert [x.get_title("left") for x in figure.axes][1] == "force\n+ strong\n\u2212 weak"
    words = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    drawn = {
        (line.get_label(), words[int(y)]): x
        for line in figure.axes[1].lines[1:]
        for x, y in line.get_xydata()
    }
    force = found.table.query("dimension == 'force'")
    assert drawn == force.set_index(["targets", "word"]).score.to_dict()
    lists = pe.score_dimensions(embedding, {"x": TARGETS}, "warmth", per="list")
    assert lists.plot(tmp_path / "lists.png").axes[0].get_yticklabels()[0].get_text() == "x"


def test_dimensions_over_time(embedding, tmp_path):
    periods = {1900: embedding, 1950: embedding_of(1)}
    found = pe.score_dimensions(periods, TARGETS, ["warmth", "Threat"], level=0.9)
    alone = pe.bias_over_time(periods, TARGETS, **pe.load_words("threat"), level=0.9)
    for part in ("table", "change"):
        own = getattr(found, part).query("dimension == 'threat'").drop(columns="dimension")
        expected = getattr(alone, part)
        pd.testing.assert_frame_equal(own[list(expected)].reset_index(drop=True), expected)
    assert found.change.flagged[1] == alone.summary().flagged[0]
    assert list(found.trends) == ["warmth", "threat"]
    line = found.plot(tmp_path / "trends.png").axes[1].lines[1]
    assert line.get_xydata().tolist() == [
        [1900.5, alone.table.estimate[0]],
        [1950.5, alone.table.estimate[1]],
    ]


def test_one_period_has_no_change(embedding):
    found = pe.score_dimensions({1900: embedding}, TARGETS, OWN)
    assert (len(found.table), len(found.change)) == (2, 0)


def test_a_study_gives_a_line_to_each_subgroup_and_reports_gaps(tmp_path):
    random, words = np.random.default_rng(0), ["rich", "poor", "strong", *TARGETS]
    texts = pd.DataFrame({"year": [1900, 1950] * 20, "party": ["left"] * 20 + ["right"] * 20})
    texts["text"] = [
        " ".join(random.choice(words + ["weak"] * (year == 1900), 100)) for year in texts.year
    ]
    with pytest.warns(pe.PyembedWarning) as caught:  # noqa: PT031
        study = pe.train_study(texts, 50, dim=4, epochs=1, progress=False)
        found = pe.score_dimensions(study, "pilot", OWN, by="party", progress=False)
    assert "For force: some scores are missing in 1950-1999" in str(caught[-1].message)
    legend = found.plot(tmp_path / "parties.png").legends[0]
    assert [text.get_text() for text in legend.get_texts()] == ["left", "right"]


def test_a_word_left_out_is_reported_once(embedding):
    with pytest.warns(pe.PyembedWarning, match="For wealth and force: .*'nures'") as caught:
        found = pe.score_dimensions(embedding, ["pilot", "nures"], OWN)
    assert len(caught) == 1
    assert found.dropped.dimension.tolist() == ["wealth", "force"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dimensions": ["warm"]}, "one of 'valence'"),
        ({"dimensions": []}, "is empty"),
        ({"dimensions": {"a": ["rich", "richer"], "b": ["poor", "poorer"]}}, "a name and two"),
        ({"targets": ["poor"]}, "For affluence: .* shares 'poor'"),
        ({"source": ["some text"]}, "`train_study` first"),
        ({"a": ["rich"]}, "in `dimensions`"),
        ({"by": "party"}, "not 'by'"),
        ({"measure": "ect"}, "neither end"),
    ],
)
def test_mistakes(embedding, arguments, message):
    with pytest.raises(pe.InputError, match=message):
        pe.score_dimensions(**{"source": embedding, "targets": TARGETS} | arguments)


def test_the_correlation_leaves_out_the_lists_own_words(embedding, tmp_path):
    lists = pe.load_words("valence")
    ratings = dict(RATINGS.to_numpy()) | {"Good": 9, "bad": 1, "zebra": 5, "rich": None}
    with pytest.warns(pe.PyembedWarning, match="Left out 4 of 9 rated words: 2 in `a` or `b`"):
        found = pe.compare_ratings(embedding, ratings, **lists)
    expected = pearsonr(pe.measure_bias(embedding, TARGETS, **lists).score, RATINGS.valence)
    (row,) = found.table.itertuples()
    assert (row.n_words, row.correlation, row.p_value) == pytest.approx((5, *expected))
    assert row.low < row.correlation < row.high
    assert found.dropped.word.tolist() == ["good", "bad", "zebra", "rich"]
    assert len(found.plot(tmp_path / "ratings.png").axes[0].collections[0].get_offsets()) == 5


def test_ratings_as_people_have_them(embedding, tmp_path):
    def read(ratings, **named):
        found = pe.compare_ratings(embedding, ratings, ["good"], ["bad"], **named)
        return found.words[["word", "reference"]].to_numpy().tolist()

    expected = RATINGS.to_numpy().tolist()
    RATINGS.assign(word=RATINGS.word.str.upper()).to_excel(tmp_path / "a.xlsx", startrow=2)
    RATINGS.rename(columns={"word": "Wort"}).to_csv(tmp_path / "a.csv", sep=";", decimal=",")
    rows = "".join(f"{word},{rating},1\r" for word, rating in expected)
    (tmp_path / "b.csv").write_text(f"Words,VAL,\r,M,SD\r{rows}".replace("VAL,", "VAL,SD"))
    assert read(tmp_path / "a.xlsx") == expected
    assert read(tmp_path / "a.csv", word="wort") == expected
    assert read(tmp_path / "b.csv", rating="val") == expected
    assert read(RATINGS.set_index("word").rename_axis(None)) == expected
    raters = pd.concat([RATINGS.assign(valence=RATINGS.valence + x) for x in (-1, 1)])
    with pytest.warns(pe.PyembedWarning, match="mean of several ratings"):
        assert read(raters) == expected
    with pytest.warns(pe.PyembedWarning, match="last row of `ratings`, 'Total'"):
        assert read(dict(expected) | {"Total": RATINGS.valence.sum()}) == expected
    with pytest.warns(pe.PyembedWarning, match="rating 99 in `ratings` lies far"):
        read(RATINGS.replace(5, 99))
    for ratings, named, message in [
        (tmp_path / "a.csv", {}, "Set `word` to one of its columns: 'Wort'"),
        (tmp_path / "b.csv", {}, "Set `rating` to one of 'VAL', 'SD'"),
        (RATINGS, {"rating": "valance"}, "Did you mean 'valence'"),
        (RATINGS.astype(object).replace(3, "low"), {}, "'low' in row 3 of `ratings`"),
        (RATINGS.assign(word=list("vwxyz")), {}, "0 words of 5 .* 5 not in the embedding"),
    ]:
        with pytest.raises(pe.InputError, match=message):
            read(ratings, **named)
