"""Lesson 00: a warm-up that shows how exercises work."""

from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise


def percent_of(percent: float, number: float) -> float:
    return percent / 100 * number


@exercise(
    "0.1",
    "Check the agent's sum",
    percent_of,
    "Per cent means 'out of a hundred', so 15% is 15 / 100.",
    "Divide percent by 100, multiply by number, and put `return` in front of it all.",
)
def _percent_of(attempt: Attempt) -> None:
    for percent, number in [(15, 87), (50, 9), (120, 35), (2.5, 1000), (33.3, 0.7), (0, 42)]:
        attempt.expect(
            (percent, number),
            percent * number / 100,
            "Work it out from both arguments: divide percent by 100, then multiply by number.",
            (percent * number, "That is 100 times too big. A percentage has to be divided by 100."),
            (percent * number // 100, "The decimals were lost. Divide with /, not //, and do not round."),
            (percent / number * 100, "That is percent as a share of number. Multiply by number, do not divide."),
        )
