"""Keeping users' and models' text as text."""

import html
import re
import textwrap

from kcdash.words import shorten

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit finds links, icons and emoji after escapes are undone, so their markers are broken too.
_LATE_MARKERS = re.compile(r"(:(?=\S)|@|(?<=www)(?=\.))", re.IGNORECASE)


def literal(text: object) -> str:
    """For anything that Streamlit reads as Markdown: labels, captions, alerts, toasts, headings."""
    one_line = " ".join(str(text).split())
    return _PUNCTUATION.sub(r"\\\1", _LATE_MARKERS.sub("\\1\u2060", one_line))


def chart_text(text: object, *, longest: int = 200, wrap: int | None = None) -> str:
    """For Plotly labels and hovers, which read HTML tags and `$` formulas."""
    line = shorten(str(text), longest)
    lines = textwrap.wrap(line, wrap) if wrap else [line]
    return "<br>".join(html.escape(part, quote=False).replace("$", "&#36;") for part in lines)
