"""Follow docs/adding-a-lesson.md in a copy of the checkout, and run the tests that look at a lesson."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from nbformat.v4 import new_code_cell, new_markdown_cell

from companion.cli.notebooks import LESSONS, notebooks_in, read_notebook, write_notebook
from tests.support.server import Server, says

ROOT = Path(__file__).parents[1]
LAST = notebooks_in(LESSONS)[-1]
NUMBER = int(LAST.name[:2]) + 1
PAGE = re.sub(r"(?<!\d)20(?!\d)", str(NUMBER), (ROOT / "docs" / "adding-a-lesson.md").read_text(encoding="utf-8"))
PAGE = PAGE.replace("with_tone", f"with_tone_{NUMBER}")  # In case someone has added the example itself.


def on_the_page(pattern):
    return re.search(pattern, PAGE, re.DOTALL).groups()


def python(checkout, *words):
    environment = os.environ | {"PYTHONPATH": str(checkout), "COMPANION_REPLAY_ONLY": "0"}
    done = subprocess.run([sys.executable, "-m", *words], cwd=checkout, env=environment, capture_output=True)
    printed = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == 0, printed
    return printed


def follow_the_page(checkout):
    for name, content in re.findall(r"Save this as `(.+?)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL):
        (checkout / name).write_text(content, encoding="utf-8")

    model, new = on_the_page(r"Copy `(.+?)` to `(.+?)`")
    notebook = read_notebook(checkout / model)
    notebook.metadata.update(json.loads("{" + on_the_page(r"metadata to `(.+?)`")[0] + "}"))
    cells = []
    for kind, metadata, source in re.findall(r"^--- (\w+) (\{.*?\})\n(.*?)\n(?=--- |```)", PAGE, re.DOTALL | re.M):
        cells.append(
            {"code": new_code_cell, "markdown": new_markdown_cell}[kind](source, metadata=json.loads(metadata))
        )
    notebook.cells = [cells[0], notebook.cells[1], *cells[1:]]
    write_notebook(notebook, checkout / new)

    [command] = on_the_page(r"```\n(companion record .+?)\n")
    with Server(lambda _: says("It is Paris.")) as server:  # In place of a 2 GB model.
        python(checkout, *command.replace("--provider local", f"--base-url {server.url} --model SmolLM3-3B").split())

    to_lesson, from_readme = on_the_page(r"Add `(.+?)` to the last cell.*?`(.+?)`")
    before = read_notebook(checkout / "notebooks" / LAST.name)
    before.cells[-1].source += f"\n\n{to_lesson}"
    write_notebook(before, checkout / "notebooks" / LAST.name)
    with (checkout / "README.md").open("a", encoding="utf-8") as readme:
        readme.write(from_readme)
    return Path(new).stem


def test_the_lesson_on_the_page_passes_every_test_of_a_lesson(tmp_path):
    for name in ("companion", "docs", "notebooks", "tests"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("conftest.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    lesson = follow_the_page(tmp_path)
    places = ["tests/lessons", "tests/exercises", "tests/marking/test_check.py", "tests/test_docs.py", "notebooks"]
    about_it = f"{lesson} or {NUMBER}.1 or lists_every or every_prediction or in_order_with"
    printed = python(tmp_path, "pytest", *places, "-k", about_it, "-v")
    for test in ("as_many_calls", "run_again", "links_to_the_next", "a_starter_for_each", "equivalent", "Cell 3"):
        assert re.search(f"{test}.*PASSED", printed)
