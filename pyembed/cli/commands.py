"""What each command does with its parsed flags."""

from __future__ import annotations

import os
import textwrap
from typing import Any

import pyembed as pe
from pyembed._errors import InputError
from pyembed._files import as_path, writable
from pyembed.cli import values
from pyembed.datasets import sotu
from pyembed.report.tables import write_table
from pyembed.report.text import table_text

Options = dict[str, Any]


def demo(options: Options) -> None:
    from pyembed.report.figure import figure_path

    figure = figure_path(options.pop("figure"))
    print("Gender in the State of the Union addresses, 1790 onwards\n", flush=True)
    result = pe.bias_over_time(pe.load_sotu(), **{**sotu.STUDY, **options})
    result.plot(figure, title=sotu.TITLE)
    print(f"{result}\n\nThe figure is in {figure}.\n\n{textwrap.fill(sotu.HOW_TO_READ, 88)}")


def train(options: Options) -> None:
    from pyembed.train.models import train_model

    output = _outputs(options, "output")["output"]
    corpus, reading = options.pop("corpus"), _reading(options)
    run = train_model(options.pop("model", "skipgram"), options)
    embedding = run(pe.read_corpus(corpus, **reading))
    pe.write_embedding(embedding, output, progress=options["progress"])
    print(f"Wrote {len(embedding):,} words of {embedding.dim} dimensions to {output}.")


def nearest(options: Options) -> None:
    embedding = pe.read_embedding(options.pop("vectors"), **_take(options, "encoding", "progress"))
    print(table_text(embedding.nearest(options.pop("words"), **options)))


def trend(options: Options) -> None:
    outputs = _outputs(options, "output", "word_table", "figure")
    if "figure" in outputs:
        from pyembed.report.figure import figure_path

        figure_path(outputs["figure"])
    encoding = options.get("encoding", "utf-8")
    options["targets"] = values.target_lists(options["targets"], encoding)
    for group in ("a", "b"):
        options[group] = values.word_list(options[group], encoding)
    if "periods" in options:
        options["periods"] = values.periods(options["periods"])
    corpus = pe.read_corpus(options.pop("corpus"), **_reading(options))
    result = pe.bias_over_time(corpus, **options)
    print(result)
    for name, table in (("output", result.table), ("word_table", result.words)):
        if name in outputs:
            write_table(table, outputs[name])
    if "figure" in outputs:
        result.plot(outputs["figure"])


def _take(options: Options, *names: str) -> Options:
    return {name: options.pop(name) for name in names if name in options}


def _reading(options: Options) -> Options:
    names = ("text", "time", "encoding", "format", "document", "lowercase", "stop_words")
    reading = {**_take(options, *names), "progress": options["progress"]}
    if "stop_words" in reading:
        words = values.word_list(reading["stop_words"], reading.get("encoding", "utf-8"))
        reading["stop_words"] = words[0] if len(words) == 1 else words
    return reading


def _outputs(options: Options, *names: str) -> Options:
    """Check the destinations before any long work."""
    outputs = {name: writable(path) for name, path in _take(options, *names).items()}
    taken = {os.path.realpath(as_path(options["corpus"])): "the corpus"}
    for name, path in outputs.items():
        if (other := taken.setdefault(os.path.realpath(path), f"`{name}`")) != f"`{name}`":
            raise InputError(f"`{name}` would overwrite {other}, {path}. Choose another name.")
    return outputs
