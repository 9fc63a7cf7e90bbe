from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.test.utils import datapath

import pyembed as pe
from pyembed.evaluation.files import read_pairs, read_questions

PAIRS = [("she", "woman", 9.5), ("he", "nurse", 2.0), ("he", "man", 8.25), ("she", "zzz", 1.0)]


@pytest.fixture(scope="module")
def vectors():
    """Noisy vectors that answer some questions, with words in two cases and many words missing."""
    random = np.random.default_rng(0)
    table = {}
    for name, lines in read_questions(Path(datapath("questions-words.txt")), "utf-8").items():
        offset = random.normal(size=24)
        for a, b, *_ in lines:
            table.setdefault(b, table.setdefault(a, random.normal(size=24)) + offset)
        table[name] = offset
    for file in ("wordsim353.tsv", "simlex999.txt"):
        for pair in read_pairs(Path(datapath(file)), None, "utf-8"):
            table |= {word: random.normal(size=24) for word in pair[:2] if word not in table}
    table |= {word.swapcase(): table[word] for word in list(table)[::5]}
    words = list(random.permutation(list(table)))
    noisy = np.array([table[word] for word in words]) + random.normal(size=(len(words), 24)) * 0.5
    return pe.as_embedding(noisy, words)


@pytest.mark.parametrize(("limit", "ignore_case"), [(300_000, True), (1500, False)])
def test_scores_equal_gensims(vectors, limit, ignore_case):
    keyed, ours = vectors.to_gensim(), {"limit": limit, "ignore_case": ignore_case}
    theirs = {"restrict_vocab": limit, "case_insensitive": ignore_case}
    table = pe.evaluate_similarity(vectors, **ours)
    for row, file in zip(table.itertuples(), ["wordsim353.tsv", "simlex999.txt"], strict=True):
        pearson, spearman, missing = keyed.evaluate_word_pairs(datapath(file), **theirs)
        expected = pytest.approx((spearman[0], pearson[0], 1 - missing / 100), abs=1e-6)
        assert (row.spearman, row.pearson, row.coverage) == expected
    table = pe.evaluate_analogies(vectors, **ours).set_index("section")
    accuracy, sections = keyed.evaluate_word_analogies(datapath("questions-words.txt"), **theirs)
    assert 0.1 < accuracy == table.accuracy["total"] < 0.9
    for section in sections[:-1]:
        right, wrong = len(section["correct"]), len(section["incorrect"])
        assert table.loc[section["section"], ["n_correct", "n_used"]].tolist() == [
            right,
            right + wrong,
        ]
    assert table.n_total[["semantic", "syntactic", "total"]].tolist() == [8869, 10675, 19544]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_3cosmul_equals_gensims(vectors):
    keyed = vectors.to_gensim()
    questions = np.random.default_rng(1).choice(vectors.words, (200, 3), replace=False).tolist()
    answers = [keyed.most_similar_cosmul([b, c], [a], topn=1)[0][0] for a, b, c in questions]
    table = pd.DataFrame(questions).assign(d=answers)
    options = {"questions": table, "ignore_case": False}
    assert pe.evaluate_analogies(vectors, method="3cosmul", **options).accuracy.item() == 1
    assert pe.evaluate_analogies(vectors, method="3cosadd", **options).accuracy.item() < 1


def test_the_query_words_may_compete(toy):
    def correct(answer, **options):
        table = [["man", "engineer", "woman", answer], ["man", "zzz", "he", "she"]]
        return (
            pe.evaluate_analogies(toy, table, **options)[["n_correct", "coverage"]].iloc[0].tolist()
        )

    assert correct("nurse") == correct("woman", exclude_query=False) == [1, 0.5]
    assert correct("woman") == [0, 0.5]


def test_too_few_known_words_give_no_score(toy):
    with pytest.warns(pe.PyembedWarning, match="too few"):
        table = pe.evaluate_similarity(toy, PAIRS[2:])
    assert np.isnan(table.spearman.item())
    assert table.coverage.item() == 0.5
    with pytest.warns(pe.PyembedWarning, match="No question"):
        assert pe.evaluate_analogies(toy, limit=2).n_used.sum() == 0


@pytest.mark.parametrize(
    "content",
    [
        "she woman 9.5\nhe  nurse 2\nhe man 8.25\nshe zzz 1",
        "\ufeffA;B;Human\r\nshe;woman;9,5\r\n;;\r\nhe;nurse;2\r\nhe;man;8,25\r\nshe;zzz;1\r\n",
        "score,a,b\n" + "".join(f"{x},{a},{b}\n" for a, b, x in PAIRS),
        "Our ratings, 2020\n\na,b,rating\nshe, woman, 9.5\nhe,nurse,2\nhe,man,8.25\nshe,zzz,1\n",
        '"","a","b","x"\n' + "".join(f'"7","{a}","{b}",{x}\n' for a, b, x in PAIRS),
        "word1\tword2\tPOS\tSimLex999\tconc\n"
        + "".join(f"{a}\t{b}\tN\t{x}\t3\n" for a, b, x in PAIRS),
    ],
)
def test_pairs_as_people_save_them(tmp_path, content):
    (tmp_path / "pairs.csv").write_bytes(content.encode())
    assert read_pairs(tmp_path / "pairs.csv", None, "utf-8") == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("she,he,NA\nhe,man,2\nhe,boy,3\n", "line 1: expected two words and a score"),
        ("a,b,x\nshe,he,high\nhe,man,2\nhe,boy,3\n", "line 2: expected two words and a score"),
        ("she,he,1\nhe,man,2\nhe,boy\n", "line 3: expected two words and a score"),
        ("a,b,mean,sd\nshe,he,1,2\n", "2 columns of numbers. Set `score` to one of 'mean', 'sd'"),
        ("she he\n", "no row with two words and a score"),
    ],
)
def test_bad_pairs_name_their_cause(tmp_path, toy, content, message):
    (tmp_path / "pairs.csv").write_text(content)
    with pytest.raises(pe.InputError, match=message):
        pe.evaluate_similarity(toy, tmp_path / "pairs.csv")


def test_questions_as_people_save_them(tmp_path):
    path = tmp_path / "questions.csv"
    path.write_text("a;b;c;d\n: family;;;\n\nman;he;woman;she\n")
    assert read_questions(path, "utf-8") == {"family": [("man", "he", "woman", "she")]}
    path.write_text("man he woman she\nman he woman\n")
    with pytest.raises(pe.InputError, match="line 2: expected four words"):
        read_questions(path, "utf-8")
