"""`companion slides`: a reveal.js deck from each lesson's own cells and saved outputs."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from urllib.parse import quote

from nbconvert import SlidesExporter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook, upgrade
from pygments.formatters import HtmlFormatter
from traitlets.config import Config

from companion.cli import exports
from companion.cli.folders import make_folder
from companion.cli.notebooks import for_reading, read_notebook, write_whole
from companion.errors import SetupError
from companion.text import say

MARK = "companion slides"
DECK = Path(__file__).parent / "deck"
SHOWN = ["text/html", "text/markdown", "image/svg+xml", "image/png", "image/jpeg", "text/plain"]
"""The forms of an output that need no kernel and no network, best first."""


def configure(parser: ArgumentParser) -> None:
    exports.add_arguments(parser)
    parser.epilog = "Nothing is run. Each deck is one file that needs no network. Space moves on; S opens the notes."


def run(args: Namespace) -> int:
    targets = exports.plan(args.lessons, args.out, ".html", MARK)
    make_folder(args.out)
    decks = {lesson.name: quote(target.name) for target, lesson in targets.items()}
    exporter = SlidesExporter(
        template_file="deck.html.j2",
        extra_template_paths=[str(DECK)],
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
        config=Config({"NbConvertBase": {"display_data_priority": SHOWN}}),
    )
    shared = {
        "mark": MARK,
        "code_colours": "\n".join(HtmlFormatter(style="default").get_token_style_defs(".highlight")),
        "licence": (DECK / "reveal" / "LICENSE").read_text(encoding="utf-8"),
    }
    for number, (target, lesson) in enumerate(targets.items(), 1):
        notebook = for_reading(upgrade(read_notebook(lesson)))
        exports.relink(notebook, decks.get)
        cells = slide_cells(notebook)
        if all(cell.metadata.slideshow.slide_type in ("skip", "notes") for cell in cells):
            raise SetupError(f"{lesson} has no cells to show. Add some, or leave it out.")
        title = re.match(r"# (.+)", cells[0].source)
        resources = shared | {"title": title[1] if title else lesson.stem}
        html, _ = exporter.from_notebook_node(new_notebook(cells=cells, metadata=notebook.metadata), resources)
        write_whole(target, html)
        say(f"[{number}/{len(targets)}] {target}")
    say("Open a deck in a browser. Space moves on, and S opens the speaker's notes.")
    return 0


def slide_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Each section starts a slide and brings its notes. deck/paginate.js cuts it into as many as it needs."""
    cells = []
    for cell in notebook.cells:
        if exports.is_setup(cell) or not cell.source.strip():
            continue
        starts_section = cell.cell_type == "markdown" and re.match(r"\s*##? ", cell.source)
        chosen = cell.metadata.get("slideshow", {}).get("slide_type")  # In JupyterLab's property inspector.
        cell.metadata["slideshow"] = {"slide_type": chosen or ("slide" if starts_section else "-")}
        cells.append(cell)
        if notes := cell.metadata.get("teacher_notes"):
            text = "\n\n".join(map(str, notes)) if isinstance(notes, list) else str(notes)
            as_notes = {"slideshow": {"slide_type": "notes"}}
            cells.append(new_markdown_cell(text, id=f"notes-{len(cells)}", metadata=as_notes))
    return cells
