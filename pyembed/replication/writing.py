"""Writing a replication archive. docs/paper.md describes its files."""

from __future__ import annotations

import json
import platform
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from pyembed import __version__
from pyembed._checks import flag
from pyembed._errors import InputError, listing, warn
from pyembed._files import PathLike, scratch, staged, writable
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.corpus import Corpus
from pyembed.counts.phrases import frequent_phrases, with_phrases
from pyembed.replication.arguments import not_kept, question_arguments, training_arguments
from pyembed.replication.documents import described
from pyembed.report.methods_file import write_methods
from pyembed.report.tables import named_tables, write_table
from pyembed.report.text import require_trend
from pyembed.results.trend import Trend
from pyembed.study.cells import variables_used

FORMAT, VERSION = "pyembed replication", 2
COMPARED = "table", "words", "change", "slope", "replicates"
_TABLES = *COMPARED, "checks", "dropped", "periods"
_PACKAGES = "numpy", "numba", "scipy", "pandas", "torch", "transformers"


def write_replication(
    trend: Trend,
    path: PathLike,
    corpus: CorpusLike | None = None,
    *,
    include_text: bool = False,
    tables: Mapping[str, pd.DataFrame] | None = None,
    groups: Sequence[str] | None = None,
    progress: bool = True,
) -> None:
    """Write a zip file from which others can repeat a trend and check its numbers.

    It holds the settings, word lists, versions, preprocessing and results, a checksum of each
    document, and a Python and an R script that call `run_replication`.

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
    >>> pe.write_replication(trend, "replication.zip", texts)

    Parameters
    ----------
    trend : Trend
    path : str or path
        A file that ends in .zip.
    corpus : Corpus
        The one that the trend was made from. Leave it out for ready embeddings.
    include_text : bool
        Whether to add the corpus itself, and the trend's passages. Otherwise the archive holds no
        text, and whoever repeats the study needs their own copy.
    tables : dict, optional
        Further results to keep, such as contrasts, by their files' names. They are not repeated.
    groups : two strings, optional
        What the methods paragraph calls `a` and `b`.
    progress : bool

    See Also
    --------
    run_replication, write_methods
    """
    require_trend(trend)
    if (destination := writable(path)).suffix.lower() != ".zip":
        raise InputError(f"Cannot save an archive as {destination}. End it in .zip.")
    include_text, progress = flag(include_text, "include_text"), flag(progress, "progress")
    results = _results(trend, tables)
    texts = _corpus_of(trend, corpus, include_text, progress)
    question, training = question_arguments(trend), training_arguments(trend)
    rules = asdict(texts.rules) if texts is not None and texts.rules else {}
    lacking = not_kept(question | (training or {}))
    if rules.get("tokeniser") and not include_text:
        lacking.append("tokeniser")
    if lacking:
        warn(f"The archive cannot hold your own {listing(lacking)}. Add that to its scripts.")
    study = {"format": FORMAT, "version": VERSION, "question": question, "training": training}
    study |= {"preprocessing": rules, "versions": _versions()}
    with scratch(destination.parent) as temporary:
        folder = temporary / "archive"
        (folder / "results").mkdir(parents=True)
        for name, table in results.items():
            write_table(table, folder / "results" / f"{name}.csv")
        shared = trend if include_text else replace(trend, passages=trend.passages[:0])
        shared.save(folder / "results" / "results.trend")
        if texts is not None:
            study["corpus_checksum"] = trend.settings["corpus_checksum"]
            documents = described(texts, *variables_used(trend.settings, texts), progress)
            if (
                isinstance(column := trend.settings.get("periods"), str)
                and column in documents["variables"]
            ):
                documents["period_order"] = list(trend.periods.period.unique())
            (folder / "documents.json").write_text(json.dumps(documents), "utf-8")
            if include_text:
                texts.save(folder / "corpus", progress=progress)
        (folder / "study.json").write_text(json.dumps(study, indent=1), "utf-8")
        write_methods(
            trend, folder / "methods.md", groups=groups, bibliography=folder / "methods.bib"
        )
        for file in Path(__file__).with_name("templates").glob("*.txt"):
            shutil.copyfile(file, folder / file.stem)
        with staged(destination) as partial:
            shutil.move(shutil.make_archive(str(folder), "zip", folder), partial)


def _results(trend: Trend, tables: Any) -> dict[str, pd.DataFrame]:
    found = {name: getattr(trend, name) for name in _TABLES}
    for name, table in named_tables(tables, "tables").items():
        if name.lower() in map(str.lower, found) or not re.fullmatch(r"\w[\w -]{0,80}", name):
            raise InputError(
                f"{name!r} cannot name a file of the archive. Give each of `tables` a name of "
                f"letters and digits, other than {listing(_TABLES, 10)}."
            )
        found[name] = table
    return found


def _corpus_of(trend: Trend, given: Any, include_text: bool, progress: bool) -> Corpus | None:
    settings = trend.settings
    if trend._scores is None:
        raise InputError("This trend was made by pyembed 0.1. Run `bias_over_time` again.")
    if "model" not in settings:
        if given is not None or include_text:
            raise InputError("The embeddings came ready, so leave out `corpus` and `include_text`.")
        return None
    if given is None:
        raise InputError("Give `corpus`, the one that the trend was made from.")
    corpus, phrases = as_corpus(given, progress=progress), settings.get("phrases", [])
    if settings.get("per_use"):
        words = [x for own in settings.get("typed_lists", trend.word_lists).values() for x in own]
        phrases = frequent_phrases(corpus, words, 1)
    if with_phrases(corpus, phrases).digest != settings.get("corpus_checksum"):
        raise InputError(
            "`corpus` is not the one that the trend was made from. Read and filter it the same way."
        )
    return corpus


def _versions() -> dict[str, str]:
    installed = {each.name: each.version for each in metadata.distributions()}
    system = {
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
    }
    return {
        "pyembed": __version__,
        **system,
        **{x: installed[x] for x in _PACKAGES if x in installed},
    }
