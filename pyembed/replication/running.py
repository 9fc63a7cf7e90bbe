"""Repeating the study of a replication archive."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pyembed import __version__
from pyembed._archive import reporting_damage, zip_of
from pyembed._checks import flag
from pyembed._errors import InputError, collected_warnings, listing, warn
from pyembed._files import PathLike, as_path
from pyembed.corpus.convert import as_corpus
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.read import read_corpus
from pyembed.corpus.store import is_store
from pyembed.replication.arguments import DIVISION, for_uses, not_kept
from pyembed.replication.documents import rebuilt
from pyembed.replication.results import Call, answered, given_again
from pyembed.replication.writing import COMPARED, FORMAT, VERSION, tables_of
from pyembed.report.tables import write_table
from pyembed.results.bias_over_time import bias_over_time
from pyembed.results.storage import read_trend
from pyembed.results.trend import Trend
from pyembed.study.study import Study
from pyembed.study.training import train_study
from pyembed.trend.engines.uses import scores_uses
from pyembed.uses.table import score_uses
from pyembed.vectors.histwords import read_histwords

_KEYS = "by", "group", "targets", "word", "period", "replicate", "step", "document"
_NUMBERS = (
    "estimate",
    "std_error",
    "low",
    "high",
    "p_value",
    "score",
    "unadjusted",
    "shrunk",
    "part",
    "without",
    "total",
    "change",
    "label",
)
_TOLERANCE = 1e-6


def run_replication(
    path: PathLike,
    corpus: Any = None,
    *,
    text: str = "text",
    workers: Any = None,
    cache: PathLike | None = None,
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Repeat the study of a replication archive, and compare its numbers with those archived.

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
    >>> pe.write_replication(trend, "replication.zip", texts)
    >>> pe.run_replication("replication.zip", texts)[["table", "matches"]]
            table  matches
    0       table     True
    1       words     True
    2      change     True
    3       slope     True
    4  replicates     True

    Parameters
    ----------
    path : str or path
        The file of `write_replication`, or the folder that it was unzipped to.
    corpus : path, DataFrame or Corpus, optional
        The texts, unless the archive has them. They may be more than the study used, and in any
        order. For a trend of ready embeddings, give those or their HistWords folder.
    text : str
        The column of the texts.
    workers, cache, progress
        As in `train_study`.
    **options
        What an archive cannot hold: your own `model`, `measure` or `tokeniser`, or the vectors that
        training started from. Any other setting, such as `device`, replaces the archive's.

    Returns
    -------
    DataFrame
        A row for each table of the trend and of any further results: table, n_numbers,
        largest_difference, and matches, which is true if no number differs by more than 0.000001.

    See Also
    --------
    write_replication
    """
    running = {"workers": workers, "cache": cache, "progress": flag(progress, "progress")}
    with _unzipped(as_path(path)) as folder:
        with reporting_damage(as_path(path), advice=""):
            study = json.loads((folder / "study.json").read_bytes())
            if study["format"] != FORMAT:
                raise ValueError
            if study["version"] > VERSION:
                raise InputError(f"{path} is from a later pyembed. Update the package.")
            question, training, rules = study["question"], study["training"], study["preprocessing"]
            documents = training and json.loads((folder / "documents.json").read_bytes())
            made_by = study["versions"]["pyembed"]
        if training and study["version"] == 1:
            training = _from_version_1(training, path, made_by)
        archived = read_trend(folder / "results" / "results.trend")
        if "measure" in options:
            question["measure"] = options.pop("measure")
        if "tokeniser" in options:
            rules["tokeniser"] = options.pop("tokeniser")
        if lacking := not_kept(question | (training or {}) | options):
            raise _lacks(lacking)
        if corpus is None and not (corpus := folder / "corpus").is_dir():
            raise InputError("This archive does not hold the study's texts. Give them as `corpus`.")
        if training is None:
            is_path = isinstance(corpus, str | os.PathLike)
            ready = read_histwords(corpus, progress=progress) if is_path else corpus
            return _compared(archived, _quiet_trend(ready, **question, **options))
        if isinstance(order := documents.get("period_order"), list):
            column = documents["variables"][training["periods"]]
            documents["variables"][training["periods"]] = pd.Categorical(
                column, order, ordered=True
            )
        texts = rebuilt(_read(corpus, text, rules, progress), documents, progress)
        with collected_warnings():  # those that the authors got
            again = _Again(texts, training, options, running)
            compared = [_compared(archived, again.trend(study | {"training": training}))]
            for name, call in study.get("results", {}).items():
                for file, table in tables_of(name, again.result(call)).items():
                    compared.append(_beside_file(file, folder / "results" / f"{file}.csv", table))
    found = pd.concat([x for x in compared if x.n_numbers.any()], ignore_index=True)
    if made_by != __version__ and not found.matches.all():
        warn(
            f"{path} was made by pyembed {made_by}, and this is {__version__}. Versions "
            "can draw other random numbers, as another seed would. Only that version repeats it "
            "exactly."
        )
    return found


class _Again:
    """Makes an archive's results from its texts, with at most one study."""

    def __init__(
        self,
        texts: Corpus,
        training: dict[str, Any],
        options: dict[str, Any],
        running: dict[str, Any],
    ) -> None:
        self._texts, self._training, self._options, self._running = (
            texts,
            training,
            options,
            running,
        )
        self._trends: dict[str, Trend] = {}

    @cached_property
    def _study(self) -> Study:
        training = {name: x for name, x in self._training.items() if name != "adjust"}
        return train_study(self._texts, **(training | self._options | self._running))

    def trend(self, call: Call) -> Trend:
        question, training = call["question"], call["training"]
        if "given" in call:
            return given_again(call, self._texts)
        if (key := json.dumps([question, training], default=str)) in self._trends:
            return self._trends[key]
        if scores_uses(training["model"]):
            options = self._options if training["model"] == self._training["model"] else {}
            found = bias_over_time(
                self._texts, **question | for_uses(training) | options | self._running
            )
        else:
            # False undoes what the study has, where this trend has none.
            division = {
                x: training.get(x, False)
                for x in DIVISION[:-1]
                if training.get(x) != self._training.get(x)
            }
            if self._training["checks"] and not training["checks"]:
                division["checks"] = False
            found = bias_over_time(
                self._study,
                **question,
                **division,
                adjust=training.get("adjust"),
                progress=self._running["progress"],
            )
        return self._trends.setdefault(key, found)

    def result(self, call: Call) -> Any:
        if "question" not in call:
            arguments = call["asked"][1]
            if "model" in arguments:
                return score_uses(self._texts, **arguments, **self._running)
            return score_uses(self._study, **arguments, progress=self._running["progress"])
        trend = self.trend(call)
        validation = call.get("validation") or trend.settings.get("validation")
        return answered(trend, call["asked"], validation) if "asked" in call else trend


def _from_version_1(training: dict[str, Any], path: PathLike, made_by: str) -> dict[str, Any]:
    """Its studies had separate fits, took no clusters unasked, and named an algorithm."""
    training = {"cluster": False} | {name: x for name, x in training.items() if name != "algorithm"}
    if scores_uses(training["model"]):
        return training
    if (interval := training.get("interval")) in ("bootstrap", "jackknife"):
        raise InputError(
            f"The study in {path} was trained with the `interval` {interval}, which pyembed no "
            f"longer has. Version {made_by} repeats it. Its results still open: unzip it, and give "
            "results/results.trend to `read_trend`."
        )
    return training | {"fit": "separate"}


def _quiet_trend(source: Any, **arguments: Any) -> Trend:
    """The warnings are those that the authors got, and the archive's tables have their matter."""
    with collected_warnings():
        return bias_over_time(source, **arguments)


def _lacks(names: list[str]) -> InputError:
    return InputError(
        f"The study used the authors' own {listing(names)}, which an archive cannot hold. Pass "
        "that as an argument of the same name."
    )


@contextmanager
def _unzipped(path: Path) -> Iterator[Path]:
    if path.is_dir():
        yield path
        return
    # Windows cannot remove a store's files while they are mapped.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with reporting_damage(path, advice=""), zip_of(path) as archive:
            archive.extractall(folder)
        yield Path(folder)


def _read(source: Any, text: str, rules: dict[str, Any], progress: bool) -> Corpus:
    is_path = isinstance(source, str | os.PathLike)
    if isinstance(source, Corpus):
        return source
    if is_path and is_store(as_path(source)):
        return read_corpus(source, progress=progress)
    if isinstance(rules.get("tokeniser"), str):
        raise _lacks(["tokeniser"])
    given = {
        name: x for name, x in rules.items() if x != [] and name not in ("inclusive", "ngrams")
    }
    if "stop_words" not in given and given.get("forms") == "words":
        given.pop("keep_words", None)
    if not is_path:
        given.pop("pos", None)
    return (read_corpus if is_path else as_corpus)(source, text, progress=progress, **given)


def _compared(archived: Trend, repeated: Trend) -> pd.DataFrame:
    pairs = {name: [getattr(trend, name) for trend in (archived, repeated)] for name in COMPARED}
    return pd.concat(
        [_difference(name, *own) for name, own in pairs.items() if any(map(len, own))],
        ignore_index=True,
    )


def _beside_file(name: str, file: Path, repeated: pd.DataFrame) -> pd.DataFrame:
    """Both are read as that file was written. The authors may have kept only some of the rows."""
    with tempfile.TemporaryDirectory() as folder, reporting_damage(file, advice=""):
        write_table(repeated, own := Path(folder) / file.name)
        old, new = (pd.read_csv(x, dtype=str, keep_default_na=False) for x in (file, own))
        keys = [
            x
            for x in old
            if x in new and x not in _NUMBERS and (x in _KEYS or repeated[x].dtype.kind not in "fi")
        ]
        numbers = [x for x in _NUMBERS if x in old and x in new and repeated[x].dtype.kind in "fi"]
        keys += [x for x in _NUMBERS if x in old and x in new and x not in numbers]
        old, new = (
            x.assign(row=x.groupby(keys).cumcount() if keys else x.index).set_index([*keys, "row"])
            for x in (old, new)
        )
        old, new = (x[numbers].replace("", "nan").astype(float) for x in (old, new))
    return _gap(name, old, new.reindex(old.index))


def _difference(name: str, archived: pd.DataFrame, repeated: pd.DataFrame) -> pd.DataFrame:
    keyed = [x.astype(dict.fromkeys(x.filter(_KEYS), str)) for x in (archived, repeated)]
    return _gap(name, *(x.set_index(list(x.filter(_KEYS))).filter(_NUMBERS) for x in keyed))


def _gap(name: str, old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """A number that only one of them has differs without limit."""
    before, after = (x.to_numpy(float) for x in old.align(new))
    known = ~(np.isnan(before) & np.isnan(after))
    gaps = np.nan_to_num(np.abs(before - after), nan=np.inf, posinf=np.inf)
    largest = gaps[known & (before != after)].max(initial=0)
    row = name, int(known.sum()), largest, bool(largest <= _TOLERANCE)
    return pd.DataFrame([row], columns=["table", "n_numbers", "largest_difference", "matches"])
