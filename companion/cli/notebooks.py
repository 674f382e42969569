"""Finding, reading, running and saving notebooks, for every command that does."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode

from companion.errors import SetupError
from companion.files import write_whole

PACKAGE = Path(__file__).parent.parent
LESSONS = PACKAGE / "lessons" if (PACKAGE / "lessons").is_dir() else PACKAGE.parent / "notebooks"
"""The course's own lessons: inside an installed package, or beside it in a checkout."""
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
LARGEST_MB = 200
_CELL_TYPES = ("code", "markdown", "raw")
_NOTEBOOK_NAME = re.compile(r"\.ipynb(\.txt|\.json)?$", re.IGNORECASE)  # Some browsers add to a download's name.


def find_notebooks(paths: Iterable[Path]) -> list[Path]:
    """The given notebooks, and those in the given folders and below, without Jupyter's hidden copies."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise SetupError(f"There is no file or folder at {path}. Check the spelling, and quote a path with spaces.")
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if _NOTEBOOK_NAME.search(file.name)
            and not file.is_dir()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        if path.is_dir() and not inside:
            raise SetupError(f"There are no notebooks in {path}. Give a .ipynb file, or a folder that holds some.")
        found += inside if path.is_dir() else [path]
    return _each_once(found)


def _each_once(paths: list[Path]) -> list[Path]:
    return list({path.parent.resolve() / path.name: path for path in paths}.values())


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.ipynb"))


def choose_lessons(words: Iterable[str]) -> list[Path]:
    """Each word is a path, or a lesson's number (`03`) or name (`loop`, `03_loop`). No words means every lesson."""
    lessons = notebooks_in(LESSONS)
    chosen: list[Path] = []
    for word in words:
        named = [lesson for lesson in lessons if word.lower().removesuffix(".ipynb") in _names_of(lesson)]
        if not named and not (word and Path(word).exists()):
            known = ", ".join(lesson.stem for lesson in lessons)
            raise SetupError(f"There is no lesson, file or folder called {word}. The lessons are: {known}.")
        chosen += named if named and not Path(word).is_file() else find_notebooks([Path(word)])
    return _each_once(chosen) or find_notebooks([LESSONS])


def _names_of(lesson: Path) -> set[str]:
    number, _, name = lesson.stem.lower().partition("_")
    return {lesson.stem.lower(), number, number.removeprefix("0"), name} - {""}


def read_notebook(path: Path) -> NotebookNode:
    """Forgives what Jupyter would open with a warning, such as a repeated cell id."""
    if path.stat().st_size > LARGEST_MB * 1_000_000:
        raise SetupError(f"{path} is over the limit of {LARGEST_MB} MB. Clear its outputs, and save it again.")
    content = path.read_bytes()
    try:
        notebook: NotebookNode = nbformat.convert(nbformat.reader.reads(content.decode("utf-8-sig")), 4)
        if not all(cell.cell_type in _CELL_TYPES and isinstance(cell.source, str) for cell in notebook.cells):
            raise ValueError("A cell has no known type, or no text.")
    except Exception as error:  # nbformat raises many kinds for a damaged file.
        cause = "is not UTF-8" if isinstance(error, UnicodeDecodeError) else "is not a readable notebook"
        raise SetupError(f"{path} {cause}. Save or download it again as .ipynb.") from error
    return notebook


def write_notebook(notebook: NotebookNode, path: Path) -> None:
    write_whole(path, nbformat.writes(notebook) + "\n")


def notebook_client(notebook: NotebookNode, folder: Path, **options: Any) -> NotebookClient:
    """A runner whose kernel is this very Python, whichever kernel the notebook names."""
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    settings = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True} | options
    client = NotebookClient(notebook, km=manager, resources={"metadata": {"path": str(folder)}}, **settings)
    client.owns_km = True  # So that it shuts the kernel down.
    return client


def for_reading(notebook: NotebookNode) -> NotebookNode:
    """Drop what only a running kernel can show, so that each widget's static form shows in its place."""
    notebook.metadata.pop("widgets", None)
    notebook.metadata["language_info"] = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)
    return notebook
