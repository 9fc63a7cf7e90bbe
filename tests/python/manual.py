"""The blocks of the README and the manual, and how a shown output is compared with a run's."""

import re
import textwrap
from itertools import pairwise
from typing import NamedTuple

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(
    r"(?m)^(?:<!-- (?P<comment>.+) -->\n)?```(?P<language>\w*)\n(?P<text>(?s:.*?))^```$"
)
_NUMBER = re.compile(r"-?\d+\.(\d+)")
_WIDTH = 100


class Example(NamedTuple):
    page: str
    number: int
    language: str
    code: str
    excuse: bool  # whether a comment says why it cannot run
    shown: str | None = None
    is_part: bool = False  # whether only some paragraphs of the output are shown

    def __str__(self):
        return f"{self.page}-{self.language}-{self.number}"


def _blocks(page):
    """Yield each example with the match of its output: a plain block that comes next."""
    blocks = [*_BLOCK.finditer(page.read_text("utf-8")), None]
    for number, (block, after) in enumerate(pairwise(blocks), 1):
        if block["language"] in ("", "text"):
            continue
        excuse = (block["comment"] or "").startswith("not run: ")
        example = Example(page.name, number, block["language"], block["text"], excuse)
        if after and after["language"] in ("", "text"):
            is_part = after["comment"] == "part of the output"
            yield example._replace(shown=after["text"], is_part=is_part), after
        else:
            yield example, None


def examples(language=None):
    found = (example for page in PAGES for example, _ in _blocks(page))
    return [x for x in found if language is None or (x.language == language and not x.excuse)]


def as_shown(example, printed):
    """Long lines of prose are wrapped. A part keeps the paragraphs that start with its words."""
    lines = (x.rstrip() if "  " in x else textwrap.fill(x, _WIDTH) for x in printed.splitlines())
    paragraphs = "\n".join(lines).strip("\n").split("\n\n")
    if example.is_part:
        starts = [x.split()[:2] for x in example.shown.split("\n\n")]
        paragraphs = [x for x in paragraphs if x.split()[:2] in starts]
    return "\n\n".join(paragraphs) + "\n"


def rewrite(example, printed):
    page = next(x for x in PAGES if x.name == example.page)
    start, end = next(x.span("text") for own, x in _blocks(page) if own.number == example.number)
    text = page.read_text("utf-8")
    page.write_text(text[:start] + printed + text[end:], "utf-8")


def agree(shown, printed, is_trained):
    """Words and whole numbers must be the same, and so must decimals unless a model made them."""
    ours, theirs = shown.split(), printed.split()
    return len(ours) == len(theirs) and all(
        x == y or (is_trained and _are_close(x, y)) for x, y in zip(ours, theirs, strict=True)
    )


def _are_close(shown, printed):
    """Within 2%, or two units of the last decimal, of which at most the third counts."""
    if not ((one := _NUMBER.fullmatch(shown)) and (other := _NUMBER.fullmatch(printed))):
        return False
    unit = 10.0 ** -min(max(len(one[1]), len(other[1])), 3)
    return abs(float(shown) - float(printed)) <= max(2.001 * unit, 0.02 * abs(float(shown)))
