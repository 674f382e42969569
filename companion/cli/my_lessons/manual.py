"""The manual, copied beside the lessons, since JupyterLab opens nothing outside its folder."""

import posixpath
import re
from pathlib import Path

from nbformat.v4 import new_markdown_cell, new_notebook

from companion.cli.exports import relink
from companion.cli.my_lessons.keeping import write_page
from companion.cli.my_lessons.practice import address_in_copy
from companion.cli.notebooks import PACKAGE

MANUAL = PACKAGE / "manual" if (PACKAGE / "manual").is_dir() else PACKAGE.parent / "docs"
"""Inside an installed package, or beside it in a checkout."""
_CODE_HEADING_OR_DOLLAR = re.compile(r"(?s:(`+).*?\1)|^##+ (?P<heading>.+)|\$", re.MULTILINE)


def pages() -> list[Path]:
    return sorted(MANUAL.glob("*.md"))


def title_of(markdown: str) -> str:
    return markdown.partition("\n")[0].lstrip("# ")


def copy_manual(folder: Path) -> None:
    if (folder / "docs").is_file():
        return
    for page in pages():
        text = new_markdown_cell(page.read_text(encoding="utf-8"))
        relink(new_notebook(cells=[text]), _address)
        write_page(folder / "docs" / page.name, _CODE_HEADING_OR_DOLLAR.sub(_for_jupyterlab, text.source), folder)


def _for_jupyterlab(piece: re.Match[str]) -> str:
    """It names a heading's anchor in its own way, and takes the text between two dollar signs for maths."""
    if piece["heading"]:
        anchor = re.sub(r"[^\w -]", "", piece["heading"].lower()).replace(" ", "-")
        return f'<span id="{anchor}"></span>\n\n{piece[0]}'
    return "<span>&#36;</span>" if piece[0] == "$" else piece[0]


def _address(link: str) -> str | None:
    address = address_in_copy("docs", link)
    return address and posixpath.relpath(address, "docs")
