"""Reading the JSON that chat servers send, whole or streamed, in the many shapes it comes in."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from pydantic_core import from_json

from companion.text import one_line

Json = dict[str, Any]


def parse_json(text: str | bytes) -> Any:
    """Strict JSON in linear time, nested at most 200 deep. None if it is not."""
    try:
        return from_json(text, allow_inf_nan=False)
    except (ValueError, TypeError):
        return None


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def objects_in(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def first_choice(body: Any) -> Json:
    return next(iter(objects_in(as_object(body).get("choices"))), {})


def text_of(content: Any) -> str:
    """A message's content is a string, null, or a list of parts."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in objects_in(content) if isinstance(part.get("text"), str))


def error_of(body: Any) -> Json:
    """The error in a body, which may be wrapped in a list (Gemini) or be a bare string (Ollama)."""
    body = body[0] if isinstance(body, list) and body else body
    error = as_object(body).get("error", body)
    return error if isinstance(error, dict) else {"message": error}


def error_text(body: Any, clean: Callable[[str], str] = str) -> str:
    """What an error says, in short. It is cleaned before it is cut, since half a key would not be found."""
    error = error_of(body)
    return one_line(clean(str(error.get("message") or error.get("detail") or "")), 300)


def join_chunks(chunks: Iterable[Any]) -> Json:
    """Put a streamed reply together into the body that a plain request would have got."""
    body: Json = {}
    text: dict[str, list[str]] = {"content": [], "refusal": []}
    calls = _StreamedCalls()
    finish_reason = None
    for chunk in chunks:
        body |= {name: chunk[name] for name in ("model", "usage", "origin") if as_object(chunk).get(name)}
        choice = first_choice(chunk)
        finish_reason = choice.get("finish_reason") or finish_reason
        delta = as_object(choice.get("delta"))
        for name, pieces in text.items():
            pieces.append(text_of(delta.get(name)))
        for piece in objects_in(delta.get("tool_calls")):
            calls.add(piece)
    message = {name: "".join(pieces) for name, pieces in text.items()} | {"tool_calls": calls.joined()}
    return body | {"choices": [{"message": message, "finish_reason": finish_reason}]}


class _StreamedCalls:
    """Servers leave `index` out or give every call index 0, so a new id or a new name also starts a call."""

    def __init__(self) -> None:
        self.calls: list[Json] = []
        self.open: dict[str, Json] = {}

    def add(self, piece: Json) -> None:
        function, index = as_object(piece.get("function")), str(piece.get("index"))
        call = self.open.get(index)
        if call is None or self._starts_another(call, piece.get("id"), function.get("name")):
            call = self.open[index] = {"pieces": []}
            self.calls.append(call)
        fields = {"id": piece.get("id"), "name": function.get("name"), "extra_content": piece.get("extra_content")}
        call |= {name: value for name, value in fields.items() if value}
        if arguments := function.get("arguments"):
            call["pieces"].append(arguments if isinstance(arguments, str) else json.dumps(arguments))

    @staticmethod
    def _starts_another(call: Json, call_id: Any, name: Any) -> bool:
        if call_id and "id" in call and call_id != call["id"]:
            return True
        # Some servers repeat the name in every piece, so it counts only once the arguments are whole.
        so_far = call["pieces"]
        closed = not so_far or so_far[-1].rstrip().endswith("}")
        if not (name and "name" in call and closed):
            return False
        return name != call["name"] or parse_json("".join(so_far)) is not None or not (so_far or call_id)

    def joined(self) -> list[Json]:
        return [
            {
                "id": call.get("id"),
                "function": {"name": call.get("name"), "arguments": "".join(call["pieces"])},
                "extra_content": call.get("extra_content"),
            }
            for call in self.calls
        ]
