"""A lesson as the learner gets it: with its figures and no results, and a note of the cells that were copied."""

import json
import posixpath
from pathlib import Path

from nbformat import NotebookNode

from companion.cli.exports import relink
from companion.cli.my_lessons.cells import fingerprint
from companion.cli.notebooks import read_notebook

FIRST_RELEASE = Path(__file__).with_name("first_release.json")
"""The same note for each lesson of the first release, whose copies hold none."""


def practice_copy(lesson: Path) -> NotebookNode:
    notebook = read_notebook(lesson)
    relink(notebook, lambda link: address_in_copy("notebooks", link))
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.execution_count = None
            cell.outputs = [output for output in cell.outputs if _is_diagram(output)]
    notebook.metadata.setdefault("companion", {})["copied"] = [[cell.id, fingerprint(cell)] for cell in notebook.cells]
    return notebook


def copied_cells(notebook: NotebookNode, name: str) -> dict[str, str]:
    """The id and fingerprint of each cell that this notebook began with, in order. Empty if it is no copy."""
    if noted := notebook.metadata.get("companion", {}).get("copied"):
        return dict(noted)
    released: dict[str, str] = json.loads(FIRST_RELEASE.read_text(encoding="utf-8")).get(name, {})
    return released if any(fingerprint(cell) in released.values() for cell in notebook.cells) else {}


def address_in_copy(folder: str, link: str) -> str | None:
    """Where a link in the course's `folder` leads, from the top of the learner's. None if that file is not copied."""
    top, _, rest = posixpath.normpath(f"{folder}/{link}").partition("/")
    return {"notebooks": rest, "docs": f"docs/{rest}"}.get(top) if rest else None


def _is_diagram(output: NotebookNode) -> bool:
    """A diagram is an image and a hidden line, which both carry its alt text. A plot is a result."""
    data = output.get("data", {})
    if "image/png" in data:
        return bool(data.get("text/plain", "").startswith("Diagram. "))
    return '">Diagram. ' in data.get("text/html", "")
