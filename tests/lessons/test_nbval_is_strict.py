"""The project's own pytest settings, on a lesson that has been tampered with."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from companion.cli.notebooks import choose_lessons, read_notebook, write_notebook

ROOT = Path(__file__).parents[2]


def untouched(cell):
    pass


def change_the_output(cell):
    cell.outputs[-1].data["text/plain"] = cell.outputs[-1].data["text/plain"].replace("13.05", "13.50")


def change_the_prompt(cell):
    cell.source = cell.source.replace("15%", "16%")


def clear(cell):
    cell.outputs, cell.execution_count = [], None


@pytest.mark.parametrize(
    ("tamper", "exit_code", "message"),
    [
        (untouched, 0, "2 passed"),
        (change_the_output, 1, "Cell outputs differ"),
        (change_the_prompt, 1, "has no recording"),
        (clear, 1, "saved without being run"),
    ],
)
def test_only_an_untouched_lesson_passes(tmp_path, tamper, exit_code, message):
    notebook = read_notebook(choose_lessons(["00"])[0])
    notebook.cells = notebook.cells[:3]
    tamper(notebook.cells[2])
    write_notebook(notebook, tmp_path / "lesson.ipynb")
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    command = [sys.executable, "-m", "pytest", "lesson.ipynb"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
    assert message in done.stdout
    assert done.returncode == exit_code
