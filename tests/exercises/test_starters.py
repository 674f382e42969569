"""The starter cells, as they stand in the lessons."""

import ast

import pytest

from companion.cli.notebooks import choose_lessons, read_notebook
from companion.exercises import EXERCISES
from tests.exercises.cells import grade_cell


@pytest.mark.parametrize("path", choose_lessons([]), ids=lambda path: path.stem)
def test_a_lesson_has_a_starter_for_each_exercise_and_none_is_attempted(path):
    lesson = int(path.name.partition("_")[0])
    cells = read_notebook(path).cells
    starters = [cell.source for cell in cells if "exercise" in cell.metadata.get("tags", [])]
    exercises = [exercise for exercise in EXERCISES.values() if exercise.lesson == lesson]
    assert len(starters) == len(exercises), 'Each exercise needs one cell that is tagged "exercise".'
    for exercise, starter in zip(exercises, starters, strict=True):
        assert any(f"### Exercise {exercise.id}: {exercise.title}" in cell.source for cell in cells)
        assert starter.rstrip().endswith(f'check("{exercise.id}", {exercise.name})')
        assert grade_cell(exercise.id, starter).status == "not_attempted"
        function = next(node for node in ast.parse(starter).body if getattr(node, "name", "") == exercise.name)
        body = function.body[1:] if ast.get_docstring(function) else function.body
        assert ast.unparse(body) == ast.unparse(ast.parse(exercise.starter)), "The cell must hold `starter=`."
        # With a line added, the starter's own def line must be one that the check can call.
        function.body = [*ast.parse("raise LookupError").body]
        assert grade_cell(exercise.id, ast.unparse(function)).details["Error"] == "LookupError"
