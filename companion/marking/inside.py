"""A student's Python process, from inside. It answers each line from the marker with one line."""

import json
import os
import sys
import traceback
from dataclasses import asdict
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import companion.exercises
import companion.marking
from companion.exercises import EXERCISES, Exercise
from companion.exercises import grade as grade_function
from companion.marking import guards
from companion.marking.cases import Outcome, attempt
from companion.text import clean

LONGEST_ERROR = 2_000
_UNDEFINED = object()


class QuietShell(InteractiveShell):
    """Shows nothing, and passes over shell lines, so that the rest of a cell with `%pip install` in it still runs."""

    def ignore(self, *_: Any, **__: Any) -> Any:
        return None

    ask_exit = enable_gui = showtraceback = showsyntaxerror = ignore
    system_piped = system_raw = system = getoutput = ignore


class Student:
    def __init__(self) -> None:
        self.shell: Any = QuietShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        for showing, method in [(self.shell.display_formatter, "format"), (self.shell.display_pub, "publish")]:
            setattr(showing, method, lambda *_, **__: ({}, {}))
        self.checked: dict[str, Any] = {}
        vars(companion.exercises)["check"] = self.shell.ignore  # The marker asks for each check, once.
        vars(companion.marking)["check_examples"] = self._note_answer
        for owner, name in [(companion.exercises, "solution"), (Exercise, "solution_cell")]:
            setattr(owner, name, self.shell.ignore)  # Or `exec` could run what they show.

    def run(self, code: str) -> str:
        os.environ["COMPANION_REPLAY_ONLY"] = "1"
        result = self.shell.run_cell(code, store_history=True)
        error = result.error_before_exec or result.error_in_exec
        return clean(traceback.format_exception_only(error)[-1].strip()[:LONGEST_ERROR]) if error else ""

    def grade(self, key: str, answer: str) -> dict[str, Any] | None:
        if (function := self._find([answer])) is _UNDEFINED:
            return None
        verdict = grade_function(key, function)
        return asdict(verdict) | {"details": {label: clean(text) for label, text in verdict.details.items()}}

    def call(self, key: str, answers: list[str], helpers: str, arguments: str) -> str:
        for exercise in EXERCISES.values():  # The course's own checks are over, so nothing honest needs these.
            exercise.solution.__code__ = _published.__code__
        if not callable(function := self._find(answers)):  # As after `cost = cost(100)`, further down.
            function = self.checked.get(key, function)
        return (Outcome(missing=True) if function is _UNDEFINED else attempt(function, helpers, arguments)).write()

    def _note_answer(self, exercise_id: str, function: Any, *_: Any, **__: Any) -> None:
        self.checked[exercise_id] = function

    def _find(self, expressions: list[str]) -> Any:
        for expression in expressions:
            try:
                return eval(expression, self.shell.user_ns)
            except Exception:
                continue
        return _UNDEFINED


def _published(*_: Any, **__: Any) -> NoReturn:
    raise RuntimeError("This calls a published solution, which earns nothing.")


def serve(scratch: str, memory_mb: int) -> None:
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    sys.stdout = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    sys.path.append("")  # As in Jupyter, a notebook can import a file that it has written.
    student = Student()
    guards.limit(memory_mb)
    guards.install(scratch)

    def reply(value: Any) -> None:
        replies.write(json.dumps(value).encode() + b"\n")
        replies.flush()

    reply("ready")
    for line in requests:
        action, *arguments = json.loads(line)
        reply(getattr(student, action)(*arguments))


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
