"""The commands and their flags. A flag that is not given takes the library's default."""

from __future__ import annotations

import argparse
from typing import Any, NoReturn

from pyembed import __version__

DEMO_FIGURE = "pyembed-demo.png"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation would stop working when a later flag shared its start.
        super().__init__(allow_abbrev=False, argument_default=argparse.SUPPRESS, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"pyembed: error: {message}. See `{self.prog} --help`.\n")


def number(text: str) -> float:
    """Read 5000000, 5,000,000 or 5e6."""
    digits = text.replace(",", "") if text.count(",") > 1 else text
    return int(digits) if digits.isdecimal() else float(digits)


def number_or_address(text: str) -> float | str:
    return text if ":" in text else number(text)


def year_or_part(text: str) -> float | str:
    return text if set(text) & set("MQmq") else number(text)


def yes_no_or_within(text: str) -> bool | str:
    return {"yes": True, "true": True, "no": False, "false": False}.get(text.lower(), text)


def build_parser() -> tuple[argparse.ArgumentParser, dict[str, set[str]]]:
    """Return the parser, and each command's flags."""
    parser = _Parser(prog="pyembed", description="Word embeddings, and bias over time.")
    parser.add_argument("--version", action="version", version=f"pyembed {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands")
    parser.set_defaults(command=None)
    every = _demo, _count, _train, _nearest, _evaluate, _study, _trend, _robustness, _uses
    for add_flags in every:
        summary = add_flags.__doc__
        command = commands.add_parser(add_flags.__name__[1:], help=summary, description=summary)
        add_flags(command)
        command.add_argument(
            "--quiet", dest="progress", action="store_false", default=True, help="show no progress"
        )
    summary = "Name the Python in use, what it lacks, and the command that fixes that."
    commands.add_parser("doctor", help=summary, description=summary)
    flags = {name: set(each._option_string_actions) for name, each in commands.choices.items()}
    return parser, flags


def _demo(parser: argparse.ArgumentParser) -> None:
    """Study gender in the State of the Union addresses."""
    parser.add_argument("--figure", default=DEMO_FIGURE, help=f"where to save it ({DEMO_FIGURE})")
    parser.add_argument("--report", help="also save the whole study as an .html page")
    _resampling_flags(parser)


def _train(parser: argparse.ArgumentParser) -> None:
    """Train word vectors on texts."""
    _corpus_flags(parser)
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        help=".pyembed keeps all; .bin is word2vec binary, .txt text",
    )
    _model_flags(parser)
    parser.add_argument("--seed", type=number, help="the random seed (1)")
    parser.add_argument("--threads", type=number, help="fastText repeats only with 1")
    parser.add_argument("--init", metavar="VECTORS", help="word2vec: start from these vectors")
    parser.add_argument(
        "--freeze-context", action="store_true", help="keep the context vectors of --init fixed"
    )


def _nearest(parser: argparse.ArgumentParser) -> None:
    """List the words closest to a word."""
    _vector_flags(parser)
    parser.add_argument("words", nargs="+", metavar="word", help="several words are added together")
    parser.add_argument("--negative", nargs="+", metavar="WORD", help="words to subtract")
    parser.add_argument("-n", "--n", type=number, help="how many to list (10)")
    parser.add_argument("--limit", type=number, help="read only this many of the first words")


def _evaluate(parser: argparse.ArgumentParser) -> None:
    """Score vectors on word similarity and analogies."""
    _vector_flags(parser)
    add = parser.add_argument
    add("--pairs", nargs="+", help="wordsim353, simlex999, or files of two words and a score")
    add("--score", help="the column of scores, if a file has several")
    add("--questions", help="google, or a file of four words a line")
    add("--method", help="3cosadd (the default) or 3cosmul")
    add(
        "--allow-query",
        dest="exclude_query",
        action="store_false",
        help="let a question's own words answer it",
    )
    add("--limit", type=number, help="use only this many of the first words (300,000)")
    add("--keep-case", dest="ignore_case", action="store_false", help="tell She from she")


def _vector_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", help="a vector file, or a name such as glove-6b-100 to download")
    parser.add_argument("--encoding", help="how the files were saved (utf-8)")


def _list_flags(parser: argparse.ArgumentParser) -> None:
    lists = parser.add_argument_group(
        "word lists",
        "Each is words parted by commas or spaces, a file with one word a line, or @ and the name "
        "of a list that comes with pyembed, such as @female or @garg-occupations. FILE:NAME is one "
        "column of a table, or one category of a dictionary.",
    )
    words: dict[str, Any] = {"nargs": "+", "metavar": "WORDS"}
    lists.add_argument(
        "--targets",
        action="append",
        required=True,
        help="repeat as NAME=WORDS for several",
        **words,
    )
    lists.add_argument("--a", help="the group that positive scores are closer to", **words)
    lists.add_argument("--b", help="the other group", **words)
    lists.add_argument(
        "--groups", action="append", help="in place of those two, NAME=WORDS for each", **words
    )
    add = lists.add_argument
    add("--measure", help="rnd (the default), weat, semaxis, or another from the manual")
    add = parser.add_argument_group("the models masked, contextual and counts").add_argument
    add("--max-uses", type=number, help="sample a word that has more (1,000 for an encoder)")
    add("--encoder", help="a model on the Hugging Face hub, or its folder (bert-base-uncased)")
    add("--revision", help="the encoder's commit on the hub")
    add("--characters", type=number, help="the text that it reads on each side (160)")
    add("--layer", type=number, help="contextual: the layer that is read (the middle one)")
    add("--max-pieces", type=number, help="masked: the most pieces of a group's word (1 or 3)")
    add("--neutral", nargs="+", metavar="SENTENCE", help="for the baseline, with {} for the word")
    add("--precision", help="auto (the default), float32 or bfloat16")


def _trend_flags(parser: argparse.ArgumentParser) -> None:
    _study_flags(parser)
    _list_flags(parser)
    add = parser.add_argument
    add(
        "--common-words",
        type=yes_no_or_within,
        help="must a word be in every period: yes, no or within",
    )
    add(
        "--adjust",
        metavar="COLUMNS",
        help="hold the mix of these the same in every period; or controls, to subtract from a "
        "further question what other words of the same frequency did",
    )
    add("--level", type=number, help="the intervals' confidence level (0.95)")
    add("--study", metavar="FILE", help="a study of these texts, to ask without training")


def _uses(parser: argparse.ArgumentParser) -> None:
    """Score each use of some words, and save the table for a regression."""
    _corpus_flags(parser)
    _list_flags(parser)
    add = parser.add_argument
    add("-o", "--output", required=True, help="save the table as CSV")
    add("--model", help="masked (the default), contextual, alc or counts")
    add("--study", metavar="FILE", help="score with this study of the texts")
    add("--per", help="use (the default), document, or a column such as speaker")
    add("--time", help="the column of years or dates (year, or date), or file")
    add("--window", type=number, help="counts and alc: how far away a neighbour may be")
    add("--embedding", metavar="VECTORS", help="alc: the neighbours' vectors")
    add("--seed", type=number, help="the random seed (1)")
    add("--device", help="for an encoder: auto (the default), cpu, cuda or mps")
    add("--workers", type=number, help="the cores that an encoder uses (all)")
    add("--cache", metavar="FOLDER", help="keep the encoder's work for other runs")


def _count(parser: argparse.ArgumentParser) -> None:
    """Count words, phrases or patterns in each year or period."""
    _corpus_flags(parser)
    _period_flags(parser, 1)
    add = parser.add_argument
    add("--words", nargs="+", required=True, help="such as nurs*,social-work; or a file or @list")
    add("-o", "--output", help="save the table as CSV")
    add("--figure", help="save the figure as .png, .pdf or .svg")


def _period_flags(parser: argparse.ArgumentParser, width: int) -> None:
    add = parser.add_argument_group("periods and subgroups").add_argument
    add("--time", help="the column of years or dates (year, or date), or file")
    add("--day-first", type=yes_no_or_within, help="yes if 01/02/1950 is in February, or no")
    add(
        "--periods",
        nargs="+",
        help=f"a width in years ({width}), 1900-1949,1950-1999, month, quarter or a column",
    )
    add("--step", type=number, help="start a period every so many years, for moving windows")
    add(
        "--breaks",
        nargs="+",
        type=number,
        metavar="YEAR",
        help="the years in which a period starts",
    )
    add("--by", metavar="COLUMN", help="a trend for each value of this column")


def _study_flags(parser: argparse.ArgumentParser) -> None:
    _corpus_flags(parser)
    _period_flags(parser, 20)
    add = parser.add_argument
    add(
        "--cluster",
        metavar="COLUMNS",
        help="resample authors or speakers, not documents; several as speaker,sitting",
    )
    add("--fit", help="shared (skip-gram's default) or separate")
    add("--interval", help="for separate fits: halves (the default), seeds or words")
    add("--no-checks", dest="checks", action="store_false", help="skip the checks that train")
    add("--max-words", type=number, help="keep the vectors of this many words (30,000)")
    _resampling_flags(parser)
    _model_flags(parser)


def _study(parser: argparse.ArgumentParser) -> None:
    """Train a study once, so that `trend` can score any word lists in seconds."""
    _study_flags(parser)
    parser.add_argument("-o", "--output", required=True, help="the file to save it in, NAME.study")
    parser.add_argument("--words", nargs="+", metavar="WORDS", help="further words to keep")


def _robustness(parser: argparse.ArgumentParser) -> None:
    """Repeat a study under other models, settings and measures."""
    _trend_flags(parser)
    add = parser.add_argument_group("robustness").add_argument
    add("--vary", action="append", required=True, metavar="NAME=VALUES", help="as in window=2,10")
    add("--estimate", help="change (the default) or slope")
    add("-o", "--output", help="save the table as CSV")
    add("--figure", help="save the specification curve as .png, .pdf or .svg")


def _trend(parser: argparse.ArgumentParser) -> None:
    """Measure bias over time in dated texts, a saved study or a HistWords folder."""
    _trend_flags(parser)
    add = parser.add_argument_group("a further question").add_argument
    add("--slope", action="store_true", help="estimate the slope, per decade")
    add("--break-at", type=year_or_part, metavar="YEAR", help="a break in 1960, 2020M03 or 2020Q1")
    add("--break-kind", help="level (the default), jump or slope")
    add("--any-change", action="store_true", help="test whether any two periods differ")
    pair: dict[str, Any] = {"nargs": 2, "metavar": ("FIRST", "SECOND")}
    add("--contrast-period", help="one period minus another", **pair)
    add("--contrast-by", help="one subgroup minus another; also with the above", **pair)
    add("--contrast-targets", help="one list minus another; also with the above", **pair)
    add("--per", help="list (the default) or word")
    add("--estimates", metavar="FILE", help="save the answer as CSV")
    add = parser.add_argument_group("results").add_argument
    add("--report", help="save the whole study as an .html page")
    add("--save", help="save the trend for read_trend")
    add("-o", "--output", help="save the table of means as CSV")
    add("--word-table", help="save each word's scores as CSV")
    add("--figure", help="save the figure as .png, .pdf or .svg")
    add("--reference", help="a series for the figure and report: census-female, or a CSV file")


def _corpus_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", help="a file, a folder, an archive, a quoted pattern or a store")
    add = parser.add_argument_group("reading").add_argument
    add("--text", help="the column of texts (text)")
    add("--encoding", help="how the files were saved (utf-8)")
    add(
        "--format",
        help="csv, excel, text, tei, conllu, nexis and so on, if the file itself does not tell",
    )
    add("--document", help="what one document is: line or file, or an element of XML or HTML")
    add("--metadata", metavar="FILE", help="a separate table of dates, authors and the like")
    add("--key", metavar="COLUMN", help="the column of --metadata that tells its documents")
    add("--document-weights", metavar="COLUMN", help="how much each one counts, as in a survey")
    add("--pattern", help="variables in the files' names, as in {country}_{year}.txt")
    add("--language", help="a code such as fr, tr or zh")
    add("--forms", help="words (the default), lemmas or stems")
    add("--pos", nargs="+", metavar="TAG", help="in tagged files, the parts of speech to keep")
    add(
        "--keep-words", nargs="+", metavar="WORDS", help="spare these from --forms and --stop-words"
    )
    add("--no-clean", dest="clean", action="store_false", help="leave broken words and links")
    add("--no-text", dest="keep_text", action="store_false", help="keep only the tokens")
    add("--subset", metavar="CONDITION", help="the documents to keep, as in \"party == 'Labour'\"")
    add("--drop-duplicates", action="store_true", help="leave out exact and near copies")
    add("--split", type=number, metavar="TOKENS", help="cut longer documents into parts")
    add("--store", metavar="FOLDER", help="keep the corpus on disk, and reuse it next time")
    add("--keep-case", dest="lowercase", action="store_false", help="tell She from she")
    add("--stop-words", nargs="*", metavar="WORDS", help="words or a file; alone, the language's")
    add(
        "--phrases",
        nargs="?",
        const=True,
        metavar="FILE",
        help="join frequent phrases, or those in FILE, as in new_york",
    )


def _model_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("training").add_argument
    add(
        "--model",
        help="skipgram (the default), cbow, glove, svd, fasttext, lstm or alc; for a trend also "
        "masked, contextual or counts",
    )
    add("--dim", type=number, help="the length of each vector (100)")
    add("--window", type=number, help="how far away a neighbour may be (5)")
    add("--min-count", type=number, help="rarer words get no vector (5)")
    add("--epochs", type=number, help="passes over the text, or over a study's largest period")
    add("--device", help="cpu, cuda, mps or auto; by default cpu, and auto for an encoder")
    add("--learning-rate", type=number, help="the first learning rate")
    add(
        "--embedding", metavar="VECTORS", help="alc: the neighbours' vectors (trained if not given)"
    )
    add = parser.add_argument_group("word2vec and fastText").add_argument
    add("--negative", type=number, help="random words for each real one (5)")
    add("--sample", type=number, help="words commoner than this share are thinned (0.001)")
    add("--hierarchical-softmax", action="store_true", help="word2vec: a tree, not negatives")
    add("--method", help="fastText: skipgram (the default) or cbow")
    add("--min-n", type=number, help="fastText: the shortest n-gram (3)")
    add("--max-n", type=number, help="fastText: the longest n-gram (6)")
    add("--buckets", type=number, help="fastText: how many n-gram vectors there can be (2,000,000)")
    add = parser.add_argument_group("GloVe and SVD").add_argument
    add("--side", help="which neighbours count: both (the default), left or right")
    add("--weights", help="by distance: harmonic (the default), linear or uniform")
    add("--x-max", type=number, help="GloVe: counts from here up weigh the same (10)")
    add("--alpha", type=number, help="GloVe: the power that weighs lower counts (0.75)")
    add("--tolerance", type=number, help="GloVe: stop once the loss falls by less than this share")
    add("--memory", type=number, help="GloVe: the GB of counts that are not kept on disk")
    add("--vectors", help="GloVe: sum (the default) or main")
    add("--matrix", help="SVD: cooccurrence (the default) or documents")
    add("--weighting", help="SVD: ppmi (the default), tfidf, log, relative or raw")
    add("--smoothing", type=number, help="SVD: the power of the column totals in ppmi (0.75)")
    add("--shift", type=number, help="SVD: its logarithm is subtracted from ppmi (1)")
    add("--exponent", type=number, help="SVD: the power of the singular values (0.5)")


def _resampling_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--replicates",
        type=number,
        help="shares, or separate fits a period (40); 0 for no intervals",
    )
    parser.add_argument(
        "--budget", type=number, help="train separate fits, each on this many tokens"
    )
    parser.add_argument("--seed", type=number, help="the random seed (1)")
    parser.add_argument(
        "--workers",
        type=number_or_address,
        help="fits run at once (one a core), or a Dask scheduler's address",
    )
    parser.add_argument(
        "--cache", metavar="FOLDER", help="keep finished fits, to go on after a stop"
    )
