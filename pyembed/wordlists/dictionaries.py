"""Dictionaries in the formats of LIWC, WordStat and quanteda."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from pyembed._errors import InputError, counted, did_you_mean, quoted, warn
from pyembed._files import open_text
from pyembed.reading.tables import table_rows

Categories = dict[str, list[str]]

_YAML_SUFFIXES = ".yml", ".yaml"
_MARK = re.compile(r"%[\s,;]*")  # a spreadsheet pads its line
_CATEGORY = re.compile(r"\s*([0-9]{1,9})\s+(\S.*?)(?:\s+\(.*\))?\s*")
_MOST_LEVELS = 20


def is_dictionary(file: Path, encoding: str) -> bool:
    if file.suffix.lower() in (*_YAML_SUFFIXES, ".dicx", ".cat"):
        return True
    if file.suffix.lower() not in (".dic", ".txt", ""):
        return False
    with open_text(file, encoding) as stream:
        return sum(bool(_MARK.fullmatch(line.lstrip())) for line in stream) >= 2


def categories_in(file: Path, encoding: str) -> Categories:
    if file.suffix.lower() == ".dicx":
        header, *rows = (cells for _, cells in table_rows(file, ["DicTerm"], encoding))
        return {
            x: [row[0].strip() for row in rows if row[at].strip()]
            for at, x in enumerate(header)
            if at
        }
    with open_text(file, encoding) as stream:
        text = stream.read()
    if file.suffix.lower() == ".cat":
        return _from_wordstat(text)
    return (_from_yaml if file.suffix.lower() in _YAML_SUFFIXES else _from_liwc)(text, file)


def category_of(categories: Categories, name: str | None, file: Path) -> list[str]:
    """A nested category is named in full, by its own name, or with its siblings by its parent's."""
    if name is None:
        if len(categories) > 1:
            raise InputError(
                f"{file} has the categories {quoted(categories, 20)}. Give one as the `column`, or "
                "read all with `read_dictionary`."
            )
        return next(iter(categories.values()), [])
    wanted = str(name).strip().casefold()
    found = [x for x in categories if f"{x.casefold()}.".startswith(f"{wanted}.")]
    if not found:
        found = [x for x in categories if x.casefold().endswith(f".{wanted}")]
        if len(found) != 1:
            raise InputError(
                f"{file} has no one category {name!r}, but {quoted(found or categories, 20)}."
                f"{did_you_mean(str(name), list(categories))}"
            )
    return list(dict.fromkeys(word for each in found for word in categories[each]))


def _from_liwc(text: str, file: Path) -> Categories:
    names: dict[int, str] = {}
    categories: Categories = {}
    n_marks, conditional = 0, []
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if n_marks < 2 and _MARK.fullmatch(line):
            n_marks += 1
        elif not line or not n_marks:
            continue
        elif n_marks == 1:
            if (found := _CATEGORY.fullmatch(line)) is None or int(found[1]) in names:
                raise InputError(
                    f"{file}, line {number}: expected a new number and a category's name."
                )
            names[int(found[1])] = found[2]
            categories.setdefault(found[2], [])
        else:
            word, codes = _entry(line)
            if any(re.search("[(</]", code) for code in codes):
                conditional.append(word)
            elif codes and all(re.fullmatch("[0-9]{1,9}", x) and int(x) in names for x in codes):
                for code in dict.fromkeys(map(int, codes)):
                    categories[names[code]].append(word)
            else:
                raise InputError(
                    f"{file}, line {number}: expected a word and the numbers of categories "
                    f"listed at the top, but found {line[:50]!r}."
                )
    if conditional:
        warn(
            f"{file}: left out {counted(len(conditional), 'word')} whose category depends on the "
            f"neighbouring word: {quoted(conditional)}."
        )
    return categories


def _entry(line: str) -> tuple[str, list[str]]:
    """An entry may be a phrase, so without tabs it reaches to the numbers at the line's end."""
    word, tab, codes = line.partition("\t")
    if tab:
        return word.strip(), codes.split()
    fields = line.split()
    n_words = max((at + 1 for at, field in enumerate(fields) if not field.isdecimal()), default=1)
    return " ".join(fields[:n_words]), fields[n_words:]


def _from_wordstat(text: str) -> Categories:
    """Tabs nest the categories. An entry ends in its weight, and all is in capitals."""
    categories: Categories = {}
    path: list[str] = []
    for line in filter(str.strip, text.lower().split("\n")):
        path = path[: len(line) - len(line.lstrip("\t"))]
        if entry := re.fullmatch(r"\s*(.+?)\s*\([\d.]+\)\s*", line):
            categories.setdefault(".".join(path) or "words", []).append(entry[1].replace("_", " "))
        else:
            path.append(line.strip())
    return categories


def _from_yaml(text: str, file: Path) -> Categories:
    advice = "Put quotes round any entry that starts with *, or holds a colon."
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise InputError(f"{file} has an alias, and those are not followed. {advice}")
        # With this loader every value is text, so that "no" and "null" stay words.
        tree = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{file} is not YAML ({' '.join(str(error).split())}). {advice}") from None
    categories: Categories = {}
    for path, word in _leaves(tree, (), file):
        categories.setdefault(".".join(path) or "words", []).append(word)
    return categories


def _leaves(
    node: Any, path: tuple[str, ...], file: Path, depth: int = 0
) -> Iterator[tuple[tuple[str, ...], str]]:
    if depth > _MOST_LEVELS:
        raise InputError(f"{file} nests its categories more than {_MOST_LEVELS} deep.")
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _leaves(value, (*path, str(key.value)), file, depth + 1)
    elif isinstance(node, yaml.SequenceNode):
        for value in node.value:
            yield from _leaves(value, path, file, depth + 1)
    elif node is not None:
        yield from ((path, word.strip()) for word in node.value.split(",") if word.strip())
