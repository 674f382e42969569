"""A run is its finished steps. The history, the tokens and the answer are all worked out from them."""

import json
import os
from dataclasses import InitVar, dataclass, field
from itertools import chain
from textwrap import indent
from typing import Any

from companion.agent.context import Part, put_together
from companion.agent.stops import Ending, Stop
from companion.text import count, printable
from companion.usage import Usage
from companion.wire import Json


@dataclass
class ToolCall:
    name: str
    arguments: dict[str, Any]
    id: str = ""
    problem: str = ""
    """Why the call cannot be run as the model wrote it."""
    result: str = "Error: not run, because the run stopped first."
    failed: bool = True
    runs: list["Run"] = field(default_factory=list, repr=False)
    """The child runs: agents that the tool started."""

    def __str__(self) -> str:
        arguments = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.arguments.items())
        return f"{self.name}({', '.join(arguments)})"


@dataclass
class Step:
    """One turn: one reply from the model, and what the loop did about it."""

    of_run: InitVar["Run"]
    turn: int
    sent: int
    """This turn began with `run.messages[:sent]`. `request` is what `context` made of those."""
    text: str
    origin: str
    """'recorded', 'scripted' or 'live'."""
    model: str
    usage: Usage
    cost: float | None = None
    calls: list[ToolCall] = field(default_factory=list)
    answer: str | None = None
    value: Any = None
    feedback: str = ""
    """What the loop said back, if it ran no tool: a nudge, a correction or a check's complaint."""
    note: str = ""
    """What the loop left out of the reply, if anything."""
    ending: Ending | None = None
    """Set if something in this turn ends the run with no answer."""
    messages: list[Json] = field(default_factory=list, repr=False)
    """What this turn added to the history."""
    shape: list[Part] | None = field(default=None, repr=False)
    """Where each part of the request is stored, if `context` changed it."""

    def __post_init__(self, of_run: "Run") -> None:
        self.run = of_run

    @property
    def request(self) -> list[Json]:
        """The messages that were really sent."""
        record = self.run.messages[: self.sent]
        return record if self.shape is None else put_together(self.shape, record, self.run.inserted)

    @property
    def source(self) -> str:
        return describe_origin(self.origin, self.model)


def describe_origin(origin: str, model: str) -> str:
    return "scripted, not from a model" if origin == "scripted" else f"{origin} from {model}"


def with_children(steps: list[Step]) -> list[Step]:
    """These steps, and those of every run that their tools started."""
    children = [child for step in steps for call in step.calls for child in call.runs]
    return [*steps, *chain.from_iterable(with_children(child.steps_so_far) for child in children)]


def usage_of(steps: list[Step]) -> Usage:
    used = [step.usage for step in with_children(steps)]
    sent, written = sum(usage.input_tokens for usage in used), sum(usage.output_tokens for usage in used)
    return Usage(sent, written, any(usage.estimated for usage in used))


def cost_of(steps: list[Step]) -> float | None:
    costs = [step.cost for step in with_children(steps) if step.cost is not None]
    return sum(costs) if costs else None


@dataclass(repr=False)
class Run:
    """What an agent did. `answer` is None unless `stop` is 'answered'."""

    task: str
    opening: list[Json]
    """The messages before the first turn: the system prompt, any earlier history, and the task."""
    steps: list[Step] = field(default_factory=list)
    stop: Stop | None = None
    """None only while the run is going on."""
    reason: str = ""
    protocol: str = ""
    system_prompt: str | None = None
    """The caller's own prompt, which a run that continues this one keeps."""
    inserted: list[Json] = field(default_factory=list)
    """Messages that `context` wrote, such as a summary. They were sent, but are not in the history."""
    latest: Step | None = field(default=None, compare=False)
    """The step that was begun last. While its tools run, it is not among `steps` yet."""

    @property
    def steps_so_far(self) -> list[Step]:
        return [*self.steps, self.latest] if self.latest and self.latest.turn > len(self.steps) else self.steps

    @property
    def messages(self) -> list[Json]:
        return [*self.opening, *chain.from_iterable([step.messages for step in self.steps])]

    @property
    def answer(self) -> str | None:
        return self.steps[-1].answer if self.stop == Stop.ANSWERED else None

    @property
    def value(self) -> Any:
        """The answer as an `answer_type`, or None."""
        return self.steps[-1].value if self.stop == Stop.ANSWERED else None

    @property
    def usage(self) -> Usage:
        return usage_of(self.steps)

    @property
    def tokens(self) -> int:
        return self.usage.total_tokens

    @property
    def cost(self) -> float | None:
        """Dollars, or None if the model has no known or given price."""
        return cost_of(self.steps)

    @property
    def calls(self) -> list[ToolCall]:
        return [call for step in self.steps for call in step.calls]

    @property
    def summary(self) -> str:
        cost = [] if self.cost is None else [f"${self.cost:.4f}"]
        sources = dict.fromkeys(step.source for step in with_children(self.steps))
        return " | ".join([count(len(self.steps), "turn"), str(self.usage), *cost, *sources])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole run to a JSON file. If that fails, a file that was there is left as it was."""
        from companion.agent.saving import save

        save(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str], answer_type: Any = None) -> "Run":
        """Read a saved run. Its `value` is plain lists and dicts, unless its `answer_type` is given again."""
        from companion.agent.saving import load

        return load(path, answer_type)

    def __repr__(self) -> str:
        lines = [f"Task: {self.task}"]
        for step in self.steps:
            lines.append(f"Turn {step.turn} ({step.origin}, {step.usage})")
            parts = [("model", step.text), ("note", step.note)]
            for call in step.calls:
                parts += [("call", str(call)), *(("agent", repr(run)) for run in call.runs), ("result", call.result)]
            parts.append(("loop", step.feedback))
            lines += [f"  {who}: {indent(text, '    ').strip()}" for who, text in parts if text]
        lines.append(f"Stop: {self.stop}. {self.reason}")
        if self.answer is not None:
            lines.append(f"Answer: {self.answer}")
        return printable("\n".join([*lines, self.summary]))

    def _repr_html_(self) -> str:
        from companion.views.trace import trace_html  # Only a notebook asks, so the agent itself needs no view.

        return trace_html(self)
