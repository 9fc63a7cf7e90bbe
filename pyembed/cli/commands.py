"""What each command does with its parsed flags."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, cast

import pyembed as pe
from pyembed._errors import InputError
from pyembed._files import as_path, writable
from pyembed.cli import values
from pyembed.datasets import sotu
from pyembed.report.tables import table_path, write_table
from pyembed.report.text import table_text
from pyembed.wordlists.lists import listed_items

Options = dict[str, Any]


def demo(options: Options) -> None:
    outputs = _outputs(options, "figure", "report")
    print("Gender in the State of the Union addresses, 1790 onwards\n", flush=True)
    result = pe.bias_over_time(pe.load_sotu(), **{**sotu.STUDY, **options})
    _write_results(result, outputs, title=sotu.TITLE)
    reading = textwrap.fill(sotu.HOW_TO_READ, 88)
    print(f"{result}\n\nThe figure is in {outputs['figure']}.\n\n{reading}")


def count(options: Options) -> None:
    outputs = _outputs(options, "output", "figure")
    words = values.word_list(options.pop("words"), options.get("encoding", "utf-8"))
    _read_study_options(options)
    corpus = _corpus_reader(options)()
    counts = pe.count_by_period(corpus, words, **_take(options, "periods", "step", "breaks", "by"))
    print(table_text(counts.drop(columns=["first", "last"], errors="ignore")))
    if "output" in outputs:
        write_table(counts, outputs["output"])
    if "figure" in outputs:
        pe.plot_counts(counts, outputs["figure"])


def train(options: Options) -> None:
    from pyembed.study.model import train_model

    output = _outputs(options, "output", are_tables=False)["output"]
    corpus = _corpus_reader(options)
    _read_starting_vectors(options)
    embedding = train_model(options.pop("model", "skipgram"), options)(corpus())
    pe.write_embedding(embedding, output, progress=options["progress"])
    print(f"Wrote {len(embedding):,} words of {embedding.dim} dimensions to {output}.")


def nearest(options: Options) -> None:
    embedding = _vectors(options.pop("vectors"), **_take(options, "encoding", "limit", "progress"))
    print(table_text(embedding.nearest(options.pop("words"), **options)))


def evaluate(options: Options) -> None:
    from pyembed.evaluation.scope import LIMIT

    progress, shared = options.pop("progress"), _take(options, "encoding")
    shared["limit"] = options.pop("limit", LIMIT)
    embedding = _vectors(options.pop("vectors"), progress=progress, **shared)
    shared |= _take(options, "ignore_case")
    similarity = _take(options, "pairs", "score")
    tables = []
    if similarity or "questions" not in options:
        tables.append(pe.evaluate_similarity(embedding, **similarity, **shared))
    if options or not similarity:
        tables.append(pe.evaluate_analogies(embedding, progress=progress, **options, **shared))
    print("\n\n".join(map(table_text, tables)))


def study(options: Options) -> None:
    output = _outputs(options, "output", are_tables=False)["output"]
    if "words" in options:
        options["words"] = values.word_list(options["words"], options.get("encoding", "utf-8"))
    _read_study_options(options)
    print(pe.train_study(_corpus_reader(options)(), path=output, **options))


def trend(options: Options) -> None:
    from pyembed.report.reference import as_reference
    from pyembed.vectors.histwords import is_histwords

    outputs = _outputs(options, "save", "output", "word_table", "estimates", "figure", "report")
    reference, ask = None, _further_question(options, "estimates" in outputs)
    if "reference" in options:
        if not outputs.keys() & {"figure", "report"}:
            raise InputError("`reference` is drawn in a `figure` or a `report`. Ask for one.")
        reference = as_reference(options.pop("reference"), options.get("encoding", "utf-8"))
    _read_study_options(options)
    source: Any
    if is_histwords(as_path(options["corpus"])):
        reading = {**_take(options, "encoding"), "progress": options["progress"]}
        source = pe.read_histwords(options.pop("corpus"), **reading)
    else:
        source = _study_or_corpus(options)
    result = pe.bias_over_time(source, **options)
    print(result)
    _write_results(result, outputs, reference=reference)
    if ask is not None:
        table = ask[1](result)
        print(f"\n{ask[0]}\n{table_text(table)}")
        if "estimates" in outputs:
            write_table(table, outputs["estimates"])


def _further_question(options: Options, is_saved: bool) -> tuple[str, Callable[..., Any]] | None:
    """Return a title, and the function that makes its table from the trend."""
    shared = _take(options, "per", *["adjust"] * (options.get("adjust") == "controls"))
    for name, pair in _take(options, "contrast_by", "contrast_targets").items():
        shared[name.removeprefix("contrast_")] = pair
    asked: list[tuple[str, Callable[..., Any]]] = []
    if options.pop("slope", False):
        asked.append(("Slope, per decade", pe.Trend.estimate_slope))
    if "break_at" in options:
        at, kind = options.pop("break_at"), options.pop("break_kind", "level")
        asked.append(
            (f"Break in {at} ({kind})", partial(pe.Trend.estimate_break, at=at, kind=kind))
        )
    if options.pop("any_change", False):
        asked.append(("The clearest change between two periods", pe.Trend.test_any_change))
    if "contrast_period" in options or (not asked and shared.keys() & {"by", "targets"}):
        period = options.pop("contrast_period", None)
        asked.append(("Contrast", partial(pe.Trend.estimate_contrast, period=period)))
    if len(asked) > 1 or "break_kind" in options or (not asked and (shared or is_saved)):
        raise InputError(
            "Ask one further question: `slope`, `break_at`, `any_change` or a contrast."
        )
    return (asked[0][0], partial(asked[0][1], **shared)) if asked else None


def robustness(options: Options) -> None:
    outputs = _outputs(options, "output", "figure")
    options["vary"] = values.alternatives(options["vary"], options.get("encoding", "utf-8"))
    _read_study_options(options)
    result = pe.robustness(_study_or_corpus(options), **options)
    print(result)
    if "output" in outputs:
        write_table(result.table, outputs["output"])
    if "figure" in outputs:
        result.plot(outputs["figure"])


def uses(options: Options) -> None:
    output = _outputs(options, "output")["output"]
    _read_study_options(options)
    table = pe.score_uses(_study_or_corpus(options), **options)
    write_table(table, output)
    print(f"Wrote {len(table):,} rows to {output}.")


def _study_or_corpus(options: Options) -> pe.Study | pe.Corpus:
    from pyembed.study.study import is_study

    if is_study(as_path(options["corpus"])):
        options.pop("encoding", None)  # it was that of the lists
        return pe.read_study(options.pop("corpus"))
    corpus = _corpus_reader(options)()
    return pe.read_study(options.pop("study"), corpus) if "study" in options else corpus


def _read_study_options(options: Options) -> None:
    encoding = options.get("encoding", "utf-8")
    for name in sorted(options.keys() & {"targets", "groups"}):
        options[name] = values.named_lists(options[name], name, encoding)
    for name in sorted(options.keys() & {"a", "b"}):
        options[name] = values.word_list(options[name], encoding)
    _read_starting_vectors(options)
    for several in (x for x in ("cluster", "adjust") if "," in options.get(x, "")):
        options[several] = [name.strip() for name in options[several].split(",")]
    if "periods" in options:
        options["periods"] = values.periods(options["periods"])


def _write_results(result: pe.Trend, outputs: Options, **drawing: Any) -> None:
    """The numbers go first, so that a mistake in a figure's options cannot lose them."""
    writers: dict[str, Callable[[Any], object]] = {
        "save": result.save,
        "output": partial(write_table, result.table),
        "word_table": partial(write_table, result.words),
        "figure": partial(result.plot, **drawing),
        "report": partial(result.report, **drawing),
    }
    for name in filter(outputs.__contains__, writers):
        writers[name](outputs[name])


def _read_starting_vectors(options: Options) -> None:
    for name in options.keys() & {"init", "embedding"}:
        options[name] = _vectors(options[name], progress=options["progress"])


def _take(options: Options, *names: str) -> Options:
    return {name: options.pop(name) for name in names if name in options}


def _vectors(source: str, **reading: Any) -> pe.Embedding:
    from pyembed.datasets.pretrained import find_pretrained

    if as_path(source).exists() or find_pretrained(source) is None:
        return pe.read_embedding(source, **reading)
    if source.lower().startswith("histwords"):
        raise InputError(f"{source} is one embedding a decade. Load it in Python or R.")
    return cast(pe.Embedding, pe.load_pretrained(source, **_take(reading, "limit", "progress")))


def _corpus_reader(options: Options) -> Callable[[], pe.Corpus]:
    """Take the flags that say how to read, and leave the long work for later."""
    names = ("text", "time", "encoding", "format", "document", "lowercase", "stop_words")
    reading = {
        **_take(options, *names, "metadata", "key", "store", "pattern", "day_first"),
        **_take(options, "language", "forms", "pos", "keep_words", "clean", "keep_text"),
        "progress": options["progress"],
    }
    if "document_weights" in options:  # --weights is GloVe's
        reading["weights"] = options.pop("document_weights")
    for name in reading.keys() & {"stop_words", "keep_words"}:
        words = values.word_list(reading[name], reading.get("encoding", "utf-8"))
        reading[name] = words[0] if len(words) == 1 else words or True
    then = _take(options, "subset", "drop_duplicates", "split")
    path, phrases = options.pop("corpus"), options.pop("phrases", None)
    listed = None
    if isinstance(phrases, str):
        listed = listed_items(as_path(phrases), reading.get("encoding", "utf-8"))

    def read() -> pe.Corpus:
        corpus = pe.read_corpus(path, **reading)
        if "subset" in then:
            corpus = corpus.subset(then["subset"])
        if "drop_duplicates" in then:
            corpus = corpus.drop_duplicates(progress=reading["progress"])
        if "split" in then:
            corpus = corpus.split_documents(then["split"])
        return pe.join_phrases(corpus, listed, progress=reading["progress"]) if phrases else corpus

    return read


def _outputs(options: Options, *names: str, are_tables: bool = True) -> Options:
    """Check the destinations before any long work."""
    outputs = {name: writable(path) for name, path in _take(options, *names).items()}
    for name in outputs.keys() & {"output", "estimates", "word_table"} if are_tables else ():
        table_path(outputs[name])
    if outputs.keys() & {"figure", "report"}:
        from pyembed.figures.canvas import figure_path  # matplotlib is slow to load
        from pyembed.report.page import report_path

        for name, check in (("figure", figure_path), ("report", report_path)):
            if name in outputs:
                check(outputs[name])
    taken = {os.path.realpath(file): f"the {name}" for name, file in _inputs(options)}
    texts = Path(os.path.realpath(as_path(options["corpus"]))) if "corpus" in options else None
    for name, path in outputs.items():
        real = Path(os.path.realpath(path))
        if texts in real.parents and real.exists() and name not in ("figure", "save"):
            taken[str(real)] = "a file in the corpus's folder"
        if (other := taken.setdefault(str(real), f"`{name}`")) != f"`{name}`":
            raise InputError(f"`{name}` would overwrite {other}, {path}. Choose another name.")
    return outputs


def _inputs(options: Options) -> Iterator[tuple[str, Path]]:
    """Any flag may name a file, also as in work=lists.csv:column."""
    waiting = list(options.items())
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, list):
            waiting += ((name, each) for each in value)
        elif isinstance(value, str):
            for typed in (value, value.partition("=")[2]):
                files = map(os.path.expanduser, (typed, typed.rpartition(":")[0]))
                yield from ((name, Path(file)) for file in files if os.path.exists(file))
