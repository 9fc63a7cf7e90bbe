"""Texts that another program left markup, escapes or garbled letters in."""

from __future__ import annotations

import ast
import html
import quopri
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_plus

from pyembed._errors import InputError
from pyembed.reading.readers.markup import page_of, text_of_page

_BYTES = re.compile(r"""b(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")""")
# Not in a formula or a path, where \nu and C:\new are no escapes.
_ESCAPE = re.compile(r"\\(?:[nt]|u[0-9a-f]{4}|x[89a-f][0-9a-f])")
_NO_ESCAPE = re.compile(r"\\[^nrtux'\"\\/]|\$\\|\\\w+\{|\b[A-Z]:\\|\\t(?:imes|heta|au|o)\b")
# Prose has n=20 and 5%20, so an escape counts only beside a letter or another escape.
_PERCENT = re.compile(r"[A-Za-z]%(?:2[0-9A-F]|0[AD])|%[C-F][0-9A-F]%[89AB][0-9A-F]")
QUOTED_PRINTABLE = re.compile(
    r"(?m)\A(?!(?s:.*)(?:=(?![0-9A-F]{2}|\r?$)|[?&]\w+=(?!3D|\r?$)))"  # no plain =, as of a link
    r"(?s:.*?)(?:=[C-F][0-9A-F]=[89AB][0-9A-F]|=0D=0A"
    r"|[a-z]=(?:20|9[2-7]|[EF][0-9A-F])[a-z]|[a-z]{3}=E[0-9]\b|[.,]=20|^(?=.* ).{70,75}=\r?\n\S)"
)
_BB_NAME = "(?:[bius]|url|img|quote|code|colou?r|size|font|list|center|spoiler|email|youtube)"
BBCODE_END = re.compile(rf"(?i)\[/{_BB_NAME}(?::\w+)?\]")  # prose has [b], but never closes it
_BBCODE = re.compile(rf"(?i)\[/?{_BB_NAME}(?:(?:[=:]| \w+=)[^][\n]*)?\]")
WIKI_MARKUP = re.compile(r"\A(?=(?s:.*)\[\[[^][\n]+\]\])(?s:.*?)(?:\{\{[^{}]+[|}]|<ref[ >]|'''\w)")
WIKI_ADVICE = "Convert it to plain text, as with mwparserfromhell"
WORDS_WITH_TAGS = re.compile(r"(?<!\S)(?:[^\s/]+/[^\s/\d]{1,8} +){5}[^\s/]+/[^\s/\d]{1,8}(?!\S)")
_MARKDOWN_LINK = re.compile(r'\[([^][]*)\]\((?=#|[^\s()]*(?:/|\.[a-z]{2}))[^\s()]+(?: "[^"]*")?\)')
# How R and pandas write a cell that holds several texts.
_STRING = re.compile(r"""u?(["'])((?:(?!\1)[^\\]|\\.)*)\1""")
_VECTOR = re.compile(rf"(?:c\(|\[)(?:(?:{_STRING.pattern}|NA),?\s*)+[])]")
_RECORD = re.compile(r"""(?s)\[?\{\s*["']\w+["']\s*:.*\}\]?|<(?!s>)(\w+)[ >].*</\1>|<\?xml.*>""")
# What Reddit, pandas, R, databases and Excel leave where there is no text.
_NO_TEXT = {
    *("[deleted]", "[removed]", "nan", "NaN", "character(0)", "NULL", "\\N"),
    *("#NAME?", "#VALUE!", "#REF!"),
}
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


def mended(text: Any, place: Callable[[int], str], row: int) -> Any:
    """The cheap tests come first, since nearly every text needs nothing."""
    if not isinstance(text, str):
        return text
    whole = text.strip()
    if whole.startswith("{\\rtf"):
        raise InputError(f"{place(row)} is RTF. Convert it to plain text, as with striprtf.")
    if "[[" in text and WIKI_MARKUP.match(text):
        raise InputError(f"{place(row)} has a wiki's markup. {WIKI_ADVICE}.")
    if whole.startswith(("{", "[{", "<")) and _RECORD.fullmatch(whole) and not _HTML.search(text):
        raise InputError(
            f"{place(row)} is a record in JSON or XML. Give only the field that holds its text, "
            "or set `clean` to false to take all of it for words."
        )
    if "/" in whole[:30] and WORDS_WITH_TAGS.match(whole):
        raise InputError(
            f"{place(row)} has words with their tags, as in the/DT. Remove the tags, or set "
            "`clean` to false to take them for words."
        )
    if whole.startswith(("c(", "[")) and _VECTOR.fullmatch(whole):
        text = "\n".join(re.sub(r"""\\(["'])""", r"\1", x) for _, x in _STRING.findall(text))
    if whole.startswith("<![CDATA["):
        text = whole.removeprefix("<![CDATA[").removesuffix("]]>")
    if whole.startswith("b") and _BYTES.fullmatch(whole):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            text = ast.literal_eval(whole).decode()
    elif "\\" in text and _ESCAPE.search(text) and not _NO_ESCAPE.search(text):
        from ftfy.fixes import decode_escapes, fix_surrogates

        with suppress(UnicodeError):
            text = fix_surrogates(decode_escapes(text))
    if "=" in text and text.isascii() and QUOTED_PRINTABLE.match(text):
        import ftfy.bad_codecs  # noqa: F401

        text = quopri.decodestring(text.encode()).decode("sloppy-windows-1252")  # UTF-8: below
    if "%" in text and _PERCENT.search(text):
        text = re.sub(r"\S+", _unquoted, text)
    if "[/" in text and BBCODE_END.search(text):
        text = _BBCODE.sub(" ", text)
    text = without_link_targets(text)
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
    return "" if whole in _NO_TEXT else text


def without_link_targets(text: str) -> str:
    return _MARKDOWN_LINK.sub(r"\1", text) if "](" in text else text


def _unquoted(word: re.Match[str]) -> str:
    is_link = "/" in word[0] or "www." in word[0]
    return unquote_plus(word[0]) if _PERCENT.search(word[0]) and not is_link else word[0]
