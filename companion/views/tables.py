"""Rows of values as a table."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from companion.errors import SetupError
from companion.views.markup import LINE, Card, inline, note, shortened

MOST_ROWS = 200
"""Rows in the HTML form. The text form has them all."""
WIDEST_PADDING = 60


def table(rows: Iterable[Mapping[Any, Any]]) -> Card:
    """A table with a row for each dict, and a column for each key."""
    rows = list(rows) if isinstance(rows, Iterable) else [rows]
    if not all(isinstance(entry, Mapping) for entry in rows):
        raise SetupError('table() takes a list of dicts, such as [{"turns": 3, "tokens": 410}].')
    keys = list(dict.fromkeys(key for entry in rows for key in entry))
    if not keys:
        return Card(note("(no rows)"), "(no rows)")
    numeric = [all(_is_number(entry[key]) for entry in rows if entry.get(key) is not None) for key in keys]
    head = [str(key) for key in keys]
    body = [[_written(entry.get(key, "")) for key in keys] for entry in rows]
    return Card(_html(head, body, numeric), _plain(head, body, numeric))


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _written(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1 else f"{round(value, 4):.15g}"
    return shortened(str(value))


def _html(head: list[str], body: list[list[str]], numeric: list[bool]) -> str:
    def line(tag: str, cells: list[str]) -> str:
        style = (
            f"padding:4px 10px;border-bottom:1px solid {LINE};vertical-align:top;white-space:pre-wrap;max-width:36em"
        )
        drawn = (
            f'<{tag} style="{style};text-align:{"right" if right else "left"}">{inline(cell)}</{tag}>'
            for cell, right in zip(cells, numeric, strict=True)
        )
        return f"<tr>{''.join(drawn)}</tr>"

    lines = "".join(line("td", cells) for cells in body[:MOST_ROWS])
    more = note(f"{len(body) - MOST_ROWS:,} more rows. print() shows them all.") if len(body) > MOST_ROWS else ""
    style = "margin:4px 0;border-collapse:collapse;table-layout:auto;font-size:inherit;color:inherit;line-height:1.4"
    return f'<table style="{style}"><thead>{line("th", head)}</thead><tbody>{lines}</tbody></table>{more}'


def _plain(head: list[str], body: list[list[str]], numeric: list[bool]) -> str:
    lines = [[" ".join(cell.split()) for cell in cells] for cells in [head, *body]]
    widths = [min(max(map(len, column)), WIDEST_PADDING) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(cells, widths, numeric, strict=True)
        ).rstrip()
        for cells in lines
    )
