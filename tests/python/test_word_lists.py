import json

import pytest
from support import data_file

import pyembed as pe


def test_built_in_lists_need_no_download(server):
    listed = pe.list_words().set_index("name")
    assert all(pe.load_words(name) for name in listed.index[~listed.download])
    assert len(pe.load_words("Female")) == len(pe.load_words("male"))
    assert "model-labelled" in listed.source["occupations"]
    assert pe.load_words("weat6-career") == pe.load_weat(6)["a"]
    assert server.asked == []
    with pytest.raises(pe.InputError, match="Did you mean 'garg-female'"):
        pe.load_words("garg-femal")


def test_the_weat_lists_are_the_published_ones():
    for test in json.loads(data_file("weat.json").read_text())["tests"]:
        for role, words in pe.load_weat(test["id"]).items():
            assert sorted(words) == sorted(test[role.upper()]["words"])


def test_gargs_lists_are_downloaded_once(garg):
    names = pe.list_words().query("download").name
    lists = {name: pe.load_words(name) for name in names}
    assert pe.load_words("garg-female")[:2] == ["she", "daughter"]
    assert [len(lists[f"garg-{x}"]) for x in ("female", "male", "occupations")] == [20, 20, 76]
    assert len(garg.asked) == len(names)


def test_a_changed_list_is_refused(server):
    server.files = {"female_pairs.txt": b"she\n"}
    with pytest.raises(pe.InputError, match="SHA256 hash.*does not match"):
        pe.load_words("garg-female")


def test_the_census_gives_gargs_series_and_static_result(garg):
    census, occupations = pe.load_census(), pe.load_words("garg-occupations")
    decades = census.pivot(index="word", columns="year", values="female_share").loc[:, 1910:1990]
    series = 100 * (2 * decades.reindex(occupations).dropna().mean() - 1)
    expected = [-64.0, -61.1, -61.0, -61.4, -56.4, -48.9, -45.8, -37.3, -30.4]
    assert series.tolist() == pytest.approx(expected, abs=0.05)
    assert list(pe.load_census("asian")) == ["word", "year", "asian_share"]
    vectors = pe.read_embedding(data_file("vectors/googlenews_garg.txt.xz"))
    groups = map(pe.load_words, ("garg-female", "garg-male"))
    with pytest.warns(pe.PyembedWarning, match="`reference` has no value for"):
        row = (
            pe.bias_over_time({2015: vectors}, occupations, *groups).compare("census-female").table
        )
    assert row.n_words.item() == 66
    assert row.correlation.item() ** 2 == pytest.approx(0.4986, abs=1e-4)


def test_a_share_by_race_can_be_among_two_groups_as_gargs_is(garg):
    asian, white = (
        pe.load_census(x).set_index(["word", "year"]).iloc[:, 0] for x in ("asian", "white")
    )
    found = pe.load_census("asian", against="white").set_index(["word", "year"])
    assert found.asian_share_against_white.equals((asian / (asian + white)).dropna())
    with pytest.raises(pe.InputError, match="`against` must be one of 'male'"):
        pe.load_census("female", against="white")
