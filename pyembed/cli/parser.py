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


def build_parser() -> tuple[argparse.ArgumentParser, dict[str, set[str]]]:
    """Return the parser, and each command's flags."""
    parser = _Parser(prog="pyembed", description="Word embeddings, and bias over time.")
    parser.add_argument("--version", action="version", version=f"pyembed {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands")
    parser.set_defaults(command=None)
    for add_flags in (_demo, _train, _nearest, _trend):
        summary = add_flags.__doc__
        command = commands.add_parser(add_flags.__name__[1:], help=summary, description=summary)
        add_flags(command)
        command.add_argument(
            "--quiet", dest="progress", action="store_false", default=True, help="show no progress"
        )
    flags = {name: set(each._option_string_actions) for name, each in commands.choices.items()}
    return parser, flags


def _demo(parser: argparse.ArgumentParser) -> None:
    """Study gender in the State of the Union addresses."""
    parser.add_argument("--figure", default=DEMO_FIGURE, help=f"where to save it ({DEMO_FIGURE})")
    _resampling_flags(parser)


def _train(parser: argparse.ArgumentParser) -> None:
    """Train word vectors on texts."""
    _corpus_flags(parser)
    parser.add_argument(
        "-o", "--output", required=True, help="the vector file: .bin is binary, .txt is text"
    )
    _model_flags(parser)
    parser.add_argument("--seed", type=number, help="the random seed (1)")
    parser.add_argument("--threads", type=number, help="word2vec repeats exactly only with 1")


def _nearest(parser: argparse.ArgumentParser) -> None:
    """List the words closest to a word."""
    parser.add_argument("vectors", help="a vector file")
    parser.add_argument("words", nargs="+", metavar="word", help="several words are added together")
    parser.add_argument("--negative", nargs="+", metavar="WORD", help="words to subtract")
    parser.add_argument("-n", "--n", type=number, help="how many to list (10)")
    parser.add_argument("--encoding", help="that of the file's words (utf-8)")


def _trend(parser: argparse.ArgumentParser) -> None:
    """Measure bias over time in dated texts."""
    _corpus_flags(parser)
    parser.add_argument("--time", help="the column of years or dates (year, or date)")
    lists = parser.add_argument_group(
        "word lists", "Each is words parted by commas or spaces, or a file with one word a line."
    )
    words: dict[str, Any] = {"nargs": "+", "metavar": "WORDS", "required": True}
    lists.add_argument(
        "--targets", action="append", help="repeat as NAME=WORDS for several lists", **words
    )
    lists.add_argument("--a", help="the group that positive scores are closer to", **words)
    lists.add_argument("--b", help="the other group", **words)
    parser.add_argument(
        "--periods", nargs="+", help="a width in years (20), or 1900-1949,1950-1999"
    )
    parser.add_argument("--measure", help="rnd, the relative norm distance")
    parser.add_argument("-o", "--output", help="save the table of means as CSV")
    parser.add_argument("--word-table", help="save each word's scores as CSV")
    parser.add_argument("--figure", help="save the figure as .png, .pdf or .svg")
    parser.add_argument("--level", type=number, help="the intervals' confidence level (0.95)")
    _resampling_flags(parser)
    _model_flags(parser)


def _corpus_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", help="a file, a folder or a quoted pattern")
    add = parser.add_argument_group("reading").add_argument
    add("--text", help="the column of texts (text)")
    add("--encoding", help="how the files were saved (utf-8)")
    add("--format", help="csv, tsv, parquet, jsonl or text, if the file's ending does not tell")
    add("--document", help="line or file: what one document is in plain text")
    add("--keep-case", dest="lowercase", action="store_false", help="tell She from she")
    add("--stop-words", nargs="+", metavar="WORDS", help="words to remove, or a file of them")


def _model_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("training").add_argument
    add("--model", help="skipgram (the default) or cbow")
    add("--dim", type=number, help="the length of each vector (100)")
    add("--window", type=number, help="how far away a neighbour may be (5)")
    add("--min-count", type=number, help="rarer words get no vector (5)")
    add("--epochs", type=number, help="passes over the text, or over a study's largest period")
    add("--learning-rate", type=number, help="the first learning rate")
    add("--negative", type=number, help="random words for each real one (5)")
    add("--sample", type=number, help="words commoner than this share are thinned (0.001)")


def _resampling_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--replicates", type=number, help="resamples a period; 0 for none (20)")
    parser.add_argument("--budget", type=number, help="the tokens each period is trained on")
    parser.add_argument("--seed", type=number, help="the random seed (1)")
    parser.add_argument("--workers", type=number, help="fits run at once (one for each core)")
