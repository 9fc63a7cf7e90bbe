"""Workbooks, archives, separate metadata, word lists and dates, as people have them."""

import datetime
import gzip
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import documents_of, our_warnings

import pyembed as pe
from pyembed.report.reference import as_reference
from pyembed.study.periods import split_into_periods

TABLE = pd.DataFrame({"id": ["007", "b"], "year": [1950, 1960], "text": ["She flies", "NA"]})
TEXTS = {"a/x_1950.txt": "she flies", "b/y_1960.txt": "he cooks"}


def folder_of(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(content)
    return path


def zip_of(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, rows in sheets.items():
            pd.DataFrame(dict(enumerate(row)) for row in rows).to_excel(
                book, sheet_name=name, header=False, index=False
            )
    return path


def spans(corpus):
    last = corpus.years if corpus.last_years is None else corpus.last_years
    return list(zip(corpus.years.tolist(), last.tolist(), strict=True))


def test_a_workbook_gives_the_corpus_of_its_csv(tmp_path):
    TABLE.to_csv(tmp_path / "a.csv", index=False)
    rows = [["Our corpus"], [], [None, *TABLE], *([None, *row] for row in TABLE.values), []]
    book, clean = (
        workbook(tmp_path / "A.XLSX".lower(), Data=rows),
        pe.read_corpus(tmp_path / "a.csv"),
    )
    for path in (book, book / "data", zip_of(tmp_path / "a.zip", {"a.xlsx": book.read_bytes()})):
        corpus = pe.read_corpus(path)
        assert documents_of(corpus) == documents_of(clean) == ["she flies", "na"]
        pd.testing.assert_frame_equal(corpus.metadata, clean.metadata)


def test_sheets_dates_and_full_cells(tmp_path):
    rows = [["Date", "Text"], [datetime.date(1950, 3, 1), "a " * 16383 + "b"], ["3 May 1660", 12]]
    book = workbook(tmp_path / "a.xlsx", Notes=[["By us"]], Texts=rows)
    with pytest.warns(pe.PyembedWarning, match="not 'Notes'|1 full cell .row 2") as caught:
        corpus = pe.read_corpus(book)
    assert len(our_warnings(caught)) == 2
    assert (corpus.years.tolist(), corpus.tokens(1)) == ([1950, 1660], ["12"])
    for path, message in [
        (workbook(tmp_path / "b.xlsx", One=rows, Two=rows), "sheets 'One', 'Two'. Name one"),
        (book / "Third", "no sheet 'Third'"),
        (book / "Notes", "no column 'text'"),
        (folder_of(tmp_path, {"c.xlsx": "text\nhi"}) / "c.xlsx", "cannot be read as a workbook"),
    ]:
        with pytest.raises(pe.InputError, match=message):
            pe.read_corpus(path)


def test_a_zip_archive_is_a_folder(tmp_path):
    files = {**TEXTS, "__MACOSX/a/._x_1950.txt": "\0", ".DS_Store": "\0"}
    for path in (folder_of(tmp_path / "texts", files), zip_of(tmp_path / "a.zip", files)):
        with pytest.warns(pe.PyembedWarning, match="Skipped 2 hidden"):
            corpus = pe.read_corpus(path, time="file")
        assert documents_of(corpus) == list(TEXTS.values())
        assert (corpus.metadata.file.tolist(), corpus.years.tolist()) == (list(TEXTS), [1950, 1960])
    for part in ("b", "b/*.txt", "b/y_1960.txt"):
        assert documents_of(pe.read_corpus(tmp_path / "a.zip" / part)) == ["he cooks"]
    (tmp_path / "zips").mkdir()
    for year in (1950, 1960):
        zip_of(tmp_path / "zips" / f"{year}.zip", {"a.txt.gz": gzip.compress(b"hello")})
    assert pe.read_corpus(tmp_path / "zips", time="file").years.tolist() == [1950, 1960]


@pytest.mark.parametrize(
    ("names", "time", "expected"),
    [
        (["1950/a.txt", "1960/7.txt"], "file", [(1950, 1950), (1960, 1960)]),
        (["1950s/1953.txt", "1960s/b.txt"], "file", [(1953, 1953), (1960, 1969)]),
        (["fic_1823_8467.txt", "mag_1850_1234.txt"], "file", [(1823, 1823), (1850, 1850)]),
        (["1995-01-04-S1234.txt", "S2001_04.01.1996.txt"], "file", [(1995, 1995), (1996, 1996)]),
        (
            ["1950/1234.txt", "1950/1950.txt", "1960/7.txt"],
            "file",
            [(1950, 1950), (1950, 1950), (1960, 1960)],
        ),
        (["1950/1234.txt", "1960/1235.txt"], "file", [(1234, 1950), (1235, 1960)]),
        (["1950/1234.txt", "1960/1235.txt"], "folder", [(1950, 1950), (1960, 1960)]),
    ],
)
def test_dates_in_names(tmp_path, names, time, expected):
    assert (
        spans(pe.read_corpus(folder_of(tmp_path, dict.fromkeys(names, "a")), time=time)) == expected
    )


def test_a_packed_copy_and_a_workbook_beside_the_texts_are_not_read(tmp_path):
    zip_of(folder_of(tmp_path, TEXTS) / "all.zip", TEXTS)
    TABLE.to_excel(tmp_path / "about.xlsx")
    with pytest.warns(pe.PyembedWarning, match="Skipped 2 .* about.xlsx, all.zip.*by a pattern"):
        assert len(pe.read_corpus(tmp_path)) == 2
    for pattern in ("*.zip", "*.xlsx"):
        assert documents_of(pe.read_corpus(tmp_path / pattern))[0] == "she flies"


def test_a_file_without_a_year_is_counted(tmp_path):
    with pytest.warns(pe.PyembedWarning, match="1 document without a period.*README"):
        pe.read_corpus(folder_of(tmp_path, {**TEXTS, "README.txt": "Ours"}), time="file")


@pytest.mark.parametrize(
    ("time", "first", "last"),
    [
        *((x, 1660, 1660) for x in ("3 May 1660", "05/03/1660", "1660-05", "1660/5/3", "c. 1660")),
        ("1949/50", 1949, 1950),
        ("1699/1700", 1699, 1700),
        ("1899-00", 1899, 1900),
        ("12 Feb 1661/2", 1661, 1662),
        ("1950 to 1960", 1950, 1960),
        ("the 1950s", 1950, 1959),
        ("1200 BC", -1200, -1200),
        ("AD 800", 800, 800),
        ("25 December 800", 800, 800),
        ("0800-12-25", 800, 800),
    ],
)
def test_the_years_of_a_time(time, first, last):
    assert spans(pe.as_corpus(["a"], time=[time])) == [(first, last)]


@given(
    st.datetimes(datetime.datetime(1000, 1, 1), datetime.datetime(2999, 1, 1)),
    st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %H:%M", "%d.%m.%Y", "%Y%m%d", "%B %d, %Y", "%Y-%m", "%c"]
    ),
)
def test_any_date_keeps_its_year(date, spelling):
    assert spans(pe.as_corpus(["a"], time=[date.strftime(spelling)])) == [(date.year, date.year)]


def test_an_ambiguous_date_matters_only_where_it_changes_the_period():
    corpus = pe.as_corpus(["a", "b"], time=["1949/50", "1960"])
    assert [x.documents.tolist() for x in split_into_periods(corpus, 20)] == [[0], [1]]
    with pytest.raises(pe.InputError, match="Document 1 is dated between 1949 and 1950"):
        split_into_periods(corpus, 10)


@pytest.mark.parametrize(("time", "cause"), [("3/4/50", "century"), ("18353", "day number")])
def test_an_unreadable_date_names_its_cause(time, cause):
    with pytest.raises(pe.InputError, match=cause):
        pe.as_corpus(["a"], time=[time])


def test_sparks_times_before_1677(tmp_path):
    table = pa.table({"date": [datetime.datetime(1600, 1, 1)], "text": ["a"]})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert pe.read_corpus(tmp_path / "a.parquet").years.tolist() == [1600]


@pytest.mark.parametrize(
    "names",
    [
        list(TEXTS),
        ["X_1950.txt", "y_1960.txt"],
        ["x_1950", "y_1960"],
        ["c:\\t\\x_1950.txt", "./b/y_1960.txt"],
    ],
)
def test_metadata_finds_the_files(tmp_path, names):
    table = pd.DataFrame({"Doc": names, "Date": ["12.1850", "11.1860"], "age": [31, 40]})[::-1]
    table.to_csv(folder_of(tmp_path, TEXTS) / "about.csv", sep=";", index=False)
    corpus = pe.read_corpus(tmp_path, metadata=tmp_path / "about.csv")
    assert (corpus.years.tolist(), corpus.metadata.age.tolist()) == ([1850, 1860], [31, 40])
    with pytest.raises(pe.InputError, match="about.csv describes the texts, give it as `metadata`"):
        pe.read_corpus(tmp_path)


def test_metadata_for_a_table(tmp_path):
    TABLE.to_csv(path := tmp_path / "a.csv", index=False)
    about = pd.DataFrame({"ID": ["b", "c"], "party": ["left", "right"]})
    with pytest.warns(pe.PyembedWarning, match=r"no row for 1 document and 1 row without .*'c'"):
        assert pe.read_corpus(path, metadata=about).metadata.party.fillna("").tolist() == [
            "",
            "left",
        ]
    for table, message in [
        (about.assign(ID="b"), "several rows for 'b'"),
        (about.assign(ID=["x", "y"]), "No row of `metadata` belongs to a document"),
        (about.assign(ID=["b", "007"], year=1), "both have a column 'year', with other values"),
    ]:
        with pytest.raises(pe.InputError, match=message):
            pe.read_corpus(path, metadata=table)


def test_word_lists(tmp_path):
    folder_of(
        tmp_path, {"a.csv": "Groups\nfemale;Male\nshe;he\nher;\n", "b.csv": "a,b\nc,d", "c": "#"}
    )
    assert pe.read_words(tmp_path / "a.csv", "female") == ["she", "her"]
    assert pe.read_words(tmp_path / "a.csv", "male") == ["he"]
    assert pe.read_words(workbook(tmp_path / "a.xlsx", A=[["she"], [], ["null"]])) == [
        "she",
        "null",
    ]
    pd.DataFrame({"word": ["she", "her"]}).to_csv(tmp_path / "numbered.csv")
    with pytest.warns(pe.PyembedWarning, match="took 'word' for a heading"):
        assert pe.read_words(tmp_path / "numbered.csv") == ["she", "her"]
    with pytest.raises(pe.InputError, match="several columns"):
        pe.read_words(tmp_path / "b.csv")
    with pytest.raises(pe.InputError, match="holds no words"):
        pe.read_words(tmp_path / "c")


def test_a_reference_in_a_workbook(tmp_path):
    book = workbook(
        tmp_path / "a.xlsx", A=[["Word", "Year", "share", "note"], ["Nurse", 1950, 0.25, "p. 3"]]
    )
    assert as_reference(book).table.values.tolist() == [[0.25, "nurse", 1950]]


@pytest.mark.filterwarnings("ignore::pyembed.PyembedWarning")
@given(st.lists(st.text("ab ,;\t\"'\r\n", max_size=12), max_size=5), st.sampled_from(",;\t"))
def test_any_texts_survive_a_table(tmp_path_factory, texts, separator):
    texts = ["a", *texts]
    path = tmp_path_factory.mktemp("table") / "a.csv"
    table = pd.DataFrame({"year": 1900 + np.arange(len(texts)), "text": texts})
    table.to_csv(path, sep=separator, index=False, lineterminator="\r\n")
    assert documents_of(pe.read_corpus(path)) == documents_of(pe.as_corpus(texts))
