"""What a learner calls in a lesson: check, hint, solution and predict."""

import sys
from typing import Any

from companion.errors import SetupError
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


class _Reply(Card):
    """A notebook shows only a cell's last value. This card shows from any line, as in a hint above a check."""

    unseen: "_Reply | None" = None

    def __init__(self, html: str, plain: str) -> None:
        super().__init__(html, plain)
        if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
            _show_unseen()
            _Reply.unseen = self
            if _show_unseen not in shell.events.callbacks["post_execute"]:
                shell.events.register("post_execute", _show_unseen)

    def __repr__(self) -> str:
        if _Reply.unseen is self:
            _Reply.unseen = None
        return super().__repr__()


def _show_unseen() -> None:
    card, _Reply.unseen = _Reply.unseen, None
    if card:
        sys.modules["IPython"].display.display(card)


def check(exercise_id: str, function: Any) -> Card:
    """Run your function on several inputs, and say how it did."""
    try:
        exercise = find(exercise_id)
    except SetupError as error:
        return _Reply(frame(row("Check", str(error), RED)), str(error))
    verdict = grade(exercise.id, function)
    label, colour = _HEADINGS[verdict.status]
    rows = [
        row(name, detail, BLUE) if name == "Advice" else row(name, detail, code=True)
        for name, detail in verdict.details.items()
    ]
    plain = f"Exercise {exercise.id}: {verdict.message}"
    if verdict.status in (Status.WRONG, Status.CRASHED):
        offer = f'For help, run hint("{exercise.id}").'
        rows, plain = [*rows, row("Stuck?", offer)], f"{plain}\n{offer}"
    html = frame(band(f"Exercise {exercise.id}", exercise.title), row(label, verdict.summary, colour), *rows)
    return _Reply(html, plain)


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
    return _Reply(html, f"Exercise {exercise.id}: {title}\n{words}\n{next_step}")


def solution(exercise_id: str) -> Card:
    """One way to solve the exercise, ready to paste into its cell."""
    exercise = find(exercise_id)
    cell = exercise.solution_cell
    return _Reply(
        frame(band(f"Exercise {exercise.id}", "One solution. Yours may differ."), text(cell, code=True)), cell
    )


def predict(question_id: str) -> Any:
    """Ask what you expect to happen, before you run it."""
    from companion.exercises.predictions import PREDICTIONS  # With the widgets, slow to import.
    from companion.views import ask

    if str(question_id) not in PREDICTIONS:
        raise SetupError(f"There is no question {question_id!r:.40}. Choose from: {', '.join(PREDICTIONS)}.")
    return ask(PREDICTIONS[str(question_id)])


def why(lesson: int) -> str:
    """The explanation of a lesson's "change one thing" experiment, for `compare` to reveal."""
    from companion.exercises.predictions import EXPLANATIONS

    if lesson not in EXPLANATIONS:
        raise SetupError(f"why() takes a lesson's number, from 0 to {max(EXPLANATIONS)}, not {lesson!r}.")
    return EXPLANATIONS[lesson]
