"""What makes two requests the same, and so the name of the recording that answers them."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

from companion.wire import Json, as_object, objects_in, parse_json, text_of

_NOT_SETTINGS = {"messages", "model", "stream", "stream_options"}
_FORMAT_1_FIELDS = {"role", "content", "name", "tool_call_id", "tool_calls"}


@dataclass
class ChatRequest:
    messages: list[Json]
    settings: Json
    """Everything else that can change the reply: tools, response format, sampling, the sample number."""

    @classmethod
    def of(cls, body: Json, sample: str = "0") -> Self:
        settings = {name: value for name, value in body.items() if name not in _NOT_SETTINGS and value is not None}
        return cls(
            [_essence(message) for message in body["messages"]],
            settings | ({} if sample == "0" else {"sample": sample}),
        )

    @cached_property
    def names(self) -> list[str]:
        """`names[n]` is the file name for this request cut down to its first n + 1 messages."""
        return self._names(b"format 2", canonical)

    @cached_property
    def format_1_names(self) -> list[str]:
        """Format 1 took no notice of line breaks and indentation, so such a file may answer another request."""
        return self.as_format_1_kept_it._names(b"", _format_1_canonical)

    @cached_property
    def as_format_1_kept_it(self) -> "ChatRequest":
        if all(message.keys() <= _FORMAT_1_FIELDS for message in self.messages):
            return self
        kept = [{name: message[name] for name in message.keys() & _FORMAT_1_FIELDS} for message in self.messages]
        return ChatRequest(kept, self.settings)

    def _names(self, salt: bytes, written: Callable[[Any], str]) -> list[str]:
        task = next((message for message in self.messages if message["role"] == "user"), {})
        digest, names = hashlib.sha256(salt + written(self.settings).encode()), []
        words = first_words(text_of(task.get("content")))
        for message in self.messages:
            digest.update(_key_of(message, written))
            names.append(f"{words}-{digest.hexdigest()[:16]}.json")
        return names


def first_words(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text[:200].lower()))[:32].strip("-") or "request"


def _essence(message: Json) -> Json:
    """A message without its empty fields, which differ between SDK versions."""
    kept = {name: value for name, value in message.items() if value}
    if calls := objects_in(message.get("tool_calls")):
        kept["tool_calls"] = [_call_essence(call) for call in calls]
    return kept | {"role": message["role"]}


def _call_essence(call: Json) -> Json:
    function = as_object(call.get("function"))
    written = function.get("arguments")
    arguments = parse_json(written) if isinstance(written, str) else None
    return {
        "id": call.get("id"),
        "name": function.get("name"),
        "arguments": written if arguments is None else arguments,
    }


def _key_of(message: Json, written: Callable[[Any], str]) -> bytes:
    role, content = message["role"], message.get("content")
    if len(message) == 2 and isinstance(role, str) and isinstance(content, str) and len(content) < 10_000:
        return _key_of_text(role, content, written)
    return written(message).encode()


@lru_cache(maxsize=4096)  # Each turn sends all the earlier messages again.
def _key_of_text(role: str, content: str, written: Callable[[Any], str]) -> bytes:
    return written({"role": role, "content": content}).encode()


def canonical(value: Any) -> str:
    """One spelling for all the values that a model cannot tell apart, or that an editor changes unasked."""
    return json.dumps(_plain(value, tidy_lines, _exact_field), sort_keys=True)


def tidy_lines(text: str) -> str:
    """The text without its kind of line ends and its trailing blanks."""
    return "\n".join(line.rstrip(" \t") for line in re.split(r"\r\n?|\n", text)).rstrip("\n")


def _exact_field(name: str, value: Any) -> Any:
    if name == "stop":  # Here trailing blanks are the whole point.
        return json.dumps(value)
    if name == "arguments" and _plain(value, tidy_lines, _as_it_is) != value:  # And here a tool may act on them.
        return json.dumps(value, sort_keys=True)
    if name == "properties" and isinstance(value, dict):  # A model fills in a schema's fields in this order.
        return [list(pair) for pair in value.items()]
    return value


def _as_it_is(name: str, value: Any) -> Any:
    return value


def _format_1_canonical(value: Any) -> str:
    return json.dumps(_plain(value, lambda text: " ".join(text.split()), _as_it_is), sort_keys=True)


def _plain(value: Any, text: Callable[[str], str], field: Callable[[str, Any], Any]) -> Any:
    if isinstance(value, str):
        return text(value)
    if isinstance(value, dict):
        return {name: _plain(field(name, item), text, field) for name, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, text, field) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
