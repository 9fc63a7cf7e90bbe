"""Texts that another program left markup, escapes or garbled letters in."""

from __future__ import annotations

import ast
import html
import re
import warnings
from contextlib import suppress
from typing import Any

from pyembed.reading.readers.markup import page_of, text_of_page

_BYTES = re.compile(r"""b(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")""")
# Not in a formula or a path, where \nu and C:\new are no escapes.
_ESCAPE, _NO_ESCAPE = (
    re.compile(r"\\(?:n|u[0-9a-f]{4}|x[89a-f][0-9a-f])"),
    re.compile(r"\\[^nrtux'\"\\/]|\$\\|\\\w+\{|\b[A-Z]:\\"),
)
# R on Windows writes <U+0416> or <d0><96>, and Excel _x000D_.
_CODE_POINT = re.compile(r"<U\+(000[0-9A-F]{5}|[0-9A-CEF][0-9A-F]{3})>|_x(00[01][0-9A-F])_")
_R_BYTES = re.compile(r"<[c-f][0-9a-f]>(?:<[89ab][0-9a-f]>)+")
# The bytes of a character in UTF-8, as Windows shows them.
_LATER_BYTE = "[\x80-\xbf\u0152-\u02dc\u2013-\u203a\u20ac\u2122]"
_GARBLED = re.compile(f"[\xc2-\xf0]{_LATER_BYTE}(?:(?<=[\xc2-\xdf].)|{_LATER_BYTE})")
_TAG = r"(?:\s+[\w:-]+=[^<>]*)?\s*/?>"
_HTML = re.compile(
    r"(?i)</?(?:[abipu]|[bht]r|div|span|em|strong|font|img|li|h[1-6]|t[dht]|blockquote|code|su[bp]"
    rf"|pre|body|small|center|o:p){_TAG}"
)
_NO_TAG = re.compile(rf"<(?!/?[A-Za-z]\w*(?::\w+)?{_TAG}|!)")


def mended(text: Any) -> Any:
    """The cheap tests come first, since nearly every text needs nothing."""
    if not isinstance(text, str):
        return text
    if text.startswith("b") and _BYTES.fullmatch(text):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            text = ast.literal_eval(text).decode()
    elif "\\" in text and _ESCAPE.search(text) and not _NO_ESCAPE.search(text):
        from ftfy.fixes import decode_escapes, fix_surrogates

        with suppress(UnicodeError):
            text = fix_surrogates(decode_escapes(text))
    if "<U+" in text or "_x00" in text:
        text = _CODE_POINT.sub(lambda found: chr(int(found[1] or found[2], 16)), text)
    if "><" in text:
        with suppress(UnicodeError):
            text = _R_BYTES.sub(lambda x: bytes.fromhex(re.sub("[<>]", "", x[0])).decode(), text)
    if "&lt;" in text and not _HTML.search(text) and _HTML.search(html.unescape(text)):
        text = html.unescape(text)
    if not text.isascii() and _GARBLED.search(text):
        from ftfy import fix_encoding

        text = "\n".join(fix_encoding(x) if _GARBLED.search(x) else x for x in text.split("\n"))
    if "<" in text and _HTML.search(text):
        with suppress(UnicodeError):  # broken characters are refused later, with their place
            text = text_of_page(page_of(_NO_TAG.sub("&lt;", text), "A text"))
    return "" if text in ("[deleted]", "[removed]") else text  # Reddit's marks for no text
