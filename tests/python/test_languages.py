import base64
import pickle
import re

import pytest
from support import documents_of

import pyembed as pe
from pyembed.tasks.reading import Lexicon
from pyembed.tokenising.language import Rules
from pyembed.wordlists.patterns import Speller


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("fr", "L’homme qu'elle aime aujourd'hui", "l homme qu elle aime aujourd'hui"),
        ("Italian", "Dell'uomo e un'infermiera", "dell uomo e un infermiera"),
        (
            "ca",
            "L'home va parlar-ne, porta'l a la col·lecció",
            "l home va parlar ne porta l a la col·lecció",
        ),
        ("tr", "KADIN İŞÇİ Irmak", "kadın işçi ırmak"),
        ("zh", "她是护士。他是工程师。", "她 是 护士 他 是 工程 师"),
        ("ja", "彼女は看護師です。", "彼女 は 看護 師 です"),
        ("th", "เธอเป็นพยาบาล", "เธอ เป็น พยาบาล"),
        ("en", "She's at o'clock", "she's at o'clock"),
    ],
)
def test_each_language_s_words(language, text, tokens):
    assert documents_of(pe.as_corpus([text], language=language)) == [tokens]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("她是一名在医院工作了很多年的护士。", "without spaces"),
        ("Dell'uomo e l'infermiera", "apostrophe"),
        ("KADIN İŞÇİ ve kadın kızı", "Turkish"),
        ("Die Lehrer*innen streiken", "both genders"),
        ("Die LehrerInnen streiken", "both genders"),
        ("Les étudiant·e·s votent", "both genders"),
        ("Hoy juegan niños/as.", "both genders"),
    ],
)
def test_text_that_needs_a_language_is_refused_wherever_it_stands(text, advice):
    english = [" ".join(f"the word{n}" for n in range(12_000))]
    for texts in (
        [text],
        english + [text] * 150,
        [text] * 150 + english,
        [f"{english[0]} " + f"{text} " * 200],
    ):
        with pytest.raises(pe.InputError, match=f"{advice}.*`language`"):
            pe.as_corpus(texts)
    assert len(pe.as_corpus([*english, text])) == 2
    assert len(pe.as_corpus([text], language="en")) == 1


@pytest.mark.parametrize(
    "text",
    [
        "She said that it was l'amour, and he said c'est la vie.",
        "D'Artagnan met d'Urberville.",
        "她 是 护士 他 是 工程师",
        "Der Lehrer bleibt innen",
        "She wrote LehrerInnen on the board.",
    ],
)
def test_quotations_names_and_spaced_words_need_no_language(text):
    assert pe.as_corpus([text]).n_tokens == len(text.split())


@pytest.mark.parametrize(
    ("language", "options", "text", "tokens"),
    [
        (
            "de",
            {"forms": "lemmas"},
            "Arbeit Söhne TÖCHTER Häuser ist",
            "arbeit sohn tochter haus sein",
        ),
        ("de", {"forms": "lemmas", "lowercase": False}, "Söhne Häuser", "Sohn Haus"),
        ("en", {"forms": "lemmas"}, "her him wives husbands", "her him wife husband"),
        ("es", {"forms": "lemmas"}, "ella él ellas lo", "ella él ellas lo"),
        ("es", {"forms": "stems"}, "hijas hijos señora señores", "hija hijo señora señor"),
        ("it", {"forms": "stems"}, "donne donna uomini uomo", "donna donna uomo uomo"),
        ("ru", {"forms": "stems"}, "она он они женщине мужчине", "она он они женщина мужчина"),
        ("en", {"stop_words": True}, "the man woman men she he", "man woman men she he"),
        ("de", {"stop_words": True}, "der Mann die Frau", "mann frau"),
        ("it", {"stop_words": True}, "l'uomo e la donna", "uomo donna"),
        ("en", {"stop_words": ["he"]}, "she he", "she"),
        ("th", {}, "ผู้หญิงและผู้ชาย", "ผู้หญิง และ ผู้ชาย"),
    ],
)
def test_women_and_men_are_treated_alike(language, options, text, tokens):
    assert documents_of(pe.as_corpus([text], language=language, **options)) == [tokens]


def test_a_language_whose_words_for_women_and_men_are_unknown():
    with pytest.raises(pe.InputError, match="`keep_words`"):
        pe.as_corpus(["ji ir jis"], language="lt", stop_words=True)
    kept = pe.as_corpus(["ji ir jis"], language="lt", stop_words=True, keep_words=["ji", "jis"])
    assert kept.tokens(0) == ["ji", "jis"]


def test_typed_words_find_german_nouns_and_the_stems_of_earlier_versions():
    assert Speller([{"haus"}], Rules(language="de", forms="lemmas"))("häuser") == "haus"
    assert Speller([{"ladi"}], Rules(language="en", forms="stems"))("ladies") == "ladi"


def test_lemmas_stems_and_stop_words_spare_the_words_to_keep():
    def tokens(**options):
        return documents_of(pe.as_corpus(["Her nurses were flying"], language="en", **options))[0]

    assert tokens(forms="stems") == "her nurs were fli"
    assert tokens(forms="lemmas", keep_words=["nurses"]) == "her nurses be fly"
    assert tokens(stop_words=True) == "her nurses flying"
    assert tokens(stop_words=True, keep_words="were") == "her nurses were flying"
    with pytest.raises(pe.InputError, match="set `language`"):
        pe.as_corpus(["Nurses"], forms="stems")


def test_typed_words_follow_the_corpus_s_rules():
    texts = [f"Nurses and pilots, she and he, number {n}" for n in range(20)]
    corpus = pe.as_corpus(texts, time=[1950] * 20, language="en", forms="stems")
    assert pe.passages(corpus, "nursing", n=1).written[0] == "Nurses"
    trend = pe.bias_over_time(corpus, "nurses", "she", "he", dim=2, replicates=0, sample=0)
    assert trend.matches.values.tolist() == [["targets", "nurses", "nurs"]]
    assert len(pe.passages(pe.as_corpus(["kadın"], language="tr"), "KADIN")) == 1


def test_a_tokeniser_of_one_s_own():
    corpus = pe.as_corpus(
        ["A well-known #Nurse. Yes"], tokeniser=lambda x: re.findall(r"[\w#-]+", x)
    )
    assert corpus.tokens(0) == ["a", "well-known", "#nurse", "yes"]
    assert pe.passages(corpus, "#nurse").passage[0] == "A well-known #Nurse."
    rewritten = pe.as_corpus(["A nurse"], tokeniser=lambda text: ["other"])
    assert pe.passages(rewritten, "other").passage.isna().all()


@pytest.mark.parametrize(
    "mark", ["-\n", "-\r\n", "- \n  ", "\u00ad\n", "¬\n", "¬ ", "⸗\n", "\u2010\n", "=\n"]
)
def test_a_word_broken_at_a_line_s_end(mark):
    assert pe.as_corpus([f"the wo{mark}man"]).tokens(0) == ["the", "woman"]


def test_a_break_before_a_capital_or_a_number_joins_nothing():
    assert documents_of(pe.as_corpus(["Anglo-\nSaxon 1914-\n1918"])) == ["anglo saxon 1914 1918"]


def test_labels_in_other_scripts(tmp_path):
    toy = pe.as_embedding([[1, 0], [0, 1], [1, 2]], ["she", "he", "\U000110d0看护"])
    trend = pe.bias_over_time({1900: toy, 1950: toy}, toy.words[2], "she", "he")
    with pytest.warns(pe.PyembedWarning, match="No installed font has.*看护"):
        trend.plot(tmp_path / "a.png")
    trend.report(tmp_path / "a.html")
    picture = re.search(r"image/svg\+xml;base64,([^\"]+)", (tmp_path / "a.html").read_text())[1]
    assert "看护" in base64.b64decode(picture).decode()


INCLUSIVE = {
    "de": "Lehrer/innen Lehrer/-innen Lehrer(innen) Lehrer/in Lehrer(-in) Lehrer*innen",
    "fr": "étudiant·e·s étudiant(e)s étudiant.e.s étudiant-e-s ami(e) acteur·rice acteur/trice",
    "es": "niños/as niñ@s niño/a niños(as) profesor/a los/as niñas/os",
}


@pytest.mark.parametrize("language", INCLUSIVE)
def test_a_form_for_both_genders_is_one_word(language):
    forms = INCLUSIVE[language].lower().split()
    text = "({}).".format(INCLUSIVE[language].replace(" ", ", "))
    corpus = pe.as_corpus([text], language=language)
    assert corpus.tokens(0) == forms
    for form in forms[:-1]:
        assert pe.passages(corpus, form).passage.tolist() == [text]


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("de", "außen/innen an/in Haus(intern) Nord-Süd", "außen innen an in haus intern nord süd"),
        ("fr", "prends-le i.e. fin.Ne livre(s) il/elle", "prends le i e fin ne livre s il elle"),
        ("es", "y/o de/a ana@sol.es (niños)", "y o de a ana sol es niños"),
    ],
)
def test_the_same_marks_still_part_other_words(language, text, words):
    assert documents_of(pe.as_corpus([text], language=language)) == [words]


def test_an_inner_capital_is_not_the_feminine():
    text = "LehrerInnen Lehrerinnen LEHRERINNEN LehrerIn LinkedIn"
    corpus = pe.as_corpus([text], language="de")
    assert documents_of(corpus) == ["lehrer*innen lehrerinnen lehrerinnen lehrer*in linkedin"]
    assert pe.passages(corpus, "LehrerInnen").passage.tolist() == [text]
    embedding = pe.as_embedding([[1, 0], [0, 1]], ["lehrerinnen", "lehrer*innen"])
    for searched in (corpus, embedding):
        found = pe.match_words(searched, ["LehrerInnen", "Lehrerinnen"])
        assert found.word.tolist() == ["lehrer*innen", "lehrerinnen"]


def test_what_was_stored_earlier_keeps_its_rules():
    text, earlier = "Die Lehrer/innen und Lehrer*innen.", '{"language": "de"}'
    corpus = Lexicon(["lehrer"], earlier).corpus(text, progress=False)
    assert documents_of(corpus) == ["die lehrer innen und lehrer*innen"]
    assert pe.passages(pickle.loads(pickle.dumps(corpus)), "und").passage.tolist() == [text]
