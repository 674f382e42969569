"""The lessons as they are saved. nbval shows that these outputs are the ones that the cells give."""

import json
import re
from itertools import pairwise
from pathlib import Path

import pytest

from companion.cli.notebooks import WIDGET_VIEW, choose_lessons, read_notebook
from companion.exercises.predictions import PREDICTIONS
from tests.lessons.reading import printed, prose

LESSONS = choose_lessons([])
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


@each_lesson
def test_what_the_prose_quotes_is_in_the_outputs(path):
    """After recording again, these are the sentences to rewrite."""
    notebook = read_notebook(path)
    facts = json.loads((Path(__file__).parent / "facts" / f"{path.stem}.json").read_text(encoding="utf-8"))
    assert facts
    for fact in facts:
        assert fact["prose"] in prose(notebook)
        assert re.search(fact["output"], printed(notebook.cells), re.DOTALL), f"No longer true: {fact['prose']}"


@each_lesson
def test_no_cell_escapes_comparison(path):
    for cell in read_notebook(path).cells:
        assert "nbval" not in f"{cell.source} {cell.metadata.get('tags')}".lower()
        assert "raises-exception" not in cell.metadata.get("tags", [])


@each_lesson
def test_it_reads_without_a_kernel(path):
    notebook = read_notebook(path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "widgets" not in notebook.metadata
    assert not any(WIDGET_VIEW in output.get("data", {}) for output in outputs)
    assert not any(output.output_type == "error" or output.get("name") == "stderr" for output in outputs)
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not re.search(r"/(home|tmp|root|work|Users)/|127\.0\.0\.1| at 0x", printed(notebook.cells))


@each_lesson
def test_each_section_has_notes_for_a_teacher(path):
    sections = [cell for cell in read_notebook(path).cells if cell.source.startswith("## ")]
    assert sections
    assert [cell.source.splitlines()[0] for cell in sections if not cell.metadata.get("teacher_notes")] == []


@each_lesson
def test_a_dollar_sign_in_prose_does_not_start_maths(path):
    """A backslash does not stop that in JupyterLab. A code span does, everywhere."""
    assert "$" not in re.sub(r"`[^`]*`", "", prose(read_notebook(path)))


@pytest.mark.parametrize(("path", "following"), list(pairwise(LESSONS)), ids=lambda path: path.stem)
def test_each_lesson_links_to_the_next(path, following):
    link = f"]({following.name})"
    assert link in read_notebook(path).cells[-1].source, f"The last cell of {path.name} needs [the next lesson{link}."


def test_every_prediction_is_asked_once():
    sources = "\n".join(cell.source for path in LESSONS for cell in read_notebook(path).cells)
    assert sorted(re.findall(r'predict\("([\d.]+)"\)', sources)) == sorted(PREDICTIONS)


def test_a_prediction_cannot_be_guessed_from_its_shape():
    questions = list(PREDICTIONS.values())
    places = [question.answer for question in questions]
    assert max(map(places.count, places)) <= len(questions) / 2
    assert [q.text for q in questions if q.options[q.answer] == max(q.options, key=len)] == []
