"""Google Books' counts of n-grams. Each n-gram in each year is a document, with its count.

In the layout of 2012 a line is "n-gram TAB year TAB count TAB books". In that of 2020 it is the
n-gram, and then "TAB year,count,books" for every year.
"""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator

import numpy as np
import pandas as pd

from pyembed._errors import InputError, counted
from pyembed._files import open_text
from pyembed.reading.readers.source import SourceFile

_YEAR, _COUNT = "[0-9]{4}", "[0-9]{1,15}"
NGRAM_START = re.compile(
    rf"[^\t]+\t{_YEAR}(?:(?:\t-?[0-9]+){{2,3}}\s*$|,-?[0-9]+,[0-9])"
    rf"|(?:[^ ,;]+ ){{4}}[^ ,;]+[,;]{_YEAR}(?:[,;][0-9]+){{2}}\s*$"  # saved with another separator
)
_LINE = re.compile(
    rf"([^\t]+)(?:\t({_YEAR})\t({_COUNT})\t{_COUNT}|((?:\t{_YEAR},{_COUNT},{_COUNT})+))\s*"
)
# Google lists an n-gram again with parts of speech, as in "nurse_NOUN", "_NOUN_" and "a=>b".
_TAGGED = re.compile(r"_(?:NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|ROOT|\.)_?(?: |$)|\S=>\S")
_SENTENCE_MARK = re.compile(r"_START_ | _END_")
_WORD = re.compile(r"[^\W_]")
_NEGATIVE = re.compile(r"[\t,]-[0-9]")
_EXPECTED = "an n-gram, and after a tab each its year, count and number of books"


def read_ngrams(file: SourceFile) -> Iterator[str]:
    years, counts, length = array("h"), array("q"), 0
    earlier, text = None, None
    for number, line in _lines(file):
        if (found := _LINE.fullmatch(line)) is None:
            raise _faulty(file, number, line)
        ngram, year, count, every_year = found.groups()
        if ngram != earlier:  # the older layout has it again for each year
            earlier, text = ngram, None
            if "_" not in ngram and "=>" not in ngram:
                text = ngram
            elif not _TAGGED.search(ngram):
                text = _SENTENCE_MARK.sub("", ngram)
            if text is not None:
                if (own := ngram.count(" ") + 1) != length:
                    length = _first_length(file, number, own, length)
                text = text if _WORD.search(text) else None
        if text is None:
            continue
        numbers = [year, count, ""] if every_year is None else re.split("[\t,]", every_year[1:])
        for at in range(0, len(numbers), 3):
            years.append(int(numbers[at]))
            counts.append(int(numbers[at + 1]))
            file.lines.append(number)
            yield text
    columns = {"year": years, "count": counts, "n": np.full(len(years), length, np.int16)}
    file.columns = pd.DataFrame({name: np.asarray(x) for name, x in columns.items()})


def _lines(file: SourceFile) -> Iterator[tuple[int, str]]:
    number = 0
    try:
        with open_text(file.path, file.options.encoding) as stream:
            for number, line in enumerate(stream, start=1):
                if not line.endswith("\n"):  # a number may have lost its last digits
                    break
                if not line.isspace():
                    yield number, line
            else:
                return
    except InputError as error:
        where = f" It could be read up to line {number:,}." * bool(number)
        raise InputError(f"{error}{where}") from None
    raise InputError(
        f"{file.path}, line {number}: the file stops in the middle of a line, so it seems to be "
        "cut short. Download it again; or if it is whole, end it with a line break."
    )


def _faulty(file: SourceFile, number: int, line: str) -> InputError:
    if _NEGATIVE.search(line.partition("\t")[2]):
        return file.faulty(number, "counts of 0 or more", line.partition("\t")[2].rstrip())
    return file.faulty(number, _EXPECTED, line.rstrip())


def _first_length(file: SourceFile, number: int, own: int, length: int) -> int:
    if length:
        raise InputError(
            f"{file.path}, line {number}: this n-gram has {counted(own, 'word')}, but those before "
            f"have {length}. Mend or remove that line."
        )
    if own == 1:
        raise InputError(
            f"{file.path} counts single words, which tell nothing of their neighbours. Use "
            "Google's 5-grams."
        )
    return own
