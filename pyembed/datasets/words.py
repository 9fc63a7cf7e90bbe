"""Word lists and census shares by name."""

from __future__ import annotations

from configparser import ConfigParser
from functools import cache as memoized
from pathlib import Path

import pandas as pd

from pyembed._checks import flag, one_of, whole_number
from pyembed._errors import InputError, did_you_mean
from pyembed._files import PathLike
from pyembed.datasets.download import Remote, fetch

GARG_FOLDER = (
    "https://raw.githubusercontent.com/nikhgarg/EmbeddingDynamicStereotypes/"
    "b4382df6c9373868c2e1fc6f36f5f4606e0d47d9/data/"
)
_GARG = "Garg et al. (2018), doi:10.1073/pnas.1720347115"
_CALISKAN = "Caliskan et al. (2017), doi:10.1126/science.aal4230"
CENSUS_GROUPS = {
    **dict.fromkeys(["female", "male"], "gender"),
    **dict.fromkeys(["white", "black", "hispanic", "asian", "aian", "multirace"], "race"),
}


@memoized
def _catalogue(name: str) -> dict[str, dict[str, str]]:
    parser = ConfigParser()
    parser.read(Path(__file__).with_name(f"{name}.ini"), "utf-8")
    return {section: dict(parser[section]) for section in parser.sections()}


def _built_in() -> dict[str, str]:
    own = {name: entry["words"] for name, entry in _catalogue("own").items()}
    tests = _catalogue("weat").items()
    return own | {f"weat{n}-{name}": words for n, lists in tests for name, words in lists.items()}


def built_in_dimensions() -> dict[str, dict[str, list[str]]]:
    lists = _built_in()
    names = [name.removesuffix("-high") for name in lists if name.endswith("-high")]
    return {x: {"a": lists[f"{x}-high"].split(), "b": lists[f"{x}-low"].split()} for x in names}


def _garg_file(name: str, cache: PathLike | None, mirror: str | None, progress: bool) -> Path:
    entry = _catalogue("garg")[name]
    remote = Remote(GARG_FOLDER + entry["file"], entry["file"], entry["sha256"])
    return fetch(remote, cache, mirror, flag(progress, "progress"))


def list_words() -> pd.DataFrame:
    """Return the names that `load_words` knows: columns name, description, source and download.

    >>> import pyembed as pe
    >>> pe.list_words().name[:3].tolist()
    ['female', 'male', 'occupations']

    Returns
    -------
    DataFrame
        A row for each list.

    See Also
    --------
    load_words
    """
    own, garg, tests = (_catalogue(name).items() for name in ("own", "garg", "weat"))
    rows = [(name, x["description"], "pyembed, model-labelled", False) for name, x in own]
    rows += [(name, x["description"], _GARG, True) for name, x in garg if "description" in x]
    rows += [
        (f"weat{number}-{name}", f"{role} in WEAT {number}", _CALISKAN, False)
        for number, lists in tests
        for role, name in zip("xyab", lists, strict=True)
    ]
    return pd.DataFrame(rows, columns=["name", "description", "source", "download"])


def load_words(
    name: str, *, cache: PathLike | None = None, mirror: str | None = None, progress: bool = True
) -> list[str] | dict[str, list[str]]:
    """Return a word list of `list_words`, or the two lists of a dimension. Cite their source.

    >>> load_words("female")[:3]
    ['she', 'her', 'herself']
    >>> load_words("affluence")["b"][:3]
    ['poor', 'poorer', 'poorest']

    The dimensions are valence, potency, warmth, competence, affluence and threat. They are
    model-labelled. Each end is also a list of its own, such as "warmth-high" and "warmth-low".

    Garg et al.'s lists are downloaded once; `cache` and `mirror` are as in `load_pretrained`.

    Returns
    -------
    list of str, or dict
        The words, in the order of their source. A dimension has its high end as a, and its low
        end as b.

    See Also
    --------
    list_words, read_words, score_dimensions

    References
    ----------
    Garg et al. (2018). Word embeddings quantify 100 years of gender and ethnic stereotypes.
    Proceedings of the National Academy of Sciences 115.

    Caliskan, A., Bryson, J. J. and Narayanan, A. (2017). Semantics derived automatically from
    language corpora contain human-like biases. Science 356.
    """
    dimensions, key = built_in_dimensions(), str(name).strip().lower().replace("_", "-")
    names = [*dimensions, *list_words().name]
    if key not in names:
        raise InputError(
            f"There is no word list called {name!r}.{did_you_mean(key, names)} `list_words` "
            "names them all."
        )
    if key in dimensions:
        return dimensions[key]
    if key in _built_in():
        return _built_in()[key].split()
    return _garg_file(key, cache, mirror, progress).read_text("utf-8").split()


def load_weat(test: int) -> dict[str, list[str]]:
    """Return the lists x, y, a and b of test 1 to 10 of Caliskan et al. (2017), for `weat_test`.

    >>> load_weat(7)["x"][:2]
    ['math', 'algebra']

    Returns
    -------
    dict
        The two lists of targets, x and y, and the two groups, a and b.

    See Also
    --------
    weat_test, load_words

    References
    ----------
    Caliskan, A., Bryson, J. J. and Narayanan, A. (2017). Semantics derived automatically from
    language corpora contain human-like biases. Science 356.
    """
    lists = _catalogue("weat")[str(whole_number(test, "test", most=10))]
    return {role: words.split() for role, words in zip("xyab", lists.values(), strict=True)}


def load_census(
    group: str = "female",
    *,
    cache: PathLike | None = None,
    mirror: str | None = None,
    progress: bool = True,
    against: str | None = None,
) -> pd.DataFrame:
    """Return a group's share of each US occupation, 1850 to 2015, as Garg et al. (2018) gave it.

    The columns are word, year, and the share from 0 to 1, such as female_share. The shares by
    gender start in 1860, because the census of 1850 did not ask for women's occupations. Cite Garg
    et al. and IPUMS USA.

    `group` is "female", "male", "white", "black", "hispanic", "asian", "aian" (American Indian and
    Alaska Native) or "multirace". `against` names a second group, and gives the share among those
    two alone. Garg et al.'s shares by race are such, with ``against="white"``. `cache` and `mirror`
    are as in `load_pretrained`.

    >>> import pyembed as pe
    >>> pe.load_census("female").columns.tolist()
    ['word', 'year', 'female_share']

    Returns
    -------
    DataFrame
        A row for each occupation and year.

    See Also
    --------
    Trend.compare, load_words

    References
    ----------
    Garg et al. (2018). Word embeddings quantify 100 years of gender and ethnic stereotypes.
    Proceedings of the National Academy of Sciences 115.
    """
    topic = CENSUS_GROUPS[one_of(group, "group", CENSUS_GROUPS)]
    if against is not None:
        others = [x for x, own in CENSUS_GROUPS.items() if own == topic and x != group]
        against = one_of(against, "against", others)
    table = pd.read_csv(_garg_file(f"garg-census-{topic}", cache, mirror, progress))
    table, label = table.rename(columns=str.lower), f"{group}_share"
    if against is not None:
        table = table[table[group] + table[against] > 0]
        table = table.assign(**{group: table[group] / (table[group] + table[against])})
        label += f"_against_{against}"
    names = {"occupation": "word", "census year": "year", group: label}
    table = table[list(names)].rename(columns=names)
    recorded = table[table.year > 1850] if topic == "gender" else table
    return recorded.sort_values(["word", "year"], ignore_index=True)
