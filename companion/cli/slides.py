"""`companion slides`: a reveal.js deck from each lesson's own cells and saved outputs."""

import base64
import hashlib
import mimetypes
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from urllib.parse import quote, unquote

from bs4 import BeautifulSoup
from nbconvert import SlidesExporter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook, upgrade
from pygments.formatters import HtmlFormatter
from traitlets.config import Config

from companion.cli import exports
from companion.cli.folders import make_folder
from companion.cli.notebooks import for_reading, read_notebook
from companion.errors import SetupError
from companion.files import write_whole
from companion.text import say

MARK = "companion slides"
DECK = Path(__file__).parent / "deck"
SHOWN = ["text/html", "text/markdown", "image/svg+xml", "image/png", "image/jpeg", "text/plain"]
"""The forms of an output that need no kernel and no network, best first."""
_ONLY_SHOWS = re.compile(r"""(diagram|predict)\(["'][\w.]+["']\)""")  # Its output says all that there is to say.
_SIGNED = f"<!-- {MARK} "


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
    edited = [target for target in targets if target.exists() and not is_as_written(target)]
    for number, (target, lesson) in enumerate(targets.items(), 1):
        if target in edited:
            say(f"[{number}/{len(targets)}] {target} may hold your own changes. Rename or delete it to get a new one.")
            continue
        notebook = for_reading(upgrade(read_notebook(lesson)))
        exports.relink(notebook, decks.get)
        cells = slide_cells(notebook)
        if all(cell.metadata.slideshow.slide_type == "notes" for cell in cells):
            raise SetupError(f"{lesson} has no cells to show. Add some, or leave it out.")
        title = re.match(r"# (.+)", cells[0].source)
        resources = shared | {"title": title[1] if title else lesson.stem}
        html, _ = exporter.from_notebook_node(new_notebook(cells=cells, metadata=notebook.metadata), resources)
        html = for_a_room(html, lesson)
        write_whole(target, html + fingerprint(html))
        say(f"[{number}/{len(targets)}] {target}")
    say("Open a deck in a browser. Space moves on, and S opens the speaker's notes.")
    return 1 if edited else 0


def fingerprint(html: str) -> str:
    return f"{_SIGNED}{hashlib.sha256(html.encode('utf-8', 'replace')).hexdigest()} -->\n"


def is_as_written(deck: Path) -> bool:
    text = deck.read_text(encoding="utf-8", errors="replace")
    html = text.rpartition(_SIGNED)[0]
    return text == html + fingerprint(html)


def slide_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Each section starts a slide, and each cell is followed by its notes. deck/paginate.js does the rest."""
    cells, starts_section = [], False
    for cell in notebook.cells:
        starts_section |= cell.cell_type == "markdown" and bool(re.match(r"\s*##? ", cell.source))
        chosen = cell.metadata.get("slideshow", {}).get("slide_type")  # In JupyterLab's property inspector.
        if chosen == "skip" or exports.is_setup(cell) or not cell.source.strip():
            continue
        cell.metadata["slideshow"] = {"slide_type": "slide" if starts_section and chosen != "notes" else chosen or "-"}
        starts_section &= chosen == "notes"
        if cell.cell_type == "code" and "exercise" in cell.metadata.get("tags", []):
            cell.outputs = []  # It only tells the reader to fill in the starter.
        if cell.get("outputs") and _ONLY_SHOWS.fullmatch(cell.source.strip()):
            cell.metadata["transient"] = {"remove_source": True}
        cells.append(cell)
        if notes := cell.metadata.get("teacher_notes"):
            text = "\n\n".join(map(str, notes)) if isinstance(notes, list) else str(notes)
            as_notes = {"slideshow": {"slide_type": "notes"}}
            cells.append(new_markdown_cell(text, id=f"notes-{len(cells)}", metadata=as_notes))
    return cells


def for_a_room(html: str, lesson: Path) -> str:
    """Without the words that are only for the notebook, and with each picture inside the file."""
    deck = BeautifulSoup(html, "html.parser")
    for words in deck.select(".notebook-only"):
        words.extract()
    for picture in deck.select("img[src]:not([src^='data:'])"):
        address = str(picture["src"])
        file, kind = lesson.parent / unquote(re.split("[?#]", address)[0]), mimetypes.guess_type(address)[0] or ""
        if re.match("(https?:)?//", address):
            say(f"{lesson.name}: {address} will show only with a network. Save the picture beside the notebook.")
        elif kind.startswith("image/") and file.is_file():
            picture["src"] = f"data:{kind};base64,{base64.b64encode(file.read_bytes()).decode()}"
        else:
            say(f"{lesson.name}: there is no picture at {file}, so the deck has only its name.")
            picture.replace_with(f"[{picture.get('alt') or 'picture'}: {address}]")
    return str(deck).replace("\r", "")
