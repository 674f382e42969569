"""An instructor's own exercises. Their solutions, expected values and verdicts stay in the marker's process."""

import inspect
import re
import runpy
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from companion.errors import SetupError
from companion.exercises import EXERCISES, Status, Verdict
from companion.marking.cases import Case, Outcome, attempt
from companion.marking.examples import Expected
from companion.text import count

Solution = TypeVar("Solution", bound=Callable[..., Any])
Rule = Callable[[Outcome], str | None]


@dataclass
class PrivateExercise:
    id: str
    title: str
    solution: Callable[..., Any]
    examples: Sequence[Case]
    hidden: Sequence[Case]
    rule: Rule | None = None
    expected: list[Expected] = field(default_factory=list)
    """For the examples, then for the hidden cases."""

    @property
    def name(self) -> str:
        return self.solution.__name__

    def solve(self) -> None:
        """Work out what is expected, and find the instructor's slips before any student is marked by them."""
        if not (self.examples and self.hidden and all(isinstance(x, Case) for x in [*self.examples, *self.hidden])):
            raise SetupError(f"Exercise {self.id} needs `examples` and `hidden`, each a list of case(...).")
        if shown := set(self.examples) & set(self.hidden):
            raise SetupError(f"In exercise {self.id}, case({shown.pop().arguments}) is hidden and an example too.")
        if not inspect.getdoc(self.solution):
            raise SetupError(f"Give {self.name} a docstring. It is the task that the students read.")
        for case in [*self.examples, *self.hidden]:
            first, again = (Outcome.read(attempt(self.solution, case.helpers, case.arguments).write()) for _ in "12")
            calls = len(first.requests), first.tool_calls
            self.expected.append(
                Expected(case.arguments, first.value, case.raises, *calls, case.helpers, first.used_an_agent)
            )
            if fault := self._fault(self.expected[-1], again):
                cause = (
                    "Its result changes from call to call." if "Expected" in fault.details and first != again else ""
                )
                raise SetupError(f"The solution of exercise {self.id} fails its own case. {cause}\n{fault.message}")

    def judge_examples(self, outcomes: list[Outcome]) -> Verdict:
        faults = map(self._fault, self.expected, outcomes)
        return next(filter(None, faults), Verdict(Status.RIGHT, "It passed the examples."))

    def judge_hidden(self, outcomes: list[Outcome]) -> Verdict:
        """It says nothing of the case that failed, nor of any error, whose words may hold the input."""
        if any(map(self._fault, self.expected[len(self.examples) :], outcomes)):
            return Verdict(Status.WRONG, "It passed the examples, but not every hidden case. Read the task again.")
        return Verdict(Status.RIGHT, f"Right! {self.name} passed {count(len(self.expected), 'case')}.")

    def _fault(self, expected: Expected, got: Outcome) -> Verdict | None:
        if (fault := expected.fault_in(got, self.name)) or not self.rule:
            return fault
        try:
            advice = self.rule(got)
        except Exception as error:  # It met messages of a shape that the solution never sends.
            advice = f"The exercise's rule could not read what your function sent ({type(error).__name__})."
        if not isinstance(advice, str | None):
            advice = "A rule returns advice as text, or None if all is well."
        details = {"Input": f"{self.name}({expected.arguments})", "Advice": advice or ""}
        return Verdict(Status.WRONG, "Not right yet.", details) if advice else None


def private(
    exercise_id: str, title: str, *, examples: Sequence[Case], hidden: Sequence[Case], rule: Rule | None = None
) -> Callable[[Solution], Solution]:
    """Make the decorated function an exercise's solution. Its first line and docstring become the starter."""

    def add(solution: Solution) -> Solution:
        vars(solution)["private_exercise"] = PrivateExercise(exercise_id, title, solution, examples, hidden, rule)
        return solution

    return add


@dataclass
class Assignment:
    name: str
    introduction: str
    exercises: list[PrivateExercise]


def load_assignments(paths: Sequence[Path]) -> list[Assignment]:
    assignments = [_load(path) for path in paths]
    if len({assignment.name for assignment in assignments}) < len(assignments):
        raise SetupError("Two files of exercises have the same name, which is their column's. Rename one.")
    taken = set(EXERCISES)
    for exercise in (exercise for assignment in assignments for exercise in assignment.exercises):
        if not isinstance(exercise.id, str) or not re.fullmatch(r"[\w.-]+", exercise.id) or exercise.id in taken:
            raise SetupError(f'The id {exercise.id!r} is taken, or is not one word. Give it its own, such as "hw1.2".')
        taken.add(exercise.id)
        exercise.solve()
    return assignments


def _load(path: Path) -> Assignment:
    if not path.is_file():
        raise SetupError(f"There is no file at {path}. Give the Python file that holds your exercises.")
    try:
        names = runpy.run_path(str(path))
    except Exception as error:
        lines = [f", line {at.lineno}" for at in traceback.extract_tb(error.__traceback__) if at.filename == str(path)]
        raise SetupError(f"{path}{''.join(lines[-1:])} does not run. {type(error).__name__}: {error}") from None
    solutions = dict.fromkeys(value for value in names.values() if inspect.isfunction(value))
    exercises = [vars(each)["private_exercise"] for each in solutions if "private_exercise" in vars(each)]
    if not exercises:
        raise SetupError(f"{path} has no exercises. Put @private(...) above each solution, as docs/marking.md shows.")
    return Assignment(path.stem, inspect.cleandoc(names["__doc__"] or ""), exercises)
