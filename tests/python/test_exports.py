"""Exports, editions and untidy tables. Each file of cases/exports stands for a kind."""

import time

import pandas as pd
import pyreadstat
import pytest
from documents import NOVEL, SITTING
from support import CASES, documents_of

import pyembed as pe

EXPORTS = CASES / "exports"
NEWS = {"she said the wages were low": 1995, "he said the deal was fair": 2010}
REDDIT = {"text": "body", "time": "created_utc"}
POSTS = {"she is a nurse": 2010, "he is a pilot": 2015}


def read(name, **options):
    return pe.read_corpus(EXPORTS / name, progress=False, **options)


@pytest.fixture
def saved(tmp_path):
    def saved(name, content, **options):
        (tmp_path / name).write_text(content, "utf-8")
        return pe.read_corpus(tmp_path / name, **options)

    return saved


def dated(corpus):
    return dict(zip(documents_of(corpus), corpus.years.tolist(), strict=True))


def counts_by(corpus, by):
    counts = pe.count_by_period(corpus, ["she"], periods=False, by=by)
    return dict(zip(counts.by, counts["count"], strict=True))


@pytest.mark.parametrize(
    ("name", "options", "expected", "variables"),
    [
        (
            "nexis_uni.docx",
            {},
            NEWS,
            {"source": ["The Example Post"] * 2, "headline": ["Nurses strike", "Pilots return"]},
        ),
        ("nexis.html", {}, NEWS, {"headline": ["Nurses strike", "Pilots return"]}),
        ("nexis.html", {"format": "nexis"}, NEWS, {}),
        ("ProQuestDocuments-2020-01-15.txt", {}, NEWS, {"source": ["The Example Post"] * 2}),
        ("alceste.txt", {}, NEWS, {"sex": ["f", "m"]}),
        (
            "factiva.html",
            {},
            {"she spoke the wages were low": 1995, "he spoke the deal was fair": 2010},
            {"headline": ["Nurses strike", "Pilots return"], "source": ["The Example Post"] * 2},
        ),
        ("play_digital_date.xml", {}, {"she keeps the mill": 1623}, {}),
        ("play_speakers.xml", {}, {"he is late then we wait": 1790}, {}),
        (
            "play_speakers.xml",
            {"document": "sp"},
            {"he is late": 1790, "then we wait": 1790},
            {"who": ["#nurse", "#wife"]},
        ),
        (
            "germaparl.xml",
            {},
            {"die löhne sind niedrig": 1958, "der vertrag ist gerecht": 1958},
            {"speaker": ["Erstname", "Zweitname"], "party": ["A", "B"]},
        ),
        ("riksdag.xml", {}, {"hon arbetar på sjukhuset han arbetar i gruvan": 1934}, {}),
        (
            "old_bailey.xml",
            {},
            {"she was tried for taking a kettle": 1783, "he was tried for forging a note": 1783},
            {"id": ["t17830226-1", "t17830226-2"], "offenceCategory": ["theft", "deception"]},
        ),
        (
            "transcripts",
            {"text": "content", "time": "release-date"},
            {"she thanked the nurses": 1972, "he thanked the pilots": 1996},
            {"transcript-id": [1, 2]},
        ),
        (
            "debates2004-03-09a.xml",
            {"time": "file"},
            {"she asked about pay nobody knew": 2004, "he promised an answer": 2004},
            {"speakername": ["First Member", "Second Member"]},
        ),
        ("alto_1905.xml", {"time": "file"}, {"the woman taught": 1905}, {}),
        ("film_1994.srt", {"time": "file"}, {"she is a nurse he is a pilot": 1994}, {}),
        ("talk_2016.vtt", {"time": "file"}, {"she is a nurse he is a pilot": 2016}, {}),
        ("example_comments", REDDIT, POSTS, {}),
        ("example_comments.zst", REDDIT, POSTS, {}),
        (
            "qualtrics.csv",
            {"text": "Q1", "time": "StartDate"},
            {"she is patient": 2019, "he is calm": 2021},
            {},
        ),
        (
            "opinions.csv",
            {"text": "plain_text", "time": "date_filed"},
            {"she said no never and left": 1950, "he signed the deed": 1990},
            {},
        ),
        (
            "pages.jsonl",
            {"text": "fullText", "time": "publicationYear"},
            {"she ran the ward it was full": 1931, "he flew the plane": 1978},
            {},
        ),
        (
            "literal_newlines.csv",
            {},
            {"wages are low she left he stayed": 2019, "two jobs nurse pilot": 2020},
            {},
        ),
        ("mojibake.csv", {}, {"she's his fiancée": 1950, "he's at the café": 1960}, {}),
        ("bytes_literals.csv", {}, {"she's a nurse": 2018, "he is a pilot at the café": 2019}, {}),
        ("html_tags.csv", {}, {"she acts well he does not": 2005, "a fine nurse": 2006}, {}),
    ],
)
def test_an_export_gives_its_texts_dates_and_variables(name, options, expected, variables):
    corpus = read(name, **options)
    assert (dated(corpus), len(corpus)) == (expected, len(expected))
    assert {name: corpus.metadata[name].tolist() for name in variables} == variables


@pytest.mark.parametrize(
    ("name", "options", "listed"),
    [
        ("transcripts", {}, "'release-date', 'release-type', 'content'"),
        ("transcripts", {"document": "transcript"}, "has no 'text' in its documents.*'content'"),
        ("play_speakers.xml", {"document": "speech"}, "no element 'speech'.*'sp'"),
        ("example_comments", {}, "'created_utc', 'body'"),
    ],
)
def test_a_refusal_lists_the_candidates(name, options, listed):
    with pytest.raises(pe.InputError, match=listed):
        read(name, **options)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        (
            "a.xml",
            '<r><day date="1950-01-02"><say who="A">She <i>f</i>lies</say></day><day>'
            '<date>1960</date><say who="B">He cooks</say></day></r>',
            {"document": "say"},
        ),
        (
            "a.xml",
            '<r><row Body="&lt;p>She flies&lt;/p>" year="1950" who="A"/>'
            '<row Body="He cooks" year="1960" who="B"/></r>',
            {"document": "row", "text": "body"},
        ),
        (
            "a.txt",
            '<?xml version="1.0"?><r xmlns="urn:x"><a><m><who>A</who><date when="1950"/></m>'
            "<text><para>She</para><para>flies</para></text></a><a><who>B</who><date>1960</date>"
            "<text>He cooks</text></a></r>",
            {},
        ),
        (
            "a.html",
            '<div class="a story"><b class="who">A</b><time datetime="1950-01-02">Then</time>'
            '<p>She</p><p>flies</p></div><p>Buy</p><div class="story"><b class="who">B</b>'
            "<time>1960</time><p>He cooks</p></div>",
            {"document": "div.story", "time": "time"},
        ),
    ],
)
def test_the_user_names_the_elements(saved, name, content, options):
    corpus = saved(name, content, **options)
    assert dated(corpus) == {"she flies": 1950, "he cooks": 1960}
    assert corpus.metadata.who.tolist() == ["A", "B"]


def test_what_is_left_of_a_damaged_word_is_no_word():
    with pytest.warns(pe.PyembedWarning, match="illegible letters, of which 2 were left out"):
        assert documents_of(read("gap.xml")) == ["the said could spin daily"]


def test_a_date_that_may_be_the_edition_s_is_named(saved):
    with pytest.warns(pe.PyembedWarning, match="dated '2015', by the source"):
        saved("a.xml", NOVEL.replace(' type="firstEdition"', "").replace("1871", "2015"))


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("TY  - JOUR\nTI  - Wages\nER  -\n", "a bibliography"),
        ('<doc id="1">\nShe flies\n</doc>\n', "records in markup"),
        ("1/2/20, 10:01 - A: she flies\n" * 3, "time codes"),
        ("[00:00:01] She flies\n" * 3, "time codes"),
        ("Date: 1950\nText: She flies\n\n" * 2, "named fields"),
        ("From a@example.invalid Mon\nSubject: Wages\n", "e-mail"),
    ],
)
def test_records_are_not_prose(saved, content, kind):
    with pytest.raises(pe.InputError, match=f"looks like .*{kind}"):
        saved("a.txt", content)
    assert saved("a.txt", content, format="text", document="file").text(0) == content


@pytest.mark.parametrize(
    "text", ["a <b and c> d", r"the $\nu$ of it", r"in C:\new", "São ÉPÉE", "a <unk> b", "b'day"]
)
def test_a_text_that_only_looks_marked_is_kept(text):
    assert pe.as_corpus([text]).text(0) == text


@pytest.mark.parametrize(
    "text", [r"caf\xe9", r"caf\u00e9", r"caf\xc3\xa9", "caf<U+00E9>", "café_x000D_"]
)
def test_escapes_of_other_programs(text):
    assert documents_of(pe.as_corpus([text, "[deleted] it"])) == ["café", "deleted it"]


def test_a_token_in_angle_brackets_is_no_markup(saved):
    assert len(saved("a.txt", "<unk> was a man\n<unk> was a woman\n")) == 2


def test_texts_in_memory_are_mended_too():
    text = "if x<y she<br>flies"
    assert pe.as_corpus([text]).text(0) == "if x<y she\nflies"
    assert pe.as_corpus([text], clean=False).text(0) == text


def test_a_cut_zstandard_file(tmp_path):
    (tmp_path / "a.zst").write_bytes((EXPORTS / "example_comments.zst").read_bytes()[:-9])
    with pytest.raises(pe.InputError, match="damaged or incomplete"):
        pe.read_corpus(tmp_path / "a.zst", **REDDIT)


def test_numbers_stay_numbers():
    for condition in ("age > 18", "circulation > 5000"):
        assert read("numbers.csv").subset(condition).years.tolist() == [1960, 1970]


def test_ids_stay_as_typed():
    with pytest.warns(pe.PyembedWarning, match="no row for 1 document"):
        corpus = read("sections/texts.csv").join_variables(
            EXPORTS / "sections/topics.csv", "section"
        )
    assert corpus.metadata.topic.fillna("").tolist() == ["health", "", "law"]
    assert counts_by(corpus, "section") == {"1.1": 1, "1.10": 0, "1.2": 1}


def test_an_id_is_the_same_with_a_decimal_point():
    assert counts_by(read("float_ids/mixed.csv"), "speaker") == {"101": 2, "chair": 0}
    with pytest.warns(pe.PyembedWarning, match="no row for 1 document"):
        corpus = read("float_ids/texts.csv", metadata=EXPORTS / "float_ids/speakers.csv")
    assert corpus.metadata.party.fillna("").tolist() == ["left", "right", ""]


def test_spaces_round_a_value_do_not_count():
    for corpus in (read("levels.csv"), pe.as_corpus(pd.read_csv(EXPORTS / "levels.csv"))):
        assert len(corpus.subset("party == 'left'")) == counts_by(corpus, "party")["left"] == 2


def test_levels_that_differ_only_in_case_are_named():
    with pytest.warns(pe.PyembedWarning, match="'Care', 'care', which differ only in case"):
        counts_by(read("levels.csv"), "topic")


def test_marks_within_a_word():
    assert documents_of(pe.as_corpus(["wo\u2060man"])) == ["woman"]
    german = pe.as_corpus(["Lehrer*innen, Lehrer:in: Grund:individuell a*b"], language="de")
    assert documents_of(german) == ["lehrer*innen lehrer:in grund individuell a b"]
    assert pe.passages(german, "grund").written.tolist() == ["Grund"]


@pytest.mark.parametrize("content", ["word,a,b,\nshe,3,3.5,\n", "a,b,word\n3,3.5,she\n"])
def test_vectors_with_a_last_comma_or_the_word_last(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    assert pe.read_embedding(tmp_path / "a.csv")["she"].tolist() == [3, 3.5]


def test_na_is_namibia_only_among_codes(saved):
    assert counts_by(read("country_na.csv"), "country") == {"BW": 1, "NA": 1, "ZA": 0}
    assert saved("a.csv", "party,text\nleft,a\nNA,b\n").metadata.party.isna().tolist() == [
        False,
        True,
    ]
    with pytest.warns(pe.PyembedWarning, match="'state' holds codes of two letters"):
        saved("a.csv", "state,text\nNY,a\nNA,b\n")


@pytest.mark.parametrize(
    ("name", "codes"), [("missing_years.csv", "0, -99"), ("missing_years_9999.csv", "9999")]
)
def test_missing_codes_are_no_years(name, codes):
    with pytest.warns(pe.PyembedWarning, match=f"holds {codes}, which|without a period") as caught:
        corpus = read(name)
    assert codes in str(caught[0].message)
    assert corpus.subset("year < 1955 or year > 1955").years.tolist() == [1950, 1960]
    assert pe.as_corpus(["a", "b"], time=[0, 1]).years.tolist() == [0, 1]


def test_word_lists_of_other_programs():
    lists = {"gender.female": ["she", "wom*"], "gender.male": ["he", "man"], "work": ["nurs*"]}
    assert pe.read_dictionary(EXPORTS / "wordstat.cat") == lists
    assert pe.read_words(EXPORTS / "opinion_words.txt") == ["cheerful", "kindly", "splendid"]
    for reader, name, cause in [
        (pe.read_words, "wordstat.cat", "categories 'gender.female'"),
        (pe.read_words, "afinn.txt", "words with scores"),
        (pe.read_dictionary, "afinn.txt", "words with scores"),
        (pe.read_dictionary, "levels_dictionary.csv", "'Care', 'care', which differ only in case"),
    ]:
        with pytest.raises(pe.InputError, match=cause):
            reader(EXPORTS / name)


def test_labels_may_be_shared_or_partial(tmp_path):
    table = pd.DataFrame({"text": [*"abc"], "party": [1, 2, 3], "age": [30.0, 99.0, None]})
    labels = {"party": {1: "left", 2: "other", 3: "other"}, "age": {99: "refused"}}
    pyreadstat.write_dta(table, str(tmp_path / "a.dta"), variable_value_labels=labels)
    pyreadstat.write_sav(table, str(tmp_path / "a.sav"), variable_value_labels=labels)
    for path in (tmp_path / "a.dta", tmp_path / "a.sav", EXPORTS / "labelled.rds"):
        found = pe.read_corpus(path).metadata[["party", "age"]].fillna("").values.tolist()
        assert found == [["left", "30"], ["other", "refused"], ["other", ""]]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="Windows ignores TZ")
def test_r_s_times_without_a_zone_are_local(monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlin")
    assert read("labelled.rds", time="when").years.tolist() == [1990] * 3


def test_the_speaker_map_leaves_the_record_its_dates(tmp_path):
    hein = CASES / "archives/hein"
    listed = pd.read_csv(hein / "descr_070.txt", sep="|")
    speakers = listed[["speech_id"]].assign(party="D", chamber="Senate")
    speakers.to_csv(tmp_path / "070_SpeakerMap.txt", sep="|", index=False)
    corpus = pe.read_corpus(hein, metadata=tmp_path / "070_SpeakerMap.txt")
    assert (corpus.years.tolist(), corpus.metadata.party[0]) == ([1927, 1928, 1929], "D")


def test_parlamint_s_variables_follow_its_own_tables(tmp_path):
    (tmp_path / "ParlaMint-XX-listPerson.xml").write_text(
        """<listPerson><person xml:id="a"><affiliation role="member" ref="#party.red"/>
        <affiliation role="representative" ref="#group" from="2016-01-01T00:00:00"/>
        <affiliation role="minister" ref="#government" from="2016"/></person></listPerson>"""
    )
    (tmp_path / "ParlaMint-XX-listOrg.xml").write_text(
        """<listOrg><org xml:id="party.red" role="politicalParty"/>
        <org xml:id="group" role="parliamentaryGroup"/><listRelation>
        <relation name="opposition" active="#party.red" passive="#government" to="2015"/>
        <relation name="coalition" mutual="#x #group" from="2016"/></listRelation></listOrg>"""
    )
    for day in ("2015-12-31", "2016-01-01"):
        term = f'<teiHeader><meeting ana="#parla.lower #parla.term" n="T{day[3]}"/>'
        sitting = (
            SITTING.format(day).replace("<teiHeader>", term).replace("<u ", '<u ana="#chair" ')
        )
        (tmp_path / f"ParlaMint-XX_{day}.xml").write_text(sitting)
    names = ["Term", "Speaker_role", "Speaker_party", "Party_status", "Speaker_minister"]
    assert pe.read_corpus(tmp_path).metadata[names].values.tolist() == [
        ["T5", "Chairperson", "red", "Opposition", "notMinister"],
        ["T6", "Chairperson", "group", "Coalition", "Minister"],
    ]


def test_a_word_under_a_path_is_offered():
    with pytest.raises(pe.UnknownWordError, match="Did you mean '/c/en/nurse'"):
        pe.as_embedding([[1, 0], [0, 1]], ["/c/fr/nurse", "/c/en/nurse"])["nurse"]
