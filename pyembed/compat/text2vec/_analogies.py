"""text2vec's analogy check, which adds vectors as they are, not at unit length."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import strings
from pyembed._errors import InputError
from pyembed._files import PathLike, as_path
from pyembed._parallel import one_blas_thread, progress_bar
from pyembed.compat.text2vec._distances import scaled_rows
from pyembed.compat.text2vec._named import unnamed
from pyembed.evaluation.files import read_questions

_SCORES_AT_ONCE = 2**24


def prepare_analogy_questions(
    questions_file_path: PathLike, vocab_terms: Iterable[str]
) -> dict[str, NDArray[np.int32]]:
    """Return, by section, the rows of each question's four words, if it has all in lower case."""
    rows = {
        term: row for row, term in reversed(list(enumerate(strings(vocab_terms, "vocab_terms"))))
    }
    prepared = {}
    for section, questions in read_questions(as_path(questions_file_path), "utf-8").items():
        table = np.array(
            [[rows.get(word.lower(), -1) for word in each] for each in questions], np.int32
        )
        prepared[section or "all"] = table[(table >= 0).all(axis=1)]
    return prepared


def check_analogy_accuracy(questions_list: Mapping[str, Any], m_word_vectors: Any) -> pd.DataFrame:
    """Answer each question: columns predicted and actual, as rows of the matrix, and category."""
    vectors = unnamed(m_word_vectors, "m_word_vectors")[0]
    sections = {
        name: np.reshape(rows, (-1, 4)).astype(np.int64) for name, rows in questions_list.items()
    }
    questions = np.concatenate([np.empty((0, 4), np.int64), *sections.values()])
    if not len(questions) or not 0 <= questions.min() <= questions.max() < len(vectors):
        raise InputError("There are no questions for this matrix. Prepare them from its row names.")
    units, predicted = scaled_rows(vectors, "l2"), []
    batches = np.array_split(questions, 1 + len(questions) * len(vectors) // _SCORES_AT_ONCE)
    with one_blas_thread():
        for batch in progress_bar("Searching", "batches", True, items=batches):
            scores = (vectors[batch[:, 1]] + vectors[batch[:, 2]] - vectors[batch[:, 0]]) @ units.T
            np.put_along_axis(scores, batch[:, :3], -np.inf, axis=1)
            predicted += scores.argmax(axis=1).tolist()
    category = np.repeat(list(sections), [len(rows) for rows in sections.values()])
    return pd.DataFrame({"predicted": predicted, "actual": questions[:, 3], "category": category})
