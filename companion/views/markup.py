"""The few HTML pieces that every view is made of.

Styles are inline, because an untrusted notebook loses its <style> tags. Colours are see-through or
inherited, so that one card suits light and dark themes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import TypeVar

from companion.text import clean, printable

T = TypeVar("T")

BLUE, GREEN, AMBER, RED, GREY = "#3b82d6", "#2e9e6b", "#d08a1d", "#d9534f", "#8a8f98"
TINT, LINE = "rgba(128,128,128,0.12)", "rgba(128,128,128,0.4)"
COLUMN = "24em"
"""The narrowest that a column gets before it moves below its neighbour."""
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
        return printable(clean(self.plain))


def shortened(content: str) -> str:
    more = len(content) - LONGEST_SHOWN
    return content if more <= 0 else f"{content[:LONGEST_SHOWN]}\n[{more:,} more characters are not shown here.]"


def inline(content: str) -> str:
    """Anyone's text, as text. Maths typesetting never looks across a tag, so each delimiter gets its own."""
    safe = escape(printable(clean(shortened(content))))
    return safe.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def text(content: str, code: bool = False) -> str:
    """Anyone's text, with its line breaks: escaped, and inside <pre>, which maths typesetting leaves alone."""
    font = "font-family:monospace;font-size:0.95em" if code else "font-family:inherit;font-size:inherit"
    style = f"margin:0;padding:0;border:0;background:none;color:inherit;line-height:1.45;white-space:pre-wrap;{font}"
    safe = escape(printable(clean(shortened(content.strip()))))
    return f'<pre style="{style};word-break:normal;word-wrap:break-word">{safe}</pre>'


def row(label: str, content: str, colour: str = GREY, code: bool = False) -> str:
    """A labelled line of text. The label says what the colour only hints at."""
    return (
        f'<div style="display:flex;margin:4px 0;padding-left:8px;border-left:3px solid {colour}">'
        f'<b style="width:6.6em;min-width:6.6em;font-size:0.9em;line-height:1.6;opacity:0.8">{inline(label)}</b>'
        f'<div style="width:100%;min-width:0">{text(content, code)}</div></div>'
    )


def band(title: str, detail: str = "") -> str:
    return (
        f'<div style="margin:6px 0 4px;padding:3px 8px;border-radius:4px;background-color:{TINT}">'
        f'<b>{inline(title)}</b> <span style="opacity:0.8;font-size:0.9em">{inline(detail)}</span></div>'
    )


def note(content: str) -> str:
    return f'<div style="margin:4px 0;font-size:0.9em;opacity:0.8">{inline(content)}</div>'


def invitation(to_do: str) -> str:
    """What a widget's static form cannot do. A slide leaves the line out, since nobody can run a cell there."""
    return f'<div class="notebook-only">{note(f"Run the lesson as far as this cell to {to_do}.")}</div>'


def folded(summary: str, html: str) -> str:
    return f'<details style="margin:4px 0"><summary style="cursor:pointer">{inline(summary)}</summary>{html}</details>'


def columns(*parts: str) -> str:
    """Side by side where there is room, and one below the other where there is not."""
    cells = (f'<div style="width:{COLUMN};flex-grow:1;min-width:0">{part}</div>' for part in parts)
    return f'<div style="display:flex;flex-wrap:wrap;column-gap:16px">{"".join(cells)}</div>'


def both_ends(items: Sequence[T], each_end: int, draw: Callable[[T], str], advice: str) -> str:
    """Draw a list, but of a long one only the start and the end, so that a page stays quick."""
    left_out = len(items) - 2 * each_end
    if left_out <= 0:
        return "".join(map(draw, items))
    gap = band(f"{left_out:,} more", advice)
    return "".join([*map(draw, items[:each_end]), gap, *map(draw, items[-each_end:])])


def frame(*parts: str) -> str:
    style = f"max-width:60em;padding:4px 10px;border:1px solid {LINE};border-radius:6px;line-height:1.45"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(parts)}</div>'
