"""Lesson 12: measuring an agent."""

import re

from companion.exercises.attempt import NEVER, Attempt
from companion.exercises.exercise import exercise


def success_rate(results: list[bool]) -> float:
    if not results:
        return 0.0
    return sum(results) / len(results)


@exercise(
    "12.1",
    "Score a task set",
    success_rate,
    "Python counts True as 1 and False as 0, so sum(results) is the number of successes.",
    "Divide by len(results). Before that, return 0.0 if the list is empty.",
)
def _success_rate(attempt: Attempt) -> None:
    for results in [[True, False, True, True], [False, True, False], [False, False], [True], []]:
        rate = success_rate(results)
        attempt.expect(
            (results,),
            rate,
            "Divide the number of successes by the number of results, and do not round. An empty list scores 0.0.",
            (rate * 100, "That is a percentage. Return a share, from 0 to 1."),
            (sum(results) or NEVER, "That is the number of successes. Divide it by the number of results."),
        )


def longest_task(step_success: float, floor: float) -> int:
    steps = 0
    while step_success ** (steps + 1) >= floor:
        steps += 1
    return steps


@exercise(
    "12.2",
    "See errors compound",
    longest_task,
    "A task of n steps succeeds with the chance step_success ** n. Try n = 1, 2, 3 and so on.",
    "Start at steps = 0. While one more step would still be at or above the floor, add 1.",
)
def _longest_task(attempt: Attempt) -> None:
    for step_success, floor in [(0.9, 0.5), (0.99, 0.5), (0.95, 0.8), (0.5, 0.25), (0.6, 0.9), (0.999, 0.1)]:
        steps = longest_task(step_success, floor)
        exact = step_success**steps == floor
        attempt.expect(
            (step_success, floor),
            steps,
            "Chances multiply: find the largest whole n for which step_success ** n is at least floor.",
            (steps + 1, "That is the first length that falls below the floor. You want the one before it."),
            (steps - 1 if exact else NEVER, "A chance of exactly the floor is still good enough. Use >=."),
        )


def has_number(answer: str | None, expected: float) -> bool:
    if answer is None:
        return False
    numbers = re.findall(r"-?\d+(?:\.\d+)?", answer.replace(",", ""))
    return any(float(number) == expected for number in numbers)


@exercise(
    "12.3",
    "Write a fair grader",
    has_number,
    "Do not search for the digits as text. Pull out each whole number, turn it into a float, and compare that.",
    'Remove the commas first. Then try float(word.strip("$%.!?()")) on each word, and skip any that raises ValueError.',
    'Or let a pattern find them: re.findall(r"-?\\d+(?:\\.\\d+)?", text) lists every number in the text.',
)
def _has_number(attempt: Attempt) -> None:
    whole = "Those digits are only part of another number. Compare whole numbers, not pieces of text."
    for answer, number, found, advice in [
        ("It is 13.05 exactly", 13.05, True, "The number is there, between other words."),
        ("It is 113.05", 13.05, False, whole),
        ("It is 13.059", 13.05, False, whole),
        ("15% of 87 is 13.05.", 13.05, True, "Look at every number, and do not let a full stop hide the last one."),
        ("First 7, then 13.05, in 2 steps", 13.05, True, "Look at every number, and not only the first or the last."),
        ("It is 13.05", 13, False, whole),
        ("It is 13.05", 13.0501, False, "Close is not equal. Compare with ==."),
        ("About 1,250,000.5 litres", 1250000.5, True, "Remove the commas first, all of them."),
        ("It is 0", 0, True, "0 is a number like any other."),
        ("There are 1,024 bytes", 1024, True, "1,024 is 1024. Remove the commas first."),
        ("There are 1,024 bytes", 24, False, whole),
        ("It costs $640.00", 640, True, "$640.00 is 640. Leave out the $, and compare as floats."),
        ("It is -3 degrees", 3, False, "-3 is not 3. Keep the minus sign."),
        ("It is -3 degrees", -3, True, "Keep the minus sign as part of the number."),
        ("I do not know", 0, False, "There is no number here."),
        (None, 7, False, "A run with no answer did not get it right."),
    ]:
        attempt.expect((answer, number), found, advice)
