"""What the recorded, scripted and live transports share: the SDK's HTTP library, and a reply's wire form."""

import importlib
import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import openai

from companion.errors import SetupError
from companion.wire import REASONING_FIELDS, Json, as_object, objects_in, parse_json, text_of

if TYPE_CHECKING:
    import httpx2 as http
else:  # Version 2 of the SDK is built on httpx, and version 3 on httpx2.
    http = importlib.import_module(openai.DefaultHttpxClient.__base__.__module__.partition(".")[0])

__all__ = [
    "EMBEDDING_HEADER",
    "NO_ADDRESS",
    "SECONDS_FOR_A_REPLY",
    "SAMPLE_HEADER",
    "chat_request",
    "http",
    "json_response",
    "make_client",
    "respond",
    "sample",
]

NO_ADDRESS = "http://localhost/v1"
SECONDS_FOR_A_REPLY = 300
SAMPLE_HEADER = "x-companion-sample"
EMBEDDING_HEADER = "x-companion-embedding-model"
"""Where a client and its copies keep the name of their embedding model. It is never sent."""


def sample(number: int) -> dict[str, str]:
    """Pass as `extra_headers=` to ask the same thing again and get another recorded reply."""
    return {SAMPLE_HEADER: str(number)}


def make_client(
    transport: http.BaseTransport,
    url: str = NO_ADDRESS,
    key: str = "",
    timeout: float = SECONDS_FOR_A_REPLY,
    embeds_with: str = "",
) -> openai.OpenAI:
    # The key is always given, or the SDK would fetch OPENAI_API_KEY. Retrying is the live transport's job.
    wire = openai.DefaultHttpxClient(transport=transport, follow_redirects=False)
    patience = openai.Timeout(timeout, connect=min(timeout, 15))
    return openai.OpenAI(
        base_url=url,
        api_key=key or "-",
        http_client=wire,
        max_retries=0,
        timeout=patience,
        default_headers={EMBEDDING_HEADER: embeds_with} if embeds_with else None,
    )


def chat_request(request: http.Request) -> Json:
    """The body of a request that is answered with no server."""
    if not request.url.path.endswith("/chat/completions"):
        raise SetupError("Only chat completions and embeddings are recorded. To go live, see docs/going-live.md.")
    body = as_object(parse_json(request.read()))
    messages = body.get("messages")
    if not messages or objects_in(messages) != messages or not all("role" in message for message in messages):
        raise SetupError('messages must be a list of dicts, such as [{"role": "user", "content": "Hello"}].')
    return body


def respond(request: Json, reply: Json, model: str, origin: str) -> http.Response:
    """Send `reply` (a message, a finish_reason and usage) as a server would: whole, or as a stream."""
    head = {"id": origin, "created": 0, "model": model, "origin": origin}
    if request.get("stream"):
        head["object"] = "chat.completion.chunk"
        events = (f"data: {json.dumps(head | chunk)}\n\n".encode() for chunk in _chunks(request, reply))
        return http.Response(200, headers={"content-type": "text/event-stream"}, content=events)
    choice = {"index": 0, "message": reply["message"], "finish_reason": reply["finish_reason"]}
    return json_response(head | {"object": "chat.completion", "choices": [choice], "usage": reply["usage"]})


def json_response(body: Json) -> http.Response:
    return http.Response(200, headers={"content-type": "application/json"}, content=json.dumps(body))


def _chunks(request: Json, reply: Json) -> Iterator[Json]:
    def chunk(delta: Json, finish_reason: str | None = None) -> Json:
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    message = reply["message"]
    reasoning = {name: message[name] for name in REASONING_FIELDS if message.get(name)}
    yield chunk({"role": "assistant", "content": "", "refusal": message.get("refusal")} | reasoning)
    words = re.findall(r"\s*\S+|\s+", text_of(message.get("content")))
    size = len(words) // 1000 + 1  # Word by word, but a huge reply in at most a thousand pieces.
    for at in range(0, len(words), size):
        yield chunk({"content": "".join(words[at : at + size])})
    for index, call in enumerate(objects_in(message.get("tool_calls"))):
        yield chunk({"tool_calls": [call | {"index": index}]})
    yield chunk({}, reply["finish_reason"] or "stop")
    if as_object(request.get("stream_options")).get("include_usage"):
        yield {"choices": [], "usage": reply["usage"]}
