"""Comparing what a function did with what was expected: in a handout's visible checks, and in marking."""

from dataclasses import dataclass, field
from typing import Any

from companion.exercises import Status, Verdict
from companion.exercises.values import clip, same
from companion.marking.cases import Outcome, attempt
from companion.text import count
from companion.views.markup import AMBER, GREEN, GREY, Card, band, frame, row

TO_DO = Verdict(Status.NOT_ATTEMPTED, "Not attempted. The function is missing, or is still the starter.")


@dataclass(frozen=True)
class Expected:
    """A case with its right outcome. A handout holds one, as a dict, for each example."""

    arguments: str
    returns: Any = None
    raises: str = ""
    model_calls: int = 0
    tool_calls: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    helpers: str = ""
    may_use_an_agent: bool = False

    def fault_in(self, got: Outcome, name: str) -> Verdict | None:
        if got.missing:
            return TO_DO
        given = {"Input": clip(f"{name}({self.arguments})")}
        if got.error and self.raises not in got.raised:
            return Verdict(Status.CRASHED, "Your code crashed.", given | {"Error": clip(got.error)})
        if self.raises and not got.error:
            expected, instead = f"it raises {self.raises}", repr(got.value)
        elif got.used_an_agent and not self.may_use_an_agent:
            expected, instead = "your own code calls the model", "one of the course's agents made the calls"
        elif not same(got.value, self.returns):
            expected, instead = repr(self.returns), repr(got.value)
        elif len(got.requests) != self.model_calls:
            expected, instead = f"{count(self.model_calls, 'call')} to the model", count(len(got.requests), "call")
        elif not same(got.tool_calls, self.tool_calls):
            expected, instead = f"these tool calls: {self.tool_calls}", repr(got.tool_calls)
        else:
            return None
        return Verdict(Status.WRONG, "Not right yet.", given | {"Expected": clip(expected), "Got": clip(instead)})


def check_examples(exercise_id: str, function: Any, examples: list[dict[str, Any]]) -> Card:
    """Try your function on the handout's examples. Marking also tries cases that you cannot see."""
    name = getattr(function, "__name__", "function")
    faults = (
        expected.fault_in(attempt(function, expected.helpers, expected.arguments), name)
        for expected in (Expected(**example) for example in examples)
    )
    passed = f"It passes {count(len(examples), 'example')}. Marking will also try cases that you cannot see."
    verdict = next(filter(None, faults), Verdict(Status.RIGHT, passed))
    looks = {Status.RIGHT: ("✓ So far", GREEN), Status.NOT_ATTEMPTED: ("○ To do", GREY)}
    label, colour = looks.get(verdict.status, ("✗ Wrong", AMBER))
    details = (row(heading, detail, code=True) for heading, detail in verdict.details.items())
    html = frame(band(f"Exercise {exercise_id}"), row(label, verdict.summary, colour), *details)
    return Card(html, f"Exercise {exercise_id}: {verdict.message}")
