"""A stand-in for a model, to stage a fault or to test code. Its replies are labelled scripted."""

import json
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

from openai import OpenAI, OpenAIError

from companion.errors import SetupError
from companion.models.transport import chat_request, http, make_client, respond
from companion.usage import measure
from companion.wire import Json, as_object, objects_in, text_of

Line = str | Json | list[Json]
"""Text; one `tool_call(...)` or a list of them; or a dict of content, tool_calls, refusal, finish_reason, delay."""
WHOLE_RECORD: ContextVar[tuple[list[Json], int] | None] = ContextVar("whole_record", default=None)
"""Set by an agent as it asks: its opening messages and its turns so far, which a trimmed request does not show."""


def tool_call(name: str, /, **arguments: Any) -> Json:
    """A scripted request to run a tool."""
    return {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def scripted(script: Sequence[Line] | Callable[[list[Json]], Line]) -> tuple[OpenAI, str]:
    """A client and a model name that reply from `script`.

    A list gives the reply for each turn of a conversation, and its last one repeats.
    A function is given the messages, and returns the reply.
    """
    if not callable(script) and (isinstance(script, str | dict) or not script):
        raise SetupError('A script is a list of replies, such as ["Thinking.", "FINAL_ANSWER: 42"], or a function.')

    def answer(request: http.Request) -> http.Response:
        body = chat_request(request)
        turn = _turn([] if callable(script) else script, body["messages"])
        line = _ask(script, body["messages"]) if callable(script) else script[min(turn, len(script) - 1)]
        message: Json = {"role": "assistant", "content": None} | _as_message(line)
        time.sleep(message.pop("delay", 0))
        if calls := message.get("tool_calls"):
            message["tool_calls"] = [{"id": f"call_{turn + 1}_{at + 1}"} | call for at, call in enumerate(calls)]
        finish_reason = message.pop("finish_reason", "tool_calls" if calls else "stop")
        usage = measure(message.pop("usage", None), body, message).for_sdk()
        return respond(
            body, {"message": message, "finish_reason": finish_reason, "usage": usage}, "scripted", "scripted"
        )

    return make_client(http.MockTransport(answer)), "scripted"


def _turn(script: Sequence[Line], messages: list[Json]) -> int:
    """How many of its lines the script has said in this conversation."""
    record = WHOLE_RECORD.get()
    said = [message for message in (record[0] if record else messages) if message["role"] == "assistant"]

    def says(turn: int, message: Json) -> bool:
        return bool(script) and _gist(_as_message(script[min(turn, len(script) - 1)])) == _gist(message)

    if record:  # An earlier history counts as far as it ends with this script's own first lines.
        own = (n for n in range(len(said), 0, -1) if all(map(says, range(n), said[-n:])))
        return next(own, 0) + record[1]
    # A loop of the caller's own may have dropped old replies, so its last one says where it has got to.
    return next((at + 1 for at in range(len(said) - 1, len(script)) if said and says(at, said[-1])), len(said))


def _gist(message: Json) -> object:
    calls = [as_object(call.get("function")) for call in objects_in(message.get("tool_calls"))]
    asked = [(function.get("name"), function.get("arguments")) for function in calls]
    return asked or text_of(message.get("content")).strip()


def _ask(script: Callable[[list[Json]], Line], messages: list[Json]) -> Line:
    try:
        return script(messages)
    except OpenAIError:
        raise
    except Exception as error:  # Version 2 of the SDK would report it as a connection error.
        raise SetupError(f"The script raised {type(error).__name__}: {error}") from error


def _as_message(line: Line) -> Json:
    if not isinstance(line, str | list | dict):
        raise SetupError(f"A scripted reply is text, a tool_call(...) or a dict, but one is {line!r:.60}.")
    if isinstance(line, str):
        return {"content": line}
    if isinstance(line, list):
        return {"tool_calls": line}
    return {"tool_calls": [line]} if "function" in line else line
