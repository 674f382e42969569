"""Messages: making them, checking a list that a caller gives, and the opening of a run."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_jsonable_python

from companion.errors import SetupError
from companion.wire import Json, objects_in

ROLES = ("system", "developer", "user", "assistant", "tool")


def user(text: str) -> Json:
    return {"role": "user", "content": text}


def assistant(text: str) -> Json:
    return {"role": "assistant", "content": text.strip() or "(empty reply)"}  # Providers reject a blank one.


def checked_messages(given: Any, whose: str) -> list[Json]:
    """A copy of `given` that a provider will take, or else an error that starts with `whose`."""
    wanted = f'{whose} must be a list of messages, such as [{{"role": "user", "content": "Hello"}}]'
    if not isinstance(given, list | tuple):
        raise SetupError(f"{wanted}, but it is {given!r:.60}.")
    plain = [item.model_dump(exclude_none=True) if isinstance(item, BaseModel) else item for item in given]
    try:
        messages: list[Json] = to_jsonable_python(plain)
    except (PydanticSerializationError, ValueError):
        raise SetupError(f"{wanted}, but it holds something that cannot be sent as JSON.") from None
    for number, message in enumerate(messages, start=1):
        if not (isinstance(message, dict) and message.get("role") in ROLES):
            raise SetupError(f"{wanted}, but message {number} is {message!r:.60}.")
    if fault := next(iter(_parted(messages)), None):
        raise SetupError(f"{whose} has a tool's result apart from its call: {fault}. Keep both, or drop both.")
    return messages


def _parted(messages: list[Json]) -> Iterable[str]:
    waiting: list[Any] = []
    asked_in = 0
    for number, message in enumerate([*messages, {"role": "end"}], start=1):
        if message["role"] != "tool":
            if waiting:
                yield f"a call in message {asked_in} has no result after it"
            waiting, asked_in = [call.get("id") for call in objects_in(message.get("tool_calls"))], number
        elif message.get("tool_call_id") in waiting:
            waiting.remove(message.get("tool_call_id"))
        else:
            yield f"message {number} is a result with no call before it"
