"""Reading the JSON that chat servers send, whole or streamed, in the many shapes it comes in."""

import html
import json
import re
from collections.abc import Callable, Iterable
from typing import Any, Literal

from pydantic_core import from_json

from companion.text import one_line

Json = dict[str, Any]

REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
"""What a model thought, or its signature. Providers refuse a tool call that comes back without them."""
_WHOLE = {"", "stop", "stop_sequence", "end", "end_turn", "eos", "eos_token", "complete", "completed"}
_WHOLE |= {"stop_word", "stop_token", "end_of_turn", "finished", "normal"}
_WHOLE |= {"tool_calls", "tool_call", "tool_use", "function_call"}


def parse_json(text: str | bytes) -> Any:
    """Strict JSON in linear time, nested at most 200 deep. None if it is not."""
    try:
        return from_json(text, allow_inf_nan=False)
    except (ValueError, TypeError):
        return None


def parse_written_json(text: str) -> Any:
    """JSON as a model writes it, which may have real line breaks inside its strings."""
    if (strict := parse_json(text)) is not None:
        return strict
    try:
        return parse_json(json.dumps(json.loads(text, strict=False)))
    except (ValueError, RecursionError):
        return None


def how_it_ended(finish_reason: Any) -> Literal["whole", "cut_off", "refused", "bad_call", "broken"]:
    """Servers have their own words for each ending, so only the ones known to be whole count as whole."""
    ended = str(finish_reason or "").strip().lower().removeprefix("finish_reason_")
    if ended in _WHOLE:
        return "whole"
    if re.search("filter|refus|safety|recitation|prohibit|block|guardrail|sensitive|spii", ended):
        return "refused"
    if re.search("length|token|context", ended):
        return "cut_off"
    return "bad_call" if re.search("tool|function", ended) else "broken"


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
    parts = (part for part in objects_in(content) if str(part.get("type", "text")).endswith("text"))
    return "".join(part["text"] for part in parts if isinstance(part.get("text"), str) and not part.get("thought"))


def error_of(body: Any) -> Json:
    """The error in a body, which may be wrapped in a list (Gemini) or be a bare string (Ollama)."""
    body = body[0] if isinstance(body, list) and body else body
    error = as_object(body).get("error", body)
    return error if isinstance(error, dict) else {"message": error}


def error_text(body: Any, clean: Callable[[str], str] = str) -> str:
    """What an error says, in short. It is cleaned before it is cut, since half a key would not be found."""
    error = error_of(body)
    said = [_words_of(error)]
    if error is not body and (beside := _words_of(as_object(body))) not in said:
        said.append(beside)
    if raw := as_object(error.get("metadata")).get("raw"):  # A gateway keeps the real cause here.
        said.append(error_of(parse_json(raw) if isinstance(raw, str) else raw).get("message") or raw)
    return one_line(clean(_without_html(clean(": ".join(str(part) for part in said if part)))), 300)


def _words_of(error: Json) -> Any:
    fields = {name.lower(): value for name, value in error.items()}
    names = ("message", "detail", "msg", "error_description", "errormessage", "errors", "title")
    words = next(filter(None, map(fields.get, names)), None)
    return "; ".join(str(_words_of(fault) or "") for fault in objects_in(words)) or words


def _without_html(text: str) -> str:
    """The words of a proxy's error page. Other text may name a <tag>, and keeps it."""
    text = text[:100_000]
    if not re.search(r"</(html|body|title|h\d|p|div|pre|center|b|a|span)>|<(!doctype|html|br)\b", text, re.IGNORECASE):
        return text
    text = re.sub(r"(?is)<(script|style)\b.*?(?:</\1>|\Z)", " ", text)
    return html.unescape(re.sub(r"<[^<>]*>", " ", text))


def join_chunks(chunks: Iterable[Any]) -> Json:
    """Put a streamed reply together into the body that a plain request would have got."""
    body: Json = {}
    text: dict[str, list[str]] = {"content": [], "refusal": []}
    reasoning: dict[str, list[Any]] = {}
    calls = _StreamedCalls()
    finish_reason = None
    for chunk in chunks:
        body |= {name: chunk[name] for name in ("model", "usage", "origin") if as_object(chunk).get(name)}
        choice = first_choice(chunk)
        finish_reason = choice.get("finish_reason") or finish_reason
        delta = as_object(choice.get("delta"))
        for name, pieces in text.items():
            pieces.append(text_of(delta.get(name)))
        for name in filter(delta.get, REASONING_FIELDS):
            reasoning.setdefault(name, []).append(delta[name])
        for piece in objects_in(delta.get("tool_calls")):
            calls.add(piece)
    message = {name: "".join(pieces) for name, pieces in text.items()} | {"tool_calls": calls.joined()}
    message |= {name: _joined_reasoning(pieces) for name, pieces in reasoning.items()}
    return body | {"choices": [{"message": message, "finish_reason": finish_reason}]}


def _joined_reasoning(pieces: list[Any]) -> Any:
    """Text is joined. So is a list of blocks, in which one block's text can come in many pieces."""
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(pieces)
    if not isinstance(pieces[-1], list):
        return pieces[-1]
    blocks: list[Json] = []
    for block in (block for piece in pieces for block in objects_in(piece)):
        last = blocks[-1] if blocks else {}
        words = next((name for name in ("text", "summary") if isinstance(last.get(name), str)), None)
        if words and all(last.get(name) == block.get(name) for name in ("type", "index")):
            last |= {name: value for name, value in block.items() if value} | {
                words: last[words] + text_of(block.get(words))
            }
        else:
            blocks.append(dict(block))
    return blocks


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
