"""The record of a run: what was said and done in each turn, and why it ended."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from textwrap import indent
from typing import Any, ClassVar

from companion.text import count, printable
from companion.usage import Usage
from companion.wire import Json


class Stop(StrEnum):
    ANSWERED = "answered"
    MAX_TURNS = "max_turns"
    BUDGET = "budget"
    TIMEOUT = "timeout"
    STUCK = "stuck"
    CUT_OFF = "cut_off"
    REFUSED = "refused"
    GAVE_UP = "gave_up"
    ERROR = "error"
    INTERRUPTED = "interrupted"

    def __repr__(self) -> str:
        return repr(self.value)


class Stopped(Exception):
    """Raised wherever a run turns out to be over. The loop catches it and keeps the steps so far."""

    def __init__(self, stop: Stop, reason: str) -> None:
        super().__init__(reason)
        self.stop, self.reason = stop, reason


class GiveUp(Stopped):
    """Raise this in a tool to end the run and hand the task to a person."""

    def __init__(self, why: str) -> None:
        super().__init__(Stop.GAVE_UP, f"The agent gave up: {why.strip() or 'it gave no reason.'}")


@dataclass
class ToolCall:
    name: str
    arguments: dict[str, Any]
    id: str = ""
    problem: str = ""
    """Why the call cannot be run as the model wrote it."""
    result: str = "Error: the run stopped before this call finished."
    failed: bool = True

    def __str__(self) -> str:
        arguments = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.arguments.items())
        return f"{self.name}({', '.join(arguments)})"


@dataclass
class Step:
    """One turn: one reply from the model, and what the loop did about it."""

    turn: int
    sent: int
    """The request of this turn held `run.messages[:sent]`."""
    text: str
    origin: str
    """'recorded', 'scripted' or 'live'."""
    model: str
    usage: Usage
    calls: list[ToolCall] = field(default_factory=list)
    feedback: str = ""
    """What the loop said back, if it ran no tool: a nudge, a correction or a check's complaint."""
    note: str = ""
    """What the loop left out of the reply, if anything."""

    @property
    def source(self) -> str:
        return describe_origin(self.origin, self.model)


def describe_origin(origin: str, model: str) -> str:
    return "scripted, not from a model" if origin == "scripted" else f"{origin} from {model}"


@dataclass(repr=False)
class Run:
    """What an agent did. `answer` is None unless `stop` is 'answered'."""

    task: str
    messages: list[Json]
    steps: list[Step] = field(default_factory=list)
    usage: Usage = Usage()
    cost: float | None = None
    """Dollars, or None if the model has no known or given price."""
    stop: Stop = Stop.INTERRUPTED
    reason: str = ""
    answer: str | None = None

    as_html: ClassVar[Callable[["Run"], str] | None] = None
    """Set by the package, so that the agent need not know about notebooks."""

    @property
    def tokens(self) -> int:
        return self.usage.total_tokens

    @property
    def calls(self) -> list[ToolCall]:
        return [call for step in self.steps for call in step.calls]

    @property
    def summary(self) -> str:
        cost = [] if self.cost is None else [f"${self.cost:.4f}"]
        sources = dict.fromkeys(step.source for step in self.steps)
        return " | ".join([count(len(self.steps), "turn"), str(self.usage), *cost, *sources])

    def __repr__(self) -> str:
        lines = [f"Task: {self.task}"]
        for step in self.steps:
            lines.append(f"Turn {step.turn} ({step.origin}, {step.usage})")
            parts = [("model", step.text), ("note", step.note)]
            for call in step.calls:
                parts += [("call", str(call)), ("result", call.result)]
            parts.append(("loop", step.feedback))
            lines += [f"  {who}: {indent(text, '    ').strip()}" for who, text in parts if text]
        lines.append(f"Stop: {self.stop}. {self.reason}")
        if self.answer is not None:
            lines.append(f"Answer: {self.answer}")
        return printable("\n".join([*lines, self.summary]))

    def _repr_html_(self) -> str | None:
        return Run.as_html(self) if Run.as_html else None
