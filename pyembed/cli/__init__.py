"""The `pyembed` command."""

from __future__ import annotations

import io
import os
import re
import sys
import warnings
from collections.abc import Collection, Sequence
from typing import Any

from pyembed._errors import InputError, PyembedWarning
from pyembed._extras import MissingExtraError
from pyembed.cli.parser import build_parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser, flags = build_parser()
    options = vars(parser.parse_args(arguments))
    if (command := options.pop("command")) is None:
        parser.print_help()
        return 2

    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack some of a word's letters
        sys.stdout.reconfigure(errors="backslashreplace")

    if command == "doctor":  # which must not need the packages that it looks for
        from pyembed._doctor import doctor

        return 0 if doctor() else 1

    def say(kind: str, message: Any) -> None:
        line = _with_flags(" ".join(str(message).splitlines()), flags[command])
        print(f"pyembed: {kind}: {line}", file=sys.stderr)

    try:
        from pyembed.cli import commands  # loads pandas, which --help need not wait for

        with warnings.catch_warnings():
            warnings.simplefilter("always", PyembedWarning)
            warnings.showwarning = lambda message, *_, **__: say("warning", message)
            getattr(commands, command)(options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, MissingExtraError, OSError) as error:
        say("error", error)
        return 1
    except ImportError as error:
        say("error", f"{error}. `pyembed doctor` gives the command that fixes that.")
        return 1
    except MemoryError:
        say("error", "Out of memory. Lower `dim` or `workers`, or raise `min_count`.")
        return 1
    except KeyboardInterrupt:
        print("pyembed: stopped", file=sys.stderr)
        return 130
    return 0


def _with_flags(message: str, flags: Collection[str]) -> str:
    """Call an argument such as `min_count` by its name on the command line."""

    def rename(found: re.Match[str]) -> str:
        flag = "--" + found[1].replace("_", "-")
        return flag if flag in flags else found[0]

    return re.sub(r"`(\w+)`", rename, message)
