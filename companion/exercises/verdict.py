"""What a check found."""

from dataclasses import dataclass, field
from enum import StrEnum
from textwrap import indent


class Status(StrEnum):
    NOT_ATTEMPTED = "not_attempted"
    CRASHED = "crashed"
    WRONG = "wrong"
    RIGHT = "right"


@dataclass(frozen=True)
class Verdict:
    status: Status
    summary: str
    details: dict[str, str] = field(default_factory=dict)
    """Labelled evidence, such as Input, Expected, Got and Advice."""

    @property
    def message(self) -> str:
        lines = (f"{label}: {indent(text, '    ').strip()}" for label, text in self.details.items())
        return "\n".join([self.summary, *lines])


class Mistake(BaseException):
    """Ends a check. It is no `Exception`, so that it passes through the SDK and a learner's `except Exception`."""

    def __init__(self, expected: str, got: str, advice: str) -> None:
        super().__init__(advice)
        self.details = {"Expected": expected, "Got": got, "Advice": advice}
