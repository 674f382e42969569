"""The boundary that every reply crosses: the key is hidden, and a server's quirks are mended.

The live transport calls this for a lesson's own requests, and the agent for any client, a plain one included.
"""

import json
from collections.abc import Iterable
from itertools import count
from typing import Any

from companion.errors import ProviderError
from companion.text import clean, safe_so_far
from companion.wire import Json, as_object, first_choice, how_it_ended, objects_in, parse_written_json, text_of

DEEPEST = 100


def mend(body: Any, key: str, history: Iterable[Json]) -> Json:
    """A completion in which each message has text or calls, and can be added to `history` and sent again."""
    mended = as_object(without_key(body, key))
    for choice in objects_in(mended.get("choices")):
        if _has_unread_call(as_object(choice.get("message"))) and how_it_ended(choice.get("finish_reason")) == "whole":
            choice["finish_reason"] = "tool_calls"  # So the words beside it do not pass for an answer.
        # A model that reasons can use up the length limit and send no message at all.
        if as_object(choice.get("message")) or choice.get("finish_reason"):
            choice["message"] = _mended_message(as_object(choice.get("message")), history)
    return mended


def without_key(value: Any, key: str, depth: int = 0) -> Any:
    """A copy of parsed JSON with every text in it cleaned."""
    if isinstance(value, str):
        return clean(value, key)
    if depth > DEEPEST:
        raise ProviderError(f"The server's reply is nested more than {DEEPEST} deep.")
    if isinstance(value, dict):
        return {clean(name, key): without_key(item, key, depth + 1) for name, item in value.items()}
    return [without_key(item, key, depth + 1) for item in value] if isinstance(value, list) else value


def _has_unread_call(message: Json) -> bool:
    """A call that is somewhere other than in a list of `tool_calls`."""
    calls, parts = message.get("tool_calls"), objects_in(message.get("content"))
    in_parts = any(part.get("type") in ("tool_use", "tool_call", "function_call") for part in parts)
    return not objects_in(calls) and bool(calls or message.get("function_call") or in_parts)


def _mended_message(message: Json, history: Iterable[Json]) -> Json:
    text, calls = text_of(message.get("content")), objects_in(message.get("tool_calls"))
    if not calls:
        return (
            message | {"role": "assistant", "content": text} | ({"tool_calls": None} if "tool_calls" in message else {})
        )
    taken = {call.get("id") for earlier in history for call in objects_in(earlier.get("tool_calls"))}
    spare_ids = (f"call_{number}" for number in count(len(taken)))
    for call in calls:
        while not isinstance(call.get("id"), str) or not call["id"].strip() or call["id"] in taken:
            call["id"] = next(spare_ids)
        taken.add(call["id"])
        function = as_object(call.get("function"))
        call["type"] = "function"
        call["function"] = {"name": str(function.get("name") or ""), "arguments": _written(function.get("arguments"))}
    return message | {"role": "assistant", "content": text or None, "tool_calls": calls}


def _written(arguments: Any) -> str:
    """Arguments as JSON in a string. Servers also send an object, nothing, or the string encoded twice."""
    written = arguments.strip() if isinstance(arguments, str) else json.dumps(arguments)
    if written.startswith('"') and isinstance(inner := parse_written_json(written), str):
        written = inner.strip()
    return "{}" if written in ("", "null") else written


class StreamMender:
    """The same boundary for a stream, in which the key may be split between two chunks."""

    def __init__(self, key: str) -> None:
        self.key, self.held = key, ""

    def mend(self, chunk: Any) -> Json:
        mended = as_object(without_key(chunk, self.key))
        choice = first_choice(mended)
        delta, ends = as_object(choice.get("delta")), choice.get("finish_reason")
        if not choice.get("index") and (delta.get("content") or (self.held and ends)):
            text, self.held = safe_so_far(self.held + text_of(delta.get("content")), self.key)
            choice["delta"] = delta | {"content": text + (self.rest() if ends else "")}
        return mended

    def rest(self) -> str:
        """The text that was held back, for a stream that ends with no finish_reason."""
        held, self.held = self.held, ""
        return held
