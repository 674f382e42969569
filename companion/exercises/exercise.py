"""An exercise: a solution, graded hints, and a check that tries a learner's function."""

import ast
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType
from typing import Any

from companion.errors import SetupError
from companion.exercises.attempt import Attempt
from companion.exercises.bytecode import has_body

Check = Callable[[Attempt], None]


@dataclass(frozen=True)
class Exercise:
    id: str
    title: str
    solution: Callable[..., Any]
    hints: tuple[str, ...]
    check: Check
    starter: str = "..."
    """The function's body in the notebook. Where the exercise varies an earlier loop, it is that loop."""

    @property
    def lesson(self) -> int:
        return int(self.id.partition(".")[0])

    @property
    def name(self) -> str:
        """What the function is called in the notebook."""
        return self.solution.__name__

    def is_untouched(self, code: CodeType) -> bool:
        return has_body(code, "...") or has_body(code, self.starter)

    @property
    def solution_cell(self) -> str:
        """The solution as a cell that runs by itself: the imports it uses, its source, and the check."""
        source = inspect.getsource(self.solution)
        used = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
        imports = []
        for statement in ast.parse("".join(inspect.findsource(self.solution)[0])).body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                statement.names = [alias for alias in statement.names if (alias.asname or alias.name) in used]
                imports += [ast.unparse(statement)] if statement.names else []
        return "\n\n\n".join(["\n".join(imports), source.strip(), f'check("{self.id}", {self.name})']).strip()


EXERCISES: dict[str, Exercise] = {}


def exercise(
    exercise_id: str, title: str, solution: Callable[..., Any], *hints: str, starter: str = "..."
) -> Callable[[Check], Check]:
    """Add an exercise, whose check is the decorated function. Each hint gives away more than the last."""

    def add(check: Check) -> Check:
        EXERCISES[exercise_id] = Exercise(exercise_id, title, solution, hints, check, starter)
        return check

    return add


def find(exercise_id: str) -> Exercise:
    if str(exercise_id) not in EXERCISES:
        raise SetupError(f'There is no exercise {exercise_id!r:.40}. Use the number in its heading, such as "3.1".')
    return EXERCISES[str(exercise_id)]
