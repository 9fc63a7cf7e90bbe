import json

import pandas as pd
import pyreadstat
import pytest
import rdata
from documents import (
    CONLLU,
    NEXIS_IN_WORD,
    NOVEL,
    PAGE,
    PARTIES,
    PEOPLE,
    SITTING,
    TAGGED,
    WLP,
    word_file,
    word_xml,
)
from matplotlib.figure import Figure
from support import documents_of, our_warnings

import pyembed as pe

TABLE = pd.DataFrame({"year": [1950, 1990], "text": ["She flies.", "He cooks, café."]})


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return pe.read_corpus(tmp_path / name, **options)

    return read


def test_a_novel_in_tei(read):
    corpus = read("a.xml", NOVEL)
    assert corpus.text(0) == "One\n\nShe was a housekeeper, and glad.\n\nThe end"
    assert (corpus.years[0], corpus.metadata.title[0]) == (1871, "The Mill")


def test_tagged_tei(read):
    corpus = read("a.xml", TAGGED, forms="lemmas")
    assert (corpus.text(0), corpus.tokens(0)) == ("She flew.", ["she", "fly"])


def test_a_speaker_has_the_party_of_the_day(tmp_path):
    (tmp_path / "ParlaMint-XX-listPerson.xml").write_text(PEOPLE)
    (tmp_path / "ParlaMint-XX-listOrg.xml").write_text(PARTIES)
    for day in ("2015-12-31", "2016-01-01"):
        (tmp_path / f"ParlaMint-XX_{day}.xml").write_text(SITTING.format(day))
    corpus = pe.read_corpus(tmp_path)
    assert corpus.metadata[["Speaker_gender", "Speaker_party"]].values.tolist() == [
        ["F", "red"],
        ["F", "B"],
    ]
    assert corpus.text(0) == "Thank you on 2015-12-31."


def test_xml_pulls_in_no_file_and_expands_no_entity(read, tmp_path):
    (tmp_path / "private").write_text("hidden words")
    for entity in (f'SYSTEM "{(tmp_path / "private").as_uri()}"', '"many words"'):
        with pytest.raises(pe.InputError, match="entity of its own"):
            read(
                "a.xml", f"<!DOCTYPE TEI [<!ENTITY own {entity}>]>" + NOVEL.replace("glad", "&own;")
            )
    with pytest.raises(pe.InputError, match="no kind that pyembed knows.*'rss', 'item'"):
        read("a.xml", "<rss><item>news</item></rss>")
    with pytest.raises(pe.InputError, match="cannot be read as XML"):
        read("a.xml", NOVEL[:-30])


def test_conllu(read):
    corpus = read("a.conllu", CONLLU)
    assert (corpus.text(0), corpus.years.tolist()) == ("Nurses can't fly.", [1950, 1990])
    lemmas = read("a.conllu", CONLLU, forms="lemmas")
    assert documents_of(lemmas) == ["nurse can not fly", "pilot fly"]
    assert pe.passages(lemmas, "fly").written.tolist() == ["fly", "flew"]
    assert documents_of(read("a.conllu", CONLLU, pos="noun")) == ["nurses", "pilots"]
    with pytest.raises(pe.InputError, match="No word has the `pos` 'NN'.*NOUN"):
        read("a.conllu", CONLLU, pos="NN")


def test_words_lemmas_and_tags(read):
    assert documents_of(read("a.txt", WLP)) == ["nurses flew", "pilots"]
    assert documents_of(read("a.txt", WLP, forms="lemmas", pos="nn*")) == ["nurse", "pilot"]
    numbered = "11\t1\tNurses\tnurse\tnn2\n11\t2\tflew\tfly\tvvd\n12\t3\tPilots\tpilot\tnn2\n"
    assert documents_of(read("a.txt", numbered, forms="lemmas")) == ["nurse fly", "pilot"]


def test_word_and_nexis_in_word(read):
    assert (
        read("a.docx", word_file(word_xml("#Wages", "She earns."))).text(0) == "Wages\n\nShe earns."
    )
    corpus = read("a.docx", word_file(NEXIS_IN_WORD))
    assert documents_of(corpus) == ["she said wages fell", "he signed"]
    assert list(map(str, corpus.dates)) == ["1995-03-03", "2010-06-09"]
    assert corpus.metadata.headline.tolist() == ["Wages fall", "A deal"]


def test_a_web_page(read):
    corpus = read("a.html", PAGE)
    assert (documents_of(corpus), corpus.metadata.title[0]) == (
        ["wages she earns less than he"],
        "News",
    )


def test_pdf_with_and_without_text(tmp_path):
    (figure := Figure()).savefig(tmp_path / "1950.pdf")
    figure.text(0.1, 0.5, "She flies home")
    figure.savefig(tmp_path / "1960.pdf")
    with pytest.warns(pe.PyembedWarning) as caught:
        corpus = pe.read_corpus(tmp_path, time="file")
    assert "1950.pdf has no text on 1 of its 1 page" in our_warnings(caught)[0]
    assert documents_of(corpus) == ["", "she flies home"]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.json", lambda path: TABLE.to_json(path, orient="records", indent=2)),
        ("a.json", lambda path: path.write_text(json.dumps({"data": TABLE.to_dict("records")}))),
        ("a.json", lambda path: TABLE.to_json(path, orient="records", lines=True)),
        ("a.dta", lambda path: TABLE.to_stata(path, write_index=False, version=118)),
        ("a.sav", lambda path: pyreadstat.write_sav(TABLE, str(path))),
        ("a.rds", lambda path: rdata.write_rds(path, TABLE.astype({"text": object}))),
    ],
)
def test_tables_of_other_programs(tmp_path, name, write):
    write(tmp_path / name)
    corpus = pe.read_corpus(tmp_path / name)
    assert (corpus.years.tolist(), corpus.text(1)) == ([1950, 1990], "He cooks, café.")


def test_labelled_years_and_stata_s_months(tmp_path):
    coded, labels = TABLE.assign(year=[1, 2]), {"year": {1: "1950", 2: "1990"}}
    coded.to_stata(tmp_path / "a.dta", value_labels=labels, version=118)
    pyreadstat.write_sav(coded, str(tmp_path / "a.sav"), variable_value_labels=labels)
    months = TABLE.assign(year=pd.to_datetime(["1950-03-01", "1990-11-01"]))
    months.to_stata(tmp_path / "b.dta", convert_dates={"year": "tm"}, version=118)
    for name in ("a.dta", "a.sav", "b.dta"):
        assert pe.read_corpus(tmp_path / name).years.tolist() == [1950, 1990]


def test_a_reader_of_one_s_own(read):
    def diary(path):
        entries = (line.split(": ") for line in path.read_text().splitlines())
        return [{"year": year, "text": text} for year, text in entries]

    corpus = read("a.diary", "1950: She flies\n1990: He cooks", format=diary)
    assert (corpus.years.tolist(), documents_of(corpus)) == (
        [1950, 1990],
        ["she flies", "he cooks"],
    )
    with pytest.raises(pe.InputError, match="returned int"):
        read("a.diary", "x", format=lambda path: 1)
