"""Finding, reading, running and saving notebooks, for every command that does."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode

from companion.errors import SetupError

PACKAGE = Path(__file__).parent.parent
LESSONS = PACKAGE / "lessons" if (PACKAGE / "lessons").is_dir() else PACKAGE.parent / "notebooks"
"""The course's own lessons: inside an installed package, or beside it in a checkout."""
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def find_notebooks(paths: Iterable[Path]) -> list[Path]:
    """The given notebooks, and those in the given folders and below, without Jupyter's hidden copies."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise SetupError(f"There is no file or folder at {path}. Check the spelling, and quote a path with spaces.")
        inside = [
            notebook
            for notebook in sorted(path.rglob("*.ipynb"))
            if not any(part.startswith(".") for part in notebook.relative_to(path).parts)
        ]
        if path.is_dir() and not inside:
            raise SetupError(f"There are no notebooks in {path}. Give a .ipynb file, or a folder that holds some.")
        found += inside if path.is_dir() else [path]
    return list(dict.fromkeys(found))


def choose_lessons(words: Iterable[str], folder: Path = LESSONS) -> list[Path]:
    """Each word is a path, or the number (`03`) or name (`loop`, `03_loop`) of a lesson in `folder`. None means all."""
    lessons = sorted(folder.glob("[!.]*.ipynb"))
    chosen: dict[Path, Path] = {}
    for word in words:
        named = [lesson for lesson in lessons if word.lower().removesuffix(".ipynb") in _names_of(lesson)]
        if not named and not (word and Path(word).exists()):
            known = ", ".join(lesson.stem for lesson in lessons) or "none"
            raise SetupError(f"{word!r} is neither a lesson nor a path. The lessons in {folder} are: {known}.")
        is_path = Path(word).is_file() or not named
        chosen |= {path.resolve(): path for path in (find_notebooks([Path(word)]) if is_path else named)}
    if not (chosen or lessons):
        raise SetupError(f"There are no notebooks in {folder}. Give the path of a .ipynb file.")
    return list(chosen.values()) or lessons


def _names_of(lesson: Path) -> set[str]:
    number, _, name = lesson.stem.lower().partition("_")
    return {lesson.stem.lower(), number, number.removeprefix("0"), name} - {""}


def read_notebook(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except OSError:
        raise
    except Exception as error:  # nbformat raises many kinds for a damaged file.
        raise SetupError(f"{path} is not a readable notebook. Save or download it again as .ipynb.") from error
    return notebook


def write_notebook(notebook: NotebookNode, path: Path) -> None:
    """Replace the file in one step, so that an interrupt leaves the old one whole."""
    draft = path.with_name(f".{path.name}.tmp")
    draft.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    draft.replace(path)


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
