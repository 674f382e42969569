"""One reply from a model, as the loop sees it."""

from dataclasses import dataclass, field

from companion.usage import Usage
from companion.wire import Json


@dataclass
class Reply:
    text: str
    origin: str
    model: str
    usage: Usage
    cost: float | None = None
    tool_calls: list[Json] = field(default_factory=list)
    refusal: str = ""
    finish_reason: str = "stop"
    reasoning: Json = field(default_factory=dict)
    """The fields that must go back to the provider with a tool call."""
