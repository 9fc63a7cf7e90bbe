"""Tables of vectors that hold more than the vectors."""

import numpy as np
import pandas as pd
import pytest

import pyembed as pe

WORDS, COUNTS = ["she", "he", "count", "nurse", "total"], [900, 4000, 2500, 30, 7]
PLAIN = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 4)), WORDS).round(3)


@pytest.fixture(params=["file", "data frame"])
def read(request, tmp_path):
    def through_a_file(table):
        table.rename_axis("word").to_csv(tmp_path / "a.csv")
        return pe.read_embedding(tmp_path / "a.csv")

    return through_a_file if request.param == "file" else pe.as_embedding


def with_row(table, name, row):
    return pd.concat([table, row.round(3).to_frame(name).T])


@pytest.mark.parametrize("plain", [PLAIN, PLAIN.add_prefix("V")])
def test_counts_and_totals_are_no_part_of_the_vectors(read, plain):
    counted = plain.assign(count=COUNTS)
    tables = [
        plain,
        counted,
        plain.assign(Frequency=COUNTS, rank=range(5)).iloc[:, [4, 5, 0, 1, 2, 3]],
        with_row(counted, "Total", counted.sum()),
        with_row(plain, "Gesamt", plain.sum()),
        with_row(with_row(plain, "Sum", plain.sum()), "Mean", plain.mean()),
        with_row(plain, "All", plain.sum()).iloc[[5, 0, 1, 2, 3, 4]],
    ]
    for found in map(read, tables):
        assert found.words == WORDS
        assert found.vectors == pytest.approx(PLAIN.to_numpy())
    assert read(counted).counts.tolist() == COUNTS


def test_a_column_that_is_unlike_the_others_is_refused(read):
    with pytest.raises(pe.InputError, match="'valence'.*no dimension"):
        read(PLAIN.add_prefix("V").assign(valence=0.5))
    with pytest.raises(pe.InputError, match="'V4'.*no dimension"):
        read(PLAIN.add_prefix("V").assign(V4=COUNTS))


def test_a_matrix_of_word_pairs_keeps_its_columns(read):
    assert read(pd.DataFrame(np.eye(5), WORDS, WORDS)).dim == 5
