"""A workbook with merged cells is read as it looks."""

import zipfile

import pytest
import xlsxwriter
from support import documents_of

import pyembed as pe

pytestmark = pytest.mark.filterwarnings("error")  # no library's warning may reach the user
OPENDOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"


def as_xlsx(path, rows, merges):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for merge in merges:
            sheet.merge_range(*merge, "")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


def as_ods(path, rows, merges):
    spans = {
        (top, left): f'table:number-rows-spanned="{bottom - top + 1}" '
        f'table:number-columns-spanned="{right - left + 1}"'
        for top, left, bottom, right in merges
    }

    def cell(row, column, value):
        is_inside = any(a <= row <= c and b <= column <= d for a, b, c, d in merges)
        span = spans.get((row, column), "")
        tag = "table:covered-table-cell" if is_inside and not span else "table:table-cell"
        if value is None:
            return f"<{tag} {span}/>"
        return f'<{tag} {span} office:value-type="string"><text:p>{value}</text:p></{tag}>'

    lines = ("".join(cell(n, *each) for each in enumerate(row)) for n, row in enumerate(rows))
    table = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    names = " ".join(f'xmlns:{x}="{OPENDOCUMENT}:{x}:1.0"' for x in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {names}><office:body><office:spreadsheet>"
            f'<table:table table:name="Sheet1">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


@pytest.fixture(params=[("xlsx", as_xlsx), ("ods", as_ods)], ids=["xlsx", "ods"])
def book(request, tmp_path):
    """Each merge is its top row, left column, bottom row and right column, from 0."""
    suffix, write = request.param

    def written(rows, *merges):
        write(path := tmp_path / f"book.{suffix}", rows, merges)
        return path

    return written


def test_a_year_or_party_applies_to_each_of_its_rows(book):
    rows = [
        ["Our speeches", None, None],
        [None, None, None],
        ["year", "party", "text"],
        [1950, "left", "one"],
        [None, None, "two"],
        [1066, "right", "three"],  # the merge hides this year
        [1960, None, "four"],
        [1970, None, "five"],
    ]
    corpus = pe.read_corpus(book(rows, (0, 0, 1, 2), (3, 0, 5, 0), (3, 1, 4, 1), (5, 1, 6, 1)))
    assert documents_of(corpus) == ["one", "two", "three", "four", "five"]
    assert corpus.years.tolist() == [1950, 1950, 1950, 1960, 1970]
    assert corpus.metadata.party.fillna("").tolist() == ["left", "left", "right", "right", ""]


def test_a_text_or_a_heading_is_not_repeated(book):
    rows = [
        ["year", "text", None, "topic"],
        [None, None, None, None],
        [1950, "one", None, "tax"],
        [None, None, None, None],
        [1960, "two", None, "war"],
        [None, None, None, "peace"],
    ]
    merges = [(top, x, top + 1, y) for top in (0, 2, 4) for x, y in ((0, 0), (1, 2))]
    with pytest.warns(pe.PyembedWarning, match=r"left out 1 row \(6\) whose cell under 'text'"):
        corpus = pe.read_corpus(book(rows, *merges))
    assert documents_of(corpus) == ["one", "two"]
    assert corpus.metadata.to_dict("list") == {"year": [1950, 1960], "topic": ["tax", "war"]}


def test_the_key_of_a_table_of_variables_is_filled_down(book):
    rows = [["land", "year", "gdp"], ["a", 1950, 1], [None, 1960, 2]]
    corpus = pe.as_corpus({"land": ["a", "a"], "year": [1960, 1950], "text": ["one", "two"]})
    joined = corpus.join_variables(book(rows, (1, 0, 2, 0)), key=["land", "year"])
    assert joined.metadata.gdp.tolist() == [2, 1]


def test_the_name_of_a_word_list_is_filled_down(book):
    rows = [["list", "word"], ["women", "she"], [None, "her"], ["men", "he"], [None, None]]
    path = book(rows, (1, 0, 2, 0), (3, 1, 4, 1))
    assert pe.read_dictionary(path) == {"women": ["she", "her"], "men": ["he"]}
    assert pe.read_words(path, "word") == ["she", "her", "he"]
