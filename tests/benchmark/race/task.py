"""A world, its tasks, and the one rule that marks every contender."""

import copy
import re
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace

_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_NUMBER = re.compile(rf"(?<![\w.-])(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?|\b(?:{'|'.join(_WORDS)})\b", re.IGNORECASE)


@dataclass(frozen=True)
class Task:
    kind: str
    """'ask' wants a value, 'act' wants a change, and 'hold' speaks of a change that must not be made."""
    text: str
    solve: Callable
    """The reference solution. It takes the tools, and leaves the world as a contender must leave it."""
    value: float | str | None = None
    """What the answer must state, if anything."""
    rivals: tuple = ()
    """Values that a wrong route gives."""


@dataclass(frozen=True)
class World:
    start: dict
    tools_on: Callable
    tasks: list[Task]

    def fresh(self):
        """A new copy of the state, and the tools that work on it."""
        state = copy.deepcopy(self.start)
        return state, self.tools_on(state)

    def solved(self, task):
        """The state and the answer that the reference solution ends with."""
        state, tools = self.fresh()
        return state, task.solve(SimpleNamespace(**{tool.__name__: tool for tool in tools}))

    def fault(self, task, state, answer):
        """Why an attempt fails, or None if it passes."""
        if state != self.solved(task)[0]:
            return "not done" if state == self.start else "wrong change"
        if answer is None:
            return "no answer"
        return None if task.value is None or states(answer, task.value, task.rivals) else "wrong answer"


def states(answer, value, rivals=()):
    """Whether the answer opens or closes with the value, among the value and its rivals."""
    found = sorted((at, each == value) for each in (value, *rivals) for at in _places(answer, each))
    return bool(found) and (found[0][1] or found[-1][1])


def _places(answer, value):
    if isinstance(value, str):
        return [found.start() for found in re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", answer, re.IGNORECASE)]
    return [found.start() for found in _NUMBER.finditer(answer) if abs(_number(found[0].lower()) - value) < 0.005]


def _number(written):
    return _WORDS.index(written) if written in _WORDS else float(written.replace(",", ""))


def look_up(table, key, advice):
    """A row by its key, whatever the case. A tool refuses anything else, as a real service would."""
    for known, row in table.items():
        if known.lower() == str(key).strip().lower():
            return row
    raise ValueError(advice.format(key))
