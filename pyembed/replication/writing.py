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

import numpy as np
import pandas as pd

from pyembed import __version__
from pyembed._checks import flag
from pyembed._errors import InputError, listing, warn
from pyembed._files import PathLike, scratch, staged, writable
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.corpus import Corpus
from pyembed.counts.phrases import frequent_phrases, with_phrases
from pyembed.replication.arguments import not_kept
from pyembed.replication.documents import described
from pyembed.replication.results import call_of, require_same_study, variables_of
from pyembed.report.given_results import named_results
from pyembed.report.methods import with_validation
from pyembed.report.methods_file import write_methods
from pyembed.report.tables import write_table
from pyembed.report.text import require_trend
from pyembed.trend.data import AnswerData, TrendData, shareable
from pyembed.trend.saving import write_trend

FORMAT, VERSION = "pyembed replication", 3
COMPARED = "table", "words", "change", "slope", "replicates"
_TABLES = *COMPARED, "checks", "dropped", "periods"
_PACKAGES = "numpy", "numba", "scipy", "pandas", "torch", "transformers"


def write_replication(
    trend: TrendData | AnswerData,
    path: PathLike,
    corpus: CorpusLike | None = None,
    *,
    include_text: bool = False,
    tables: Mapping[str, Any] | None = None,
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
    trend : Trend or Answer
        An answer, such as that of `bias_regression` or `validate`, is kept with its trend.
    path : str or path
        A file that ends in .zip.
    corpus : Corpus
        The one that the trend was made from. Leave it out for ready embeddings.
    include_text : bool
        Whether to add the corpus itself, and the trend's passages. Otherwise the archive holds no
        text, and whoever repeats the study needs their own copy.
    tables : dict, optional
        Further results by their files' names. Trends and answers of the same study, and the scores
        of `score_uses` for a variable, are repeated and compared too. Other tables are only kept.
    groups : two strings, optional
        What the methods paragraph calls `a` and `b`.
    progress : bool

    See Also
    --------
    run_replication, write_methods
    """
    results = named_results(tables, "tables")
    if isinstance(trend, AnswerData):
        results = {trend._question: trend} | results
    trend = with_validation(
        require_trend(trend.trend if isinstance(trend, AnswerData) else trend), results
    )
    if (destination := writable(path)).suffix.lower() != ".zip":
        raise InputError(f"Cannot save an archive as {destination}. End it in .zip.")
    include_text, progress = flag(include_text, "include_text"), flag(progress, "progress")
    files = _files(trend, results, include_text)
    texts = _corpus_of(trend, corpus, include_text, progress)
    repeated = {name: x for name, x in results.items() if not isinstance(x, pd.DataFrame)}
    call, calls = call_of(trend), {name: call_of(x) for name, x in repeated.items()}
    question, training = call["question"], call["training"]
    for name, own in calls.items():
        require_same_study(name, own, training)
        _require_same_texts(name, repeated[name], trend, texts)
        if training and "words" in training:
            training["words"] += (own.get("training") or {}).get("words", [])
    rules = asdict(texts.rules) if texts is not None and texts.rules else {}
    lacking = not_kept(question | (training or {}))
    if rules.get("tokeniser") and not include_text:
        lacking.append("tokeniser")
    if lacking:
        warn(f"The archive cannot hold your own {listing(lacking)}. Add that to its scripts.")
    study = {"format": FORMAT, "version": VERSION, **call, "results": calls}
    study |= {"preprocessing": rules, "versions": _versions()}
    with scratch(destination.parent) as temporary:
        folder = temporary / "archive"
        (folder / "results").mkdir(parents=True)
        for name, table in files.items():
            write_table(table, folder / "results" / f"{name}.csv")
        shared = trend if include_text else replace(trend, passages=trend.passages[:0])
        write_trend(shared, folder / "results" / "results.trend")
        if texts is not None:
            study["corpus_checksum"] = trend.settings["corpus_checksum"]
            used = [variables_of(x, texts) for x in (trend, *repeated.values())]
            shown = dict.fromkeys(name for own, _ in used for name in own)
            clusters = dict.fromkeys(name for _, own in used for name in own if name not in shown)
            documents = described(texts, shown, clusters, progress)
            if (
                isinstance(column := trend.settings.get("periods"), str)
                and column in documents["variables"]
            ):
                documents["period_order"] = list(trend.periods.period.unique())
            (folder / "documents.json").write_text(json.dumps(documents), "utf-8")
            if include_text:
                texts.save(folder / "corpus", progress=progress)
        (folder / "study.json").write_text(
            json.dumps(study, indent=1, default=np.ndarray.tolist), "utf-8"
        )
        write_methods(
            trend,
            folder / "methods.md",
            groups=groups,
            bibliography=folder / "methods.bib",
            estimates=results,
        )
        for file in Path(__file__).with_name("templates").glob("*.txt"):
            shutil.copyfile(file, folder / file.stem)
        with staged(destination) as partial:
            shutil.move(shutil.make_archive(str(folder), "zip", folder), partial)


def tables_of(name: str, result: Any, include_text: bool = False) -> dict[str, pd.DataFrame]:
    """A result's tables, by their files' names."""
    if isinstance(result, pd.DataFrame):
        return {name: result}
    if isinstance(result, AnswerData):
        tables = shareable(result, include_text)
    else:
        tables = {x: getattr(result, x) for x in COMPARED[:-1]}
    return {name if x == "table" else f"{name}.{x}": table for x, table in tables.items()}


def _files(
    trend: TrendData, results: Mapping[str, Any], include_text: bool
) -> dict[str, pd.DataFrame]:
    found = {name: getattr(trend, name) for name in _TABLES}
    if validation := trend.settings.get("validation"):
        found["labels"] = pd.DataFrame(validation["labels"])
    for name, result in results.items():
        if name.lower() in map(str.lower, found) or not re.fullmatch(r"\w[\w -]{0,80}", name):
            raise InputError(
                f"{name!r} cannot name a file of the archive. Give each of `tables` a name of "
                f"letters and digits, other than {listing(found, 10)}."
            )
        found |= tables_of(name, result, include_text)
    return found


def _require_same_texts(
    name: str, result: TrendData | AnswerData, trend: TrendData, texts: Corpus | None
) -> None:
    own = result if isinstance(result, TrendData) else result.trend
    about = (
        result._facts
        if isinstance(result, AnswerData) and own is None
        else require_trend(own).settings
    )
    if texts is None or about.get("corpus_checksum") not in (
        texts.digest,
        trend.settings["corpus_checksum"],
    ):
        raise InputError(
            f"{name!r} is from other texts than the trend, so this archive cannot repeat it. Give "
            "it an archive of its own, or keep only its `table`."
        )


def _corpus_of(trend: TrendData, given: Any, include_text: bool, progress: bool) -> Corpus | None:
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
