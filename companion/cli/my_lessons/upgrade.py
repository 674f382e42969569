"""Bringing the learner's copy of a lesson up to date."""

import os
from pathlib import Path
from urllib.parse import quote

from nbformat.v4 import new_markdown_cell

from companion.cli.my_lessons.carry import carry_over
from companion.cli.my_lessons.cells import fingerprint
from companion.cli.my_lessons.keeping import keep
from companion.cli.my_lessons.practice import copied_cells, practice_copy
from companion.cli.notebooks import read_notebook, write_notebook
from companion.errors import SetupError

NOTICE = "upgrade-notice"


def bring_up_to_date(copy: Path, lesson: Path) -> str | None:
    """Make `copy`, or upgrade it. Returns what the learner should be told, if anything."""
    new = practice_copy(lesson)
    if not os.path.lexists(copy):
        write_notebook(new, copy)
        return None
    if copy.is_symlink() or not copy.is_file():
        return None
    try:
        old = read_notebook(copy)
    except SetupError:
        return f"{copy.name} cannot be read, and is left as it is. For a fresh one, rename it and run this again."
    copied, latest = copied_cells(old, copy.name), copied_cells(new, copy.name)
    if not copied:
        return f"{copy.name} is not a copy of that lesson, and is left as it is. To get the lesson, rename yours."

    cells = [cell for cell in old.cells if cell.source.strip() and cell.get("id") != NOTICE]
    is_worked_in = [fingerprint(cell) for cell in cells] != list(copied.values())
    has_the_courses_results = "copied" not in old.metadata.get("companion", {})
    if list(copied.values()) == list(latest.values()) and (is_worked_in or not has_the_courses_results):
        return None
    told, saved = None, copy.stat()
    if is_worked_in:
        kept = keep(copy, copy.parent).relative_to(copy.parent).as_posix()
        new.cells = carry_over(cells, copied, new.cells)
        new.cells.insert(1, new_markdown_cell(_notice(kept), id=NOTICE))
        told = f"{copy.name} has changed. Your answers are in the new one, and your old file is kept as {kept}"
    write_notebook(new, copy)
    os.utime(copy, ns=(saved.st_atime_ns, saved.st_mtime_ns))  # The course home carries on from the last one saved.
    return told


def _notice(kept: str) -> str:
    return (
        "> **This lesson has changed since you worked in it.** Your answers and the cells that you added are below. "
        "Run them again, since a check may have changed too. An edit to a cell that has since been rewritten is "
        f"only in your old file, which is kept whole as [{kept}]({quote(kept)})."
    )
