"""A journal's table in each format. Every one has rules above, below and under the header."""

from __future__ import annotations

import html
import io
import re
from collections.abc import Callable, Iterable

from pyembed.report.journal import JournalTable

_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},  # which would belong to the line break before
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\u2212": "$-$"},
        "`": r"\textasciigrave{}",
    }
)
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|#&$~^@]")
# What XML cannot hold, and line breaks too, since a cell is one line.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_RULE = "1px solid"


def _lines(table: JournalTable, escaped: Callable[[str], str]) -> list[list[str]]:
    texts = [table.header, *([cell.text for cell in row] for row in table.rows)]
    return [[escaped(one_line(each)) for each in row] for row in texts]


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def as_latex(text: str) -> str:
    return one_line(text).translate(_LATEX)


def as_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def _note(table: JournalTable) -> str:
    return one_line(f"Note: {' '.join(table.notes)}") if table.notes else ""


def _file(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def latex(table: JournalTable) -> bytes:
    """It needs no package, so that it goes into any journal's template."""
    header, *rows = (" & ".join(x) + r" \\" for x in _lines(table, as_latex))
    title, note = as_latex(table.title), as_latex(_note(table))
    columns = "".join("r" if each else "l" for each in table.is_numeric)
    lines = [r"\begin{table}[htbp]", r"\centering", *[rf"\caption{{{title}}}"] * bool(title)]
    lines += [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
    lines += [
        r"\end{tabular}",
        *[rf"\par\smallskip\parbox{{\linewidth}}{{\small {note}}}"] * bool(note),
    ]
    return _file([*lines, r"\end{table}"])


def markdown(table: JournalTable) -> bytes:
    header, *rows = (f"| {' | '.join(row)} |" for row in _lines(table, as_markdown))
    rule = "|" + "".join("--:|" if each else ":--|" for each in table.is_numeric)
    above = [f"**{as_markdown(table.title)}**", ""] * bool(table.title)
    return _file(
        [*above, header, rule, *rows, *["", as_markdown(_note(table))] * bool(table.notes)]
    )


def web_page(table: JournalTable) -> bytes:
    sides = ["right" if each else "left" for each in table.is_numeric]

    def row_of(tag: str, texts: list[str]) -> str:
        cells = (f'<{tag} align="{x}">{text}</{tag}>' for x, text in zip(sides, texts, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    (header, *rows), title = _lines(table, html.escape), html.escape(table.title)
    return _file(
        [
            f'<!DOCTYPE html>\n<meta charset="utf-8">\n<title>{title or "Table"}</title>',
            "<style>body { max-width: 50em } td, th { padding: .1em .8em }</style>",
            f'<table style="border-collapse: collapse; border-block: {_RULE}">',
            f'<caption align="left">{title}</caption>',
            f'<thead style="border-bottom: {_RULE}">{row_of("th", header)}</thead>',
            *(row_of("td", row) for row in rows),
            f"</table>\n<p><small>{html.escape(_note(table))}</small></p>",
        ]
    )


def word(table: JournalTable) -> bytes:
    import docx
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    document, lines, is_numeric = docx.Document(), _lines(table, str), table.is_numeric
    if table.title:
        document.add_paragraph().add_run(one_line(table.title)).bold = True
    grid = document.add_table(len(lines), len(table.header))
    for number, (row, texts) in enumerate(zip(grid.rows, lines, strict=True)):
        edges = ["top"] * (number == 0) + ["bottom"] * (number in (0, len(lines) - 1))
        rules = "".join(f'<w:{edge} w:val="single" w:sz="6"/>' for edge in edges)
        for cell, text, is_right in zip(row.cells, texts, is_numeric, strict=True):
            cell.text = text
            cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_right else None
            borders = parse_xml(f"<w:tcBorders {nsdecls('w')}>{rules}</w:tcBorders>")
            cell._tc.get_or_add_tcPr().append(borders)  # python-docx has no call for them
    document.add_paragraph(_note(table))
    document.save(content := io.BytesIO())
    return content.getvalue()


def workbook(table: JournalTable) -> bytes:
    """A number keeps all its digits, and is shown as in the other formats."""
    import xlsxwriter

    options = {"nan_inf_to_errors": True, "in_memory": True}  # or it writes temporary files
    with xlsxwriter.Workbook(content := io.BytesIO(), options) as book:
        sheet, first = book.add_worksheet(), int(bool(table.title))
        if table.title:
            sheet.write_string(0, 0, table.title, book.add_format({"bold": True}))
        for at, (label, is_right) in enumerate(zip(table.header, table.is_numeric, strict=True)):
            style = {"top": 1, "bottom": 1, "align": "right" if is_right else "left"}
            sheet.write_string(first, at, label, book.add_format(style))
            longest = max([len(label), *(len(row[at].text) for row in table.rows)])
            sheet.set_column(at, at, min(longest + 2, 60))
        for number, row in enumerate(table.rows, 1):
            for at, cell in enumerate(row):
                style = {"bottom": int(number == len(table.rows))}
                if cell.number is None:
                    sheet.write_string(first + number, at, cell.text, book.add_format(style))
                else:
                    shown = book.add_format(style | {"num_format": _number_format(cell.text)})
                    sheet.write_number(first + number, at, cell.number, shown)
        sheet.write_string(first + len(table.rows) + 1, 0, _note(table))
    return content.getvalue()


def _number_format(text: str) -> str:
    if text.startswith("<"):
        return f'"{text}"'
    places = len(text.rstrip(")").partition(".")[2])
    plain = ("#,##0" if "," in text else "0") + f".{'0' * places}" * bool(places)
    return f"({plain})" if text.startswith("(") else plain


WRITERS: dict[str, Callable[[JournalTable], bytes]] = {
    ".tex": latex,
    ".docx": word,
    ".xlsx": workbook,
    ".md": markdown,
    ".html": web_page,
    ".htm": web_page,
}
