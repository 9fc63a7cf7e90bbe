"""Further inputs of the kinds in test_exports.py."""

import json

import pandas as pd
import pytest
from documents import word_file, word_xml
from support import documents_of

import pyembed as pe


@pytest.fixture
def saved(tmp_path):
    def saved(name, content):
        (tmp_path / name).write_text(content, "utf-8")
        return tmp_path / name

    return saved


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        (
            "a.xml",
            "<TEI><text><body><castList><castItem>Nurse</castItem></castList>"
            "<salute>She</salute><signed>flies</signed></body></text></TEI>",
            {},
        ),
        (
            "a.xml",
            '<r><rede><p klasse="redner">Ann (Red):</p><p klasse="J">She flies</p></rede></r>',
            {"document": "rede"},
        ),
        (
            "a.txt",
            "_" * 60 + "\n\nFull text: She flies\n\nCredit: By Ann\n\nPublication year: 1950\n",
            {},
        ),
        (
            "a.txt",
            "1 of 1 DOCUMENT\n\nThe Post\n\nJune 9, 2010\n\nNews\n\nLENGTH: 2 words\n\n"
            "She flies\n\nCopyright 2010 The Post\nAll Rights Reserved\n",
            {},
        ),
        ("a.csv", "StartDate,text\nStart Date,Why?\n2019-01-02,She flies\n", {}),
        ("a.csv", "V1,text\nResponseID,Why?\nR_1,She flies\n", {}),
        ("a.csv", "id,text\n,Open-Ended Response\n1,She flies\n", {}),
        ("a.csv", "label,text\nStart Date,She flies\n", {}),
        ("a.csv", "text\n<table><tr><th>She</th><th>flies</th></tr></table>\n", {}),
        ("a.csv", "text\nShe<hr>flies<o:p></o:p>\n", {}),
        ("a.csv", 'text\n"She&lt;br /&gt;flies"\n', {}),
        ("a.csv", 'text\n"c(""She"", NA, \n""flies"")"\n', {}),
        ("a.txt", "Our speeches\n\nyear\ttext\n1950\tShe flies\n", {}),
    ],
)
def test_only_the_text_is_read(saved, name, content, options):
    assert documents_of(pe.read_corpus(saved(name, content), **options)) == ["she flies"]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("0:01\nshe is\n0:04\nhere\n1:12\nnow\n", "time codes"),
        ("Ann Lee  0:01\nshe is\n\n" * 3, "time codes"),
        ("[00:00:01] She flies\n[00:00:04] He cooks", "time codes"),
        ("0:01 she\n" + "flies\n" * 9 + "0:40 he\n", "time codes"),
        ("[b]She[/b] flies\n", "BBCode"),
        ("She=E2=80=99s here\n", "quoted-printable"),
        ("---\ntitle: A\n---\nShe flies.\n", "YAML"),
        ("{'text': 'She flies', 'year': 1950}\n", "Python"),
        ("\\documentclass{article}\n", "LaTeX"),
        ("She flies.<br /><br />He cooks.\n", "HTML"),
        ("\tThe/at nurse/nn said/vbd ,/, she/pps flies/vbz ./.\n", "their tags"),
        ("'''She''' is a [[nurse]].\n", "wiki"),
        ("She is a [[Pilot|pilot]].{{cite web|url=a}}\n", "wiki"),
        ("She PRP B-NP O\nflies VBZ B-VP O\n\nHe PRP B-NP O\ncooks VBZ B-VP O\n", "one a line"),
        ("(S (NP (PRP She)) (VP (VBZ flies)))\n", "parse trees"),
        ("__label__a She flies\n", "fastText"),
        ("-- A dump\nINSERT INTO t VALUES (1, 'She flies');\n", "database"),
        ("{1}{25}She flies|now\n", "subtitles"),
        ("Our speeches\nid|speech\n1|She flies\n2|He cooks\n", "a table"),
    ],
)
def test_what_is_no_prose(saved, content, kind):
    with pytest.raises(pe.InputError, match=f"looks like .*{kind}"):
        pe.read_corpus(saved("a.txt", content))


@pytest.mark.parametrize(
    "content",
    [
        "Genesis\n1:1 In the beginning\n1:2 And the earth\n1:3 And God said\n",
        "A poem\n\tShe flies\n\tHe cooks\n\tThey rest\n",
        "Notes\ntext, image\nShe flies\nHe cooks\n",
    ],
)
def test_what_is_prose_after_all(saved, content):
    assert len(pe.read_corpus(saved("a.txt", content))) == 4


@pytest.mark.parametrize("mark", ["nan", "NULL", "character(0)", "#NAME?"])
def test_a_program_s_mark_for_no_text(saved, mark):
    with pytest.warns(pe.PyembedWarning, match="empty"):
        corpus = pe.read_corpus(saved("a.csv", f"id,text\n1,{mark}\n2,None\n"))
    assert documents_of(corpus) == ["", "none"]


def test_texts_in_an_array_and_r_s_bytes(saved):
    corpus = pe.read_corpus(saved("a.txt", '["caf<c3><a9>", "a <b2><b3> c"]'))
    assert documents_of(corpus) == ["café", "a b2 b3 c"]


def test_word_s_moved_text_and_text_boxes_count_once(tmp_path):
    run, plain = "<w:r><w:t>{}</w:t></w:r>".format, word_xml("x").decode()
    box = f"<w:p>{run('He cooks')}</w:p>"
    body = (
        f"<w:p><w:moveFrom>{run('She flies')}</w:moveFrom><w:moveTo>{run('She flies')}</w:moveTo>"
        f"</w:p><w:p><w:r><w:Choice>{box}</w:Choice><w:Fallback>{box}</w:Fallback></w:r></w:p>"
    )
    content = plain[: plain.index("<w:p>")] + body + plain[plain.index("</w:body>") :]
    (tmp_path / "a.docx").write_bytes(word_file(content.encode()))
    assert pe.read_corpus(tmp_path / "a.docx").text(0) == "She flies\n\nHe cooks"


@pytest.mark.parametrize("code", ["0001-01-01T00:00:00", "00/00/0000", "31.12.9999", ".a"])
def test_codes_for_a_missing_date(code):
    with pytest.warns(pe.PyembedWarning, match="codes for a missing value|without a period"):
        corpus = pe.as_corpus(["a", "b"], time=["1950-03-31", code])
    assert pd.isna(corpus.years).tolist() == [False, True]


@pytest.mark.parametrize(
    "zero", ["1970-01-01", "1899-12-30 00:00:00", "1/0/1900", "30.12.1899", "1969-12-31T19:00:00"]
)
def test_a_program_s_day_zero_is_a_missing_date(zero):
    with pytest.warns(pe.PyembedWarning, match="codes for a missing value|without a period"):
        corpus = pe.as_corpus(["a", "b"], time=["2015-03-31", zero])
    assert pd.isna(corpus.years).tolist() == pd.isna(corpus.dates).tolist() == [False, True]


@pytest.mark.parametrize("other", ["1975-03-31", "2015-01-01", "1970-01-01"])
def test_day_zero_among_dates_like_it_is_a_date(other):
    for time in (["1970-01-01", other], pd.to_datetime(["1970-01-01", other])):
        assert pe.as_corpus(["a", "b"], time=time).years.tolist() == [1970, int(other[:4])]


@pytest.mark.parametrize("role", ["author", "editor", "respStmt"])
def test_a_person_s_dates_do_not_date_the_work(saved, role):
    source = f"<bibl><{role}>Ann, <date>1775</date></{role}><date>1813</date></bibl>"
    header = f"<teiHeader><fileDesc><sourceDesc>{source}</sourceDesc></fileDesc></teiHeader>"
    file = saved("a.xml", f"<TEI>{header}<text><body><p>She flies</p></body></text></TEI>")
    assert pe.read_corpus(file).years.tolist() == [1813]


@pytest.mark.parametrize(
    ("cues", "words"),
    [
        (["<i>MAN: She flies</i>"], "she flies"),
        (["- MAN 2: She\n- WOMAN (ON TV): flies"], "she flies"),
        (["(woman laughs)", "(man sighs\nloudly) She flies (too)"], "she flies too"),
        (["[girl\nsings]", "JOSÉ [softly]: She flies"], "she flies"),
        (["Ann Lee: She", "Ann Lee: flies", "Ann Lee: too"], "she flies too"),
        (["Listen: she flies", "AT 5:30"], "listen she flies at 5 30"),
    ],
)
def test_labels_and_sounds_in_subtitles(saved, cues, words):
    file = saved("a.srt", "".join(f"1\n00:00:01,000 --> 00:00:02,000\n{x}\n\n" for x in cues))
    assert documents_of(pe.read_corpus(file)) == [words]


@pytest.mark.parametrize(
    ("time", "date"),
    [
        ("31. 3. 1950", "1950-03-31"),
        ("1950. 3. 31.", "1950-03-31"),
        ("0800-12-25", "0800-12-25"),
        ("03MAY1950:10:00:00", "1950-05-03"),
        ("No. 12, 3 May 1950", "1950-05-03"),
        ("March 3, 1995 Friday 4 STAR Edition", "1995-03-03"),
        (pd.Period("1950-03-31"), "1950-03-31"),
    ],
)
def test_the_day_of_a_date(time, date):
    assert str(pe.as_corpus(["a"], time=[time]).dates[0]) == date


def test_pandas_months_and_quarters():
    for unit, name, label in (("M", "month", "1950M05"), ("Q", "quarter", "1950Q2")):
        corpus = pe.as_corpus(["a"], time=[pd.Period("1950-05", unit)])
        assert pe.count_by_period(corpus, "a", name).period.tolist() == [label]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.jsonl", '{"who": "a", "party": "x"}\n{"who": "b", "party": "y"}\n'),
        ("m.json", '{"who": "a", "party": "x"}\n{"who": "b", "party": "y"}\n'),
        ("m.csv", "Our speakers\nwho;party\na;x\nb;y\n"),
    ],
)
def test_metadata_in_any_table(saved, name, content):
    corpus = pe.read_corpus(saved("a.csv", "who,text\nb,c\na,d\n"), metadata=saved(name, content))
    assert corpus.metadata.party.tolist() == ["y", "x"]


def test_a_companion_table_with_a_stray_quote_and_a_missing_row(saved):
    speeches = saved("speeches_001.txt", "speech_id|speech\n1|She flies\n2|He | cooks\n3|So\n")
    saved("descr_001.txt", 'speech_id|speaker|state\n2|"Mr. B|-\n1|Mrs. A|OH\n')
    with pytest.warns(pe.PyembedWarning, match="1 text without a row in descr_001.txt"):
        corpus = pe.read_corpus(speeches)
    found = corpus.metadata[["speaker", "state"]].fillna("").values.tolist()
    assert found == [["Mrs. A", "OH"], ['"Mr. B', ""], ["", ""]]
    with pytest.raises(pe.InputError, match="line 2: expected a speech's id"):
        pe.read_corpus(saved("speeches_002.txt", "speech_id|speech\nShe flies\n"))


@pytest.mark.parametrize(
    "content",
    [
        "she, her; day care",
        "she|her|day care",
        "1. she\n2. her\n3. day care\n",
        "// ours\n- she  # a pronoun\n- her\n- day care\n",
        'words <- c("she", "her",\n  "day care")\n',
        "['she', 'her', 'day care']\n",
    ],
)
def test_a_list_as_people_type_it(saved, content):
    assert pe.read_words(saved("a.txt", content)) == ["she", "her", "day care"]


def test_a_note_of_two_lines_holds_no_word(saved):
    with pytest.warns(pe.PyembedWarning, match="took 'word' for a heading"):
        assert pe.read_words(saved("a.csv", 'word,note\nshe,"a\nb"\nher,c\n')) == ["she", "her"]


def test_scores_after_a_space_or_with_a_sign(saved):
    for content in ("gloomy -2\nhappy 3\n", "good\t+2\nbad\t-2\n"):
        with pytest.raises(pe.InputError, match="words with scores"):
            pe.read_words(saved("a.txt", content))
    assert pe.read_words(saved("a.txt", "article 5\ntitle 9\n")) == ["article 5", "title 9"]


@pytest.mark.parametrize(
    "content",
    [
        "word\tV1\tV2\nshe\t1.5\t2\nhe\t0\t-1\n",
        "she|1.5|2\nhe|0|-1\n",
        '"V1" "V2"\n"she" 1.5 2\n"he" 0 -1\n',
        '"she" 1.5 2\n"he" 0 -1\n',
        "a,b,Word,\n1.5,2,she,\n0,-1,he,\n",
    ],
)
def test_a_table_of_vectors_with_any_separator(saved, content):
    found = pe.read_embedding(saved("a.txt", content))
    assert (found.words, found.vectors.tolist()) == (["she", "he"], [[1.5, 2], [0, -1]])


def test_parlamint_in_conllu_is_joined_to_its_table(saved):
    speech = "# newdoc id = {}\n1\tShe\tshe\tPRON\t_\t_\t0\troot\t_\t_\n\n".format
    saved("ParlaMint-XX_1-meta.tsv", "ID\tDate\nu2\t2016-01-01\nu1\t2015-01-01\n")
    corpus = pe.read_corpus(saved("ParlaMint-XX_1.conllu", speech("u1") + speech("u2")))
    assert corpus.years.tolist() == [2015, 2016]


@pytest.mark.parametrize(
    ("name", "message"), [("a_b_c.txt", "in two ways"), ("a.txt", "does not fit")]
)
def test_a_name_must_fit_its_pattern_in_one_way(saved, name, message):
    with pytest.raises(pe.InputError, match=message):
        pe.read_corpus(saved(name, "She flies").parent, pattern="{author}_{title}.*")


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ('[quote="Ann"][b]She[/b][/quote][url=http://a.org/b]flies[/url]', "she flies"),
        ("[COLOR=red]She[/COLOR] [size=2]flies [sic][/size]", "she flies sic"),
        ("She=E2=80=99s at the caf=C3=A9, fly=\ning", "she's at the café flying"),
        ("She=92s at the caf=E9", "she's at the café"),
        ("She%20flies%2C%20too", "she flies too"),
        ("She+flies%2C+too", "she flies too"),
        ("A caf%C3%A9 at http://a.org/b%20c", "a café at"),
        (r"She\tflies", "she flies"),
        ("[u'She', \"won't\", 'fly \\'so\\'']", "she won't fly so"),
        (' c("She", "flies") ', "she flies"),
        (" b'She flies' ", "she flies"),
        ("<![CDATA[<p>She flies</p>]]>", "she flies"),
    ],
)
def test_markup_and_escapes_in_a_cell(saved, cell, words):
    table = pd.DataFrame({"text": [cell]})
    assert documents_of(pe.read_corpus(saved("a.csv", table.to_csv(index=False)))) == [words]
    assert documents_of(pe.as_corpus(table)) == [words]


@pytest.mark.parametrize(
    "text",
    [
        "She flys [sic], as [a] and [b] say",
        "See https://a.org/my%20file?id=E9a and a.org/caf%C3%A9",
        "From 10%20 people, or 5%-20%, with n=20\nand age=45",
        r"Take 2 \times 3, or C:\temp",
        "He/she and/or his/her, on 1/2 1/3 1/4 1/5 1/6 1/7 of days",
        "[He said 'no'] and {a: b} </sarcasm>",
        'c("a") and x[[1]] are written so in R',
    ],
)
def test_prose_that_resembles_them_stays(saved, text):
    assert pe.as_corpus([text]).text(0) == text
    assert pe.read_corpus(saved("a.txt", text), document="file").text(0) == text


@pytest.mark.parametrize(
    ("cell", "kind"),
    [
        (r"{\rtf1\ansi He cooks\par}", "is RTF"),
        ("He [[cook]]s.<ref>A</ref>", "a wiki's markup"),
        ("{'body': 'He cooks'}", "a record"),
        ("<speech><who>Ann</who> He cooks</speech>", "a record"),
    ],
)
def test_other_markup_in_a_cell_is_refused_with_its_place(saved, cell, kind):
    file = saved("a.csv", f"text\nShe flies\n{cell}\n")
    with pytest.raises(pe.InputError, match=f"a.csv, line 3.* {kind}"):
        pe.read_corpus(file)
    with pytest.raises(pe.InputError, match=kind):
        pe.as_corpus(pd.read_csv(file))


@pytest.mark.parametrize(
    "content",
    [
        "she | a pronoun, common\nher | another\nday care | a phrase\n",
        " | Our list\nshe    | subject\nher\n\nday care\n",
    ],
)
def test_a_comment_after_a_bar_holds_no_word(saved, content):
    with pytest.warns(pe.PyembedWarning, match="for a comment"):
        assert pe.read_words(saved("a.txt", content)) == ["she", "her", "day care"]


def test_a_bar_that_starts_no_comment(saved):
    assert pe.read_words(saved("a.txt", "she | her | day care")) == ["she", "her", "day care"]
    assert pe.read_words(saved("a.txt", "(she | her)\nhe\n")) == ["(she | her)", "he"]
    with pytest.raises(pe.InputError, match="several columns"):
        pe.read_words(saved("a.txt", "she | he\nher | him\n"))


@pytest.mark.parametrize("header", ["", "word,0,1\n", "Unnamed: 0,1,2\n", ",0,1\n"])
def test_a_first_vector_that_counts_up_is_no_header(saved, header):
    found = pe.read_embedding(saved("a.csv", header + "she,1,2\nhe,0.5,-1\n"))
    assert (found.words, found.vectors.tolist()) == (["she", "he"], [[1, 2], [0.5, -1]])


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.csv"])
@pytest.mark.parametrize("target", ["../b/page.md", "page.html", "#top", "/r/birds"])
def test_a_links_target_is_no_text(saved, name, target):
    path = saved(name, "text\n" * (name == "a.csv") + f"[She]({target}) flies\n")
    assert documents_of(pe.read_corpus(path)) == ["she flies"]
    assert len(pe.read_corpus(path, clean=False).tokens(0)) > 2


def test_brackets_side_by_side_are_no_link():
    assert documents_of(pe.as_corpus(["[Laughter](Applause.)"])) == ["laughter applause"]


def test_words_of_hocr_stay_apart(saved):
    words = "".join(f"<span class='ocrx_word'><b>{x}</b></span>" for x in ("She", "flies"))
    page = f"<html><body><p><span class='ocr_line'>{words}</span></p></body></html>"
    assert documents_of(pe.read_corpus(saved("a.html", page))) == ["she flies"]


def test_tagged_words_in_a_cell_are_refused():
    tagged = "She/PRP flies/VBZ over/IN the/DT green/JJ hill/NN"
    with pytest.raises(pe.InputError, match="words with their tags"):
        pe.as_corpus([tagged])
    assert "prp" in pe.as_corpus([tagged], clean=False).tokens(0)
    assert documents_of(pe.as_corpus(["He/she and/or they"])) == ["he she and or they"]


LONG_TWEET = {"text": "She fl… https://t.co/a", "extended_tweet": {"full_text": "She flies"}}


@pytest.mark.parametrize(
    ("record", "whole"),
    [
        (LONG_TWEET, "She flies"),
        ({"text": "She fl…", "note_tweet": {"text": "She flies"}}, "She flies"),
        ({"text": "RT @ann: She f…", "retweeted_status": LONG_TWEET}, "RT @ann: She flies"),
        ({"text": "She… flies", "quoted_status": {"text": "He walks"}}, "She flies"),
        ({"text": "RT @ann: She…", "retweeted_status": {"id": 1}}, "RT @ann: She"),
    ],
)
def test_a_cut_tweet_is_read_whole(saved, record, whole):
    corpus = pe.read_corpus(saved("a.jsonl", json.dumps(record) + "\n"))
    assert documents_of(corpus) == documents_of(pe.as_corpus([whole]))
