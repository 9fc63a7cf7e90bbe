"""The methods paragraph as a file, with its references."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pyembed._errors import InputError
from pyembed._files import PathLike, replacing, writable
from pyembed.report.bibliography import Entry, add_entries
from pyembed.report.methods import methods_paragraph
from pyembed.report.references import works_cited
from pyembed.report.table_formats import as_latex, as_markdown, one_line
from pyembed.report.text import require_trend
from pyembed.trend.data import AnswerData, TrendData

_ESCAPES: dict[str, Callable[[str], str]] = {
    ".docx": one_line,
    ".txt": str,
    ".md": as_markdown,
    ".tex": as_latex,
}
_SOFTWARE = """@manual{{pyembed,
  author = {{{{The pyembed authors}}}},
  title = {{{{pyembed: Fast word embeddings, and bias over time with intervals}}}},
  note = {{Version {version}}},
}}
"""


def write_methods(
    trend: TrendData | AnswerData,
    path: PathLike,
    *,
    groups: Sequence[str] | None = None,
    bibliography: PathLike | None = None,
    estimates: Mapping[str, Any] | None = None,
) -> None:
    """Write a trend's `methods_paragraph`, followed by the works that it cites.

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
    >>> pe.write_methods(trend, "methods.tex", bibliography="paper.bib")

    Parameters
    ----------
    trend, groups, estimates
        As in `methods_paragraph`.
    path : str or path
        A file that ends in .docx, .tex, .md or .txt.
    bibliography : str or path, optional
        A .bib file, to which those works are added unless it has them. Its own entries stay as they
        are, and where one has the same key, ours ends in -pyembed. A .tex paragraph then cites the
        works with natbib's commands, and does not list them itself.

    See Also
    --------
    methods_paragraph, write_table
    """
    if (suffix := writable(path).suffix.lower()) not in _ESCAPES:
        raise InputError(f"Cannot write the methods as {path}. End it in .docx, .tex, .md or .txt.")
    if bibliography is not None and writable(bibliography).suffix.lower() != ".bib":
        raise InputError(f"`bibliography` must end in .bib, but it is {bibliography}.")
    paragraph = methods_paragraph(trend, groups, estimates=estimates)
    settings = require_trend(trend.trend if isinstance(trend, AnswerData) else trend).settings
    works = works_cited(paragraph)
    parts = list(map(_ESCAPES[suffix], [paragraph, "References", *(x.reference for x in works)]))
    if bibliography is not None:
        entries = [Entry(x.key, [x.fields["title"]], x.bibtex) for x in works]
        marks = "pyembed", f"Version {settings['version']}"
        entries.append(Entry("pyembed", marks, _SOFTWARE.format(**settings)))
        keys = add_entries(writable(bibliography), entries)
        if suffix == ".tex":
            del parts[1:]
            for work in works:
                parts[0] = parts[0].replace(work.citation, rf"\citealp{{{keys[work.key]}}}")
    with replacing(path) as stream:
        stream.write(_in_word(parts) if suffix == ".docx" else "\n\n".join(parts).encode() + b"\n")


def _in_word(paragraphs: list[str]) -> bytes:
    import docx

    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(content := io.BytesIO())
    return content.getvalue()
