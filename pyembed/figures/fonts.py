"""Letters that a figure's font lacks."""

from __future__ import annotations

import re
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from pyembed._errors import quoted, warn

NO_FONT = "No installed font has"
# All but the Latin, Greek and Cyrillic scripts, punctuation and symbols.
_OTHER_SCRIPT = re.compile("[^\0-\u052f\u1e00-\u2bff]")


def has_other_scripts(figure: Figure) -> bool:
    return any(_OTHER_SCRIPT.search(text.get_text()) for text in figure.findobj(Text))


def cover_letters(figure: Figure) -> None:
    """Fall back on any installed font that has them, and warn of those that none has."""
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    letters = {x for text in texts for x in text.get_text() if x.isprintable()}
    if not (
        lacking := letters
        - _letters_in(font_manager.findfont(font_manager.FontProperties()), letters)
    ):
        return
    further = []
    for font in sorted(font_manager.fontManager.ttflist, key=lambda x: (x.name, x.fname)):
        # That font draws a placeholder for every character.
        if lacking and "Last Resort" not in font.name and (own := _letters_in(font.fname, lacking)):
            further.append(font.name)
            lacking -= own
    for text in texts:
        text.set_fontfamily([*text.get_fontfamily(), *further])
    if labels := [text.get_text() for text in texts if lacking & set(text.get_text())]:
        warn(
            f"{NO_FONT} all the letters of {quoted(dict.fromkeys(labels), 3)}, so the figure shows "
            "boxes for them. Install one, such as a Noto font for that script, and delete "
            "matplotlib's cached list of fonts. A report shows them without."
        )


def _letters_in(file: str, letters: set[str]) -> set[str]:
    with suppress(OSError, RuntimeError):  # a font that is gone or damaged has none
        font = font_manager.get_font(file)
        return {letter for letter in letters if font.get_char_index(ord(letter))}
    return set()
