"""Ollama drops the oldest messages, with no error, when a conversation outgrows its context. This refuses instead."""

from companion.models.transport import http
from companion.wire import Json, as_object, objects_in, parse_json, text_of

SMALLEST_DEFAULT = 2048
"""Tokens of context, assumed until the model is loaded."""
ALWAYS_FITS = 256
"""Bytes. A token is never shorter than a byte."""


class WholeHistory(http.BaseTransport):
    """Ollama's OpenAI endpoint has no switch for this. Its own has, so a long request is first tried there.

    That trial writes one token, and Ollama keeps what it has read, so the real request loses almost no time.
    """

    def __init__(self, wire: http.BaseTransport) -> None:
        self.wire = wire

    def close(self) -> None:
        self.wire.close()

    def handle_request(self, request: http.Request) -> http.Response:
        content = request.read()
        body = as_object(parse_json(content))
        model = str(body.get("model"))
        if "messages" not in body or len(content) <= ALWAYS_FITS or model.endswith("cloud"):  # Those are billed.
            return self.wire.handle_request(request)
        context = self._context(request, model)
        if context is None or len(content) * 2 <= context:
            return self.wire.handle_request(request)

        trial = self._ask(request, "chat", _as_a_trial(body))
        context = self._context(request, model) or context
        room = context - trial.get("prompt_eval_count", 0)
        if "context length" in str(trial.get("error")) or room < 1:
            message = (
                f"The conversation is longer than Ollama's context of {context:,} tokens, so it would lose its start. "
                f"Send less, or raise the context: in the app's settings, or with OLLAMA_CONTEXT_LENGTH={context * 4}."
            )
            return http.Response(400, json={"error": {"message": message, "code": "context_length_exceeded"}})
        # A reply that outgrew the context would push messages out too. Now it ends as cut off.
        asked = body.get("max_tokens")
        limit = min(asked, room) if isinstance(asked, int) and asked > 0 else room
        return self.wire.handle_request(_like(request, request.url, body | {"max_tokens": limit}))

    def _context(self, request: http.Request, model: str) -> int | None:
        """None if the server is not Ollama itself."""
        loaded = self._ask(request, "ps").get("models")
        names = (model.lower(), f"{model.lower()}:latest")
        sizes = [entry.get("context_length") for entry in objects_in(loaded) if str(entry.get("name")).lower() in names]
        return None if loaded is None else next(filter(None, sizes), SMALLEST_DEFAULT)

    def _ask(self, request: http.Request, endpoint: str, body: Json | None = None) -> Json:
        response = self.wire.handle_request(_like(request, request.url.join(f"../../api/{endpoint}"), body))
        return as_object(parse_json(response.read()))


def _like(request: http.Request, url: http.URL, body: Json | None) -> http.Request:
    headers = [(name, value) for name, value in request.headers.items() if name != "content-length"]
    return http.Request(
        "GET" if body is None else "POST", url, headers=headers, json=body, extensions=request.extensions
    )


def _as_a_trial(body: Json) -> Json:
    def call(written: Json) -> Json:
        function = as_object(written.get("function"))
        arguments = as_object(parse_json(text_of(function.get("arguments")).encode()))
        return written | {"function": function | {"arguments": arguments}}

    messages = [
        message
        | {
            "content": text_of(message.get("content")),
            "tool_calls": list(map(call, objects_in(message.get("tool_calls")))),
        }
        for message in objects_in(body["messages"])
    ]
    settings = {"stream": False, "truncate": False, "options": {"num_predict": 1}}
    return {"model": body.get("model"), "messages": messages, "tools": body.get("tools")} | settings
