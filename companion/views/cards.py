"""Cards for a raw reply and a list of messages."""

from typing import Any

from companion.agent.run import Run, describe_origin
from companion.errors import SetupError
from companion.usage import measure
from companion.views.markup import AMBER, BLUE, GREY, Card, band, both_ends, frame, row
from companion.views.trace import trace_html
from companion.wire import Json, as_object, first_choice, objects_in, text_of

MESSAGES_AT_EACH_END = 20
_COLOURS = {"assistant": BLUE, "tool": AMBER}


def show(thing: Any) -> Card:
    """A reply from `client.chat.completions.create` with its origin, or a list of messages, as a card."""
    if isinstance(thing, Run):
        return Card(trace_html(thing), repr(thing))
    inside = unframed(thing)
    return Card(frame(inside.html), inside.plain)


def unframed(thing: Any) -> Card:
    if isinstance(thing, list):
        return _messages([_as_dict(message) for message in thing])
    body = _as_dict(thing)
    if "choices" not in body:
        return _messages([body])
    choice = first_choice(body)
    message = as_object(choice.get("message"))
    source = describe_origin(body.get("origin", "live"), body.get("model", "a model"))
    detail = f"{source}, {measure(body.get('usage'), {}, message)}, finish_reason: {choice.get('finish_reason')}"
    said = _messages([{"role": "assistant"} | message])
    return Card(band("Reply", detail) + said.html, f"Reply ({detail})\n{said.plain}")


def message_lines(message: Json) -> list[tuple[str, str]]:
    """A message as (role, text) pairs: one for its text, and one for each tool call."""
    role, content = str(message.get("role")), text_of(message.get("content") or message.get("refusal"))
    calls = [as_object(call.get("function")) for call in objects_in(message.get("tool_calls"))]
    asks = [(role, f"tool call: {call.get('name')} {call.get('arguments')}") for call in calls]
    return ([(role, content)] if content or not asks else []) + asks


def messages_html(messages: list[Json]) -> str:
    def draw(message: Json) -> str:
        return "".join(row(role, content, _COLOURS.get(role, GREY)) for role, content in message_lines(message))

    return both_ends(messages, MESSAGES_AT_EACH_END, draw, "messages are not shown here")


def messages_text(messages: list[Json]) -> str:
    return "\n".join(f"{role}: {content}" for message in messages for role, content in message_lines(message))


def _messages(messages: list[Json]) -> Card:
    return Card(messages_html(messages), messages_text(messages)) if messages else Card(*["(no messages)"] * 2)


def _as_dict(thing: Any) -> Json:
    if hasattr(thing, "model_dump"):
        return as_object(thing.model_dump(warnings=False))
    if not isinstance(thing, dict):
        raise SetupError(f"Expected a response or a list of messages, not a {type(thing).__name__}. Try print().")
    return thing
