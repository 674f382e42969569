"""The starter cells, as they stand in the lessons."""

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
    for exercise, starter in zip(exercises, starters, strict=True):
        assert any(f"### Exercise {exercise.id}: {exercise.title}" in cell.source for cell in cells)
        assert starter.rstrip().endswith(f'check("{exercise.id}", {exercise.name})')
        assert grade_cell(exercise.id, starter).status == "not_attempted"
        # With a body added, the starter's own def line must be one that the check can call.
        attempted = grade_cell(exercise.id, starter.replace("    ...\n", "    raise LookupError\n"))
        assert attempted.details["Error"] == "LookupError"
