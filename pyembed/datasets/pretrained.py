"""Published vectors, by name."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from pyembed._checks import flag, strings
from pyembed._errors import InputError, did_you_mean
from pyembed._files import PathLike, scratch
from pyembed._parallel import progress_bar
from pyembed._unpacking import open_zip
from pyembed.datasets.download import Remote, fetch
from pyembed.vectors.embedding import Embedding
from pyembed.vectors.histwords import read_histwords
from pyembed.vectors.read import read_embedding
from pyembed.vectors.selection import Selection


class _Entry(NamedTuple):
    description: str
    remote: Remote  # no publisher gives a checksum; the archives' own checks find damage
    member: str = ""


def _published(folder: str, file: str) -> Remote:
    return Remote(f"{folder}/{file}", file)


def _glove(archive: str, dim: int, text: str) -> _Entry:
    file = f"glove.{archive}.zip"
    remote = _published("https://huggingface.co/stanfordnlp/glove/resolve/main", file)
    remote = remote._replace(other_urls=(f"https://nlp.stanford.edu/data/{file}",))
    member = f"glove.{archive.removesuffix('.300d')}.{dim}d.txt"
    return _Entry(f"GloVe, {text} (Pennington et al. 2014)", remote, member)


def _glove_of_2024(name: str, dim: int, text: str) -> _Entry:
    remote = _published("https://nlp.stanford.edu/data/wordvecs", f"glove.2024.{name}.{dim}d.zip")
    return _Entry(f"GloVe of 2024, {text} (Carlson et al. 2025)", remote)


def _fasttext(folder: str, file: str, text: str) -> _Entry:
    return _Entry(
        f"fastText, {text}", _published(f"https://dl.fbaipublicfiles.com/fasttext/{folder}", file)
    )


def _crawl(language: str) -> _Entry:
    text = "Common Crawl and Wikipedia; change the code for another language (Grave et al. 2018)"
    return _fasttext("vectors-crawl", f"cc.{language}.300.vec.gz", text)


def _histwords(archive: str, text: str) -> _Entry:
    remote = _published("https://snap.stanford.edu/historical_embeddings", f"{archive}_sgns.zip")
    return _Entry(f"HistWords by decade, {text} (Hamilton et al. 2016)", remote)


_GOOGLE_NEWS = Remote(
    "https://drive.usercontent.google.com/download?id=0B7XkCwpI5KDYNlNUTTlSS21pQmM"
    "&resourcekey=0-wjGZdNAUop6WykTtMip30g&export=download&confirm=t",
    "GoogleNews-vectors-negative300.bin.gz",
)
CATALOGUE = {
    **{f"glove-6b-{d}": _glove("6B", d, "Wikipedia and Gigaword") for d in (50, 100, 200, 300)},
    "glove-42b-300": _glove("42B.300d", 300, "Common Crawl, lower case"),
    "glove-840b-300": _glove("840B.300d", 300, "Common Crawl, case kept"),
    **{f"glove-twitter-{d}": _glove("twitter.27B", d, "tweets") for d in (25, 50, 100, 200)},
    **{
        f"glove-2024-wikigiga-{d}": _glove_of_2024("wikigiga", d, "Wikipedia and Gigaword")
        for d in (50, 100, 200, 300)
    },
    "glove-2024-dolma-300": _glove_of_2024("dolma", 300, "Dolma's web pages, books and papers"),
    "google-news-300": _Entry("word2vec, Google News (Mikolov et al. 2013b)", _GOOGLE_NEWS),
    "fasttext-wiki-news-300": _fasttext(
        "vectors-english", "wiki-news-300d-1M.vec.zip", "Wikipedia and news (Mikolov et al. 2018)"
    ),
    "fasttext-crawl-300": _fasttext(
        "vectors-english", "crawl-300d-2M.vec.zip", "Common Crawl (Mikolov et al. 2018)"
    ),
    "fasttext-cc-en-300": _crawl("en"),
    "histwords-coha": _histwords("coha-word", "American English"),
    "histwords-coha-lemma": _histwords("coha-lemma", "American English, lemmas"),
    "histwords-english": _histwords("eng-all", "Google Books in English"),
    "histwords-english-fiction": _histwords("eng-fiction-all", "Google Books, English fiction"),
    "histwords-french": _histwords("fre-all", "Google Books in French"),
    "histwords-german": _histwords("ger-all", "Google Books in German"),
    "histwords-chinese": _histwords("chi-sim-all", "Google Books in simplified Chinese"),
}


def list_pretrained() -> pd.DataFrame:
    """Return the names that `load_pretrained` knows: columns name, description, file and url.

    >>> import pyembed as pe
    >>> pe.list_pretrained().name[:2].tolist()
    ['glove-6b-50', 'glove-6b-100']

    Returns
    -------
    DataFrame
        A row for each set of vectors.

    See Also
    --------
    load_pretrained
    """
    rows = [
        (n, each.description, each.remote.file, each.remote.url) for n, each in CATALOGUE.items()
    ]
    return pd.DataFrame(rows, columns=["name", "description", "file", "url"])


def load_pretrained(
    name: str,
    *,
    limit: int | None = None,
    words: Iterable[str] | None = None,
    cache: PathLike | None = None,
    mirror: str | None = None,
    progress: bool = True,
) -> Embedding | dict[int, Embedding]:
    """Download published vectors, once, and read them. Most are a gigabyte or more.

    HistWords gives one embedding a decade, as `read_histwords` does.

    >>> import pyembed as pe
    >>> glove = pe.load_pretrained("glove-840b-300", words=["she", "he"])  # fetches 2 GB, once
    >>> "she" in glove
    True

    Parameters
    ----------
    name : str
        One from `list_pretrained`, such as "glove-6b-100".
    limit, words
        As in `read_embedding`. The whole file is still downloaded.
    cache : str or path, optional
        The folder for downloads. By default PYEMBED_CACHE, or else the user's cache folder.
    mirror : str, optional
        A web address that holds the files, in place of their publishers. By default PYEMBED_MIRROR.
    progress : bool
        Whether work that lasts over two seconds shows a bar.

    Returns
    -------
    Embedding or dict
        The vectors, or for HistWords an `Embedding` for each decade.

    See Also
    --------
    list_pretrained, read_embedding

    References
    ----------
    Pennington, J., Socher, R. and Manning, C. D. (2014). GloVe: Global vectors for word
    representation. Proceedings of EMNLP.

    Hamilton, W. L., Leskovec, J. and Jurafsky, D. (2016). Diachronic word embeddings reveal
    statistical laws of semantic change. Proceedings of ACL.
    """
    if (entry := find_pretrained(name)) is None:
        hint = did_you_mean(str(name), list(CATALOGUE))
        raise InputError(f"No vectors are called {name!r}.{hint} `list_pretrained` has the names.")
    words = None if words is None else strings(words, "words")
    Selection(limit, words)  # a mistake in these should not wait for the download
    file = fetch(entry.remote, cache, mirror, flag(progress, "progress"))
    if name.lower().startswith("histwords"):
        return read_histwords(
            _unzipped(file, progress), limit=limit, words=words, progress=progress
        )
    try:
        return read_embedding(file / entry.member, limit=limit, words=words, progress=progress)
    except InputError as error:
        # The publishers' files are UTF-8, so one that is not has been damaged.
        message = re.sub("Set `encoding`.*", "Download it again.", str(error))
        if "again" in message:
            raise InputError(f"{message} To do so, delete {file}.") from None
        raise


def find_pretrained(name: str) -> _Entry | None:
    folded = str(name).lower()
    language = re.fullmatch("fasttext-cc-([a-z]{2,3})-300", folded)
    return _crawl(language[1]) if language else CATALOGUE.get(folded)


def _unzipped(archive: Path, progress: bool) -> Path:
    """Unpack under another name first, so that an interruption cannot leave half the decades."""
    folder = archive.with_suffix("")
    if folder.is_dir():
        return folder
    try:
        with scratch(archive.parent) as partial, open_zip(archive) as zipped:
            for member in progress_bar("Unpacking", "files", progress, items=zipped.namelist()):
                zipped.extract(member, partial / folder.name)
            (partial / folder.name).rename(folder)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{archive} is damaged ({error}). Delete it and try again.") from None
    return folder
