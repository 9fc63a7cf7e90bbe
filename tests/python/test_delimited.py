"""However a program quotes its cells, the same texts come back."""

import csv

import pytest

import pyembed as pe

TEXTS = ['She said "no", twice', '"Yes"', "a;b\tc|d", "two\nlines", 'a 5" nail']


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "dialect",
    [
        {},
        {"quoting": csv.QUOTE_ALL},
        {"quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\"},
    ],
)
def test_quotes_and_separators(tmp_path, separator, dialect):
    with open(tmp_path / "a.csv", "w", newline="") as stream:
        rows = [("year", "text"), *enumerate(TEXTS, 1950)]
        csv.writer(stream, delimiter=separator, **dialect).writerows(rows)
    corpus = pe.read_corpus(tmp_path / "a.csv")
    assert [corpus.text(row) for row in range(len(corpus))] == TEXTS


def test_a_backslash_before_a_closing_quote_is_text(tmp_path):
    (tmp_path / "a.csv").write_text('text,year\n"a, b\\",1950\n"c ""d""",1960\n')
    corpus = pe.read_corpus(tmp_path / "a.csv")
    assert [corpus.text(0), corpus.text(1)] == ["a, b\\", 'c "d"']


def test_a_cell_too_many_is_no_row_name(tmp_path):
    (tmp_path / "a.csv").write_text('"year","text"\n1950,she said, no\n')
    with pytest.raises(pe.InputError, match="line 2: 3 cells"):
        pe.read_corpus(tmp_path / "a.csv")
