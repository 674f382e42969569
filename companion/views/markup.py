"""The few HTML pieces that every view is made of.

Styles are inline, because an untrusted notebook loses its <style> tags. Colours are see-through or
inherited, so that one card suits light and dark themes.
"""

from dataclasses import dataclass
from html import escape

from companion.text import printable

BLUE, GREEN, AMBER, RED, GREY = "#3b82d6", "#2e9e6b", "#d08a1d", "#d9534f", "#8a8f98"
TINT = "rgba(128,128,128,0.12)"
LONGEST_SHOWN = 6_000
"""Characters of one text in a card. The plain form, `print(run)`, always has all of it."""


@dataclass(repr=False)
class Card:
    """Something to display, as HTML where that works and as plain text elsewhere."""

    html: str
    plain: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return printable(self.plain)


def text(content: str, code: bool = False) -> str:
    """Anyone's text, as text: escaped, and inside <pre>, which maths typesetting leaves alone."""
    if len(content) > LONGEST_SHOWN:
        content = f"{content[:LONGEST_SHOWN]}\n[{len(content) - LONGEST_SHOWN:,} more characters. print() shows all.]"
    font = "font-family:monospace;font-size:0.95em" if code else "font-family:inherit;font-size:inherit"
    style = f"margin:0;padding:0;background:none;color:inherit;line-height:1.45;white-space:pre-wrap;{font}"
    return f'<pre style="{style};word-break:normal;overflow-wrap:anywhere">{escape(printable(content.strip()))}</pre>'


def row(label: str, content: str, colour: str = GREY, code: bool = False) -> str:
    """A labelled line of text. The label says what the colour only hints at."""
    return (
        f'<div style="display:flex;margin:4px 0;padding-left:8px;border-left:3px solid {colour}">'
        f'<b style="flex:none;width:6em;font-size:0.9em;line-height:1.6;opacity:0.8">{escape(label)}</b>'
        f'<div style="flex:1;min-width:0">{text(content, code)}</div></div>'
    )


def band(title: str, detail: str = "") -> str:
    return (
        f'<div style="margin:6px 0 4px;padding:3px 8px;border-radius:4px;background-color:{TINT}">'
        f'<b>{escape(title)}</b> <span style="opacity:0.8;font-size:0.9em">{escape(printable(detail))}</span></div>'
    )


def frame(*parts: str) -> str:
    style = "max-width:56em;padding:4px 10px;border:1px solid rgba(128,128,128,0.4);border-radius:6px;line-height:1.45"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(parts)}</div>'
