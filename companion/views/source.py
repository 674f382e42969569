"""The module's own source, as a card."""

import inspect
import re
from html import escape
from textwrap import dedent
from typing import Any

from companion.errors import SetupError
from companion.views.markup import BLUE, Card, band, frame

# Not Pygments: its colours suit one theme only, and its output changes between versions, which nbval would notice.
_PIECE = re.compile(
    r'(?P<remark>#.*|"""[\s\S]*?""")'
    r"""|(?P<string>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
    r"|\b(?P<keyword>and|as|break|class|continue|def|elif|else|except|finally|for|from|if|import|in|is|lambda|not|or"
    r"|raise|return|try|while|with|yield)\b|\w+|[\s\S]"
)
_LOOKS = {"remark": "opacity:0.75;font-style:italic", "keyword": f"color:{BLUE};font-weight:bold"}


def show_source(thing: Any) -> Card:
    """The source of a function, class or module, read from the file that really runs."""
    try:
        source = dedent(inspect.getsource(thing))
    except (TypeError, OSError):
        raise SetupError(
            "There is no source to show. Pass a function written in Python, with no () after it."
        ) from None
    title = band(thing.__name__) if inspect.ismodule(thing) else band(thing.__qualname__, f"in {thing.__module__}")
    style = "margin:6px 0;padding:0;border:0;background:none;color:inherit;font-size:0.88em;line-height:1.5"
    code = f'<pre style="{style};white-space:pre;overflow-x:auto">{_PIECE.sub(_styled, source.rstrip())}</pre>'
    return Card(frame(title, code), source)


def _styled(piece: re.Match[str]) -> str:
    look = _LOOKS.get(piece.lastgroup or "")
    return f'<span style="{look}">{escape(piece[0])}</span>' if look else escape(piece[0])
