"""An IPython extension that the lessons' kernel starts with, so that it can help before any cell has been run."""

import os
import re
from pathlib import Path
from typing import Any

from IPython.display import Markdown, display

from companion.errors import CompanionError, SetupError
from companion.text import one_line


def load_ipython_extension(shell: Any) -> None:
    shell.set_custom_exc((NameError,), _show_name_error)
    shell.events.register("post_run_cell", _link_to_the_manual)


def _show_name_error(shell: Any, kind: Any, error: NameError, traceback: Any, tb_offset: int | None = None) -> None:
    running = shell.get_parent().get("metadata", {}).get("cellId")
    notebook = Path(os.environ.get("JPY_SESSION_NAME", ""))
    if kind is NameError and error.name and (advice := what_to_run_first(error.name, notebook, running)):
        vars(error)["_render_traceback_"] = advice.splitlines  # IPython shows this in place of the frames.
    shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)


def what_to_run_first(name: str, notebook: Path, running: str | None) -> str | None:
    """None if no cell above makes `name`: then it is a slip, and Python's own message is the right one."""
    from companion.cli.my_lessons.cells import names_made, statements
    from companion.cli.notebooks import read_notebook

    try:
        cells = read_notebook(notebook).cells
    except (SetupError, OSError):
        return None
    for cell in cells:
        if cell.get("id") == running:
            break
        if name in names_made(statements(cell)):
            return (
                f"NameError: Python does not know `{name}` yet. It comes from the cell above that begins\n"
                f"    {one_line(cell.source.strip().splitlines()[0], 70)}\n"
                "Python starts afresh when you come back to a lesson, even though the old results still show.\n"
                "Click on this cell, choose Run > Run All Above Selected Cell, and then run this cell again."
            )
    return None


def _link_to_the_manual(result: Any) -> None:
    """An error is plain text, so a page that it names gets a link below it."""
    if isinstance(result.error_in_exec, CompanionError):
        named = dict.fromkeys(re.findall(r"\bdocs/[\w-]+\.md", str(result.error_in_exec)))
        if links := [f"[{page}]({page})" for page in named if Path(page).is_file()]:
            display(Markdown(f"Open {' or '.join(links)}."))
