"""The course home, the manual beside it, and the advice for a cell that is run too early."""

import os
import re
from urllib.parse import unquote

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from companion.cli.exports import CODE_OR_LINK
from companion.cli.lab import prepare
from companion.cli.my_lessons.advice import what_to_run_first
from companion.cli.my_lessons.cells import exercises_in
from companion.cli.notebooks import notebooks_in, read_notebook, write_notebook
from companion.exercises import EXERCISES, check, hint
from tests.exercises.cells import pasted


@pytest.fixture
def mine(tmp_path):
    prepare(tmp_path)
    return tmp_path


def home(folder):
    return prepare(folder).read_text(encoding="utf-8")


def save_cards(copy, when, cards):
    notebook = read_notebook(copy)
    for cell in notebook.cells:
        for number in exercises_in(cell).keys() & cards.keys():
            cell.update(execution_count=1, outputs=[new_output("display_data", {"text/html": cards[number].html})])
    write_notebook(notebook, copy)
    os.utime(copy, (when, when))


def solved(*numbers):
    return {number: check(number, pasted(number)) for number in numbers}


def test_a_new_learner_has_everything_to_do(mine):
    page = home(mine)
    assert "[Start: 00 · Start here](00_start_here.ipynb)" in page and "✓" not in page
    lessons = [int(copy.name[:2]) for copy in notebooks_in(mine)]
    numbers = [number for number, exercise in EXERCISES.items() if exercise.lesson in lessons]
    assert f"0 of {len(numbers)} exercises" in page and all(f"[{number}](" in page for number in numbers)


def test_it_shows_saved_verdicts_and_carries_on_from_the_lesson_saved_last(mine):
    save_cards(mine / "08_tools.ipynb", 1000, solved("8.1"))
    wrong = check("3.2", lambda *_: "<b>✓ Right</b>")
    save_cards(mine / "03_loop.ipynb", 2000, solved("3.1") | {"3.2": wrong, "3.3": hint("3.3")})
    page = home(mine)
    assert "Your progress: 2 of" in page
    assert re.search(r"\| ✓ 3\.1 \| \[3\.2\]\(\S+\) \(tried\), \[3\.3\]\(\S+\)(?! \(tried)", page)
    target = re.search(r"\[Carry on: 03 · The loop, exercise 3\.2\]\(03_loop\.ipynb#cell-id=(.+?)\)", page)[1]
    assert "Exercise 3.2" in next(c.source for c in read_notebook(mine / "03_loop.ipynb").cells if c.id == target)

    save_cards(mine / "00_start_here.ipynb", 3000, solved(*(n for n in EXERCISES if n.startswith("0."))))
    assert "[Carry on: 01 · " in home(mine)


def test_it_carries_on_from_the_last_cell_run_and_runs_nothing(mine):
    notebook = read_notebook(mine / "02_history.ipynb")
    notebook.cells.insert(3, new_code_cell(f"open({str(mine / 'ran')!r}, 'w')", id="reached", execution_count=1))
    write_notebook(notebook, mine / "02_history.ipynb")
    assert "](02_history.ipynb#cell-id=reached)**" in home(mine) and not (mine / "ran").exists()


def test_an_answer_whose_result_was_cleared_still_counts_as_tried(mine):
    notebook = read_notebook(mine / "04_termination.ipynb")
    next(filter(exercises_in, notebook.cells)).source = EXERCISES["4.1"].solution_cell
    write_notebook(notebook, mine / "04_termination.ipynb")
    assert home(mine).count("(tried)") == 1 and "exercise 4.1](" in home(mine)


def test_a_damaged_lesson_is_named_and_the_rest_still_show(mine):
    (mine / "00_start_here.ipynb").write_bytes(b"{")
    assert "damaged" in home(mine) and "[Start: 01 · " in home(mine)


def test_every_link_leads_to_something_inside_the_folder(mine):
    texts = {page: page.read_text(encoding="utf-8") for page in mine.rglob("*.md")}
    for copy in notebooks_in(mine):
        texts[copy] = "\n".join(cell.source for cell in read_notebook(copy).cells if cell.cell_type == "markdown")
    links = [(path, m["target"]) for path, text in texts.items() for m in CODE_OR_LINK.finditer(text) if m["target"]]
    assert len(links) > 50
    for path, link in links:
        name, _, anchor = link.partition("#")
        target = (path.parent / unquote(name)).resolve()
        assert target in texts, f"{path.name} links to {link}"
        assert target.suffix != ".md" or not anchor or f'id="{anchor}"' in texts[target], f"{path.name}: {link}"


def test_a_page_that_is_the_learners_own_stays_and_an_edited_one_is_kept(mine):
    (mine / "docs" / "colab.md").write_text("Mine", encoding="utf-8")
    (mine / "Home.md").write_text(home(mine) + "My note", encoding="utf-8")
    save_cards(mine / "03_loop.ipynb", 1000, solved("3.1"))
    assert "✓ 3.1" in home(mine) and (mine / "docs" / "colab.md").read_text(encoding="utf-8") == "Mine"
    assert [path.read_text(encoding="utf-8")[-7:] for path in (mine / "before-upgrade").iterdir()] == ["My note"]


@pytest.mark.parametrize(
    ("name", "first_line"),
    [("check", "from a import check"), ("run", "%time x = 1"), ("prove", "def prove(task):")]
    + [(name, None) for name in ("task", "chekc", "later")],
)
def test_advice_names_the_cell_above_that_makes_a_name(tmp_path, name, first_line):
    above = ["def oops(:", "from a import check", "%time x = 1\nfor run in []: pass", "def prove(task):\n    task = 1"]
    cells = [*map(new_code_cell, above), new_code_cell(name, id="this"), new_code_cell("later = 1")]
    write_notebook(new_notebook(cells=cells), tmp_path / "lesson.ipynb")
    advice = what_to_run_first(name, tmp_path / "lesson.ipynb", "this")
    assert (advice and advice.splitlines()[1].strip()) == first_line
    assert what_to_run_first(name, tmp_path / "renamed.ipynb", "this") is None
