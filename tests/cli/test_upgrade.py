"""Upgrades of a learner's copy, from made-up editions of a lesson and from the first release."""

import io
import json
import os
import subprocess
import sys
from zipfile import ZipFile

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from companion import RecordingError, run_agent
from companion.cli import main
from companion.cli.my_lessons.carry import carry_over
from companion.cli.my_lessons.cells import exercises_in, fingerprint
from companion.cli.my_lessons.practice import FIRST_RELEASE, practice_copy
from companion.cli.my_lessons.upgrade import bring_up_to_date
from companion.cli.notebooks import LESSONS, notebooks_in, read_notebook, write_notebook
from companion.exercises.exercise import find

STARTER = 'def double(n):\n    ...\n\n\ncheck("3.1", double)'
ANSWER = 'def double(n):\n    return 2 * n\n\n\ncheck("3.1", double)'
FIRST = ["# 03 · Old", "import re", "connect()", "# Exercise 3.1", STARTER, "# Recap"]
SECOND = ["# 03 · New", "# More prose", "import json", "connect()", "# Exercise 3.1, reworded"]
SECOND += [STARTER.replace("...", "return n"), "# Recap"]


def edition(sources):
    """Ids go by position, so one id names different cells in two editions."""
    cells = [new_markdown_cell(text) if text[0] == "#" else new_code_cell(text) for text in sources]
    for at, cell in enumerate(cells):
        cell.id = f"cell-{at}"
        cell.metadata.tags = ["exercise"] * ("check(" in cell.source)
    return new_notebook(cells=cells)


class Learner:
    def __init__(self, folder):
        self.lesson, self.copy = folder / "course" / "03_loop.ipynb", folder / "mine" / "03_loop.ipynb"
        self.kept = folder / "mine" / "before-upgrade"
        self.get(FIRST)

    def get(self, sources):
        write_notebook(edition(sources), self.lesson)
        return bring_up_to_date(self.copy, self.lesson)

    def edit(self, old, new=None, add=None):
        notebook = read_notebook(self.copy)
        at = [cell.source for cell in notebook.cells].index(old)
        notebook.cells[at].source = old if new is None else new
        notebook.cells[at + 1 : at + 1] = [] if add is None else [new_code_cell(add)]
        write_notebook(notebook, self.copy)

    @property
    def sources(self):
        notebook = read_notebook(self.copy)
        assert len({cell.id for cell in notebook.cells}) == len(notebook.cells)
        nbformat.validate(notebook)
        return [cell.source for cell in notebook.cells if cell.id != "upgrade-notice"]


@pytest.fixture
def learner(tmp_path):
    return Learner(tmp_path)


def test_a_lesson_that_was_only_run_is_refreshed(learner):
    notebook = read_notebook(learner.copy)
    notebook.cells[1].update(execution_count=1, outputs=[new_output("stream", text="Hello")])
    notebook.cells.append(new_code_cell())  # As Shift+Enter in the last cell adds.
    write_notebook(notebook, learner.copy)
    saved = learner.copy.read_bytes()
    assert learner.get(FIRST) is None and learner.copy.read_bytes() == saved
    assert learner.get(SECOND) is None and learner.sources == SECOND and not learner.kept.exists()


def test_an_answer_moves_to_the_new_lesson_and_the_old_file_is_kept_and_named(learner):
    learner.edit(STARTER, ANSWER)
    saved, when = learner.copy.read_bytes(), learner.copy.stat().st_mtime_ns
    assert learner.get(FIRST) is None and learner.copy.read_bytes() == saved
    assert "before-upgrade/03_loop.ipynb" in learner.get(SECOND)
    assert learner.sources == [*SECOND[:5], ANSWER, "# Recap"]
    assert "](before-upgrade/03_loop.ipynb)" in read_notebook(learner.copy).cells[1].source
    assert (learner.kept / "03_loop.ipynb").read_bytes() == saved and learner.copy.stat().st_mtime_ns == when
    assert learner.get(SECOND) is None


def test_the_old_file_says_that_the_lesson_has_changed_when_it_misses_a_recording(learner, monkeypatch):
    learner.edit(STARTER, ANSWER)
    learner.get(SECOND)
    monkeypatch.chdir(learner.kept)
    with pytest.raises(RecordingError, match="lesson has changed") as caught:
        run_agent("A question that only the old lesson asked", show=False)
    assert "connect(" not in str(caught.value)


def test_a_second_upgrade_keeps_both_old_files_and_all_the_work(learner):
    learner.edit(STARTER, ANSWER, add="double(4)")
    saved = learner.copy.read_bytes()
    learner.get(SECOND)
    assert "before-upgrade/03_loop-2.ipynb" in learner.get(FIRST)
    assert learner.sources == [*FIRST[:4], ANSWER, "double(4)", "# Recap"]
    assert (learner.kept / "03_loop.ipynb").read_bytes() == saved


@pytest.mark.parametrize(
    "answer", ["def double(n):\n    return n + n", 'check("3.1", lambda n: 2 * n)', "def double(n:\n  oops", "x = 1"]
)
def test_an_answer_is_carried_whatever_was_done_to_its_cell(learner, answer):
    learner.edit(STARTER, answer)
    learner.get(SECOND)
    assert answer in learner.sources


def test_a_helper_stays_above_the_answer_and_an_import_that_it_needs_comes_along(learner):
    helper = "%time pattern = 1\ndef digits(text):\n    return re.findall('[0-9]', text)"
    learner.edit("# Exercise 3.1", add=helper)
    learner.get(SECOND)
    brought, *rest = learner.sources[5:]
    assert brought.endswith("\nimport re") and rest == [helper, *SECOND[5:]]


def test_an_answer_in_a_new_cell_takes_the_place_of_the_starter_that_was_deleted(learner):
    learner.edit("# Exercise 3.1", add=ANSWER)
    learner.edit(STARTER, "")
    learner.get(SECOND)
    assert learner.sources == [*SECOND[:5], ANSWER, "# Recap"]


def test_a_helper_in_a_rewritten_cell_brings_what_it_uses_from_below(learner):
    learner.edit("import re", "import re\ndef times(n):\n    return FACTOR * n\nFACTOR = 1\nFACTOR += 1")
    learner.edit(STARTER, ANSWER.replace("2 * n", "times(n)"))
    for lesson in (SECOND, FIRST):
        learner.get(lesson)
        names = {"check": lambda *_: None}
        exec("\n".join(learner.sources[-3:]), names)
        assert names["double"](4) == 8


def test_an_edit_to_a_lessons_cell_stays_only_if_that_cell_has_not_changed(learner):
    learner.edit("connect()", 'connect("local")')
    learner.edit("import re", "import re  # my note")
    learner.get(SECOND)
    assert learner.sources == [text.replace("connect()", 'connect("local")') for text in SECOND]
    assert "my note" in (learner.kept / "03_loop.ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize("content", [b"damaged", nbformat.writes(edition(["my own notebook"])).encode()])
def test_a_file_that_is_no_copy_of_the_lesson_is_left_alone(learner, content):
    learner.copy.write_bytes(content)
    assert "left as it is" in learner.get(SECOND) and learner.copy.read_bytes() == content


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.permutations(SECOND), st.lists(st.integers(0, len(FIRST)), max_size=4))
def test_no_added_cell_and_no_cell_of_the_new_lesson_is_lost(order, places):
    old, new = edition(FIRST).cells, edition(order).cells
    copied = {cell.id: fingerprint(cell) for cell in old}
    added = [f"mine_{number} = 1" for number in range(len(places))]
    for place, source in zip(places, added, strict=True):
        old.insert(place, new_code_cell(source))
    merged = [cell.source for cell in carry_over(old, copied, new)]
    assert [source for source in merged if source not in added] == order
    assert sorted(merged) == sorted(order + added)


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    try:
        archive = subprocess.check_output(["git", "archive", "--format=zip", "9c4b0ec"], cwd=LESSONS.parent)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("The first release is in the git history, which this copy of the course lacks.")
    folder = tmp_path_factory.mktemp("first-release")
    ZipFile(io.BytesIO(archive)).extractall(folder)
    return folder


def test_the_note_of_the_first_release_is_true(first_release):
    assert json.loads(FIRST_RELEASE.read_text(encoding="utf-8")) == {
        lesson.name: {cell.id: fingerprint(cell) for cell in read_notebook(lesson).cells}
        for lesson in notebooks_in(first_release / "notebooks")
    }


def test_a_copy_made_by_the_first_release_is_upgraded_with_every_answer(first_release, tmp_path):
    command = [sys.executable, "-m", "companion", "lab", str(tmp_path), "--copy-only"]
    subprocess.run(command, cwd=first_release, env=os.environ | {"PYTHONPATH": str(first_release)}, check=True)
    untouched, *worked_in = notebooks_in(tmp_path)
    assert "copied" not in read_notebook(untouched).metadata.companion
    saved, answers = {}, {}
    for copy in worked_in:
        notebook = read_notebook(copy)
        for cell in notebook.cells:
            for number in exercises_in(cell):
                cell.source = answers[number] = find(number).solution_cell
        write_notebook(notebook, copy)
        saved[copy] = copy.read_bytes()

    assert main(["lab", str(tmp_path), "--copy-only"]) == 0
    assert [copy.name for copy in notebooks_in(tmp_path)] == [lesson.name for lesson in notebooks_in(LESSONS)]
    assert read_notebook(untouched) == practice_copy(LESSONS / untouched.name)
    for copy, content in saved.items():
        kept = tmp_path / "before-upgrade" / copy.name
        assert (kept if kept.exists() else copy).read_bytes() == content
        expected = [
            next((answers[number] for number in exercises_in(cell) if number in answers), cell.source)
            for cell in practice_copy(LESSONS / copy.name).cells
        ]
        assert [cell.source for cell in read_notebook(copy).cells if cell.id != "upgrade-notice"] == expected
