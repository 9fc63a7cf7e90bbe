"""Results as a notebook shows them."""

from __future__ import annotations

import html
from collections.abc import Iterable

import pandas as pd

from pyembed.report import text
from pyembed.trend.data import TrendData


def shown(parts: Iterable[str | pd.DataFrame]) -> str:
    """Paragraphs and tables. The classes keep dollar signs from turning into mathematics."""
    pieces = (
        f"<p>{html.escape(part)}</p>"
        if isinstance(part, str)
        else text.in_reading_order(part).to_html(
            max_rows=text.MOST_ROWS, border=0, **text.formats_for(part)
        )
        for part in parts
    )
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(pieces)}</div>'


def trend_shown(trend: TrendData) -> str:
    conclusions = [part for pair in text.conclusions(trend) for part in pair]
    table = text.by_list(trend.table)
    return shown([*text.heading(trend), table, *conclusions, *text.footnotes(trend)])
