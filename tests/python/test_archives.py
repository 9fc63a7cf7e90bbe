"""Archives as researchers get them. Each file of cases/archives stands for a kind."""

import datetime
import json
import shutil
import tarfile
from collections import Counter

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import CASES, data_file, documents_of

import pyembed as pe

ARCHIVES = CASES / "archives"


def read(name, **options):
    return pe.read_corpus(ARCHIVES / name, progress=False, **options)


def shape(corpus):
    return corpus.years.tolist(), np.diff(corpus.offsets).tolist()


def test_stray_quotes_merge_no_rows():
    with pytest.warns(pe.PyembedWarning, match="a quote opens here"):
        assert shape(read("open_quote.tsv")) == ([1919, 1950, 1980, 1990], [5, 5, 4, 4])


def test_a_join_takes_no_row_numbers_and_names_its_key(capsys):
    corpus = pe.read_corpus(
        ARCHIVES / "row_numbers/texts", metadata=ARCHIVES / "row_numbers/metadata.csv"
    )
    assert corpus.years.tolist() == [1910, 1920, 1930]
    assert "Joined" in capsys.readouterr().err


def test_long_ids_stay_apart():
    corpus = read("long_ids/posts.jsonl", metadata=ARCHIVES / "long_ids/years.csv")
    assert corpus.years.tolist() == [2019, 2020, 2021]
    study = pe.train_study(corpus, 100, cluster="id", min_count=1, dim=2, replicates=0, sample=0)
    assert study.periods.n_units.tolist() == [3]


def test_a_name_with_two_years():
    with pytest.warns(pe.PyembedWarning, match="Writer_1999_1949"):
        assert read("two_years", time="file").years.tolist() == [1931, 1949]
    corpus = read("two_years", pattern="{author}_{title}_{year}.txt")
    assert corpus.years.tolist() == [1931, 1949]


def test_utf_8_among_other_encodings_is_not_garbled():
    with pytest.raises(pe.InputError, match="1950.txt was saved as UTF-8"):
        read("mixed_encodings", encoding="cp1252")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("hein/speeches_070.txt", {"text": "speech", "metadata": ARCHIVES / "hein/descr_070.txt"}),
        ("hein/speeches_070.txt", {}),
        ("hein", {}),
    ],
)
def test_the_congressional_record(name, options):
    assert shape(read(name, **options)) == ([1927, 1928, 1929], [6, 5, 4])


def test_parlamint_s_text_and_tables():
    corpus = read("parlamint")
    assert shape(corpus) == ([2015, 2015, 2021, 2021], [4, 4, 5, 4])
    assert corpus.metadata.Speaker_gender.tolist() == list("FMFM")
    assert str(corpus.dates[0]) == "2015-03-04"


def test_coca():
    assert shape(read("coca", time="file")) == ([1994, 1994, 2012, 2012], [6, 3, 4, 3])


def test_nexis():
    corpus = read("nexis_2018.TXT")
    assert corpus.years.tolist() == [1995, 2010]
    assert documents_of(corpus) == ["she said the wages were low", "he said the deal was fair"]
    assert corpus.metadata[["headline", "source"]].notna().all(axis=None)


def test_gutenberg_s_licence_is_no_part_of_the_book():
    assert documents_of(read("gutenberg", time="file")) == ["she found work at the mill he did not"]
    assert read("gutenberg", format="text").n_tokens > 50


def test_n_grams_are_weighted_by_their_counts():
    corpus = read("googlebooks-eng-all-5gram-20120701-sh.gz")
    assert pe.count_by_period(corpus, "she")["count"].tolist() == [40, 9]


def test_french_needs_its_language():
    counts = Counter(" ".join(documents_of(read("french.csv", language="fr"))).split())
    assert [counts[x] for x in ("homme", "elle", "infirmière", "aujourd'hui")] == [2, 1, 1, 1]
    with pytest.raises(pe.InputError, match="`language`, such as 'fr'"):
        read("french.csv")


def test_broken_words_are_joined():
    assert documents_of(read("ocr", time="file")) == ["the woman was a housekeeper and a teacher"]
    assert "wo" in read("ocr", clean=False).words


def test_entities_and_links_are_no_words():
    corpus = read("tweets_entities.jsonl", time="created_at")
    assert documents_of(corpus) == ["nurses pilots bosses", "she's a pilot"]


def test_unix_times():
    assert read("reddit.jsonl", text="body", time="created_utc").years.tolist() == [
        2009,
        2015,
        2020,
    ]


def test_a_matrix_from_r(tmp_path):
    embedding = pe.read_embedding(ARCHIVES / "r_matrix.csv")
    assert list(embedding.words) == ["he", "NA", ",", '"', "she"]
    assert embedding["NA"].tolist() == [2, 2.5, -0.5]
    frame = pd.DataFrame(embedding.vectors, list(embedding.words))
    for options in ({}, {"sep": ";", "decimal": ","}, {"header": False}, {"index_label": "word"}):
        frame.to_csv(tmp_path / "a.csv", **options)
        again = pe.read_embedding(tmp_path / "a.csv")
        assert (again.words, again.vectors.tolist()) == (
            embedding.words,
            embedding.vectors.tolist(),
        )
    frame.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(pe.InputError, match="only numbers in its first column"):
        pe.read_embedding(tmp_path / "a.csv")


def test_other_vector_files():
    blank = pe.read_embedding(ARCHIVES / "blank_token_windows.txt")
    assert (blank["she"].tolist(), blank.words[1]) == ([3, 3.5, -0.75], " ")
    with pytest.raises(pe.InputError, match="load it with gensim.*as_embedding"):
        pe.read_embedding(ARCHIVES / "vectors.kv")
    tagged = pe.read_embedding(ARCHIVES / "nlpl_999.zip")
    assert len(tagged) == 4
    with pytest.raises(pe.UnknownWordError, match="nurse_NOUN"):
        tagged["nurse"]


def test_a_dictionary_s_key_is_not_its_word():
    embedding = pe.read_embedding(ARCHIVES / "dictionary_key.txt")
    scores = pe.measure_bias(
        embedding, "nurse", {"female": ["she", "her"]}, {"male": ["he", "him"]}
    )
    assert scores.score[0] == pytest.approx(1.414214)


@pytest.fixture(scope="module")
def tei(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tei")
    with tarfile.open(data_file("tei_samples.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
        archive.extractall(folder)
    return folder / "tei_samples"


def test_real_sittings_of_parlamint(tei):
    with pytest.warns(pe.PyembedWarning, match="2 empty documents"):  # they hold only a note
        corpus = pe.read_corpus(tei / "ParlaMint-ES.TEI")
    assert corpus.n_documents == 523
    assert set(map(str, corpus.dates)) == {"2016-04-05", "2019-02-20", "2022-02-15"}
    assert {"F", "M"} <= set(corpus.metadata.Speaker_gender)
    assert {"PP", "PSOE"} <= set(corpus.metadata.Speaker_party)
    assert not any("Aplausos" in corpus.text(row) for row in range(523))


def test_real_lemmas_of_parlamint(tei):
    options = {"forms": "lemmas", "pos": ["VERB", "AUX"]}
    with pytest.warns(pe.PyembedWarning, match="names speakers|empty documents"):
        corpus = pe.read_corpus(tei / "ParlaMint-ES.ana", **options)
    assert pe.count_words(corpus).word[0] in ("ser", "haber")
    assert "es" in set(pe.passages(corpus, "ser", n=None).written)


def test_real_novels_of_eltec(tei):
    with pytest.warns(pe.PyembedWarning, match="Skipped 1"):
        corpus = pe.read_corpus(tei / "ELTeC-deu")
    listed = pd.read_csv(tei / "ELTeC-deu/ELTeC-deu_metadata.tsv", sep="\t", index_col="xmlid")
    assert corpus.last_years.tolist() == listed.loc[["DEU060", "DEU083"], "reference-year"].tolist()
    assert "eltec" not in corpus.words


def test_an_argument_that_does_not_apply_is_an_error(tmp_path):
    (tmp_path / "a.txt").write_text("She flies.\n")
    (tmp_path / "a.csv").write_text("text\nShe flies.\n")
    for name, option in [
        ("a.txt", {"text": "body"}),
        ("a.csv", {"document": "file"}),
        ("a.csv", {"pos": "NOUN"}),
    ]:
        with pytest.raises(pe.InputError, match=f"`{next(iter(option))}` does not apply"):
            pe.read_corpus(tmp_path / name, **option)


@pytest.mark.parametrize("separator", "\t|,;")
def test_a_table_in_a_txt_file_is_not_prose(tmp_path, separator):
    rows = [("id", "year", "speech"), ("1", "1950", "She flies"), ("2", "1960", "He cooks")]
    (file := tmp_path / "a.txt").write_text("\n".join(map(separator.join, rows)))
    with pytest.raises(pe.InputError, match="looks like a table"):
        pe.read_corpus(file)
    assert shape(pe.read_corpus(file, "speech")) == ([1950, 1960], [2, 2])


def test_a_join_fails_before_any_text_is_split(tmp_path):
    (file := tmp_path / "a.csv").write_text("id,text\n1,She flies\n")
    seen = []
    for options in ({}, {"store": tmp_path / "store"}):
        with pytest.raises(pe.InputError, match="No row of"):
            pe.read_corpus(
                file, metadata=pd.DataFrame({"id": [2]}), tokeniser=seen.append, **options
            )
    assert not seen


def test_metadata_by_a_pattern_and_on_two_columns(tmp_path):
    (tmp_path / "a.csv").write_text("country,session,text\nFR,1,a b\nFR,2,c\nKE,1,d\n")
    (tmp_path / "m1.csv").write_text("country,session,year\nKE,1,1964\nFR,1,1946\n")
    (tmp_path / "m2.csv").write_text("country,session,year\nFR,2,1947\n")
    for key in (None, ["country", "session"]):
        corpus = pe.read_corpus(tmp_path / "a.csv", metadata=tmp_path / "m*.csv", key=key)
        assert corpus.years.tolist() == [1946, 1947, 1964]


def saved_book(path, rows, formats=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell in formats:
        book.active[cell].number_format = "yyyy-mm-dd"
    book.save(path)
    return path


def test_a_stray_cell_does_not_refuse_a_workbook(tmp_path):
    book = saved_book(
        tmp_path / "a.xlsx", [["year", "text"], [1950, "a b", None, "check"], [1960, "c"]]
    )
    with pytest.warns(pe.PyembedWarning, match="to the right of the last heading, in row 2"):
        assert shape(pe.read_corpus(book)) == ([1950, 1960], [2, 1])


def test_a_year_in_a_date_s_cell_is_not_1905(tmp_path):
    rows = [["date", "text"], [datetime.date(1960, 5, 1), "a b"], [1961, "c"]]
    with pytest.raises(pe.InputError, match="row 3.*the year 1961"):
        pe.read_corpus(saved_book(tmp_path / "a.xlsx", rows, ["A3"]), time="date")


def test_a_linked_folder_is_read_once(tmp_path):
    for folder, name in (("texts", "1950.txt"), ("other", "1960.txt")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text(f"in {folder}")
    (tmp_path / "texts/more").symlink_to(tmp_path / "other")
    (tmp_path / "texts/loop").symlink_to(tmp_path / "texts")
    with pytest.warns(pe.PyembedWarning, match="Skipped the link.*loop"):
        assert pe.read_corpus(tmp_path / "texts", time="file").years.tolist() == [1950, 1960]


@pytest.mark.parametrize(
    ("times", "dates"),
    [
        ([1234567890, 1600000000], ["2009-02-13", "2020-09-13"]),
        ([1234567890000, 1600000000000], ["2009-02-13", "2020-09-13"]),
        (["13/02/2009", "01/09/2020"], ["2009-02-13", "2020-09-01"]),
        (["02/13/2009", "01/09/2020"], ["2009-02-13", "2020-01-09"]),
        (["13 février 2009", "September 1, 2020"], ["2009-02-13", "2020-09-01"]),
        (["Fri Feb 13 23:31:30 +0000 2009", "2020-09-13T10:00:00Z"], ["2009-02-13", "2020-09-13"]),
        ([20090213, 20200913], ["2009-02-13", "2020-09-13"]),
    ],
)
def test_full_dates(times, dates):
    assert list(map(str, pe.as_corpus(["a", "b"], time=times).dates)) == dates


def test_a_year_and_month_in_one_number():
    counts = pe.count_by_period(pe.as_corpus(["a", "a b"], time=[199903, 200011]), "a", "month")
    assert counts.period.tolist() == ["1999M03", "2000M11"]


def test_parquet_partitioned_by_year(tmp_path):
    pd.DataFrame({"year": [1950, 1960], "text": ["a b", "c"]}).to_parquet(
        tmp_path / "a", partition_cols="year"
    )
    assert shape(pe.read_corpus(tmp_path / "a")) == ([1950, 1960], [2, 1])


@pytest.mark.parametrize("separator", " \t,")
def test_row_names_of_write_table(tmp_path, separator):
    rows = [
        ('"year"', '"text"'),
        ('"1"', "1950", r'"She said \"no\" today"'),
        ('"2"', "1960", '"c"'),
    ]
    (file := tmp_path / "a.txt").write_text("\n".join(map(separator.join, rows)) + "\n")
    corpus = pe.read_corpus(file)
    assert (corpus.years.tolist(), corpus.text(0)) == ([1950, 1960], 'She said "no" today')


def test_a_cut_emoji(tmp_path):
    (file := tmp_path / "a.jsonl").write_text(
        json.dumps({"text": "yes \U0001f600 no \ud83d"}) + "\n"
    )
    assert pe.read_corpus(file).text(0) == "yes \U0001f600 no \ufffd"


@pytest.mark.parametrize("kind", ["tar", "gztar", "xztar"])
def test_a_tar_archive_is_a_folder(tmp_path, kind):
    packed = shutil.make_archive(tmp_path / "a", kind, ARCHIVES / "parlamint")
    corpus, plain = pe.read_corpus(packed), read("parlamint")
    assert documents_of(corpus) == documents_of(plain)
    assert corpus.metadata.Speaker_gender.equals(plain.metadata.Speaker_gender)
