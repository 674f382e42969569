"""What a learner calls in a lesson: check, hint, solution and predict."""

from typing import Any

from companion.errors import SetupError
from companion.exercises.discovery import gathered
from companion.exercises.exercise import find
from companion.exercises.grading import grade
from companion.exercises.verdict import Status
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED, Card, band, frame, row, text

_HEADINGS = {
    Status.NOT_ATTEMPTED: ("○ To do", GREY),
    Status.CRASHED: ("✗ Crashed", RED),
    Status.WRONG: ("✗ Wrong", AMBER),
    Status.RIGHT: ("✓ Right", GREEN),
}


def check(exercise_id: str, function: Any) -> Card:
    """Run your function on several inputs, and say how it did."""
    try:
        exercise = find(exercise_id)
    except SetupError as error:
        return Card(frame(row("Check", str(error), RED)), str(error))
    verdict = grade(exercise.id, function)
    label, colour = _HEADINGS[verdict.status]
    rows = [
        row(name, detail, BLUE) if name == "Advice" else row(name, detail, code=True)
        for name, detail in verdict.details.items()
    ]
    html = frame(band(f"Exercise {exercise.id}", exercise.title), row(label, verdict.summary, colour), *rows)
    return Card(html, f"Exercise {exercise.id}: {verdict.message}")


def hint(exercise_id: str, number: int = 1) -> Card:
    """A hint. `hint("3.1", 2)` gives away more than `hint("3.1")`."""
    exercise = find(exercise_id)
    last = len(exercise.hints)
    if not isinstance(number, int) or number < 1:
        raise SetupError(f'Hints are numbered from 1 to {last}. Try hint("{exercise.id}", 1).')
    number = min(number, last)
    more = f'hint("{exercise.id}", {number + 1})' if number < last else f'solution("{exercise.id}")'
    title, words, next_step = f"Hint {number} of {last}", exercise.hints[number - 1], f"Still stuck? Run {more}."
    html = frame(band(f"Exercise {exercise.id}", title), row("Hint", words, BLUE, code=True), row("Next", next_step))
    return Card(html, f"Exercise {exercise.id}: {title}\n{words}\n{next_step}")


def solution(exercise_id: str) -> Card:
    """One way to solve the exercise, ready to paste into its cell."""
    exercise = find(exercise_id)
    cell = exercise.solution_cell
    return Card(frame(band(f"Exercise {exercise.id}", "One solution. Yours may differ."), text(cell, code=True)), cell)


def predict(question_id: str) -> Any:
    """Ask what you expect to happen, before you run it."""
    from companion.views import ask  # With the widgets, slow to import.

    questions = gathered("PREDICTIONS")
    if str(question_id) not in questions:
        raise SetupError(f"There is no question {question_id!r:.40}. Choose from: {', '.join(questions)}.")
    return ask(questions[str(question_id)])


def why(lesson: int) -> str:
    """The explanation of a lesson's "change one thing" experiment, for `compare` to reveal."""
    explanations = gathered("EXPLANATIONS")
    if lesson not in explanations:
        raise SetupError(f"why() takes a lesson's number, from 0 to {max(explanations)}, not {lesson!r}.")
    return explanations[lesson]
